"""Finds the short phrases for population, intervention, comparator and outcome."""

from collections.abc import Collection, Sequence

import numpy as np

from evgrade.learning.calibration import Array, softmax
from evgrade.readers.builtin.phrase_network import KINDS, LONGEST_PHRASE, PhraseNetwork
from evgrade.readers.builtin.text.lexicon import word_set
from evgrade.readers.builtin.text.passages import Finding, Findings, Passage
from evgrade.readers.builtin.text.phrase_features import phrase_input, word_offsets

PHRASE_FINDINGS = KINDS[:-1]
_LEAD_ON = word_set("a an the and or of in on at to for with by from than not were was who versus")
_TAKE_TO = ("ant", "ive", "ory", "ic", "osed", "ding")  # "resistant to", "exposed to"
_FIRST_RESULTS = 4
_MOST_PASSAGES = 30
_TEMPERATURE = 1.4  # the network is surer than it is right
_CONSIDERED = 24  # the likeliest spans, among which the consensus is sought


def passages_to_search(own: Sequence[Passage], also: Collection[Passage] = ()) -> list[Passage]:
    """Leave out the later results, which are long and seldom name anything new."""
    later = [each for each in own if each.part == "results"][_FIRST_RESULTS:]
    skipped = {each.source for each in later if "primary" not in each.cues}
    skipped.difference_update(each.source for each in also)
    return [each for each in own if each.source not in skipped][:_MOST_PASSAGES]


class ScoredPhrases:
    """Every span of some passages, scored as each kind of phrase."""

    def __init__(self, passages: Sequence[Passage], network: PhraseNetwork) -> None:
        self._passages, self._text = passages, phrase_input(passages)
        self._scores = network.score(self._text)
        self._absent = network.weights["absent"]

    def findings(self) -> Findings:
        """Choose for each kind the phrase that is expected to share most words with the right one.

        Mentions of the same thing in several sentences thus support each other.
        """
        kinds = len(PHRASE_FINDINGS)
        scores = np.ascontiguousarray(self._scores.reshape(-1, len(KINDS)).T[:kinds])
        count = min(_CONSIDERED, scores.shape[1])
        top = np.sort(scores.argpartition(-count)[:, -count:])
        scores = np.take_along_axis(scores, top, axis=1)
        starts, lengths = np.divmod(top, LONGEST_PHRASE)
        lasts = np.minimum(starts + lengths, len(self._text.words) - 1)
        stems = self._stems(starts, lasts)
        sizes = stems.sum(axis=2, keepdims=True)
        overlaps = 2 * (stems @ stems.transpose(0, 2, 1)) / (sizes + sizes.transpose(0, 2, 1))
        found: Findings = {}
        for kind, name in enumerate(PHRASE_FINDINGS):
            chances = softmax(np.append(scores[kind], self._absent[kind]) / _TEMPERATURE)
            whole = [self._text.words[at].lower() not in _LEAD_ON for at in lasts[kind].tolist()]
            expected = overlaps[kind] @ chances[:-1] * (np.isfinite(scores[kind]) & whole)
            best = expected.round(4).argmax()
            first, last = starts[kind, best], lasts[kind, best]
            found[name] = self._finding(first, last) if expected[best] > chances[-1] else None
            if name == "intervention" and found[name]:  # nothing is compared with itself
                scores[kind + 1, (stems[kind + 1] == stems[kind, best]).all(axis=1)] = -np.inf
        return found | {
            "population": _without_allocation(found["population"], found["intervention"])
        }

    def is_declared(self, outcome: Finding) -> bool:
        """Whether a sentence that tells of the primary outcome holds this phrase."""
        phrase = outcome.value.lower()
        return any("primary" in one.cues and phrase in one.text.lower() for one in self._passages)

    def outcome_within(self, passage: Passage, spans: Sequence[tuple[int, int]]) -> str | None:
        """Name the likeliest outcome inside these character spans, if the network sees one."""
        at = next((n for n, one in enumerate(self._passages) if one is passage), None)
        if at is None:
            return None
        first = int(self._text.passage.searchsorted(at)) + 1
        starts, ends = np.array(word_offsets(passage.text)).T
        scores = self._scores[first : first + len(starts), :, -1]
        ends = ends.take(np.arange(len(starts))[:, None] + np.arange(LONGEST_PHRASE), mode="clip")
        fits = np.any([(starts[:, None] >= low) & (ends <= high) for low, high in spans], axis=0)
        scores = np.where(fits, scores, -np.inf)
        if scores.max() < self._absent[-1]:
            return None
        word, length = divmod(int(scores.argmax()), LONGEST_PHRASE)
        return str(self._finding(first + word, first + word + length).value)

    def _stems(self, starts: Array, ends: Array) -> Array:
        """Mark the stems that each span holds, along a new last axis."""
        reach = np.minimum(starts[..., None] + np.arange(LONGEST_PHRASE), ends[..., None])
        stems = np.zeros((*starts.shape, self._text.stem.max() + 1), np.float32)
        np.put_along_axis(stems, self._text.stem[reach], 1, axis=-1)
        return stems

    def _finding(self, first: int, last: int) -> Finding:
        at = self._text.passage[first]
        passage, opening = self._passages[at], int(self._text.passage.searchsorted(at)) + 1
        offsets = word_offsets(passage.text)
        phrase = passage.text[offsets[first - opening][0] : offsets[last - opening][1]]
        return Finding(phrase, passage.source)


def _without_allocation(population: Finding | None, intervention: Finding | None) -> Finding | None:
    """Cut "to veltrazine" from the end of "(we randomised) adults with gout to veltrazine"."""
    if population and intervention:
        people, to, arm = population.value.rpartition(" to ")
        if to and arm.lower().split()[0] in intervention.value.lower().split():
            return (
                population._replace(value=people) if not people.endswith(_TAKE_TO) else population
            )
    return population
