"""SORT as a member of the `Scale` protocol: its rules alone, without the learned graders."""

from evgrade.domain.ratings import SORT, Rating, ScaleTerms
from evgrade.scales.base import Evidence

TERMS = ScaleTerms(
    SORT,
    "SORT",
    "grade",
    {
        "A": "Consistent, good-quality, patient-oriented evidence",
        "B": "Inconsistent or limited patient-oriented evidence",
        "C": "Opinion, case series or disease-oriented evidence",
    },
)


class SortScale:
    terms = TERMS

    def other_spelling(self, claimed: str) -> None:
        return None

    def assess(self, evidence: Evidence) -> Rating:
        # Imported here, since the rules load NumPy, which reading stored ratings does not need.
        from evgrade.scales.sort import descriptions, reason, rules

        verdicts = rules.Verdicts(rules.Bodies.of([evidence.studies]))
        described = [
            descriptions.describe_study(study, evidence.names.get(study.pmid))
            for study in evidence.studies
        ]
        [phrases] = reason.explain(verdicts, *reason.description_columns(described), {}, {})
        grade = verdicts[0].grade
        return Rating(TERMS, grade, (grade,) if grade else (), None, "".join(phrases))


SCALE = SortScale()
