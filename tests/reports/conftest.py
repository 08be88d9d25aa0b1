import pytest

from evgrade.domain.grading.results import CitationOutcome, CitationStatus, Result


@pytest.fixture(scope="session")
def result():
    """Make an invented result, graded B from one citation unless told otherwise."""

    def make(id="a", grade="B", chance=0.6, **changes):
        others = (1 - chance) / 2
        return Result(
            id,
            "invented@1",
            "1.1",
            model_grade=grade,
            probabilities=grade and [chance if one == grade else others for one in "ABC"],
            grade_range=grade,
            votes={"rules": grade} if grade else {},
            reason="Based on one cohort study.",
            citations=[CitationOutcome("900000001", 900000001, CitationStatus.USED, 1)],
        ).changed(**changes)

    return make
