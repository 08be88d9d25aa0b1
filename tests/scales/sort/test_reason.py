import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import BY_PERSON, DESIGNS, Source
from evgrade.scales.sort.descriptions import describe_alternative, describe_study
from evgrade.scales.sort.levels import with_level
from evgrade.scales.sort.reason import Alternative, Departure, description_columns, explain
from evgrade.scales.sort.rules import Bodies, Verdicts, assess
from tests.support.invented.studies import FIRST, GOOD_COHORT, bodies, study

NAMES = dict(enumerate(("Aro 2001", "Bel 2002", "Cor 2003", "Dun 2004", "Eck 2005"), FIRST))


def reason(*studies, names=NAMES, departure=None, alternative=None):
    descriptions = [describe_study(each, names.get(each.pmid)) for each in studies]
    given = ({0: each} if each else {} for each in (departure, alternative))
    verdicts = Verdicts(Bodies.of([studies]))
    return "".join(explain(verdicts, *description_columns(descriptions), *given)[0])


def scores(**shares):
    return tuple(shares.get(design, 0) for design in DESIGNS)


def test_a_reason_gives_the_deciding_studies_what_they_found_and_what_sort_makes_of_them():
    review = study(1, "systematic_review", sample_size=500, cochrane=True, conclusion="It helps.")
    assert reason(study(0), review, study(2, **GOOD_COHORT)) == (
        "Bel 2002 (Cochrane review of 7 RCTs, 500 participants) states: “It helps.” The grade also "
        "rests on 1 more study. SORT's rules give A (level 1): Bel 2002 counts as good-quality "
        "evidence on patient-oriented outcomes."
    )


def test_a_long_list_and_a_long_quotation_are_cut_short():
    found = reason(*(study(n, conclusion="Very " * 500) for n in range(5)))
    assert "Very…” The grade also rests on 3 more studies." in found
    assert len(found) < 1200


def test_a_study_without_authors_goes_by_its_pmid_and_namesakes_are_told_apart():
    assert reason(study(year=1999), names={}).startswith("PMID 900000001 from 1999 (")
    twins = dict.fromkeys(NAMES, "Aro 2001")
    assert "Aro 2001 [PMID 900000002] (" in reason(study(0), study(1), names=twins)


@pytest.mark.parametrize(
    ("findings", "ground"),
    [
        ({}, "but A needs a second such study."),
        ({"sample_size": 1000}, "and is large enough to stand alone."),
        ({"blinding": "not_reported"}, "intention to treat, follow-up)."),
        ({"study_quality": "limited"}, "intention to treat, follow-up)."),
        ({"blinding": "not_met"}, "B (level 2): it was not blinded."),
        ({"design": "systematic_review", "reviewed_design": "mixed"}, "to randomised trials."),
        ({"design": "systematic_review", "question_type": "diagnosis"}, "good and consistent."),
        ({"design": "systematic_review", "study_count": 0}, "found no studies to include."),
        (GOOD_COHORT, "it is not a randomised trial."),
        (GOOD_COHORT | {"question_type": "diagnosis"}, "with a reference standard."),
        (GOOD_COHORT | {"question_type": "prognosis", "timing": None}, "over 80% follow-up."),
        ({"outcome_type": "disease_oriented"}, "has disease-oriented (surrogate) main outcomes."),
        ({"design": "guideline"}, "C (level 3): it counts as expert opinion."),
        ({"design": "animal"}, "it is an animal study."),
        ({"has_abstract": False, "blinding": "not_reported"}, "it has no abstract to appraise."),
    ],
)
def test_the_reason_gives_the_ground_of_the_level(findings, ground):
    assert reason(study(**findings)).endswith(ground)


def test_a_ground_is_laid_only_on_the_studies_that_have_it():
    found = reason(study(0, sample_size=40), study(1, blinding="not_met"))
    assert found.endswith("Bel 2002 was not blinded; Aro 2001 has under 100 participants.")
    found = reason(study(0, **GOOD_COHORT), study(1, **GOOD_COHORT))
    assert found.endswith("neither is a randomised trial.")


def test_an_unsure_number_is_neither_stated_nor_given_as_a_ground():
    found = reason(study(sample_size=40, blinding="not_met", unsure={"sample_size": 140}))
    assert "participants" not in found
    assert found.endswith("it was not blinded.")


@pytest.mark.parametrize(
    ("shares", "facts"),
    [
        ({"cohort": 0.9, "rct": 0.1}, "(cohort study, 400"),
        ({"cohort": 0.6, "case_control": 0.3, "rct": 0.1}, "(non-randomised study, 400"),
        ({"cohort": 0.6, "rct": 0.4}, "(400"),
    ],
)
def test_a_design_is_named_only_as_exactly_as_is_sure(shares, facts):
    found = reason(study(**GOOD_COHORT, design_scores=scores(**shares)))
    assert found.startswith(f"Aro 2001 {facts}")
    assert ("is not a randomised trial" in found) == (shares["rct"] < 0.2)


def test_a_size_is_not_stated_for_what_may_be_a_review():
    doubtful = scores(cohort=0.6, systematic_review=0.4)
    assert "participants" not in reason(study(0, "cohort", sample_size=21, design_scores=doubtful))


def test_a_design_that_nlm_has_tagged_is_named_though_the_text_leaves_it_open():
    tagged = {"design": Source("tag", tag="Randomized Controlled Trial")}
    assert "RCT" in reason(study(design_scores=scores(rct=0.5, cohort=0.5), sources=tagged))


def test_a_level_that_rests_on_unsure_outcomes_is_given_as_a_condition():
    other = Alternative(0, "outcome_type", "disease_oriented", "C")
    found = reason(study(unsure={"outcome_type": "disease_oriented"}), alternative=other)
    assert "give B (level 1) if the outcomes are patient-oriented: it counts as good" in found
    assert found.endswith("If Aro 2001 has only disease-oriented outcomes, the grade is C.")
    surrogate = study(outcome_type="disease_oriented", unsure={"outcome_type": "patient_oriented"})
    assert reason(surrogate).endswith("of Aro 2001 are disease-oriented; if not, it may be higher.")


def test_where_findings_differ_a_study_of_each_side_is_quoted():
    found = reason(study(0), study(1), study(2, direction="no_difference"))
    assert [name in found for name in NAMES.values()][:3] == [True, False, True]
    assert found.endswith("but A also needs findings that clearly agree.")


@pytest.mark.parametrize("second", ["benefit", "harm"])
def test_prognostic_studies_are_not_said_to_agree_or_conflict_by_their_direction(second):
    cohort = GOOD_COHORT | {"question_type": "prognosis"}
    found = reason(study(0, **cohort), study(1, **cohort | {"direction": second}))
    assert "give A" in found
    assert "agree" not in found


def test_the_reason_says_why_a_stronger_design_does_not_decide():
    review = study(1, "systematic_review", review_quality="poor")
    assert reason(study(0), review).endswith(
        "Bel 2002 is level 2, as it reports weaknesses in its evidence."
    )
    surrogate = study(1, "systematic_review", outcome_type="disease_oriented")
    assert "Bel 2002 does not decide unless its main outcomes" in reason(study(0), surrogate)
    assert "Bel 2002" not in reason(study(0), study(1, sample_size=40))


def test_a_correction_shows_as_a_persons():
    corrected = with_level(study().corrected({"sample_size": 40}))
    assert "40 participants, sample size set by a person" in reason(corrected)
    found = reason(study(sample_size=40).changed(level=2, sources={"level": BY_PERSON}))
    assert found.endswith("it was given that level by a person.")


def test_the_reason_warns_of_an_update_that_is_not_cited():
    review = study(0, "systematic_review", updated_by=(900000099,))
    assert reason(review).endswith("Aro 2001 has since been updated by PMID 900000099.")


@pytest.mark.parametrize(
    ("grade", "causes", "ending"),
    [
        ("A", ["x", "y"], " (x; y)."),
        ("C", ["x"], " (x)."),
        ("C", [], " (no systematic review)."),
        ("A", [], "."),
    ],
)
def test_a_departure_follows_what_sort_gives_and_names_its_causes(grade, causes, ending):
    assert reason(study(), departure=Departure(grade, causes, "editors")) == (
        f"{reason(study())} The grade is {grade}, as editors tend to give {grade} to such "
        f"evidence{ending}"
    )


@given(bodies, st.randoms())
def test_any_body_gets_one_reason_in_any_order_that_quotes_only_deciding_studies(studies, random):
    studies = [each.changed(conclusion=f"Said by {each.pmid}.") for each in studies]
    found, verdict = reason(*studies, names={}), assess(studies)
    assert reason(*random.sample(studies, len(studies)), names={}) == found
    assert "None" not in found
    quoted = [each for each in studies if each.conclusion in found]
    assert 1 <= len(quoted) <= 2
    assert all(each in verdict.deciding for each in quoted)


def test_a_second_review_of_the_same_trials_is_not_counted():
    reviews = [study(n, "systematic_review", sample_size=4210) for n in (0, 1)]
    assert reason(*reviews).endswith("Not counted: 1 further review of the same trials.")
    assert assess(reviews).set_aside == {FIRST + 1: f"same trials as {FIRST}"}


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
