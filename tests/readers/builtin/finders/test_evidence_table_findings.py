"""The findings for evidence tables, and doubt."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.readers.builtin.classification import likeliest_value
from evgrade.readers.builtin.finders.phrases import PHRASE_FINDINGS
from evgrade.readers.builtin.text.effects import effects_in
from evgrade.sentences.tagging import tag_publications
from tests.readers.builtin.abstracts import RCT, appraised, record, review, trial


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        ("(hazard ratio, 0.74; 95% CI, 0.61 to 0.90; P=0.002)", ["HR 0.74 (95% CI 0.61 to 0.90)"]),
        ("(RR 0·62 [95% CI 0·45–0·85])", ["RR 0.62 (95% CI 0.45 to 0.85)"]),
        ("adjusted OR = 2.1 (1.3-3.4)", ["OR 2.1 (CI 1.3 to 3.4)"]),
        ("(MD −1.5, 95% CI −2.4 to −0.6)", ["MD -1.5 (95% CI -2.4 to -0.6)"]),
        ("SMD -0.31 (99% CI -0.52, 0.10)", ["SMD -0.31 (99% CI -0.52 to 0.10)"]),
        ("risk difference 4.2% (95% CI 1.1% to 7.3%)", ["RD 4.2% (95% CI 1.1 to 7.3)"]),
        ("The odds ratio was 1.8 (P = 0.03).", ["OR 1.8"]),
        ("RR 0.8 for stroke and HR 0.9 for death", ["RR 0.8", "HR 0.9"]),
        ("(difference, 2 points; 95% CI, 1 to 4)", ["difference 2 points (95% CI 1 to 4)"]),
        ("(mean difference -0.1 days, 95% CI -0.5 to 0.3)", ["MD -0.1 days (95% CI -0.5 to 0.3)"]),
        ("WMD was -3 mm Hg (95% CI, -5 to -1)", ["MD -3 mm Hg (95% CI -5 to -1)"]),
        ("(RR for relapse 0.35; 95% CI 0.26 to 0.49)", ["RR 0.35 (95% CI 0.26 to 0.49)"]),
        ("RR at 2 years 0.7 (95% CI 0.5 to 0.9)", ["RR 0.7 (95% CI 0.5 to 0.9)"]),
        ("OR for gout 1.00 (95%CI: 0.85; 1.17)", ["OR 1.00 (95% CI 0.85 to 1.17)"]),
        ("(OR, 3.3; 95% CI, 2.1--5.2)", ["OR 3.3 (95% CI 2.1 to 5.2)"]),
        ("(HR 0.55; 95% CI 0. 41-0.76)", ["HR 0.55 (95% CI 0.41 to 0.76)"]),
        ("OR (95% CI) = 1.4 (1.1, 1.8)", ["OR 1.4 (CI 1.1 to 1.8)"]),
        ("The risk ratio favoured it (95% CI, 0.5 to 0.9).", []),
        ("Odds ratios ranged from 1.4 to 3.8.", []),
        ("There was no difference at 12 weeks (3.1 vs 3.2).", []),
        ("They took 0.5 or 1.5 mg.", []),
        ("Odds ratios (OR) with 95% CI were pooled from 12 trials.", []),
        ("The relative risk reduction was 25.5%.", []),
    ],
)
def test_effects_are_read_with_their_intervals(text, effects):
    assert [str(each.effect) for each in effects_in(text)] == effects


PIECES = "RR OR HR MD 95% CI to - , ; ( ) = 0.5 1.2 -3 12 . P was"


@given(st.lists(st.sampled_from(PIECES.split()), max_size=25).map(" ".join))
def test_an_interval_always_holds_its_estimate(text):
    for effect, *_ in effects_in(text):
        assert effect.low is None or effect.low <= effect.estimate <= effect.high


def test_the_main_effect_is_that_on_the_primary_outcome():
    found = trial(
        methods="We randomised 900 adults. The trial was powered for a hazard ratio of 0.7.",
        results="Nausea was commoner (RR 1.9, 95% CI 1.2 to 3.0). The primary outcome was rarer "
        "(HR 0.81, 95% CI 0.70 to 0.94).",
    )
    assert (str(found.effect), found.sources["effect"].start) == (
        "HR 0.81 (95% CI 0.70 to 0.94)",
        len("Nausea was commoner (RR 1.9, 95% CI 1.2 to 3.0). "),
    )


METHODS = (
    "We randomly assigned 412 adults with chronic migraine to veltrazine or placebo. "
    "The primary outcome was headache recurrence."
)


def test_an_effect_on_another_outcome_says_which():
    found = trial(
        methods=METHODS,
        results="Veltrazine reduced hospital admissions (RR 0.60, 95% CI 0.45 to 0.80).",
        conclusions="Veltrazine is effective.",
    )
    assert str(found.effect) == "RR 0.60 (95% CI 0.45 to 0.80) for hospital admissions"


def test_the_main_outcomes_effect_is_found_by_its_words_wherever_it_stands():
    found = trial(
        methods=METHODS,
        results="Veltrazine reduced hospital admissions (RR 0.60, 95% CI 0.45 to 0.80) and "
        "headache recurrence (RR 0.72, 95% CI 0.61 to 0.85).",
    )
    assert str(found.effect) == "RR 0.72 (95% CI 0.61 to 0.85)"


def test_a_side_effects_size_is_not_shown_for_a_benefit():
    found = review(
        results="Veltrazine gave better pain relief than placebo in nine trials. Adverse events "
        "were more common with veltrazine (risk difference 0.12, 95% CI 0.07 to 0.18).",
        conclusions="Veltrazine is an effective treatment for migraine.",
    )
    assert (found.direction, found.effect) == ("benefit", None)


def test_a_benefit_is_not_claimed_over_a_primary_effect_that_may_be_none():
    found = trial(
        methods=METHODS,
        results="The primary outcome was rarer with veltrazine (RR 0.89, 95% CI 0.78 to 1.01).",
        conclusions="Veltrazine is effective and improves migraine.",
    )
    assert (found.effect.estimate, found.direction) == (0.89, None)
    assert found.unsure["direction"] == "benefit"


def test_who_was_studied_and_what_was_done_and_measured_are_short_quoted_phrases():
    publication = record(types=RCT, methods=METHODS, results="Headaches were fewer (P = 0.01).")
    sentences = tag_publications([publication])[0]
    quoted = AppraisedRecord(publication, sentences, appraised(publication)).findings
    phrases = [each for each in quoted if each.name in PHRASE_FINDINGS]
    assert [each.value.lower() for each in phrases] == [
        "adults with chronic migraine", "veltrazine", "placebo", "headache recurrence",
    ]  # fmt: skip
    assert all(each.value in each.text for each in phrases)


@pytest.mark.parametrize(
    "said",
    [
        "Evidence was lacking of heterogeneity and publication bias among the trials.",
        "There was no evidence of publication bias or heterogeneity.",
        "We found no significant between-study heterogeneity.",
        "The trials showed an absence of heterogeneity.",
    ],
)
def test_heterogeneity_that_is_denied_is_not_found(said):
    assert review(results=f"We included 12 trials. {said}").heterogeneity == "consistent"


def test_a_reviews_first_i_squared_is_kept_as_a_number():
    found = review(results="Pain fell in nine trials (I² = 62.5%), as did nausea (I2 = 70%).")
    assert (found.i_squared, found.heterogeneity) == (62.5, "inconsistent")


@pytest.mark.parametrize(
    ("results", "certainty"),
    [
        ("Pain fell (6 trials; moderate-certainty evidence).", "moderate"),
        ("By GRADE, the quality of the evidence was very low.", "very_low"),
        ("The certainty of the evidence ranged from low to moderate.", "low"),
        ("The trials were of high quality.", None),
        ("By GRADE, most trials were at high risk of bias.", None),
    ],
)
def test_certainty_is_only_what_a_review_states_by_grade(results, certainty):
    assert review(results=f"Eight trials were included. {results}").certainty == certainty


@pytest.mark.parametrize(
    ("chances", "decided"),
    [({"a": 0.9, "b": 0.1}, ("a", ())), ({"a": 0.1, "b": 0.5, "c": 0.4}, ("b", ("c",)))],
)
def test_an_unsure_finding_names_its_runner_up(chances, decided):
    assert likeliest_value(chances) == decided


def test_the_population_stops_before_what_it_was_randomised_to():
    publication = record(
        "Rostavine for insomnia: a randomised trial.",
        types=RCT,
        methods="We randomised 300 adults with insomnia to rostavine or placebo.",
    )
    assert appraised(publication).population == "adults with insomnia"
