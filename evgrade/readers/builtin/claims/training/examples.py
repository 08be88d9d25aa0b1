"""Training examples: the labelled pairs, and edits of them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import NamedTuple

from evgrade.readers.builtin.claims.encoding import Mark, StudyText
from evgrade.readers.builtin.claims.thesaurus import (
    FUNCTION_WORDS,
    WORD,
    Term,
    stem,
    stems,
    thesaurus,
)
from evgrade.readers.builtin.claims.training import edits
from evgrade.readers.builtin.claims.training.corpus import Corpus, Published, Reversible, Written
from evgrade.readers.builtin.claims.training.edits import Span

# Probabilities, in the order of `CLASSES`.
Target = tuple[float, float, float, float]
OPPOSES, SUPPORTS = (1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0)
SILENT, SHIFTED = (0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0, 1.0)
_DIRECT = {"opposes": OPPOSES, "supports": SUPPORTS, "neither": SILENT}
_INDIRECT = {"opposes": (0.6, 0, 0.4, 0), "supports": (0, 0.6, 0.4, 0), "neither": SILENT}
# A claim that a treatment works, and one that it does not.
_VERDICTS = (
    ("{} is effective.", "{} is not effective."),
    ("{} improves outcomes.", "{} does not improve outcomes."),
    ("Offer {}.", "Do not offer {}."),
    ("{} should be considered.", "{} should not be used."),
    ("Give {}.", "Avoid {}."),
    ("Use {}.", "Do not use {}."),
    ("{} is recommended.", "{} is not recommended."),
    ("Prescribe {}.", "Stop {}."),
    ("{} is beneficial.", "{} has no benefit."),
    ("{} works better than the comparison.", "{} works no better than the comparison."),
)
# Conclusions in which a treatment raises, lowers or leaves an outcome. Whether raising it is a harm
# depends on the outcome, and few real studies found a harm.
_CHANGES = {
    1: (
        "{} increased {}.",
        "{} significantly increased {} compared with placebo.",
        "{} was associated with an excess of {}.",
        "Patients who were given {} had more {} than controls.",
        "Treatment with {} led to a higher rate of {}.",
    ),
    -1: (
        "{} reduced {}.",
        "{} significantly decreased {} compared with placebo.",
        "Patients who were given {} had less {} than controls.",
        "Treatment with {} led to a lower rate of {}.",
    ),
    0: ("{} had no effect on {}.", "{} did not significantly change {} compared with placebo."),
}
_OUTCOMES = {
    -1: "mortality,death,stroke,myocardial infarction,relapse,hospital admission,pain,"
    "fracture,infection,cardiovascular events,treatment failure,disability,complications",
    1: "survival,remission,cure,recovery,healing,abstinence,symptom relief,live birth",
}
_HEAD_TO_HEAD = re.compile(r"versus|\bvs\b|compar", re.IGNORECASE)
_PHRASE_WORDS = 4
_STRAY_SHARE = 0.25


class Example(NamedTuple):
    claim: str
    study: StudyText
    target: Target
    # The claim's words that the study is not about. An empty span is none, and None not known.
    span: Span | None = (0, 0)
    difference: str | None = None


class ExampleMaker:
    """Makes examples afresh at each pass over a corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._kinds: dict[Term, str] = {}
        self._shifts: dict[str, list[str]] = defaultdict(list)
        for each in corpus.written:
            _, (start, end) = edits.differing_spans(each.true, each.shifted)
            shifted = each.shifted[start:end]
            if _is_phrase(shifted):
                self._shifts[each.shift].append(shifted)
            self._kinds |= {stems(p): kind for kind, p in each.phrases.items() if _is_phrase(p)}
        self._kinds |= {term: e[0].kind for term, e in thesaurus().items() if e[0].kind}
        self.treatments: dict[int, str] = {}  # of the studies whose title names just one
        for pmid, study in corpus.studies.items():
            if corpus.directions.get(pmid) in ("benefit", "no_difference", "harm"):
                terms = edits.term_spans(study.title, self._kinds)
                named = [span for span, term in terms if self._kinds[term] == "intervention"]
                if len(named) == 1 and not _HEAD_TO_HEAD.search(study.title):
                    self.treatments[pmid] = study.title[slice(*named[0])].lower()

    def from_written(self, row: Written, rng: Random) -> Iterator[Example]:
        study = self._study(row.pmid, rng)
        own, shifted = edits.differing_spans(row.true, row.shifted)
        yield Example(row.true, study, SUPPORTS)
        yield Example(row.reversed, study, OPPOSES)
        yield Example(row.shifted, study, SHIFTED, shifted, row.shift)
        yield Example(edits.reword(row.true, rng), study, SUPPORTS)
        yield Example(edits.reword(row.reversed, rng), study, OPPOSES)
        yield from self._stray(rng.choice((row.true, row.reversed)), row.pmid, rng)
        if row.cited_with and rng.random() < 0.3:
            yield Example(row.shifted, self._study(rng.choice(row.cited_with), rng), SHIFTED, None)
        # Shifting the abstract in its turn makes the same words true, and the true claim false.
        old, new = row.true[slice(*own)], row.shifted[slice(*shifted)]
        if _is_phrase(old) and _is_phrase(new) and old.lower() in study.text.lower():
            other = _rewritten(study, old, new)
            yield Example(row.shifted, other, SUPPORTS)
            yield Example(row.true, other, SHIFTED, own, row.shift)

    def from_reversible(self, row: Reversible, rng: Random) -> Iterator[Example]:
        study = self._study(row.pmid, rng)
        seed = rng.random()  # the same words in both, so that only the direction differs
        true, opposite = (edits.reword(each, Random(seed)) for each in (row.true, row.reversed))
        yield Example(true, study, SUPPORTS)
        yield Example(opposite, study, OPPOSES)
        if rng.random() < 0.4:
            yield from self._shifted(rng.choice((true, opposite)), row.pmid, study, rng)

    def from_direction(self, pmid: int, rng: Random) -> Iterator[Example]:
        """That the treatment in a study's title works, and that it does not."""
        works = self._corpus.directions[pmid] == "benefit"
        return self._verdicts(pmid, self._study(pmid, rng), works, rng)

    def from_invented_result(self, pmid: int, rng: Random) -> Iterator[Example]:
        """The same, of a study's opening followed by an invented conclusion."""
        study = self._study(pmid, rng)
        change, wanted = rng.choice((1, 1, 1, -1, -1, 0)), rng.choice((-1, -1, 1))
        outcome = rng.choice(_OUTCOMES[wanted].split(","))
        conclusion = rng.choice(_CHANGES[change]).format(self.treatments[pmid], outcome)
        opening = study.sentences[: rng.randrange(1 + len(study.sentences) // 3)]
        title = f"A trial of {self.treatments[pmid]}.".capitalize()
        study = StudyText(title, (*opening, conclusion.capitalize()), len(opening), study.mesh)
        return self._verdicts(pmid, study, change == wanted, rng)

    def _verdicts(self, pmid: int, study: StudyText, works: bool, rng: Random) -> Iterator[Example]:
        for claim, true in zip(rng.choice(_VERDICTS), (works, not works), strict=True):
            claim = claim.format(self.treatments[pmid]).capitalize()
            yield Example(claim, study, SUPPORTS if true else OPPOSES)

    def from_published(self, row: Published, rng: Random) -> Iterator[Example]:
        yield from self._stray(row.claim, row.citations[0].pmid, rng)
        for pmid, bearing, stance in row.citations:
            study = self._study(pmid, rng)
            target = (_DIRECT if bearing == "direct" else _INDIRECT)[stance]
            claim = edits.reword(row.claim, rng) if rng.random() < 0.3 else row.claim
            yield Example(claim, study, target, None)
            if target == SUPPORTS and len(claim.split()) < 30 and rng.random() < 0.4:
                yield from (Example(e, study, OPPOSES) for e in _one(edits.reversals(claim), rng))

    def _stray(self, claim: str, pmid: int, rng: Random) -> Iterator[Example]:
        """At times, the claim with a near or a random study that lacks most of its words."""
        if rng.random() < _STRAY_SHARE:
            near = [each for each in self._corpus.neighbours[pmid] if each in self._corpus.folds]
            study = self._study(rng.choice([*near, rng.choice(self._corpus.written).pmid]), rng)
            if _is_absent(claim, study):
                yield Example(claim, study, SILENT, None)

    def _study(self, pmid: int, rng: Random) -> StudyText:
        """Often without its MeSH headings, which new records lack."""
        study = self._corpus.studies[pmid]
        return replace(study, mesh=()) if rng.random() < 0.3 else study

    def _shifted(self, claim: str, pmid: int, study: StudyText, rng: Random) -> Iterator[Example]:
        """The claim with one of its terms replaced by a near one that the study lacks."""
        for span, term in _one(edits.term_spans(claim, self._kinds), rng):
            kind = self._kinds[term]
            siblings = [name for entry in thesaurus().get(term, ()) for name in entry.siblings]
            nearby = [
                text[slice(*place)]
                for other in self._corpus.neighbours[pmid]
                for text in (self._corpus.studies[other].title.lower(),)
                for place, found in edits.term_spans(text, self._kinds)
                if self._kinds[found] == kind
            ]
            pools = [siblings, siblings, nearby, nearby, self._shifts[kind]]
            for pool in rng.sample(pools, len(pools)):
                for phrase in _one(pool, rng):
                    if _is_absent(phrase, study):
                        shifted, place = edits.replace_span(claim, span, phrase)
                        yield Example(shifted, study, SHIFTED, place, kind)
                        return


def _one(choices: list, rng: Random) -> list:
    return [rng.choice(choices)] if choices else []


def _is_phrase(text: str) -> bool:
    words = WORD.findall(text.lower())
    return (
        len(text) > 3
        and 0 < len(words) <= _PHRASE_WORDS
        and not FUNCTION_WORDS & {words[0], words[-1]}
        and not {stem(each) for each in words} <= set(stems("patients treatment efficacy adults"))
    )


def _is_absent(phrase: str, study: StudyText) -> bool:
    words = [each for each in WORD.findall(phrase) if each.lower() not in FUNCTION_WORDS]
    return 2 * sum(study.mark(each) == Mark.CLAIM for each in words) >= len(words) > 0


def _rewritten(study: StudyText, old: str, new: str) -> StudyText:
    pattern = re.compile(rf"\b{re.escape(old)}", re.IGNORECASE)
    title, *sentences = (pattern.sub(lambda _: new, s) for s in (study.title, *study.sentences))
    return StudyText(title, tuple(sentences), study.conclusion)
