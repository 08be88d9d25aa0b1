import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.scales.sort.rules import Bodies, Verdicts, assess
from tests.support.invented.studies import FIRST, GOOD_COHORT, bodies, study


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


@pytest.mark.parametrize(("size", "grade"), [(999, "B"), (1000, "A")])
def test_a_single_good_trial_earns_an_a_only_if_it_is_large(size, grade):
    assert assess([study(sample_size=size)]).grade == grade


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


def test_reviews_count_once_by_their_own_registration_or_their_trials():
    def set_aside(number, design="systematic_review"):
        return assess([study(at, design, registry_ids=(number,)) for at in (0, 1)]).set_aside

    assert set_aside("CRD42099000001") == {FIRST + 1: f"same review as {FIRST}"}
    assert set_aside("NCT90000001") == {FIRST + 1: f"same trials as {FIRST}"}
    assert not set_aside("CRD42099000001", "rct")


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


@given(bodies, st.randoms())
def test_any_body_gets_one_grade_in_any_order(studies, random):
    verdict = assess(studies)
    assert verdict.grade in ("A", "B", "C")
    assert len(verdict.counted) + len(verdict.set_aside) == len(studies)
    shuffled = assess(random.sample(studies, len(studies)))
    assert shuffled == verdict


@given(bodies)
def test_adding_an_opinion_never_changes_the_grade(studies):
    assert assess([*studies, study(50, "opinion")]).grade == assess(studies).grade


@given(st.lists(bodies | st.just([]) | st.just([study(excluded="protocol")]), max_size=5))
def test_a_body_gets_the_same_verdict_among_others_as_alone(many):
    together = Verdicts(Bodies.of(many))
    assert [together[at] for at in range(len(many))] == list(map(assess, many))
