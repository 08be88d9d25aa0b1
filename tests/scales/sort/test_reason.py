import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import BY_PERSON
from evgrade.scales.sort.descriptions import describe_alternative, describe_study
from evgrade.scales.sort.levels import with_level
from evgrade.scales.sort.reason import Alternative, Departure, explain
from evgrade.scales.sort.rules import assess
from tests.support.invented.studies import FIRST, GOOD_COHORT, bodies, study

NAMES = dict(enumerate(("Aro 2001", "Bel 2002", "Cor 2003", "Dun 2004", "Eck 2005"), FIRST))


def reason(*studies, names=NAMES, **rest):
    descriptions = {each.pmid: describe_study(each, names.get(each.pmid)) for each in studies}
    return explain(assess(studies), descriptions, **rest)


def test_the_deciding_studies_are_named_best_first_each_with_its_own_participants():
    review = study(1, "systematic_review", sample_size=500, cochrane=True)
    assert reason(study(0), review, study(2, **GOOD_COHORT)) == (
        "Rests on Bel 2002 (Cochrane review of 7 RCTs, 500 participants) and Aro 2001 "
        "(double-blind RCT, 620 participants), both with patient-oriented outcomes. "
        "Earns A: level 1 studies whose findings agree. Also cited: 1 of a lower level."
    )


def test_a_long_list_is_cut_short_and_agreement_is_claimed_only_where_it_was_found():
    found = reason(*map(study, range(4)), study(4, direction=None))
    assert "Cor 2003 (double-blind RCT, 620 participants) and 2 more of that level" in found
    assert "agree" not in found


@pytest.mark.parametrize(
    ("sizes", "warned"), [((4444, 4444), True), ((4444, 4445), False), ((30, 30), False)]
)
def test_studies_of_one_size_may_be_one_study(sizes, warned):
    found = reason(*(study(number, sample_size=size) for number, size in enumerate(sizes)))
    assert ("Aro 2001 and Bel 2002 may report the same participants." in found) == warned


def test_a_study_without_authors_goes_by_its_pmid_and_namesakes_are_told_apart():
    assert "Rests on PMID 900000001 from 1999 (" in reason(study(year=1999), names={})
    twins = dict.fromkeys(NAMES, "Aro 2001")
    assert "and Aro 2001 [PMID 900000002] (" in reason(study(0), study(1), names=twins)


@pytest.mark.parametrize(
    ("findings", "limit"),
    [
        ({}, "Held at B: one level 1 study"),
        ({"blinding": "not_reported"}, "no quality safeguards reported"),
        ({"blinding": "not_met"}, "not blinded"),
        ({"design": "systematic_review", "reviewed_design": "mixed"}, "not limited to randomised"),
        ({"design": "systematic_review", "question_type": "diagnosis"}, "studies not reported"),
        (GOOD_COHORT | {"question_type": "diagnosis"}, "standard named as such"),
        (GOOD_COHORT | {"question_type": "prognosis", "timing": None}, "reported as prospective"),
        ({"outcome_type": "disease_oriented"}, "disease-oriented outcomes). Held at C"),
        ({"design": "guideline"}, "patient-oriented outcomes could raise it"),
    ],
)
def test_the_reason_says_what_holds_the_grade_back(findings, limit):
    assert limit in reason(study(**findings))


def test_a_shortfall_is_laid_only_on_the_studies_that_have_it():
    found = reason(study(0, sample_size=40), study(1, attrition="not_met"))
    assert "high loss to follow-up in Bel 2002; small sample in Aro 2001" in found


def test_unsure_findings_are_hedged_or_left_out():
    unsure = {"design": "cohort", "sample_size": 62, "outcome_type": "disease_oriented"}
    other = Alternative(FIRST, "outcome_type", "disease_oriented", "C")
    found = reason(study(unsure=unsure), alternative=other)
    assert "(probable double-blind RCT, probably patient-oriented outcomes)" in found
    assert found.endswith("If Aro 2001 has only disease-oriented outcomes, the grade is C.")


def test_a_shortfall_that_rests_on_an_unsure_finding_is_hedged_and_comes_last():
    found = reason(study(sample_size=40, attrition="not_met", unsure={"sample_size": 140}))
    assert "(high loss to follow-up; apparently small sample)" in found


def test_a_conflict_is_named_so_that_it_can_be_checked():
    unsure = {"direction": "no_difference", "unsure": {"direction": "benefit"}}
    assert "findings may conflict (compare Aro 2001 and Bel 2002)" in reason(
        study(0), study(1, **unsure)
    )
    assert "conflict (benefit in Aro 2001; no difference in Cor 2003)" in reason(
        study(0), study(1, **unsure), study(2, direction="no_difference")
    )


@pytest.mark.parametrize("second", ["benefit", "harm"])
def test_prognostic_studies_are_not_said_to_agree_or_conflict_by_their_direction(second):
    cohort = GOOD_COHORT | {"question_type": "prognosis"}
    found = reason(study(0, **cohort), study(1, **cohort | {"direction": second}))
    assert "Earns A: several level 1 studies." in found


def test_the_reason_says_why_a_stronger_design_does_not_decide():
    review = study(1, "systematic_review", outcome_type="disease_oriented")
    assert reason(study(0), review).endswith(
        "1 of a lower level, including a systematic review (only disease-oriented outcomes)."
    )
    unsure = review.changed(unsure={"design": "narrative_review"})
    assert "including a probable systematic review" in reason(study(0), unsure)
    assert "including" not in reason(study(0), study(1, sample_size=40))


def test_a_correction_shows_as_a_persons():
    corrected = with_level(study().corrected({"sample_size": 40}))
    assert "40 participants, sample size set by a person" in reason(corrected)
    found = reason(study(sample_size=40).changed(level=2, sources={"level": BY_PERSON}))
    assert "level set by a person" in found
    assert "small sample" not in found


def test_the_reason_warns_of_an_update_that_is_not_cited():
    review = study(0, "systematic_review", updated_by=(900000099,))
    assert reason(review).endswith("Aro 2001 has since been updated by PMID 900000099.")


@pytest.mark.parametrize(
    ("departure", "opening"),
    [
        (Departure("A", ["x", "y"]), "gives A, above the SORT rules' B, because of x and y."),
        (Departure("C", ["x"]), "gives C, below the SORT rules' B, because of x."),
        (Departure("C", []), "gives C, below the SORT rules' B, having learnt that such evidence"),
        (Departure("A", None), "gives A, above the SORT rules' B, and cannot say why."),
    ],
)
def test_a_departure_from_the_rules_comes_first_with_its_way_and_cause(departure, opening):
    found = reason(study(), departure=departure)
    assert found.startswith(f"The model {opening}")
    assert "Held at" not in found


@given(bodies, st.randoms())
def test_any_body_gets_one_reason_in_any_order_that_names_only_deciding_studies(studies, random):
    found, verdict = reason(*studies, names={}), assess(studies)
    assert reason(*random.sample(studies, len(studies)), names={}) == found
    assert "None" not in found
    named = [each.pmid for each in verdict.counted if f"PMID {each.pmid} (" in found]
    assert named == [each.pmid for each in verdict.deciding[:3]]


def test_the_reason_says_what_was_not_counted():
    reviews = [study(n, "systematic_review", registry_ids=("CRD42099000001",)) for n in (0, 1, 2)]
    trials = [study(n, registry_ids=("NCT90000001",)) for n in (3, 4)]
    assert reason(*reviews, *trials).endswith(
        "Not counted: 1 further report of the same trial. "
        "Not counted: 2 further reports of the same review."
    )


@pytest.mark.parametrize(
    ("finding", "value", "words"),
    [
        ("attrition", "not_reported", "does not report its loss to follow-up"),
        ("reviewed_design", None, "does not say what designs it reviews"),
        ("sample_size", None, "does not state its size"),
        ("study_count", None, "does not say how many studies it reviews"),
        ("study_count", 1, "reviews 1 study"),
        ("study_count", 0, "reviews 0 studies"),
    ],
)
def test_another_reading_is_put_in_plain_words(finding, value, words):
    assert describe_alternative(finding, value) == words
