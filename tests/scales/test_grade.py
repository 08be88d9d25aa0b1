"""Worked cases of GRADE's certainty."""

import pytest

from evgrade.domain.findings.appraisal import Effect, Measure
from evgrade.domain.ratings import Domain, DomainJudgement, ReportedResult
from evgrade.scales.base import Evidence, rate
from evgrade.scales.grade.statements import plain_statement
from evgrade.scales.registry import get_scale
from tests.support.invented.studies import FIRST, GOOD_COHORT, study

REVIEW = "systematic_review"


def ratio(*figures, measure=Measure.RISK_RATIO):
    return Effect(measure, *figures)


PRECISE = {"effect": ratio(0.7, 0.6, 0.8), "sample_size": 3000}
SMALL = {"effect": ratio(0.7, 0.55, 0.9), "sample_size": 200}
# Studies, the value, the best that they can bear, and the domains that lower it.
CASES = {
    "a precise trial": ([study(**PRECISE)], "high", "high", []),
    "few participants": ([study(**SMALL)], "moderate", "moderate", ["imprecision"]),
    "benefit or none": (
        [study(effect=ratio(0.8, 0.6, 1.1))], "moderate", "moderate", ["imprecision"],
    ),
    "benefit or harm": ([study(effect=ratio(1, 0.5, 2))], "low", "low", ["imprecision"]),
    "precisely no effect": ([study(effect=ratio(1, 0.9, 1.1))], "high", "high", []),
    "imprecise trials, not pooled": (
        [study(n, effect=ratio(1, 0.5, 2)) for n in range(3)], "moderate", "high", ["imprecision"],
    ),
    "an open trial": ([study(**PRECISE, blinding="not_met")], "moderate", "high", ["risk_of_bias"]),
    "a surrogate": (
        [study(**PRECISE, outcome_type="disease_oriented")], "moderate", "high", ["indirectness"],
    ),
    "trials in conflict": (
        [study(**PRECISE), study(1, direction="harm")], "moderate", "high", ["inconsistency"],
    ),
    "a weak and varied review": (
        [study(0, REVIEW, **PRECISE, i_squared=72, review_quality="poor")],
        "low", "high", ["risk_of_bias", "inconsistency"],
    ),
    "a review of one small trial": (
        [study(0, REVIEW, **SMALL, study_count=1)], "moderate", "moderate", ["imprecision"],
    ),
    "a cohort": ([study(**GOOD_COHORT | PRECISE)], "low", "low", []),
    "a cohort with a large effect": (
        [study(**GOOD_COHORT, effect=ratio(0.3, 0.2, 0.4))], "low", "moderate", [],
    ),
    "a trial outranks a cohort": ([study(**PRECISE), study(1, **GOOD_COHORT)], "high", "high", []),
    "a case series": (
        [study(0, "case_report", sample_size=7)], "very low", "very low", ["imprecision"],
    ),
}  # fmt: skip
STATING = study(0, REVIEW, intervention="colchicine", population="adults with gout")
RESULTS = [
    ReportedResult(f"On {outcome}.", f"Colchicine reduced {outcome}", certainty, effect, outcome)
    for outcome, certainty, effect in [
        ("pain", "moderate", ratio(0.7, 0.6, 0.8)),
        ("mortality", "very low", ratio(0.9, 0.3, 3)),
        ("hospital admission", None, ratio(1, 0.5, 2)),
    ]
]


def rated(*studies, judged=None, **given):
    evidence = Evidence(studies, reported={FIRST: RESULTS * (STATING in studies)}, **given)
    if judged:
        basis = rate(get_scale("grade"), evidence).profile.basis
        by_ann = {Domain(d): (basis, DomainJudgement(j, "", "Ann")) for d, j in judged.items()}
        evidence = evidence._replace(judged=by_ann)
    return rate(get_scale("grade"), evidence)


@pytest.mark.parametrize("case", CASES)
def test_worked_cases(case):
    studies, *expected = CASES[case]
    rating = rated(*studies)
    lowering = [d for d, each in rating.domains.items() if each.judgement.endswith("serious")]
    lowering = [d for d in lowering if rating.domains[d].judgement != "not serious"]
    assert [rating.value, rating.range[0], lowering] == expected
    assert rating.domains["publication_bias"].judgement == "not assessed"


def test_opinion_has_no_certainty():
    assert rated(study(0, "opinion")).value is None


@pytest.mark.parametrize(
    ("wording", "outcome", "value", "values"),
    [
        ("Give colchicine to relieve pain.", "pain", "moderate", ["moderate"]),
        ("Colchicine prevents deaths in gout.", "mortality", "very low", ["very low"]),
        ("High-certainty: it prevents deaths.", "mortality", "very low", ["very low"]),
        ("Give colchicine for gout.", "pain", "moderate", ["moderate", "low", "very low"]),
        (None, "pain", "moderate", ["moderate", "low", "very low"]),
    ],
)
def test_a_reviews_own_certainty_leads_for_the_claims_outcome(wording, outcome, value, values):
    rating = rated(STATING, wording=wording)
    assert (rating.profile.outcome, rating.value, list(rating.range)) == (outcome, value, values)
    assert rating.stated_by == FIRST and f"“On {outcome}.”" in rating.reason


def test_another_outcomes_certainty_is_not_lent_to_one_without():
    rating = rated(STATING, wording="Colchicine prevents hospital admission.")
    assert (rating.stated_by, rating.value) == (None, "low")
    assert rating.domains["imprecision"].judgement == "very serious"


FINISHED = dict.fromkeys(list(Domain)[:5], "not serious")


@pytest.mark.parametrize(
    ("evidence", "judged", "value", "values"),
    [
        (study(**SMALL), {"imprecision": "not serious"}, "high", 4),
        (study(**SMALL), {"publication_bias": "serious"}, "low", 2),
        (study(**SMALL), FINISHED | {"risk_of_bias": "serious"}, "moderate", 1),
        (study(**GOOD_COHORT), FINISHED | {"rating_up": "two levels"}, "high", 1),
        (STATING, {"risk_of_bias": "serious"}, "moderate", 1),  # the review has counted that
        (STATING, {"risk_of_bias": "very serious"}, "low", 1),
        (STATING, {"indirectness": "serious"}, "low", 1),
        (STATING, FINISHED, "high", 1),
    ],
)
def test_the_certainty_follows_a_persons_judgements(evidence, judged, value, values):
    rating = rated(evidence, judged=judged, wording="It relieves pain.")
    assert (rating.value, len(rating.range)) == (value, values)
    assert all(rating.domains[domain].by == "Ann" for domain in judged)


@pytest.mark.parametrize(
    ("certainty", "outcome", "effect", "said"),
    [
        ("high", "pain", ratio(0.7, 0.6, 0.8), "Rest reduces pain."),
        ("moderate", "pain", ratio(1.5, 1.2, 2), "Rest probably increases pain."),
        (
            "low",
            "pain",
            ratio(1.02, 0.8, 1.3),
            "Rest may result in little to no difference in pain.",
        ),
        ("high", "survival", ratio(0.7, 0.6, 0.8, measure="HR"), "Rest lengthens survival."),
        (
            "very low",
            "pain",
            None,
            "The evidence is very uncertain about the effect of rest on pain.",
        ),
        ("high", "pain", None, None),
    ],
)
def test_plain_statements(certainty, outcome, effect, said):
    assert plain_statement(certainty, "rest", outcome, effect) == said


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ("symptoms", None),  # the ratio is of their relief
        ("Pain relief", "Rest increases pain relief."),
        ("Crohn's remission", "Rest increases Crohn's remission."),
        ("of remission", None),
    ],
)
def test_a_benefit_is_not_stated_as_more_of_the_illness(outcome, said):
    assert plain_statement("high", "rest", outcome, ratio(1.5, 1.2, 2), "benefit") == said


def test_nothing_is_said_to_be_lower_than_very_low():
    reason = rated(study(0, "case_report", sample_size=7)).reason
    assert "Not assessed: " in reason and "lower" not in reason


def test_directions_are_not_counted_where_none_was_compared():
    cohorts = [study(n, **GOOD_COHORT | {"question_type": "prognosis"}) for n in range(2)]
    judged = rated(*cohorts).domains["inconsistency"]
    assert judged.judgement == "not assessed" and "0" not in judged.reason


def test_a_statements_verb_agrees_with_its_subject():
    said = plain_statement("high", "statins", "pain", ratio(0.7, 0.6, 0.8))
    assert said == "Statins reduce pain."


def test_a_rating_that_is_stated_apart_covers_its_outcome_or_all():
    effect = RESULTS[2]
    apart = ReportedResult("Apart.", "hospital admission", "high", None, "hospital admission")
    overall = [ReportedResult("Low to moderate.", "", each) for each in ("low", "moderate")]

    def rating(*results):
        return rate(get_scale("grade"), Evidence([STATING], reported={FIRST: results}))

    joined = rating(effect, apart)
    assert (joined.value, joined.profile.effect) == ("high", effect.effect)
    assert (rating(effect, *overall).value, rating(effect, *overall).range) == (
        "low", ("moderate", "low"),
    )  # fmt: skip
