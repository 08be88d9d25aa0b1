"""Written references, their matches with PubMed records, and people's manual matches."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class WrittenReference:
    """A reference as an author or a reference manager wrote it, with unchecked identifiers.

    `title` and the rest are set only where the file holds them as fields of their own.
    """

    number: int  # as printed, or else its place in the list, from 1
    text: str  # on one line, without its number
    pmid: int | None = None
    doi: str | None = None  # lower case
    pmcid: str | None = None  # "PMC1234567"
    title: str | None = None
    authors: tuple[str, ...] = ()  # "Smith AB"
    year: int | None = None
    journal: str | None = None
    volume: str | None = None
    page: str | None = None  # the first page, or the article's number
    cited_as: str = ""  # the text of an item's citation of it, while it has no match


class MatchStatus(StrEnum):
    MATCHED = auto()
    AMBIGUOUS = auto()
    NO_MATCH = auto()
    FAILED = auto()  # NCBI could not be asked, so nothing is known


class Candidate(NamedTuple):
    """A record that a reference may mean, as it is shown to people."""

    pmid: int
    author_year: str | None
    title: str
    source: str  # "Lancet 2016;387(10029):1723-31"

    @property
    def description(self) -> str:
        about = " ".join(filter(None, (self.author_year and f"{self.author_year}:", self.title)))
        return f"{about} {self.source}"

    def __str__(self) -> str:
        return f"PMID {self.pmid} ({self.description})"


@dataclass(frozen=True, slots=True)
class Match:
    """The result of matching one written reference with PubMed's records."""

    number: int
    reference: str
    pmid: int | None
    status: MatchStatus
    candidates: tuple[Candidate, ...] = ()  # what it may be instead, best first
    note: str | None = None
    outside_pubmed: bool = False
    wrong_identifier: bool = False  # its PMID, DOI or PMCID is another paper's
    settled_by: str | None = None
    record: Candidate | None = None  # the one matched, if it is stored

    @property
    def fate(self) -> str:
        """The status in words, such as "no match" or "outside PubMed"."""
        return "outside PubMed" if self.outside_pubmed else self.status.replace("_", " ")

    @property
    def needs_person(self) -> bool:
        """Whether it is unmatched or has a wrong identifier, so that someone should check it."""
        return self.wrong_identifier or not (self.pmid or self.outside_pubmed)


class CitedReference(NamedTuple):
    """A written reference in a job."""

    match: Match
    item_ids: tuple[str, ...]
    citation: str  # as the items' results name it


class GoneRow(NamedTuple):
    """A labelled item that a later draft of its manuscript lacks."""

    id: str
    recommendation: str
    grade: str
    labelled_by: str


class ManualMatch(NamedTuple):
    """A person's choice of record for a reference. With no PMID, it is a source outside PubMed."""

    reference: str
    pmid: int | None
    by: str
    why: str | None
    at: datetime

    def __str__(self) -> str:
        return f"PMID {self.pmid}" if self.pmid else "a source outside PubMed"
