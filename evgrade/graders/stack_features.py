"""The feature set that the stack adds to those of the paper."""

import re
from collections.abc import Callable, Sequence

from evgrade.graders.base import Counts
from evgrade.graders.counts import count_ngrams
from evgrade.pubmed.publication import Publication
from evgrade.sentences.sentence import Sentence

# Six letters join "randomised" with "randomization"; a number keeps only its count of digits.
_STEM = re.compile(r"([a-z]{2,6}|#{1,6})[a-z#]*")
_DIGITS = str.maketrans("0123456789#", "########## ")


def count_stems(text: str) -> Counts:
    return count_ngrams([_STEM.findall(text.casefold().translate(_DIGITS))], 2)


def stems(publication: Publication, sentences: Sequence[Sentence]) -> Counts:
    return count_stems(f"{publication.title} {publication.abstract}")


STACK_FEATURE_SETS: dict[str, Callable[[Publication, Sequence[Sentence]], Counts]] = {
    "stems@1": stems,
}
