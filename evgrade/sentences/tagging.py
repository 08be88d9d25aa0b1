"""Split and tag records with the packaged tagger."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from evgrade.learning.model_files import read_model
from evgrade.pubmed.publication import Publication
from evgrade.sentences.abstracts import Abstract, split_publication
from evgrade.sentences.sentence import LABELS, Sentence

TAGGER_VERSION = 1
PACKAGED = Path(__file__).parent / "packaged" / "tagger"


def sentence_terms(abstract: Abstract) -> list[set[str]]:
    count = len(abstract.sentences)
    return [
        {*tokens, *map(" ".join, pairwise(["^", *tokens]))}
        | {f"@{at}", f"@-{count - at}", f"@{10 * at // count}/10", f"@{3 * at // count}/3"}
        for at, tokens in enumerate(abstract.tokens)
    ]


@cache
def _packaged() -> tuple[dict[str, int], Any, Any]:
    settings, arrays = read_model(PACKAGED)
    index = {term: at for at, term in enumerate(settings["terms"])}
    return index, arrays["weights"].astype(float), arrays["bias"]


def tag_publications(publications: Sequence[Publication]) -> list[tuple[Sentence, ...]]:
    """Each record's abstract as labelled sentences; none for a record without an abstract."""
    index, weights, bias = _packaged()
    tagged = []
    for abstract, sections in map(split_publication, publications):
        sentences = []
        for text, section, terms in zip(
            abstract.sentences, sections, sentence_terms(abstract), strict=True
        ):
            scores = weights[sorted(index[term] for term in terms if term in index)].sum(0) + bias
            row = (1 / (1 + np.exp(-scores))).round(4).tolist()
            cut = min(0.4, max(row))
            labels = tuple(label for label, p in zip(LABELS, row, strict=True) if p >= cut)
            sentences.append(Sentence(text, section, labels, tuple(row)))
        tagged.append(tuple(sentences))
    return tagged
