"""Finds the short phrases for population, intervention, comparator and outcome."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from evgrade.groups import NONE
from evgrade.learning.calibration import Array, softmax
from evgrade.readers.builtin.phrase_network import KINDS, LONGEST_PHRASE, PhraseNetwork
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage
from evgrade.readers.builtin.text.phrase_features import PhraseInput, phrase_input, word_offsets

PHRASE_FINDINGS = KINDS[:-1]
_LEAD_ON = word_set("a an the and or of in on at to for with by from than not were was who versus")
_TAKE_TO = ("ant", "ive", "ory", "ic", "osed", "ding")  # "resistant to", "exposed to"
_FIRST_RESULTS = 4
_MOST_PASSAGES = 30
_TEMPERATURE = 1.4  # the network is surer than it is right
_CONSIDERED = 24  # the likeliest spans, among which the consensus is sought
_RECORDS_AT_ONCE = 16  # more would not fit in the processor's cache


def passages_to_search(own: Sequence[Passage], also: Collection[Passage] = ()) -> list[Passage]:
    """Leave out the later results, which are long and seldom name anything new."""
    later = [each for each in own if each.part == "results"][_FIRST_RESULTS:]
    skipped = {each.source for each in later if "primary" not in each.cues}
    skipped.difference_update(each.source for each in also)
    return [each for each in own if each.source not in skipped][:_MOST_PASSAGES]


class ScoredPhrases(NamedTuple):
    """A record's phrases, and the score of every span as an outcome."""

    findings: Findings
    passages: Sequence[Passage]
    word_passages: Array  # the index of each word's passage
    outcome_scores: Array  # (words, LONGEST_PHRASE)
    no_outcome: float  # the score to beat

    def is_declared(self, outcome: Finding) -> bool:
        """Whether a sentence that tells of the primary outcome holds this phrase."""
        phrase = outcome.value.lower()
        return any("primary" in one.cues and phrase in one.text.lower() for one in self.passages)

    def outcome_within(self, passage: Passage, spans: Sequence[tuple[int, int]]) -> str | None:
        """Name the likeliest outcome inside these character spans, if the network sees one."""
        at = next((n for n, one in enumerate(self.passages) if one is passage), None)
        if at is None:
            return None
        first = int(self.word_passages.searchsorted(at)) + 1
        starts, ends = np.array(word_offsets(passage.text)).T
        scores = self.outcome_scores[first : first + len(starts)]
        ends = ends.take(np.arange(len(starts))[:, None] + np.arange(LONGEST_PHRASE), mode="clip")
        fits = np.any([(starts[:, None] >= low) & (ends <= high) for low, high in spans], axis=0)
        scores = np.where(fits, scores, -np.inf)
        if scores.max() < self.no_outcome:
            return None
        word, length = divmod(int(scores.argmax()), LONGEST_PHRASE)
        return passage.text[starts[word] : ends[word, length]]


def score_phrases(
    records: Iterable[Sequence[Passage]], network: PhraseNetwork
) -> Iterator[ScoredPhrases]:
    """Score every span of each record's passages, and choose its phrases."""
    absent, waiting = network.weights["absent"], iter(records)
    while batch := list(islice(waiting, _RECORDS_AT_ONCE)):
        text = phrase_input(batch)
        scores = network.score(text)
        chosen = _choose_spans(text, scores[: len(PHRASE_FINDINGS)], absent).tolist()
        places = text.words.positions().tolist()
        for at, passages in enumerate(batch):
            own = text.records.span(at)
            word_passages = text.passage[own] - text.passage[own.start]
            found: Findings = dict.fromkeys(PHRASE_FINDINGS)
            for name, (first, last) in zip(PHRASE_FINDINGS, chosen[at], strict=True):
                if first != NONE:
                    passage = passages[word_passages[first - own.start]]
                    offsets = word_offsets(passage.text, places[last])  # the BOUNDARY has place 0
                    phrase = passage.text[offsets[places[first] - 1][0] : offsets[-1][1]]
                    found[name] = Finding(phrase, passage.source)
            found["population"] = _without_allocation(found["population"], found["intervention"])
            yield ScoredPhrases(found, passages, word_passages, scores[-1, :, own].T, absent[-1])


def _choose_spans(text: PhraseInput, scores: Array, absent: Array) -> Array:
    """Choose the span that is expected to share most words with the right one.

    Mentions of the same thing in several sentences thus support each other. The result has the
    first and last word, or NONE, as (records, kinds, 2).
    """
    firsts, lasts, scores = _likeliest_spans(text, scores)
    is_whole = ~text.words.values(lambda word: word.lower() in _LEAD_ON, bool)[lasts]
    reach = np.minimum(firsts[..., None] + np.arange(LONGEST_PHRASE), lasts[..., None])
    stems = np.zeros((*firsts.shape, text.stem.max() + 1), np.float32)  # those in each span
    np.put_along_axis(stems, text.stem[reach], 1, axis=-1)
    shared = stems @ stems.swapaxes(-1, -2)
    sizes = shared.diagonal(axis1=-2, axis2=-1)
    overlaps = 2 * shared / (sizes[..., None] + sizes[..., None, :])
    records, chosen = np.arange(len(text.records)), []
    for kind, name in enumerate(PHRASE_FINDINGS):
        or_absent = np.column_stack([scores[kind], absent[kind].repeat(len(records))])
        chances = softmax(or_absent / _TEMPERATURE)
        expected = (overlaps[kind] @ chances[:, :-1, None])[..., 0]
        expected *= np.isfinite(scores[kind]) & is_whole[kind]
        best = records, expected.round(4).argmax(axis=1)
        is_found = expected[best] > chances[:, -1]
        chosen.append(np.where(is_found, [firsts[kind][best], lasts[kind][best]], NONE))
        if name == "intervention":  # nothing is compared with itself
            is_same = (stems[kind + 1] == stems[kind][best][:, None]).all(axis=-1)
            scores[kind + 1][is_same & is_found[:, None]] = -np.inf
    return np.transpose(chosen, (2, 0, 1))


def _likeliest_spans(text: PhraseInput, scores: Array) -> tuple[Array, Array, Array]:
    """Give the best spans' first words, last words and scores: (kinds, records, _CONSIDERED)."""

    def best(values: Array) -> Array:
        return np.sort(values.argpartition(-_CONSIDERED)[..., -_CONSIDERED:])

    sizes, starts = text.records.sizes[:, None], text.records.starts[:, None]
    places = np.arange(max(sizes.max(), _CONSIDERED))
    words = starts + places * (places < sizes)  # padded with a BOUNDARY, which starts no span
    # The best spans all start at words whose own best span is among the best.
    openers = np.take_along_axis(words[None], best(scores.max(axis=1)[:, words]), -1)
    kinds = np.arange(len(scores))[:, None, None]
    from_openers = scores[kinds, :, openers].reshape(*openers.shape[:2], -1)
    top = best(from_openers)
    firsts = np.take_along_axis(openers, top // LONGEST_PHRASE, -1)
    lasts = np.minimum(firsts + top % LONGEST_PHRASE, starts + sizes - 1)
    return firsts, lasts, np.take_along_axis(from_openers, top, -1)


def _without_allocation(population: Finding | None, intervention: Finding | None) -> Finding | None:
    """Cut "to veltrazine" from the end of "(we randomised) adults with gout to veltrazine"."""
    if population and intervention:
        people, to, arm = population.value.rpartition(" to ")
        if to and arm.lower().split()[0] in intervention.value.lower().split():
            return (
                population._replace(value=people) if not people.endswith(_TAKE_TO) else population
            )
    return population
