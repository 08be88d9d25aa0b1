"""The seven feature groups of Guo et al. (2021), section 4.1, as counts for one publication."""

import re
from collections.abc import Callable, Sequence

from evgrade.graders.base import Counts
from evgrade.graders.features.counts import count_ngrams, count_terms
from evgrade.graders.features.indexing import evidence_rank, mesh_headings, publication_types
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

_WORD = re.compile(r"\w\w+")
_CONSISTENT = re.compile(r"consisten(?<!\wconsisten)(?:t|cy)\b")


def npmid(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    return count_terms(["publication"])


def journal(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    name = publication.journal_id or publication.journal.casefold()
    return count_terms([name] if name else [])


def ngrams(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    abstract = publication.abstract.casefold()
    return count_ngrams([_WORD.findall(publication.title.casefold()), _WORD.findall(abstract)], 4)


def consistency(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    found = _CONSISTENT.search(publication.abstract.casefold())
    return count_terms(["consistent"] if found else [])


def pubtype(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    return count_terms(publication_types(publication) or ["unknown"])


def rank(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """One term for each step up the pyramid, so an item's distinct terms count its best rank."""
    return count_terms(f"at least {step + 1}" for step in range(evidence_rank(publication)))


def mesh(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    return count_terms(mesh_headings(publication))


GUO_FEATURE_SETS: dict[str, Callable[[Publication, Sequence[Sentence]], Counts]] = {
    "ngrams@1": ngrams,
    "pubtype@1": pubtype,
    "npmid@1": npmid,
    "rank@1": rank,
    "mesh@1": mesh,
    "journal@1": journal,
    "cons@1": consistency,
}
