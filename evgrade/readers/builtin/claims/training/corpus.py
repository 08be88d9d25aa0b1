"""The claims and studies that the checker learns from, split into five folds."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

from evgrade.readers.builtin.claims.encoding import StudyText

CALIBRATION_FOLD = 1  # for development and cut-offs
TEST_FOLD = 2


class Written(NamedTuple):
    """Three model-written claims about one study."""

    pmid: int
    fold: int
    true: str
    reversed: str
    shifted: str
    shift: str  # population, intervention or outcome
    phrases: dict[str, str]  # the study's own words for each of those
    cited_with: tuple[int, ...]  # its item's other studies, which do not show `shifted` either


class Reversible(NamedTuple):
    """One of the project's own model-written claims, and its opposite."""

    pmid: int
    true: str
    reversed: str


class Citation(NamedTuple):
    pmid: int
    bearing: str
    stance: str


class Published(NamedTuple):
    """A journal's recommendation, with model-labelled stances."""

    claim: str
    fold: int
    verdict: str
    citations: tuple[Citation, ...]


@dataclass(frozen=True)
class Corpus:
    studies: dict[int, StudyText]  # most have no label
    neighbours: dict[int, list[int]]  # the studies on the nearest subjects
    folds: dict[int, int]  # of the labelled studies
    written: list[Written]
    published: list[Published]
    reversible: list[Reversible]
    directions: dict[int, str]  # model-labelled: benefit, harm, no_difference or mixed

    def without(self, folds: Collection[int]) -> "Corpus":
        """The corpus with no claim or abstract of these folds."""
        kept = {p: text for p, text in self.studies.items() if self.folds.get(p) not in folds}
        return replace(
            self,
            studies=kept,
            neighbours={p: [n for n in self.neighbours[p] if n in kept] for p in kept},
            written=[each for each in self.written if each.fold not in folds],
            published=[each for each in self.published if each.fold not in folds],
            reversible=[each for each in self.reversible if each.pmid in kept],
        )
