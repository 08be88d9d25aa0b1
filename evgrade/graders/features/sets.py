"""Every feature set, by versioned name.

Vectors are stored under these names, and models name the ones they read. So an extractor whose
output changes gets a new version, and the old one stays for the models that were trained on it.
"""

import re
from collections.abc import Callable, Sequence

from evgrade.graders.base import Counts
from evgrade.graders.features.counts import count_ngrams, count_terms
from evgrade.graders.features.indexing import evidence_rank, mesh_headings, publication_types
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

_WORD = re.compile(r"\w\w+")
_CONSISTENT = re.compile(r"consisten(?<!\wconsisten)(?:t|cy)\b")
# Six letters join "randomised" with "randomization"; a number keeps only its count of digits.
_STEM = re.compile(r"([a-z]{2,6}|#{1,6})[a-z#]*[^a-z#]*")
_DIGITS = bytes.maketrans(b"0123456789#", b"########## ")
_CLOSING_STEMS = 60  # about three sentences


def npmid(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count the publication itself, so that an item's sum is its number of publications."""
    return count_terms(["publication"])


def journal(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count the journal as one term."""
    name = publication.journal_id or publication.journal.casefold()
    return count_terms([name] if name else [])


def ngrams(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count the runs of one to four words in the title and in the abstract."""
    abstract = publication.abstract.casefold()
    return count_ngrams([_WORD.findall(publication.title.casefold()), _WORD.findall(abstract)], 4)


def consistency(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count one term if the abstract says "consistent" or "consistency"."""
    found = _CONSISTENT.search(publication.abstract.casefold())
    return count_terms(["consistent"] if found else [])


def pubtype(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count NLM's publication types."""
    return count_terms(publication_types(publication) or ["unknown"])


def rank(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count one term for each step up the evidence pyramid, so an item shows its best rank."""
    return count_terms(f"at least {step + 1}" for step in range(evidence_rank(publication)))


def mesh(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count the MeSH headings."""
    return count_terms(mesh_headings(publication))


def split_stems(text: str) -> list[str]:
    """Split text into six-letter stems, with each number reduced to its count of digits."""
    return _STEM.findall(text.casefold().encode("ascii", "replace").translate(_DIGITS).decode())


def stems(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Count stems and their pairs. The abstract's closing ones count again, as other terms."""
    abstract = split_stems(publication.abstract)
    return count_ngrams([split_stems(publication.title) + abstract, abstract[-_CLOSING_STEMS:]], 2)


FEATURE_SETS: dict[str, Callable[[Publication, Sequence[Sentence]], Counts]] = {
    # The seven groups of Guo et al. (2021), section 4.1.
    "ngrams@1": ngrams,
    "pubtype@1": pubtype,
    "npmid@1": npmid,
    "rank@1": rank,
    "mesh@1": mesh,
    "journal@1": journal,
    "cons@1": consistency,
    # The stack's.
    "stems@1": stems,
}
