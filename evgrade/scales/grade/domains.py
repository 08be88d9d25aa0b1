"""Judging GRADE's domains from abstracts, as far as they can be."""

from typing import NamedTuple

from evgrade.domain.findings.appraisal import (
    DISEASE_ORIENTED,
    MET,
    NOT_MET,
    RATIOS,
    TRIAL_CRITERIA,
    Appraisal,
    Direction,
    Effect,
)
from evgrade.domain.ratings import JUDGEMENTS, NOT_ASSESSED, Domain, DomainJudgement
from evgrade.scales.base import Evidence
from evgrade.scales.grade.outcome import OutcomeEvidence
from evgrade.wording import counted

ENOUGH_PARTICIPANTS = 400
APPRECIABLE = (0.75, 1.25)  # ratios beyond which a benefit or a harm matters
WIDE_INTERVAL = 3  # the ratio of its limits, which costs a small study a second level
HIGH_I_SQUARED = 50
LARGE_RATIOS = (2, 5)  # each may raise non-randomised evidence by a level
_FAILED = {
    "blinding": "not blinded",
    "concealment": "allocation not concealed",
    "intention_to_treat": "no intention-to-treat analysis",
    "attrition": "a fifth or more lost to follow-up",
}
_MOST_NAMED = 3


class Assessed(NamedTuple):
    """A domain as the abstracts show it. Steps are levels of certainty, negative for down."""

    steps: int | None  # None: not assessed
    reason: str
    at_best: int = 0  # the steps of the most lenient rater who read the full texts

    def shown(self, domain: Domain) -> DomainJudgement:
        names = {steps: name for name, steps in JUDGEMENTS[domain].items()}
        judgement = NOT_ASSESSED if self.steps is None else names[self.steps]
        return DomainJudgement(judgement, self.reason)


def assess_domains(found: OutcomeEvidence, evidence: Evidence) -> dict[Domain, Assessed]:
    return {
        Domain.RISK_OF_BIAS: _risk_of_bias(found, evidence),
        Domain.INCONSISTENCY: _inconsistency(found),
        Domain.INDIRECTNESS: _indirectness(found),
        Domain.IMPRECISION: _imprecision(found, evidence),
        Domain.PUBLICATION_BIAS: Assessed(None, "Judging this needs a search and a funnel plot."),
        Domain.RATING_UP: _rating_up(found),
    }


def _is_sure(study: Appraisal, finding: str) -> bool:
    return finding not in study.unsure


def _risk_of_bias(found: OutcomeEvidence, evidence: Evidence) -> Assessed:
    lead = found.lead
    if found.is_review:
        if lead.review_quality and _is_sure(lead, "review_quality"):
            poor = lead.review_quality == "poor"
            said = f"{evidence.name_of(lead)} calls its evidence {'weak' if poor else 'good'}."
            return Assessed(-poor, said)
        return Assessed(None, "The abstract gives no clear verdict on its studies' methods.")
    if not found.randomised:
        return Assessed(None, "An abstract cannot show how well confounding was controlled.")
    flawed = [each for each in found.studies if _failed_criteria(each)]
    if _share(flawed, found) > 0.5:
        named = (f"{evidence.name_of(s)}: {_failed_criteria(s)}" for s in flawed[:_MOST_NAMED])
        return Assessed(-1, f"{'; '.join(named)}.")
    sound = [s for s in found.studies if s.blinding == s.concealment == MET and s not in flawed]
    if _share(sound, found) > 0.5:
        return Assessed(0, "Most participants were in blinded trials with concealed allocation.")
    return Assessed(None, "The abstracts do not report both blinding and concealed allocation.")


def _failed_criteria(trial: Appraisal) -> str:
    failed = (name for name in TRIAL_CRITERIA if getattr(trial, name) == NOT_MET)
    return ", ".join(_FAILED[name] for name in failed if _is_sure(trial, name))


def _share(studies: list[Appraisal], found: OutcomeEvidence) -> float:
    """The share of all participants that some of the studies have."""
    return sum(s.sample_size or 1 for s in studies) / sum(s.sample_size or 1 for s in found.studies)


def _inconsistency(found: OutcomeEvidence) -> Assessed:
    result, lead = found.result, found.lead
    if result.studies == 1:
        return Assessed(0, "There is only one study.")
    if found.is_review:
        if result.i_squared is not None:
            return Assessed(-(result.i_squared >= HIGH_I_SQUARED), f"I² = {result.i_squared:g}%.")
        # Where it gives an I², the review's verdict is about another outcome.
        if lead.heterogeneity and _is_sure(lead, "heterogeneity") and lead.i_squared is None:
            said = f"The review reports {lead.heterogeneity} results."
            return Assessed(-(lead.heterogeneity == "inconsistent"), said)
        return Assessed(None, "The abstract gives no I² for this outcome.")
    # Only a treatment's: "fitness protects" and "unfitness harms" are the same prognosis.
    treatments = (each for each in found.studies if each.question_type == "treatment")
    directions = [each.direction for each in treatments if _is_sure(each, "direction")]
    benefit, harm, neither = map(
        directions.count, (Direction.BENEFIT, Direction.HARM, Direction.NO_DIFFERENCE)
    )
    if not (benefit or harm or neither):
        return Assessed(None, "Only pooling could show whether the studies conflict.")
    tally = f"Studies that found a benefit: {benefit}; no difference: {neither}; harm: {harm}."
    if benefit and harm:
        return Assessed(-1, tally)
    if max(benefit, harm, neither) == len(found.studies):
        return Assessed(0, tally)
    return Assessed(None, f"{tally} Only pooling could show whether they conflict.")


def _indirectness(found: OutcomeEvidence) -> Assessed:
    outcome = found.result.outcome
    sure = (each for each in found.studies if _is_sure(each, "outcome_type"))
    if _share([each for each in sure if each.outcome_type == DISEASE_ORIENTED], found) > 0.5:
        named = f", such as “{outcome}”" if outcome else ""
        return Assessed(-1, f"The outcomes are surrogates{named}.")
    return Assessed(None, "A person must compare the studies with the question.")


def _imprecision(found: OutcomeEvidence, evidence: Evidence) -> Assessed:
    effect, size = found.result.effect, found.result.participants
    few = size is not None and size < ENOUGH_PARTICIPANTS
    people = f"The evidence has {counted(size, 'participant')}" if size else ""
    people += f", fewer than {ENOUGH_PARTICIPANTS}" * few
    if not effect or effect.low is None:
        if few:
            return Assessed(-1, f"{people}.", 0 if found.supplemented else -1)
        return Assessed(None, "No confidence interval was found.")
    passed = _thresholds_passed(effect)
    said = f"{effect} in {evidence.name_of(found.lead)}"
    if passed:
        said += (
            f" is compatible with no effect, and with a ratio of {' or '.join(map(str, passed))}"
        )
    elif effect.includes_no_effect:
        said += " is compatible with no effect"
    else:
        said += " is statistically significant"
    reason = f"{said}. {people}." if people else f"{said}."
    at_best = -(len(passed) or few)
    is_wide = effect.measure in RATIOS and (effect.high or 0) >= WIDE_INTERVAL * effect.low
    steps = -min(len(passed) + few + (few and is_wide), 2)
    if effect.includes_no_effect and effect.measure not in RATIOS and not few:
        return Assessed(None, f"{reason} A person must say what difference matters.")
    if found.supplemented and steps:
        return Assessed(max(steps, -1), f"{reason} The other studies may narrow it.")
    return Assessed(steps, reason, at_best)


def _thresholds_passed(effect: Effect) -> list[float]:
    """List the appreciable ratios that an interval reaches from across no effect."""
    if effect.measure not in RATIOS or not effect.includes_no_effect:
        return []
    return [each for each in APPRECIABLE if (effect.low or 0) < each < (effect.high or 0)]


def _rating_up(found: OutcomeEvidence) -> Assessed:
    if found.randomised:
        return Assessed(0, "Randomised trials are not rated up.")
    effect = found.result.effect
    if effect and effect.measure in RATIOS and not effect.includes_no_effect:
        size = max(effect.estimate, 1 / effect.estimate)
        if large := sum(size > ratio for ratio in LARGE_RATIOS):
            return Assessed(
                None, f"{effect} is large, which counts if the studies are sound.", large
            )
    return Assessed(None, "No large effect was found. A dose response was not looked for.")
