"""Screening many new records against many items' subjects, before any record is appraised."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray
from scipy import sparse

from evgrade.matching.similarity.matrices import log_counts, number_terms, unit_rows
from evgrade.matching.similarity.subject import Subject
from evgrade.matching.words.terms import METHOD_TERMS, terms
from evgrade.matching.words.text_vectors import record_terms, text_vector
from evgrade.matching.words.vocabulary import packaged_vocabulary
from evgrade.pubmed.publication import Publication

RELATED = 0.28  # worth listing
RELATED_TO_WORDING = 0.22  # a sentence or two shares less with any abstract
ON_TOPIC = 1.45  # worth an alert
_TITLE_WEIGHT = 0.35
_BATCH = 2000
_CELLS = 4_000_000  # the most pairs that are held at once


class RelatedRecord(NamedTuple):
    """A record that is related to one of the subjects, with their TF-IDF cosine."""

    subject: int  # its place among the subjects
    pmid: int
    closeness: float


class SubjectIndex:
    """Items' subjects as TF-IDF vectors, to be compared with any number of records.

    Each is the centre of its cited records plus its wording, either of which it may lack.
    """

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._count = len(subjects)
        self._least = np.array([RELATED if s.cited else RELATED_TO_WORDING for s in subjects])
        cited = [counts for subject in subjects for counts in subject.records]
        wordings = [subject.wording for subject in subjects]
        self._columns = number_terms([*cited, *wordings])
        ends = np.cumsum([0, *(len(subject.cited) for subject in subjects)])
        citing = sparse.csr_array(
            (np.ones(len(cited), np.float32), np.arange(len(cited)), ends),
            (self._count, len(cited)),
        )
        centres = unit_rows(citing @ _tfidf_rows(cited, self._columns))
        self._by_term = unit_rows(centres + _tfidf_rows(wordings, self._columns)).T.tocsr()

    def close_to(self, records: Sequence[Publication]) -> Iterator[RelatedRecord]:
        """Yield the pairs of subject and record that are related, by their TF-IDF cosine."""
        step = max(1, min(_BATCH, _CELLS // (self._count or 1)))
        for batch in chunked(records, step):
            cosines = self.closeness(batch)
            for row, column in np.argwhere(cosines >= self._least).tolist():
                yield RelatedRecord(column, batch[row].pmid, float(cosines[row, column]))

    def closeness(self, records: Sequence[Publication]) -> NDArray[np.float32]:
        """Compute the TF-IDF cosines: a row for each record, and a column for each subject."""
        counted = [record_terms(each, headings=False) for each in records]
        columns = number_terms(counted)
        shared = [term for term in columns if term in self._columns]
        vectors = _tfidf_rows(counted, columns)[:, [columns[term] for term in shared]]
        return (vectors @ self._by_term[[self._columns[term] for term in shared]]).toarray()


def is_on_topic(subject: Subject, record: Publication, closeness: float) -> bool:
    """Whether a record is close enough to an item's subject to raise an alert.

    A title that brings in other things, such as another disease, needs more closeness. So does a
    record from another field, which shares a few rare words and none of their neighbours. An item
    that cites nothing is ungradable, so any related study is worth its editor's look.
    """
    if not subject.cited:
        return closeness >= RELATED_TO_WORDING
    title = text_vector(Counter(term for term in terms(record.title) if term not in METHOD_TERMS))
    known = sum(weight**2 for term, weight in title.weights.items() if term in subject.terms)
    akin = float(subject.meaning @ text_vector(record_terms(record, headings=False)).meaning)
    return closeness + _TITLE_WEIGHT * known + akin >= ON_TOPIC


def _tfidf_rows(counted: Sequence[Counter[str]], columns: dict[str, int]) -> sparse.csr_array:
    vocabulary = packaged_vocabulary()
    telling = np.array([term not in METHOD_TERMS for term in columns], dtype=bool)
    idf = vocabulary.idf[vocabulary.rows_of(list(columns))] * telling
    return unit_rows(log_counts(counted, columns), idf)
