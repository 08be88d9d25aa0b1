"""A PubMed record, whichever format it came in."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple


class Section(NamedTuple):
    """A part of an abstract. `heading` is the author's and `category` NLM's, or ""."""

    heading: str
    category: str
    text: str


class Correction(NamedTuple):
    """A link to another record. `kind` is spelled as in the XML: RetractionIn, UpdateOf..."""

    kind: str
    pmid: int | None


@dataclass(frozen=True, slots=True)
class Publication:
    pmid: int
    title: str = ""
    sections: tuple[Section, ...] = ()
    year: int | None = None
    doi: str | None = None
    journal: str = ""
    journal_id: str = ""  # NlmUniqueID, which outlives a journal's changes of spelling
    publication_types: tuple[str, ...] = ()
    mesh: tuple[str, ...] = ()
    corrections: tuple[Correction, ...] = ()
    registry_ids: tuple[str, ...] = ()
    is_book: bool = False
    version: int = 1
    revised: date | None = None

    @property
    def abstract(self) -> str:
        """Plain text with the headings in line, as PubMed's MEDLINE format gives it."""
        return " ".join(
            f"{heading}: {text}".rstrip() if heading else text for heading, _, text in self.sections
        )

    @property
    def retracted(self) -> bool:
        return "Retracted Publication" in self.publication_types or any(
            correction.kind == "RetractionIn" for correction in self.corrections
        )

    def content_hash(self) -> bytes:
        """Changes when the content does. `revised` is left out: it moves for other reasons."""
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
        """The record as it looks before NLM has indexed it."""
        return replace(self, publication_types=("Journal Article",), mesh=())


@dataclass(frozen=True, slots=True)
class Deletion:
    """PubMed has withdrawn this version of a record."""

    pmid: int
    version: int = 1


@dataclass(frozen=True, slots=True)
class BadRecord:
    """A record that could not be read. The rest of its file still can be."""

    where: str
    problem: str
