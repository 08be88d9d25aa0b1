import pytest


@pytest.fixture(scope="session")
def result():
    """Make an invented result, graded B from one citation unless told otherwise."""

    def make(id="a", grade="B", chance=0.6, **changes):
        others = (1 - chance) / 2
        return {
            "id": id,
            "status": "graded" if grade else "ungradable",
            "grade": changes.get("human_grade") or grade,
            "model_grade": grade,
            "human_grade": None,
            "claimed_grade": None,
            "probabilities": grade and {one: chance if one == grade else others for one in "ABC"},
            "model": "invented@1",
            "votes": {"rules": grade} if grade else {},
            "reason": "Based on one cohort study.",
            "needs_review": False,
            "review_causes": [],
            "question": None,
            "recommendation": None,
            "extra": {},
            "publications": [
                {"citation": "900000001", "pmid": 900000001, "status": "used", "revision": 1}
            ],
            "error": None,
        } | changes

    return make
