import re
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from evgrade.domain.findings.appraisal import LLM_READER, WHOLE_RECORD
from evgrade.graders.base import EncodedItems, TrainingOptions
from evgrade.graders.explanations import grade_items
from evgrade.graders.registry import load_grader
from evgrade.graders.stack import factors
from evgrade.graders.stack.statements import STATEMENTS
from evgrade.graders.stack.training.recipes import ADAPT_FEATURE_SETS, adapt
from evgrade.graders.stack.traits import BODY_TRAITS, STUDY_TRAITS
from evgrade.graders.study_table import prepare_studies
from evgrade.services.grading.review_causes import DOUBT_LIMIT
from tests.support.invented.examples import invented_examples
from tests.support.invented.studies import as_studies, bodies, judged, study

STARTER, RULES = (
    load_grader(files("evgrade.graders") / "packaged" / name) for name in ("starter", "sort-rules")
)
SURROGATE = {"outcome_type": "disease_oriented", "sample_size": 30_000, "placebo_controlled": True}


@pytest.fixture(scope="module", params=["starter", "retrained", "retrained from the rules"])
def grader(request):
    if request.param == "starter":
        return STARTER
    base = STARTER if request.param == "retrained" else RULES
    return adapt(base, invented_examples(30, ADAPT_FEATURE_SETS, 3), TrainingOptions())


def lean(graded):
    return np.log(graded.probabilities[0] / graded.probabilities[2])


def effect(graded, text):
    return {each.text: each.effect for each in graded.drivers}.get(text)


@pytest.mark.parametrize(
    ("finding", "builtin", "outcome"),
    [
        ("outcome_type", "disease_oriented", "the grade is C"),
        ("design", "protocol", "there is no usable evidence"),
    ],
)
def test_studies_that_the_readers_dispute_do_not_cover_for_each_other(finding, builtin, outcome):
    sources = {finding: structs.replace(WHOLE_RECORD, reader=LLM_READER)}
    reviews = [study(n, "systematic_review") for n in range(2)]
    agreed = judged(RULES, *reviews)
    found = judged(RULES, *(s.changed(unsure={finding: builtin}, sources=sources) for s in reviews))
    assert found.grade == agreed.grade and "built-in" not in agreed.reason
    assert found.reason.endswith(f"By the built-in reader's findings, {outcome}.")
    assert found.doubt >= DOUBT_LIMIT


def test_the_floor_bars_an_a_that_the_model_would_give(grader):
    review = study(0, "systematic_review", meta_analysis=True, cochrane=True, **SURROGATE)
    found = judged(grader, review, study(1, multicentre=True, **SURROGATE))
    assert found.verdict.grade == "C"
    assert found.grade != "A"
    if grader is STARTER:
        assert effect(found, factors.FLOOR.text) < 0
        assert found.probabilities[0] == pytest.approx(found.probabilities[1], abs=0.003)


@pytest.mark.parametrize(
    ("design", "level", "grade"),
    [
        ("rct", 3, "C"),
        ("systematic_review", 3, "C"),
        ("systematic_review", 2, "B"),
        ("systematic_review", 1, "A"),
    ],
)
def test_the_rules_grade_stands_on_levels_that_people_set(grader, design, level, grade):
    found = judged(grader, study(0, design, sample_size=5000).corrected({"level": level}))
    assert found.grade == grade == "ABC"[np.argmax(found.probabilities)]
    assert "level set by a person" in found.reason
    assert "tend to" not in found.reason
    assert found.grade_range == grade


def test_a_level_that_a_person_set_binds_only_if_all_deciding_studies_have_one():
    review = study(0, "systematic_review", meta_analysis=True, cochrane=True, **SURROGATE)
    lowered = study(1).corrected({"level": 3})
    assert judged(STARTER, review, lowered).grade == "B"
    found = judged(STARTER, review.corrected({"level": 3}), lowered)
    assert found.grade == "C"
    assert effect(found, factors.SET_LEVEL.text) < 0


@given(bodies)
def test_any_body_gets_its_likeliest_grade_a_driver_and_no_a_on_level_3(grader, studies):
    found = judged(grader, *studies)
    assert (found.grade, found.verdict.grade) != ("A", "C")
    assert found.grade == "ABC"[np.argmax(found.probabilities)]
    assert sum(found.probabilities) == pytest.approx(1)
    assert 1 <= len(found.drivers) <= 4
    assert ("tend to give" in found.reason) == (found.grade != found.verdict.grade)
    assert not re.search("floor|member|odds|estimated", found.reason)


@given(bodies)
def test_any_range_is_unbroken_and_holds_the_models_and_the_rules_grade(grader, studies):
    found = judged(grader, *studies)
    assert found.grade_range in "ABC"
    assert {found.grade, found.verdict.grade} <= set(found.grade_range)
    assert not (found.verdict.grade == "C" and "A" in found.grade_range)


def test_a_range_holds_the_grade_that_an_unsure_finding_would_give():
    surrogate = study(**SURROGATE)
    assert "A" not in judged(RULES, surrogate).grade_range
    unsure = surrogate.changed(unsure={"outcome_type": "patient_oriented"})
    assert judged(RULES, unsure).grade_range == "ABC"


def with_wording(prepared, strength):
    row = np.frombuffer(prepared.encoded)
    return np.append(row[:-2], [strength * row[1], 0]).tobytes()


def test_wording_changes_a_letter_only_by_a_clear_margin_and_is_then_named():
    (plain,) = prepare_studies(STARTER, as_studies([study()]), {})
    worded = [
        [structs.replace(plain, encoded=with_wording(plain, strength))]
        for strength in np.linspace(0, 1, 400)
    ]
    first, *others = grade_items(STARTER, worded)
    changed = [each for each in others if each.grade != first.grade]
    assert (first.grade, changed[0].grade) == ("B", "A")
    assert changed[0].probabilities[0] - changed[0].probabilities[1] >= STARTER.wording_margin > 0
    assert all("overall wording" in each.reason for each in changed)


@given(bodies, bodies)
def test_the_effects_account_for_the_whole_difference_between_two_items(grader, one, other):
    items = [as_studies(one), as_studies(other)]
    cases = EncodedItems.of(items, grader.encode(items[0] + items[1]))
    _, probabilities, _, effects = grader.predict(cases)
    unexplained = np.log(probabilities) - effects.logits.sum(axis=1)
    assert np.ptp(unexplained[0] - unexplained[1]) < 1e-6


@pytest.mark.parametrize(
    ("design", "finding", "text"),
    [
        ("rct", "placebo_controlled", "placebo control"),
        ("systematic_review", "meta_analysis", "a meta-analysis"),
    ],
)
def test_taking_a_driver_away_moves_the_score_by_its_effect(design, finding, text):
    has, lacks = (judged(STARTER, study(0, design, **{finding: it})) for it in (True, False))
    assert lean(has) - lean(lacks) == pytest.approx(effect(has, text), abs=0.005)
    assert effect(lacks, text) is None


def test_the_wording_is_a_driver_that_says_it_cannot_be_named():
    (plain,) = prepare_studies(STARTER, as_studies([study()]), {})
    worded = [[structs.replace(plain, encoded=with_wording(plain, it))] for it in (1, 0)]
    has, lacks = grade_items(STARTER, worded)
    assert lean(has) - lean(lacks) == pytest.approx(effect(has, factors.WORDING.text), abs=0.005)


def test_every_trait_has_words():
    named = {trait for factor in factors.FACTORS for trait in factor.traits}
    assert named == STUDY_TRAITS.keys() | BODY_TRAITS.keys() | STATEMENTS.keys()
    assert len(factors._CAUSES) == sum(map(bool, factors.CAUSES))


def test_a_departure_names_what_the_model_weighed():
    flawed = {"placebo_controlled": True, "multicentre": True, "attrition": "not_met"}
    trials = [study(n, sample_size=2000 + n, **flawed) for n in (0, 1)]
    pooled = {"meta_analysis": True, "cochrane": True, "sample_size": 30_000}
    review = study(2, "systematic_review", reviewed_design=None, **pooled)
    _, departure = judged(STARTER, *trials, review).reason.split("The grade is A, as ")
    assert departure.startswith("journals' authors tend to give A to such evidence (")
    assert "a systematic review and a trial" in departure


def test_an_unsure_finding_adds_doubt_only_if_it_would_change_the_grade():
    large, unsure = study(sample_size=5000), {"outcome_type": "disease_oriented"}
    sure, doubted = (judged(RULES, each) for each in (large, large.changed(unsure=unsure)))
    assert doubted.probabilities == sure.probabilities
    assert doubted.doubt > sure.doubt == pytest.approx(1 - max(sure.probabilities), abs=1e-4)
    assert doubted.reason.endswith("only disease-oriented outcomes, the grade is C.")
    assert judged(RULES, large, study(1, unsure=unsure)).doubt == sure.doubt


@given(st.lists(bodies, min_size=2, max_size=4))
def test_the_batch_does_not_matter(batch):
    together = grade_items(STARTER, [prepare_studies(STARTER, as_studies(b), {}) for b in batch])
    assert together == [judged(STARTER, *each) for each in batch]
