"""The text of a record or of an item's wording as counted terms and as vectors."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.matching.words.terms import stem, technical_terms, terms
from evgrade.matching.words.vocabulary import packaged_vocabulary
from evgrade.pubmed.publication import Publication

TITLE_WEIGHT = 3
LONGEST_WORDING = 5000  # characters; a longer one has named its subject by then
_ABBREVIATION = re.compile(r"\b[A-Z][A-Z0-9]{1,5}(?=s?\b)")


class TextVector(NamedTuple):
    """A text as a TF-IDF vector and as a dense vector of its meaning."""

    weights: dict[str, float]  # TF-IDF by term, of unit length
    meaning: NDArray[np.float32]  # the terms' vectors, summed and of unit length


def record_terms(publication: Publication, *, headings: bool = True) -> Counter[str]:
    """Count the terms of a record's title and abstract, and with `headings` of its MeSH."""
    parts = [section.text for section in publication.sections]
    body = " ".join([*parts, *publication.mesh] if headings else parts)
    return Counter(terms(publication.title) * TITLE_WEIGHT + terms(body))


def wording_terms(*texts: str | None) -> Counter[str]:
    """Count the terms of an item's wording, adding long forms and medical names for lay ones."""
    text = " ".join(each[:LONGEST_WORDING] for each in texts if each)
    counts = Counter(terms(text))
    long_forms = packaged_vocabulary().long_forms
    spelt_out = " ".join(long_forms.get(stem(a.lower()), "") for a in _ABBREVIATION.findall(text))
    for term in (*spelt_out.split(), *technical_terms(text)):
        counts.setdefault(term, 1)
    return counts


def text_vector(counts: Counter[str]) -> TextVector:
    """Turn counted terms into a text vector."""
    vocabulary = packaged_vocabulary()
    rows = vocabulary.rows_of(list(counts))
    weights = term_weights(counts.values(), rows)
    meaning = weights @ vocabulary.vectors[rows]
    return TextVector(
        dict(zip(counts, _to_unit_length(weights).tolist(), strict=True)), _to_unit_length(meaning)
    )


def term_weights(
    counts: Iterable[int], rows: Sequence[int] | NDArray[np.int_]
) -> NDArray[np.float32]:
    """Compute the TF-IDF of terms, from their counts and their rows in the vocabulary."""
    return (1 + np.log(np.fromiter(counts, np.float32))) * packaged_vocabulary().idf[rows]


def _to_unit_length(vector: NDArray[np.float32]) -> NDArray[np.float32]:
    return vector / (float(vector @ vector) ** 0.5 or 1)
