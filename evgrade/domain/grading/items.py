"""Evidence items, and the collections that hold them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


class Citation(NamedTuple):
    """One source that an item cites, as the user gave it.

    With no PMID and no DOI, it is a source outside PubMed.
    """

    text: str
    pmid: int | None = None
    doi: str | None = None  # lower case


@dataclass(frozen=True, slots=True)
class EvidenceItem:
    """A recommendation or question with its citations, as read from the user's input."""

    id: str
    citations: tuple[Citation, ...]
    claimed_grade: str | None = None
    question: str | None = None
    recommendation: str | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    claimed_rating: str | None = None  # a level of evidence on another scale than SORT


class CollectionSummary(NamedTuple):
    name: str
    items: int
    jobs: int
    labels: int
    created_at: datetime
    decisions: int  # of every kind, the labels included
