"""Invented findings, with no abstract behind them."""

from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import DESIGNS, DIRECTIONS, Appraisal
from evgrade.graders.base import Study
from evgrade.graders.explanations import grade_items
from evgrade.graders.features.counts import count_terms
from evgrade.graders.study_table import prepare_studies
from evgrade.scales.sort.levels import with_level

FIRST = 900000001
GOOD_COHORT = {"design": "cohort", "timing": "prospective", "sample_size": 400}


def study(number=0, design="rct", **findings):
    """A trial or a review is of level 1 unless `findings` spoil it."""
    usual = {"outcome_type": "patient_oriented", "direction": "benefit"}
    if design == "rct":
        usual |= {"sample_size": 620, "blinding": "met", "double_blind": True}
    if design == "systematic_review":
        usual |= {"reviewed_design": "rct", "study_count": 7}
    return with_level(Appraisal(FIRST + number, design, **(usual | findings)))


def as_studies(appraisals):
    """With no wording for a model to read."""
    return [Study(each, {"stems@1": count_terms(())}) for each in appraisals]


def judged(grader, *appraisals):
    return grade_items(grader, [(prepare_studies(grader, as_studies(appraisals), {}))])[0]


_links = st.lists(st.integers(FIRST, FIRST + 5), max_size=2).map(tuple)
_findings = st.fixed_dictionaries(
    {
        "design": st.sampled_from(("rct", "systematic_review")) | st.sampled_from(DESIGNS),
        "direction": st.sampled_from((None, *DIRECTIONS)),
        "outcome_type": st.sampled_from(("patient_oriented", "disease_oriented", None)),
        "sample_size": st.none() | st.integers(1, 5000),
        "study_count": st.none() | st.integers(0, 12),
        "registry_ids": st.lists(st.sampled_from(("NCT1", "NCT2")), max_size=2).map(tuple),
        "review_id": st.sampled_from((None, "CD900001")),
        "updates": _links,
        "updated_by": _links,
    }
)
bodies = st.lists(_findings, min_size=1, max_size=6).map(
    lambda each: [study(number, **found) for number, found in enumerate(each)]
)
