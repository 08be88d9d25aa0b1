from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings import DESIGNS, DIRECTIONS, Appraisal
from evgrade.sort.levels import study_level
from evgrade.sort.reason import explain
from evgrade.sort.rules import assess

FIRST = 900000001


def study(number=0, design="rct", **findings):
    usual = {"outcome_type": "patient_oriented", "direction": "benefit"}
    if design == "rct":
        usual |= {"sample_size": 620, "blinding": "met", "double_blind": True}
    if design == "systematic_review":
        usual |= {"reviewed_design": "rct", "study_count": 7}
    found = Appraisal(FIRST + number, design, **(usual | findings))
    return replace(found, level=study_level(found))


def reason(*studies):
    verdict = assess(studies)
    return explain(verdict, verdict.grade)


GOOD_COHORT = {"design": "cohort", "timing": "prospective", "sample_size": 400}


@pytest.mark.parametrize(
    ("findings", "level"),
    [
        ({}, 1),
        ({"sample_size": 40}, 2),
        ({"sample_size": None}, 2),
        ({"blinding": "not_reported"}, 2),
        ({"blinding": "not_reported", "placebo_controlled": True}, 2),
        ({"blinding": "not_reported", "placebo_controlled": True, "sample_size": 1000}, 1),
        ({"attrition": "not_met"}, 2),
        ({"outcome_type": None}, 2),
        ({"outcome_type": "disease_oriented"}, 3),
        ({"excluded": "erratum"}, None),
        ({"design": "systematic_review"}, 1),
        ({"design": "systematic_review", "reviewed_design": "observational"}, 2),
        ({"design": "systematic_review", "review_quality": "poor"}, 2),
        ({"design": "systematic_review", "heterogeneity": "inconsistent"}, 2),
        ({"design": "systematic_review", "study_count": 0}, 3),
        (GOOD_COHORT, 2),
        (GOOD_COHORT | {"question_type": "prognosis"}, 1),
        (GOOD_COHORT | {"question_type": "prognosis", "attrition": "not_met"}, 2),
        (GOOD_COHORT | {"question_type": "diagnosis"}, 2),
        (GOOD_COHORT | {"question_type": "diagnosis", "reference_standard": True}, 1),
        ({"design": "case_report", "sample_size": 30}, 3),
        ({"design": "case_report", "sample_size": 30, "question_type": "prognosis"}, 2),
        ({"design": "other", "sample_size": 300}, 2),
        ({"design": "guideline"}, 3),
        ({"design": "animal"}, 3),
    ],
)
def test_a_study_gets_its_level(findings, level):
    assert study(**findings).level == level


def test_no_usable_evidence_is_ungradable_and_never_c():
    assert assess([]).grade is None
    assert assess([study(excluded="protocol")]).grade is None


@pytest.mark.parametrize(
    ("policy", "size", "grade"),
    [("if-large", 999, "B"), ("if-large", 1000, "A"), ("never", 5000, "B"), ("always", 150, "A")],
)
def test_the_policy_decides_a_single_good_trial(policy, size, grade):
    assert assess([study(sample_size=size)], single_trial=policy).grade == grade


@pytest.mark.parametrize(("agreeing", "grade"), [(1, "B"), (2, "B"), (3, "A")])
def test_three_quarters_of_good_trials_must_agree(agreeing, grade):
    trials = [study(number) for number in range(agreeing)]
    assert assess([*trials, study(9, direction="no_difference")]).grade == grade


def test_a_good_review_outweighs_a_dissenting_trial():
    assert assess([study(0, "systematic_review"), study(1, direction="harm")]).grade == "A"


def test_reports_of_one_trial_count_once():
    main = study(1, registry_ids=("ISRCTN90000001", "NCT90000001"))
    subgroup = study(0, sample_size=200, registry_ids=("NCT90000001",))
    verdict = assess([subgroup, main])
    assert verdict.grade == "B"
    assert verdict.set_aside == {subgroup.pmid: f"same trial as {main.pmid}"}


def test_a_review_is_no_duplicate_of_a_trial_that_it_lists():
    listed = {"registry_ids": ("NCT90000001",)}
    assert not assess([study(0, **listed), study(1, "systematic_review", **listed)]).set_aside


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"updated_by": (FIRST + 1,)}, {}),
        ({}, {"updates": (FIRST,)}),
        ({"review_id": "CD900001", "year": 2004}, {"review_id": "CD900001", "year": 2012}),
    ],
)
def test_an_update_replaces_the_review_even_if_it_is_weaker(old, new):
    newer = study(1, "systematic_review", review_quality="poor", **new)
    verdict = assess([study(0, "systematic_review", **old), newer])
    assert (verdict.grade, verdict.set_aside) == ("B", {FIRST: f"updated by {FIRST + 1}"})


def test_the_reason_names_the_evidence():
    assert reason(study(0), study(1)) == (
        "Two agreeing double-blind RCTs, 1,240 patients, patient-oriented outcomes."
    )


def test_the_reason_claims_only_what_every_study_has():
    plain = study(1, double_blind=False, direction=None)
    assert reason(study(0), plain) == "Two RCTs, 1,240 patients, patient-oriented outcomes."


@pytest.mark.parametrize(
    ("findings", "limit"),
    [
        ({"design": "systematic_review", "reviewed_design": "mixed"}, "not limited to randomised"),
        ({"design": "systematic_review", "question_type": "diagnosis"}, "studies not reported"),
        (GOOD_COHORT | {"question_type": "diagnosis"}, "no reference standard reported"),
        (GOOD_COHORT | {"question_type": "prognosis", "timing": None}, "reported as prospective"),
    ],
)
def test_the_reason_says_what_keeps_a_study_from_level_1(findings, limit):
    assert limit in reason(study(**findings))


def test_a_reviews_patients_are_not_added_to_those_of_its_trials():
    assert "at least 5,000 patients" in reason(
        study(0, "systematic_review", sample_size=5000), study(1)
    )


def test_the_reason_warns_of_an_update_that_is_not_cited():
    assert "has since been updated by 900000099" in reason(
        study(0, "systematic_review", updated_by=(900000099,))
    )


def test_the_reason_admits_that_the_model_disagrees():
    assert explain(assess([study(design="guideline")]), "A") == (
        "One guideline; level 3 evidence only. The model and the SORT rules disagree: "
        "the model gives A and the rules give C."
    )


links = st.lists(st.integers(FIRST, FIRST + 5), max_size=2).map(tuple)
findings = st.fixed_dictionaries(
    {
        "design": st.sampled_from(("rct", "systematic_review")) | st.sampled_from(DESIGNS),
        "direction": st.sampled_from((None, *DIRECTIONS)),
        "outcome_type": st.sampled_from(("patient_oriented", "disease_oriented", None)),
        "sample_size": st.none() | st.integers(1, 5000),
        "study_count": st.none() | st.integers(0, 12),
        "registry_ids": st.lists(st.sampled_from(("NCT1", "NCT2")), max_size=2).map(tuple),
        "review_id": st.sampled_from((None, "CD900001")),
        "updates": links,
        "updated_by": links,
    }
)
bodies = st.lists(findings, min_size=1, max_size=6).map(
    lambda each: [study(number, **found) for number, found in enumerate(each)]
)


@given(bodies, st.randoms())
def test_any_body_gets_one_grade_and_reason_in_any_order(studies, random):
    verdict = assess(studies)
    assert verdict.grade in ("A", "B", "C")
    assert len(verdict.counted) + len(verdict.set_aside) == len(studies)
    shuffled = assess(random.sample(studies, len(studies)))
    assert shuffled == verdict
    assert explain(shuffled, "B") == explain(verdict, "B")
    assert "None" not in explain(verdict, "B")


@given(bodies)
def test_adding_an_opinion_never_changes_the_grade(studies):
    assert assess([*studies, study(50, "opinion")]).grade == assess(studies).grade
