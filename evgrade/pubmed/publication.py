"""A PubMed record, whichever format it came in."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

_INITIALS = re.compile(r" [A-ZÀ-ÞČŁŠŚŞŽŻİ]{1,4}(?: (?:Jr|Sr|[0-9]+(?:st|nd|rd|th)|[IV]+))?$")
# A publisher's mark can come long before NLM's tag, or without it. "Retracted nipples" is a topic.
_MARKED_RETRACTED = re.compile(
    r"""^\W*(?i:(retracted|withdrawn)(\ (article|paper|publication|manuscript|chapter))?
              |(article|paper)\ (retracted|withdrawn))(\ ?[]:)—]|\ [-\u2013]\ |\.?$)
      | ^\W*((RETRACTED|WITHDRAWN)(\ ARTICLE)?\.?\ [A-Z][a-z]|(REMOVED|TEMPORARY\ REMOVAL):)
      | [(\[](?i:(retracted|withdrawn)(\ article)?)[])]\W*$""",
    re.VERBOSE,
)
_RETRACTED_IN = ("RetractionIn", "RetractedandRepublishedIn")


class Section(NamedTuple):
    """A part of an abstract. `heading` is the author's and `category` NLM's, or ""."""

    heading: str
    category: str
    text: str


class RecordLink(NamedTuple):
    """A link to another record. `kind` is spelled as in the XML: RetractionIn, UpdateOf..."""

    kind: str
    pmid: int | None


class Details(NamedTuple):
    """A record's bibliographic details. They are no part of its content, and regrade nothing."""

    authors: tuple[str, ...] = ()  # "van der Berg JA", or a group's name
    journal_abbreviations: tuple[str, ...] = ()
    volume: str = ""
    issue: str = ""
    pages: str = ""
    article_number: str = ""
    electronic_date: date | None = None
    pmcid: str | None = None  # with its prefix: PMC123
    languages: tuple[str, ...] = ()  # NLM's codes: eng, ger, fre...
    vernacular_title: str = ""


NO_DETAILS = Details()


def surname(author: str) -> str:
    """Remove the initials from an author's name. A group's name stays whole."""
    return _INITIALS.sub("", author)


def pubmed_url(pmid: int) -> str:
    return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"


@dataclass(frozen=True, slots=True)
class Publication:
    """A PubMed record: its text, NLM's indexing, its links and its bibliographic details."""

    pmid: int
    title: str = ""
    sections: tuple[Section, ...] = ()
    year: int | None = None
    doi: str | None = None
    journal: str = ""
    journal_id: str = ""  # NlmUniqueID, which outlives a journal's changes of spelling
    publication_types: tuple[str, ...] = ()
    mesh: tuple[str, ...] = ()
    corrections: tuple[RecordLink, ...] = ()
    registry_ids: tuple[str, ...] = ()
    is_book: bool = False
    version: int = 1
    revised: date | None = None
    details: Details = field(default=NO_DETAILS, compare=False)

    @property
    def abstract(self) -> str:
        """The abstract as plain text with its headings in line, as MEDLINE text gives it."""
        return " ".join(
            f"{heading}: {text}".rstrip() if heading else text for heading, _, text in self.sections
        )

    @property
    def author_year(self) -> str | None:
        """The study's short name, such as "Smith 2019". None if no author is known."""
        authors = self.details.authors
        return f"{surname(authors[0])} {self.year or ''}".rstrip() if authors else None

    @property
    def source(self) -> str:
        """The journal, year, volume and pages: "Lancet 2016;387(10029):1723-31"."""
        details = self.details
        journal = next(iter(details.journal_abbreviations), self.journal)
        volume = details.volume + (f"({details.issue})" if details.issue else "")
        place = ":".join(filter(None, (volume, details.pages or details.article_number)))
        return f"{journal} {';'.join(filter(None, (str(self.year or ''), place)))}".strip()

    @property
    def retracted(self) -> bool:
        """Whether the record's own type, links or title mark it as retracted or withdrawn."""
        return (
            "Retracted Publication" in self.publication_types
            or any(link.kind in _RETRACTED_IN for link in self.corrections)
            or _MARKED_RETRACTED.search(self.title) is not None
        )

    def content_hash(self) -> bytes:
        """Hash the record's content. `revised` is left out, as it moves for other reasons."""
        parts = (
            str(self.pmid),
            self.title,
            "\x1f".join(part for section in self.sections for part in section),
            str(self.year),
            self.doi or "",
            self.journal,
            self.journal_id,
            "\x1f".join(self.publication_types),
            "\x1f".join(self.mesh),
            "\x1f".join(f"{kind} {pmid}" for kind, pmid in self.corrections),
            "\x1f".join(self.registry_ids),
            f"{self.is_book} {self.version}",
        )
        return hashlib.sha256("\x1e".join(parts).encode()).digest()[:16]

    def without_tags(self) -> "Publication":
        """Copy the record as it looks before NLM has given it types and MeSH headings."""
        return replace(self, publication_types=("Journal Article",), mesh=())


@dataclass(frozen=True, slots=True)
class Deletion:
    """NLM's notice that it has deleted one version of a record."""

    pmid: int
    version: int = 1


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record that could not be read. The rest of its file still can be."""

    where: str
    problem: str
    pmid: int | None = None  # if that much could be read
