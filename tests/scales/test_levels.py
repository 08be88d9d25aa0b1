"""Worked cases on the scales whose level follows from the designs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import Effect, Measure
from evgrade.scales.base import Evidence, rate
from evgrade.scales.registry import get_scale
from tests.support.invented.studies import FIRST, GOOD_COHORT, bodies, study

SCALES = ("esc", "acc-aha", "oxford", "grade")
REVIEW, ONE_TRIAL = "systematic_review", {"registry_ids": ("NCT1",)}
LARGE = GOOD_COHORT | {"sample_size": 9000}
DRAMATIC = Effect(Measure.RISK_RATIO, 0.1, 0.05, 0.2)

# Studies, then for ESC, ACC/AHA and Oxford the value and the best that they can bear.
CASES = {
    "a review of trials": ([study(0, REVIEW)], "A A", "A A", "1 1"),
    "a review of weak trials": ([study(0, REVIEW, review_quality="poor")], "A A", "B-R A", "1 1"),
    "two trials": ([study(0), study(1)], "A A", "A A", "2 2"),
    "one trial": ([study()], "B B", "B-R B-R", "2 2"),
    "one trial in two reports": (
        [study(0, **ONE_TRIAL), study(1, **ONE_TRIAL)], "B B", "B-R B-R", "2 2",
    ),
    "one report of two trials": ([study(registry_ids=("NCT1", "NCT2"))], "B A", "B-R A", "2 2"),
    "a review of one trial": ([study(0, REVIEW, study_count=1)], "B B", "B-R B-R", "2 2"),
    "a small trial": ([study(sample_size=30)], "B B", "C-LD B-R", "2 2"),
    "a trial and a registry": ([study(), study(1, **LARGE)], "B B", "B-R A", "2 2"),
    "a meta-analysis of cohorts": (
        [study(0, REVIEW, reviewed_design="observational", meta_analysis=True)],
        "B A", "B-NR B-NR", "3 3",
    ),
    "a review of unstated designs": (
        [study(0, REVIEW, reviewed_design=None)], "B A", "B-NR A", "3 1",
    ),
    "a large cohort": ([study(**LARGE)], "B B", "B-NR B-NR", "3 3"),
    "a dramatic effect": ([study(**LARGE, effect=DRAMATIC)], "B B", "B-NR B-NR", "3 2"),
    "a retrospective cohort": (
        [study(**LARGE | {"timing": "retrospective"})], "C B", "B-NR B-NR", "3 3",
    ),
    "a small cohort": ([study(0, "cohort", sample_size=40)], "C C", "C-LD B-NR", "3 3"),
    "a cohort that may be a trial": (
        [study(0, "cohort", sample_size=150, unsure={"design": "rct"})], "C B", "B-NR B-R", "3 2",
    ),
    "cases and controls": ([study(0, "case_control", sample_size=150)], "C C", "B-NR B-NR", "4 4"),
    "a case series": ([study(0, "case_report")], "C C", "C-LD C-LD", "4 4"),
    "an empty review": ([study(0, REVIEW, study_count=0)], "C C", "C-EO C-EO", "5 5"),
    "opinion and animals": ([study(0, "opinion"), study(1, "animal")], "C C", "C-EO C-EO", "5 5"),
}  # fmt: skip


def rated(scale, *studies, claimed=None, unresolved=0):
    return rate(get_scale(scale), Evidence(studies, {FIRST: "Abara 2011"}, unresolved), claimed)


@pytest.mark.parametrize("case", CASES)
def test_worked_cases(case):
    studies, *expected = CASES[case]
    ratings = [rated(scale, *studies) for scale in ("esc", "acc-aha", "oxford")]
    assert [f"{each.value} {each.range[0]}" for each in ratings] == expected


def test_the_reason_names_the_clause_and_the_studies():
    assert rated("esc", study(0, **ONE_TRIAL), study(1, **ONE_TRIAL)).reason == (
        "Level A needs several randomised trials or a meta-analysis; one trial is cited, in two "
        "reports: Abara 2011 (randomised trial, 620 participants)."
    )


@pytest.mark.parametrize(
    ("scale", "written", "read", "disputed", "note"),
    [
        ("esc", "A", "A", True, ""),
        ("esc", "b", "B", False, ""),
        ("esc", "C", "C", False, ""),
        ("esc", "B1", "B", False, "audited as B"),
        ("esc", "B-R", "B-R", False, "is no ESC level"),
        ("acc-aha", "B", "B-NR", False, "before 2015"),
        ("oxford", "1", "1", True, ""),
        ("oxford", "1a", "1", True, "of 2009"),
        ("oxford", "1b", "2", False, "of 2009"),
        ("oxford", "II", "2", False, ""),
        ("grade", "1B", "moderate", False, "read as moderate"),
    ],
)
def test_only_a_claim_above_the_range_is_disputed(scale, written, read, disputed, note):
    rating = rated(scale, study(), claimed=written)
    assert (rating.claimed, rating.is_disputed) == (read, disputed) and note in rating.reason


@pytest.mark.parametrize("scale", SCALES)
def test_unread_citations_widen_the_range_and_if_most_leave_it_unchecked(scale):
    best, series = get_scale(scale).terms.values[0], study(0, "case_report")
    assert rated(scale, series, claimed=best).is_disputed
    assert not rated(scale, series, claimed=best, unresolved=1).is_disputed
    unchecked = rated(scale, series, claimed=best, unresolved=2)
    assert (unchecked.value, unchecked.range, unchecked.is_disputed) == (None, (), False)
    assert unchecked.reason == "Not checked: 2 of 3 citations could not be read."


def test_oxford_says_where_the_question_is_not_covered():
    rating = rated("oxford", study(**LARGE, question_type="prognosis"), claimed="1")
    assert not rating.value and "prognosis, and only treatment is covered" in rating.reason


@given(bodies, st.sampled_from(SCALES))
def test_a_range_holds_its_value_whatever_the_order_of_the_studies(studies, scale):
    rating = rated(scale, *studies)
    assert rating.value in rating.range or (rating.value, rating.range) == (None, ())
    assert " ".join(rating.range) in " ".join(get_scale(scale).terms.values)
    assert rated(scale, *reversed(studies)) == rating
