"""An item's support and the reason for it, from the judgements of its studies."""

from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.claims import ClaimCheck, ClaimJudgement, Stance, Support
from evgrade.domain.findings.appraisal import DEFAULT_READER, DESIGNS, Appraisal
from evgrade.wording import clipped

_MOST_NAMED = 3
_LONGEST_QUOTE = 400
_LONGEST_PHRASE = 100
_FINDING_OF = {
    "population": "population",
    "intervention": "intervention",
    "outcome": "main_outcome",
}
_STUDIED = {"population": "is of", "intervention": "tested", "outcome": "reports on"}


class JudgedStudy(NamedTuple):
    pmid: int
    judgement: ClaimJudgement
    deciding: bool = True
    off_topic: bool = False
    appraisal: Appraisal | None = None
    author_year: str | None = None

    def __str__(self) -> str:
        return f"{self.author_year} (PMID {self.pmid})" if self.author_year else f"PMID {self.pmid}"


def check_support(studies: Sequence[JudgedStudy]) -> ClaimCheck:
    """One study's support is enough, unless a deciding study surely opposes the claim."""
    ranked = sorted(studies, key=_strongest_first)
    supporting, opposing, neither = (
        [each for each in ranked if each.judgement.stance is stance] for stance in Stance
    )
    open_ = [each for each in neither if not (each.judgement.sure or each.off_topic)]
    surely = [e for e in opposing if e.judgement.sure and (e.deciding or not supporting)]
    if surely or (opposing and not supporting and not open_):
        support, (lead, *_) = Support.CONTRADICTED, surely or opposing
        first = f"{lead} found otherwise{_quoted(lead)}"
    elif supporting:
        support, lead = Support.SUPPORTED, supporting[0]
        first = f"{lead} supports it{_quoted(lead)}"
    elif open_:
        support, lead = Support.UNSURE, open_[0]
        first = f"It is not clear whether {lead} supports it{_quoted(lead)}"
        if lead.appraisal and (lead.appraisal.not_english or not lead.appraisal.has_abstract):
            first = f"{lead} has no abstract in English to check it against."
    elif neither:
        support = Support.NOT_SHOWN
        lead = min(neither, key=lambda each: (each.off_topic, not each.judgement.difference))
        first = _not_shown(lead)
    else:
        return ClaimCheck(Support.UNSURE, "No cited study could be read.", {})
    reason = f"{first} {_others(ranked, lead)}".rstrip()
    if stood_in := [
        str(each.pmid)
        for each in ranked
        if each.judgement.reader == DEFAULT_READER and each.judgement.quote
    ]:
        reason += (
            f" (The built-in checker, not the language model, judged PMID {', '.join(stood_in)}.)"
        )
    return ClaimCheck(support, reason, {each.pmid: each.judgement for each in studies})


def _strongest_first(study: JudgedStudy) -> tuple[int, ...]:
    """Rank a study, so that the order of the citations does not choose the quotation."""
    found = study.appraisal or Appraisal(study.pmid)
    strength = DESIGNS.index(found.design), -(found.sample_size or 0)
    return not study.deciding, not study.judgement.sure, *strength, study.pmid


def _quoted(study: JudgedStudy) -> str:
    quote = study.judgement.quote
    if quote:
        return f": “{clipped(quote, _LONGEST_QUOTE)}”"
    corrected = study.appraisal and study.appraisal.by_person("direction")
    return ", by a person's correction of its result." if corrected else "."


def _not_shown(study: JudgedStudy) -> str:
    """Says what differs only where the reader found it."""
    difference, phrase = study.judgement.difference, study.judgement.phrase
    if study.off_topic:
        return f"{study} seems to be on another subject."
    if not difference:
        ending = (
            f", and comes no nearer than this{_quoted(study)}" if study.judgement.quote else "."
        )
        return f"The abstract of {study} does not show it{ending}"
    own = getattr(study.appraisal, _FINDING_OF[difference], None)
    if own and len(own) <= _LONGEST_PHRASE:
        return (
            f"The claim's {difference} is “{phrase}”, but {study} {_STUDIED[difference]} “{own}”."
        )
    return f"The claim's {difference} is “{phrase}”, which the abstract of {study} does not report."


def _others(studies: Sequence[JudgedStudy], lead: JudgedStudy) -> str:
    """A sentence that names the remaining studies by their stance, so that none hides another."""
    groups: dict[tuple[str, str], list[str]] = {}
    for study in sorted(studies, key=lambda each: each.judgement.stance is not Stance.OPPOSES):
        if study is not lead:
            groups.setdefault(_verbs(study), []).append(study.author_year or f"PMID {study.pmid}")
    parts = []
    for verbs, names in groups.items():
        if len(names) > _MOST_NAMED:
            names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more"]
        named = f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
        also = "also " * (verbs == _verbs(lead) and lead.judgement.stance is not Stance.NEITHER)
        parts.append(f"{named} {also}{verbs[len(names) > 1]}")
    return "; ".join(parts) + "." if parts else ""


def _verbs(study: JudgedStudy) -> tuple[str, str]:
    if study.judgement.stance is Stance.SUPPORTS:
        return "supports it", "support it"
    if study.judgement.stance is Stance.OPPOSES:
        return "points against it", "point against it"
    if study.off_topic:
        return "seems to be on another subject", "seem to be on other subjects"
    if study.judgement.sure:
        return "does not show it", "do not show it"
    return "is unclear", "are unclear"
