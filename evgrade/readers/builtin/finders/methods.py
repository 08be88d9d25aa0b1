"""Finds how a primary study was run: the quality criteria, timing and follow-up."""

from collections.abc import Iterator, Sequence

from evgrade.domain.findings.appraisal import MET, NOT_MET, Source, Timing
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.publication_types import find_tag
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.numbers import Number
from evgrade.readers.builtin.text.passages import (
    Finding,
    Findings,
    Passage,
    finding_if_cued,
    first_with_cue,
)

_MONTHS = {
    spelling: months
    for spellings, months in (
        ("year years yr yrs y", 12),
        ("month months mo", 1),
        ("week weeks wk wks", 12 / 52),
        ("day days", 12 / 365),
    )
    for spelling in spellings.split()
}
_LONGEST_MONTHS = 80 * 12
_AGE_WORDS = word_set("age aged ages old older younger gestation gestational")
_FREQUENCY_WORDS = frozenset({"every", "per", "within", "previous", "past", "last", "preceding"})


def find_methods(publication: Publication, own: Sequence[Passage]) -> Findings:
    """Find blinding, concealment and the other methods from phrases, or else from NLM's tags."""

    def tag(value: object, *names: str) -> Finding | None:
        name = find_tag(publication, *names)
        return Finding(value, Source("tag", tag=name)) if name else None

    # The design is described before the results, where "open-label" is mostly an extension.
    methods = [each for each in own if each.part not in ("results", "conclusion")]
    blinded = finding_if_cued(MET, own, "double_blind", "blinded")
    unblinded = finding_if_cued(NOT_MET, methods, "open_label", "no_blinded", "no_double_blind")
    double_blind = finding_if_cued(True, own, "double_blind") or (
        None if unblinded else tag(True, "double-blind method")
    )
    return {
        "blinding": blinded or unblinded or tag(MET, "double-blind method", "single-blind method"),
        "double_blind": double_blind,
        "concealment": finding_if_cued(NOT_MET, own, "no_concealed", "unconcealed")
        or finding_if_cued(MET, own, "concealed"),
        "intention_to_treat": finding_if_cued(MET, own, "intention_to_treat")
        or finding_if_cued(NOT_MET, own, "no_intention_to_treat")
        or finding_if_cued(NOT_MET, methods, "per_protocol"),
        "placebo_controlled": finding_if_cued(True, own, "placebo"),
        "multicentre": finding_if_cued(True, own, "multicentre") or tag(True, "multicenter study"),
        "timing": finding_if_cued(Timing.RETROSPECTIVE, own, "retrospective")
        or finding_if_cued(Timing.PROSPECTIVE, own, "prospective")
        or tag(Timing.RETROSPECTIVE, "retrospective studies")
        or tag(Timing.PROSPECTIVE, "prospective studies"),
        "reference_standard": finding_if_cued(True, own, "reference_standard"),
        "validated_rule": _validated_rule(own),
    }


def _validated_rule(own: Sequence[Passage]) -> Finding | None:
    """Find whether the study validated a clinical decision rule."""
    failed = any("validated" in each.cues and "unable" in each.tokens for each in own)
    if failed or not first_with_cue(own, "rule"):
        return None
    return finding_if_cued(True, (each for each in own if each.part != "conclusion"), "validated")


def find_follow_up(own: Sequence[Passage]) -> Finding | None:
    """Find the average or longest follow-up in months or, failing that, the study's length."""
    durations = [
        (rank, months, index)
        for index, passage in enumerate(own)
        for rank, months in _durations(passage)
    ]
    if not durations:
        return None
    _, months, index = max(durations, key=lambda each: each[:2])
    return Finding(round(months, 2), own[index].source)


def _durations(passage: Passage) -> Iterator[tuple[int, float]]:
    """List a passage's durations in months, each after a rank of how surely it is follow-up."""
    mentions = set(passage.cues.get("follow_up", ()))
    for number in passage.numbers:
        if passage.token(number.start - 1) == "±":
            continue
        unit = number.end + {"-": 1, "±": 2}.get(passage.token(number.end), 0)
        months = number.value * _MONTHS.get(passage.token(unit), 0)
        if not 0 < months <= _LONGEST_MONTHS or _is_age_or_frequency(passage, number, unit):
            continue
        if not mentions.isdisjoint(range(number.start - 8, unit + 4)):
            before = passage.words_before(number.start, 6)
            average = "range" not in before and not {"mean", "median", "average"}.isdisjoint(before)
            yield (3 if average else 1 if "range" in before else 2), months
        elif passage.token(number.start - 1) in ("at", "after", "over", "for", "and") or (
            passage.token(unit + 1) in ("trial", "study", "randomized", "double", "treatment")
        ):
            yield 0, months


def _is_age_or_frequency(passage: Passage, number: Number, unit: int) -> bool:
    around = passage.words_before(number.start, 4) + passage.tokens[unit + 1 : unit + 4]
    return not _AGE_WORDS.isdisjoint(around) or passage.token(number.start - 1) in _FREQUENCY_WORDS
