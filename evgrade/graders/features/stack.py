"""The feature set that the stack adds to those of the paper."""

import re
from collections.abc import Callable, Sequence

from evgrade.graders.base import Counts
from evgrade.graders.features.counts import count_ngrams
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

# Six letters join "randomised" with "randomization"; a number keeps only its count of digits.
_STEM = re.compile(r"([a-z]{2,6}|#{1,6})[a-z#]*")
_DIGITS = str.maketrans("0123456789#", "########## ")
_CLOSING_STEMS = 60  # about three sentences


def split_stems(text: str) -> list[str]:
    return _STEM.findall(text.casefold().translate(_DIGITS))


def stems(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    """Stems and their pairs. The closing ones, the authors' verdict, count again as other terms."""
    abstract = split_stems(publication.abstract)
    return count_ngrams([split_stems(publication.title) + abstract, abstract[-_CLOSING_STEMS:]], 2)


STACK_FEATURE_SETS: dict[str, Callable[[Publication, Sequence[Sentence]], Counts]] = {
    "stems@1": stems,
}
