"""GRADE's certainty: a review's own, or else the sum of the domains, with people's judgements."""

import hashlib
import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import RATIOS, Design
from evgrade.domain.ratings import (
    CERTAINTIES,
    GRADE,
    JUDGEMENTS,
    Domain,
    DomainJudgement,
    EvidenceProfile,
    Rating,
    ScaleTerms,
    StudyEffect,
)
from evgrade.scales.base import Claim, Evidence, not_checked, span, unread_note
from evgrade.scales.designs import Body
from evgrade.scales.grade.domains import Assessed, assess_domains
from evgrade.scales.grade.outcome import OutcomeEvidence, choose_outcome
from evgrade.scales.grade.statements import plain_statement
from evgrade.scales.levels import other_readings
from evgrade.wording import clipped

TERMS = ScaleTerms(
    GRADE,
    "GRADE",
    "certainty",
    {
        "high": "The true effect is very likely close to the estimate",
        "moderate": "The true effect is probably close to the estimate",
        "low": "The true effect may be markedly different",
        "very low": "The true effect is probably markedly different",
    },
)
HIGH, _, LOW, VERY_LOW = CERTAINTIES
_DOWNWARD = [domain for domain in Domain if domain is not Domain.RATING_UP]
_LETTER = re.compile("[12]? ?([A-D])")  # "1B" is a strong recommendation of moderate certainty
_DESIGNS = {
    True: "randomised trials",
    False: "non-randomised studies",
    None: "studies of mixed or unstated design",
}
_LONGEST_QUOTE = 500
_MOST_PLOTTED = 20


def certainty_from(start: str, steps: Iterable[int]) -> str:
    """Move a certainty by some steps, negative for down, within the scale's ends."""
    return CERTAINTIES[min(max(CERTAINTIES.index(start) - sum(steps), 0), len(CERTAINTIES) - 1)]


class GradeScale:
    terms = TERMS

    def other_spelling(self, claimed: str) -> Claim | None:
        if not (letter := _LETTER.fullmatch(claimed)):
            return None
        certainty = CERTAINTIES["ABCD".index(letter[1])]
        return Claim(certainty, f"The claim {claimed} is read as {certainty} certainty.")

    def assess(self, evidence: Evidence) -> Rating:
        body = Body(evidence)
        if not (found := choose_outcome(body)):
            return not_checked(
                TERMS, f"GRADE rates studies, and only {body.listed(body.studies)} is cited"
            )
        return _Worksheet(body, found).rating()


class _Worksheet:
    """One outcome's domains, as the abstracts and then people have judged them."""

    def __init__(self, body: Body, found: OutcomeEvidence) -> None:
        self._body, self._found, self._evidence = body, found, body.evidence
        pmids = sorted(each.pmid for each in self._evidence.studies)
        about = repr((pmids, found.lead.pmid, found.result.outcome))
        self._basis = hashlib.sha256(about.encode()).hexdigest()[:16]
        self._by_people = {
            domain: judged
            for domain, (basis, judged) in self._evidence.judged.items()
            if basis == self._basis
        }
        self._assessed = assess_domains(found, self._evidence) | {
            domain: Assessed(steps, judged.reason, steps)
            for domain, judged in self._by_people.items()
            for steps in [JUDGEMENTS[domain][judged.judgement]]
        }
        self._start = HIGH if found.randomised else LOW
        self._is_finished = self._by_people.keys() >= set(_DOWNWARD)

    def rating(self) -> Rating:
        stated = None if self._is_finished else self._found.result.certainty
        value, others, reason = self._as_stated(stated) if stated else self._from_domains()
        if self._evidence.unresolved and HIGH not in (value, *others) and not self._is_finished:
            others, reason = [*others, HIGH], f"{reason} {unread_note(self._evidence)}"
        profile = self._profile(value)
        if profile.lapsed:
            names = _joined(profile.lapsed)
            reason += f" A person's judgement of {names} was of other evidence, and does not count."
        domains = self._domains(stated)
        stated_by = self._found.lead.pmid if stated else None
        values = span(TERMS, [value, *others])
        return Rating(TERMS, value, values, None, reason, domains, stated_by, profile)

    def _as_stated(self, stated: str) -> tuple[str, list[str], str]:
        """Give the review's certainty, the others that could be meant, and the reason."""
        found, name = self._found, self._evidence.name_of(self._found.lead)
        quote = clipped(found.result.sentence, _LONGEST_QUOTE)
        outcome = found.result.outcome
        about = f" for {outcome}" if outcome and outcome in (quote or outcome) else ""
        reason = f"{name} states {stated} certainty{about}"
        reason += f": “{quote}”" if quote else ", as a person has recorded."
        others = list(found.also_stated)
        if set(others) - {stated}:
            reason += " Other certainties are stated too, which the claim may be about."
        if found.supplemented and stated != HIGH:
            others.append(certainty_from(stated, [1]))
            reason += " A later trial is cited, which may raise it."
        value = self._with_peoples_steps(stated)
        if self._by_people:
            reason += (
                f" {self._judged(self._by_people)} So it is {value}, until all five are judged."
            )
        return value, list(map(self._with_peoples_steps, others)), reason

    def _with_peoples_steps(self, stated: str) -> str:
        """Apply people's judgements to a review's certainty, without counting a fault twice.

        The review has already allowed for its own evidence's faults, but not for how it fits here.
        """
        steps = {domain: self._assessed[domain].at_best for domain in self._by_people}
        fit = [steps.get(domain, 0) for domain in (Domain.INDIRECTNESS, Domain.RATING_UP)]
        bounds = certainty_from(stated, fit), certainty_from(HIGH, steps.values())
        return max(bounds, key=CERTAINTIES.index)

    def _from_domains(self) -> tuple[str, list[str], str]:
        """Give the sum of the domains, the ends of its range, and the reason."""
        found, assessed = self._found, self._assessed
        value = certainty_from(self._start, (each.steps or 0 for each in assessed.values()))
        reason = (
            f"The certainty starts {self._start}, as it rests on {_DESIGNS[found.randomised]}: "
            f"{self._body.listed(found.studies)}."
        )
        if moved := [d for d, each in assessed.items() if each.steps or d in self._by_people]:
            reason += f" {self._judged(moved)}"
        if self._is_finished:
            return value, [], reason
        if unassessed := [domain for domain in _DOWNWARD if assessed[domain].steps is None]:
            caution = " The certainty may therefore be lower." * (value != VERY_LOW)
            reason += f" Not assessed: {_joined(unassessed)}.{caution}"
        best = [certainty_from(self._start, (each.at_best for each in assessed.values()))]
        if self._start == LOW and (found.randomised is None or self._may_be_randomised()):
            best.append(certainty_from(HIGH, (assessed[domain].at_best for domain in _DOWNWARD)))
            reason += " It would start high if the studies were randomised."
        lowest = (assessed[d].at_best if d in self._by_people else -2 for d in _DOWNWARD)
        return value, [*best, certainty_from(self._start, lowest)], reason

    def _may_be_randomised(self) -> bool:
        return any(
            each.design == Design.RCT or each.reviewed_design in ("rct", "trials", "mixed")
            for _, each in other_readings(self._body)
        )

    def _judged(self, domains: Iterable[Domain]) -> str:
        """Write a sentence for each of these domains."""
        sentences = []
        for domain in domains:
            shown = self._by_people.get(domain) or self._assessed[domain].shown(domain)
            by = f", says {shown.by}" if shown.by else ""
            why = f" {shown.reason.rstrip('.')}." if shown.reason else ""
            verb = ":" if domain is Domain.RATING_UP else " is"
            sentences.append(f"{domain.words.capitalize()}{verb} {shown.judgement}{by}.{why}")
        return " ".join(sentences)

    def _domains(self, stated: str | None) -> dict[Domain, DomainJudgement]:
        """List the domains to show. Beside a review's own certainty, ours would only confuse."""
        assessed: Mapping[Domain, Assessed] = self._assessed
        if stated:
            assessed = dict.fromkeys(Domain, Assessed(None, "The review's own rating is used."))
        return {domain: each.shown(domain) for domain, each in assessed.items()} | self._by_people

    def _profile(self, certainty: str) -> EvidenceProfile:
        found, result = self._found, self._found.result
        statement = plain_statement(
            certainty, found.lead.intervention, result.outcome, result.effect, found.lead.direction
        )
        return EvidenceProfile(
            result.outcome,
            _DESIGNS[found.randomised] + ", in the whole review" * result.is_total,
            result.studies,
            result.participants,
            result.effect,
            self._evidence.name_of(found.lead),
            statement if found.lead.question_type == "treatment" else None,
            self._ratios(),
            self._basis,
            tuple(domain for domain in self._evidence.judged if domain not in self._by_people),
        )

    def _ratios(self) -> tuple[StudyEffect, ...]:
        """List each study's ratio that has an interval. The lead's is that of the shown outcome."""
        ratios = []
        for study in self._body.studies:
            effect = study.effect
            outcome = (effect and effect.outcome) or study.main_outcome
            if study is self._found.lead and self._found.result.effect:
                effect, outcome = self._found.result.effect, self._found.result.outcome
            if effect and effect.measure in RATIOS and effect.low:
                name = self._evidence.name_of(study)
                ratios.append(StudyEffect(study.pmid, name, outcome, replace(effect, outcome=None)))
        return tuple(ratios[:_MOST_PLOTTED])


def _joined(domains: Iterable[Domain]) -> str:
    *first, last = (domain.words for domain in domains)
    return f"{', '.join(first)} and {last}" if first else last


SCALE = GradeScale()
