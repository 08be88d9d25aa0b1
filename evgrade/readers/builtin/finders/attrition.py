"""Finds whether over 80% were followed up. Each figure that could be their share is a candidate."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import astuple

from evgrade.domain.findings.appraisal import MET, NOT_MET, NOT_REPORTED, WHOLE_RECORD, Design
from evgrade.readers.builtin.classification import Candidate
from evgrade.readers.builtin.text.counts import MOST_COUNTS, Count, word_class
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Passage

FEWEST_FOLLOWED = 0.8
_LEAST_KEPT = 0.35  # a smaller share is of something else
_KEPT = word_set(
    "completed completing completers complete completion finished analyzed analysed analysis "
    "analyses evaluable evaluated assessable available followed returned remained provided "
    "retention retained attended responded assessed data itt intention intent follow"
)
_LOST = word_set(
    "lost loss withdrew withdrawn withdrawals withdrawal dropped dropout dropouts drop attrition "
    "discontinued excluded discontinuation"
)
_CUES = (
    *("lost", "completed", "intention_to_treat", "per_protocol"),
    *("randomised", "p_value", "safety", "follow_up"),
)
_STATED_LOSS = {"#percentage lost", "##beside its cue", "#left:follow lost"}


class _Share(NamedTuple):
    value: float
    passage: Passage
    start: int
    end: int
    kind: str
    detail: str = ""


def attrition_candidates(
    own: Sequence[Passage], counts: Sequence[Count], size: int | None, design: Design
) -> list[Candidate]:
    """List a candidate for each share that could be those kept or lost, and for "not reported"."""
    people = [c for c in counts if c.passage.own and c.kind in ("PEOPLE", "n=", "bare", "THINGS")]
    shares = [*_fractions(people), *_percentages(own)][:MOST_COUNTS]
    if size:
        shares += (*_shares_of_sample(people, size), *_summed_shares(people, size))
    first_result = next((each for each in own if each.part == "results"), None)
    candidates = [o for share in shares if (o := _candidate(share, share.passage is first_result))]
    candidates += (
        Candidate(MET, each.source, {"###nobody lost"}) for each in own if _nobody_lost(each)
    )
    if stated := [each for each in candidates if each.terms >= _STATED_LOSS]:
        return stated
    silence = {"#none", f"#none in {design}", f"#none of {(size or 0).bit_length() // 2}"}
    return [*candidates, Candidate(NOT_REPORTED, WHOLE_RECORD, silence)]


def _candidate(share: _Share, opens_results: bool) -> Candidate | None:
    """Describe a share as a candidate, unless it is too small to be those who were kept."""
    passage = share.passage
    before = passage.words_before(share.start, 7)
    after = passage.tokens[share.end : share.end + 12]
    is_loss = share.value < 0.5 and not _LOST.isdisjoint(before + after)
    if not is_loss and share.value < _LEAST_KEPT:
        return None
    met = round(1 - share.value if is_loss else share.value, 6) > FEWEST_FOLLOWED
    terms = {
        f"#{share.kind}",
        f"#{share.kind} {share.detail}",
        f"#in {passage.part}",
        f"#opens the results:{opens_results}",
        f"#tenths:{int(10 * share.value)}",
        f"#fifths:{int(5 * share.value)} {share.kind} {not _KEPT.isdisjoint(before + after)}",
        f"#met:{met}",
        *(f"#cue:{cue}" for cue in _CUES if cue in passage.cues),
    }
    for side, words in (("left", before), ("right", after)):
        terms.add(f"#{side}:{not _KEPT.isdisjoint(words[:7])} {not _LOST.isdisjoint(words[:7])}")
        terms.update([f"{side}:{word_class(word)}" for word in words])
        terms.update([f"#{side}:{word}" for word in words if word in _KEPT or word in _LOST])
    if is_loss:
        terms = {f"{term} lost" for term in terms}
    reach = range(share.start - 7, share.end + 7)
    if any(at in reach for at in passage.cues.get("lost" if is_loss else "completed", ())):
        terms.add("##beside its cue")
    return Candidate(MET if met else NOT_MET, passage.source, terms)


def _fractions(people: Sequence[Count]) -> Iterator[_Share]:
    """Find shares written as "12 of 40"."""
    for part, whole in pairwise(people):
        if part.is_part and part.place == whole.place and part.value <= whole.value:
            span = part.number.start, whole.number.end
            yield _Share(part.value / whole.value, part.passage, *span, "fraction")


def _percentages(own: Sequence[Passage]) -> Iterator[_Share]:
    """Find percentages that stand near a word for staying or leaving."""
    for passage in own:
        for value, start, end in map(astuple, passage.numbers):
            if value > 100 or passage.token(end) not in ("%", "percent"):
                continue
            near = passage.tokens[max(start - 7, 0) : end + 10]
            is_interval = passage.token(end + 1) in ("ci", "confidence")
            if not is_interval and not (_KEPT.isdisjoint(near) and _LOST.isdisjoint(near)):
                yield _Share(value / 100, passage, start, end, "percentage")


def _shares_of_sample(people: Sequence[Count], size: int) -> Iterator[_Share]:
    """Express each count of people as a share of the sample size."""
    size_given = False
    for count in people:
        if count.value <= size:
            detail = f"{count.value == size} {size_given} {count.passage.part}"
            span = count.number.start, count.number.end
            yield _Share(count.value / size, count.passage, *span, "count", detail)
        size_given = size_given or count.value == size


def _summed_shares(people: Sequence[Count], size: int) -> Iterator[_Share]:
    """Add up arms, as shares of the sample. "12 of 40 and 15 of 38" shows that 78 were analysed."""
    arms = [count for count in people if 8 * count.value > size]
    pools = {
        "arms": arms,
        "wholes": [count for count in arms if count.before[-1] in ("of", "/")],
        "n=": [count for count in people if count.kind == "n="],
        "few": [c for c in people if c not in arms and not _LOST.isdisjoint(c.passage.tokens)],
    }
    for kind, pool in pools.items():
        seen = set()
        runs = (pool[at : at + n] for at in range(len(pool)) for n in (2, 3, 4))
        for run in runs:
            first, last, values = run[0], run[-1], [count.value for count in run]
            total, even = sum(values), kind == "few" or min(values) > 0.4 * max(values)
            if first is not last and first.place == last.place and even and total <= size:
                if total not in seen:
                    detail = (
                        f"{first.passage.part} {total == size} {total > FEWEST_FOLLOWED * size}"
                    )
                    span = first.number.start, last.number.end
                    yield _Share(total / size, first.passage, *span, kind, detail)
                seen.add(total)


def _nobody_lost(passage: Passage) -> bool:
    """Whether the passage says that nobody was lost, or that all completed."""

    def after(cue: str, *words: str) -> bool:
        return cue in passage.cues and any(
            word in words for word in passage.words_before(passage.cues[cue][0], 3)
        )

    all_stayed = after("completed", "all") and "not" not in passage.tokens
    return "no_lost" in passage.cues or after("lost", "no", "none") or all_stayed
