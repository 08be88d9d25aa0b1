"""How a primary study was run: the quality criteria, timing and follow-up."""

from collections.abc import Iterator, Sequence

from evgrade.appraisal.finders.size import is_count
from evgrade.appraisal.finders.tags import tagged
from evgrade.appraisal.text.lexicon import word_set
from evgrade.appraisal.text.numbers import Number
from evgrade.appraisal.text.passages import Finding, Findings, Passage, first_with, stated
from evgrade.domain.findings import MET, NOT_MET
from evgrade.pubmed.publication import Publication

MOST_LOST = 0.2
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
_ARMS = frozenset({"group", "arm", "placebo"})
_AGE_WORDS = word_set("age aged ages old older younger gestation gestational")
_FREQUENCY_WORDS = frozenset({"every", "per", "within", "previous", "past", "last", "preceding"})


def find_methods(
    publication: Publication, own: Sequence[Passage], sample_size: int | None
) -> Findings:
    def tag(value: object, *names: str) -> Finding | None:
        name = tagged(publication, *names)
        return Finding(value, {"tag": name}) if name else None

    # The design is described before the results, where "open-label" is mostly an extension.
    methods = [each for each in own if each.part not in ("results", "conclusion")]
    blinded = stated(MET, own, "double_blind", "blinded")
    unblinded = stated(NOT_MET, methods, "open_label", "no_blinded", "no_double_blind")
    double_blind = stated(True, own, "double_blind") or (
        None if unblinded else tag(True, "double-blind method")
    )
    return {
        "blinding": blinded or unblinded or tag(MET, "double-blind method", "single-blind method"),
        "double_blind": double_blind,
        "concealment": stated(NOT_MET, own, "no_concealed", "unconcealed")
        or stated(MET, own, "concealed"),
        "intention_to_treat": stated(MET, own, "intention_to_treat")
        or stated(NOT_MET, own, "no_intention_to_treat")
        or stated(NOT_MET, methods, "per_protocol"),
        "attrition": find_attrition(own, sample_size),
        "placebo_controlled": stated(True, own, "placebo"),
        "multicentre": stated(True, own, "multicentre") or tag(True, "multicenter study"),
        "timing": stated("retrospective", own, "retrospective")
        or stated("prospective", own, "prospective")
        or tag("retrospective", "retrospective studies")
        or tag("prospective", "prospective studies"),
        "reference_standard": stated(True, own, "reference_standard"),
        "validated_rule": _validated_rule(own),
    }


def _validated_rule(own: Sequence[Passage]) -> Finding | None:
    failed = any("validated" in each.cues and "unable" in each.tokens for each in own)
    if failed or not first_with(own, "rule"):
        return None
    return stated(True, (each for each in own if each.part != "conclusion"), "validated")


def find_attrition(own: Sequence[Passage], sample_size: int | None) -> Finding | None:
    for passage in own:
        if "no_lost" in passage.cues or _nobody_lost(passage):
            return Finding(MET, passage.support)
        for cue in ("lost", "completed"):
            share = _share_near(passage, cue, sample_size) if cue in passage.cues else None
            if share is not None:
                lost = share if cue == "lost" else 1 - share
                return Finding(MET if round(lost, 6) < MOST_LOST else NOT_MET, passage.support)
    return None


def _nobody_lost(passage: Passage) -> bool:
    def after(cue: str, *words: str) -> bool:
        return cue in passage.cues and any(
            word in words for word in passage.words_before(passage.cues[cue][0], 3)
        )

    return after("lost", "no", "none") or (
        after("completed", "all") and "not" not in passage.tokens
    )


def _share_near(passage: Passage, cue: str, sample_size: int | None) -> float | None:
    """The share of participants that the figures beside the cue stand for."""
    at = passage.cues[cue][0]
    near = [
        number
        for number in passage.numbers
        if -16 <= number.start - at <= 7
        and ";" not in passage.tokens[min(number.start, at) : max(number.start, at)]
    ]
    percentages = [n for n in near if passage.token(n.end) in ("%", "percent") and n.value <= 100]
    nearest = min(percentages, key=lambda number: abs(number.start - at), default=None)
    if nearest and abs(nearest.start - at) <= 7:
        return nearest.value / 100
    # A count as large as the sample is the sample: "of 120 patients, 100 completed".
    counts = [
        number
        for number in near
        if number.start < at
        and number.value < (sample_size or 0)
        and is_count(passage, number)
        and passage.token(number.start - 1) not in ("(", "of", "=")
    ]
    if not sample_size or not counts:
        return None
    between = passage.tokens[counts[0].end : counts[-1].start]
    if len(counts) == 2 and "and" in between and _ARMS.intersection(between):
        total = counts[0].value + counts[1].value
        return total / sample_size if total < sample_size else None
    return (
        None
        if "each" in passage.tokens or at - counts[-1].end > 6
        else counts[-1].value / sample_size
    )


def find_follow_up(own: Sequence[Passage]) -> Finding | None:
    """The average or longest follow-up or, failing that, the study's length."""
    durations = [
        (rank, months, index)
        for index, passage in enumerate(own)
        for rank, months in _durations(passage)
    ]
    if not durations:
        return None
    _, months, index = max(durations, key=lambda each: each[:2])
    return Finding(round(months, 2), own[index].support)


def _durations(passage: Passage) -> Iterator[tuple[int, float]]:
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
