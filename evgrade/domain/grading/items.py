"""Evidence items, and the collections that hold them."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from evgrade.domain.references import WrittenReference


class Citation(NamedTuple):
    """One source that an item cites, as the user gave it.

    With no PMID and no DOI, it is a source outside PubMed.
    """

    text: str
    pmid: int | None = None
    doi: str | None = None  # lower case


class EvidenceItem(msgspec.Struct, frozen=True, gc=False):
    """A recommendation or question with its citations, as read from the user's input."""

    id: str
    citations: tuple[Citation, ...]
    claimed_grade: str | None = None
    question: str | None = None
    recommendation: str | None = None
    extra: Mapping[str, str] = {}
    claimed_rating: str | None = None  # a level of evidence on another scale than SORT


class ReferenceChoice(NamedTuple):
    """The references that a person chose for a recommendation that cites none itself."""

    id: int
    references: Sequence[str]  # as written, since their numbers change from draft to draft
    by: str


class UncitedRow(NamedTuple):
    """A manuscript's row or sentence that cites nothing, and what may be chosen for it."""

    recommendation: str
    references: Sequence[WrittenReference]  # its reference list
    choice: ReferenceChoice | None
    numbers: Sequence[int]  # those of the choice, if the list still has them all


class CollectionSummary(NamedTuple):
    name: str
    items: int
    jobs: int
    labels: int
    created_at: datetime
    decisions: int  # of every kind, the labels included
