"""Split and tag records, by default with the packaged tagger."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from evgrade.pubmed.publication import Publication
from evgrade.sentences.abstracts import SplitDocument, split_publication
from evgrade.sentences.batch import Array
from evgrade.sentences.sentence import LABELS, Sentence
from evgrade.sentences.tagger import Tagger, choose_categories

PACKAGED = Path(__file__).parent / "packaged" / "tagger"

Tagged = tuple[tuple[str, ...], tuple[float, ...]]  # a sentence's categories and probabilities


@cache
def packaged_tagger() -> Tagger:
    return Tagger.load(PACKAGED)


def tag_publications(
    publications: Sequence[Publication], tagger: Tagger | None = None
) -> list[tuple[Sentence, ...]]:
    """Split and tag each record's abstract. A record without one gets no sentences."""
    split = [split_publication(publication) for publication in publications]
    found = (tagger or packaged_tagger()).probabilities(abstract for abstract, _ in split)
    verdicts = _labels_and_probabilities(found)
    return [
        tuple(
            Sentence(text, section, *next(verdicts))
            for text, section in zip(abstract.sentences, sections, strict=True)
        )
        for abstract, sections in split
    ]


def tag_documents(documents: Sequence[SplitDocument], tagger: Tagger) -> list[tuple[Sentence, ...]]:
    """Tag each line of each document, heading lines included."""
    found = tagger.probabilities(document.parsed[0] for document in documents)
    verdicts = _labels_and_probabilities(with_heading_lines(documents, found))
    return [tuple(Sentence(line, 0, *next(verdicts)) for line in one.lines) for one in documents]


def with_heading_lines(documents: Sequence[SplitDocument], of_sentences: Array) -> Array:
    """Add a row of probabilities for each heading line, which the task labels "other"."""
    is_sentence = np.zeros(sum(len(document.lines) for document in documents), dtype=bool)
    start = 0
    for document in documents:
        is_sentence[[start + line for line in document.parsed[1]]] = True
        start += len(document.lines)
    of_lines = np.tile(np.array(LABELS) == "other", (len(is_sentence), 1)).astype(float)
    of_lines[is_sentence] = of_sentences
    return of_lines


def _labels_and_probabilities(probabilities: Array) -> Iterator[Tagged]:
    for chosen, row in zip(
        choose_categories(probabilities).tolist(), probabilities.tolist(), strict=True
    ):
        yield tuple(compress(LABELS, chosen)), tuple(row)
