"""One record of any export, and the entry that it makes."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from evgrade.domain.grading.items import Citation
from evgrade.domain.references import WrittenReference
from evgrade.inputs.citations import cell_of_title, try_citations
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.references.identifiers import (
    INVISIBLE,
    PMID,
    find_doi,
    find_pmcid,
    find_pmid,
    without_notices,
)

_LEADING_PMID = re.compile(rf"(?:NLM|MEDLINE:|PMID:? ?)?({PMID})(?:\.0)?(?:$|\s)", re.IGNORECASE)
_YEAR = re.compile(r"(?<![0-9])(?:1[6-9]|2[01])[0-9]{2}(?![0-9])")
_MARKUP = re.compile(r"</?(?:i|b|em|sub|sup|scp|span)\b[^<>]{0,99}>")
_INITIALS = re.compile(r"(?:[^\W\d_a-z]\.?-?){1,4}")
_LONGEST_FIELD = 2_000
_AUTHORS_WRITTEN = 6
_AUTHORS_KEPT = 100


class ExportedRecord(NamedTuple):
    """One reference of an export, with whichever fields its format has."""

    line: int
    pmid: int | None = None  # where the format's own rules find one
    dois: Sequence[str] = ()
    links: Sequence[str] = ()
    notes: Sequence[str] = ()  # which may name an identifier: "PMID: 123"
    title: str = ""
    authors: Sequence[str] = ()
    date: str = ""
    journal: str = ""
    volume: str = ""
    pages: str = ""
    likely_pmid: int | None = None  # a number that has to be checked against the rest

    def found_pmid(self) -> int | None:
        """Return the PMID in its own field, or else in its notes or links."""
        texts = [*map(without_notices, self.notes), *self.links]
        return self.pmid or next(filter(None, map(find_pmid, texts)), None)

    def found_doi(self) -> Citation | None:
        """Return the DOI in its own field, or else in its links, as a citation."""
        for text in (*self.dois, *self.links):
            # Cochrane's register of trials links to its records by what only looks like a DOI.
            if (doi := find_doi(text)) and not doi.startswith("10.1002/central/"):
                as_given = try_citations(text.removesuffix("[doi]").strip()) or ()
                return next((one for one in as_given if one.doi == doi), Citation(doi, doi=doi))
        return None

    def reference(self, number: int) -> WrittenReference:
        """Write the record as a reference in Vancouver style, keeping its fields."""
        title, journal, volume, pages = map(
            _plain, (self.title, self.journal, self.volume, self.pages)
        )
        authors = tuple(filter(None, map(short_name, self.authors[:_AUTHORS_KEPT])))
        year = found[0] if (found := _YEAR.search(self.date)) else ""
        pmid, doi = self.found_pmid() or self.likely_pmid, self.found_doi()
        pmcid = find_pmcid(" ".join([*map(without_notices, self.notes), *self.links]))
        names = (
            [*authors[:_AUTHORS_WRITTEN], "et al"] if len(authors) > _AUTHORS_WRITTEN else authors
        )
        place = f"{year};{volume}".strip(";") + (f":{pages}" if pages and (year or volume) else "")
        parts = filter(None, (", ".join(names), title, journal, place))
        text = " ".join(part if part.endswith((".", "?", "!")) else f"{part}." for part in parts)
        return WrittenReference(
            number,
            text or str(pmid or (doi and doi.text) or pmcid or f"Reference (line {self.line})"),
            pmid,
            doi.doi if doi else None,
            pmcid,
            title or None,
            authors,
            int(year) if year else None,
            journal or None,
            volume or None,
            re.split(r"[-–—,;\s]", pages)[0] or None,
        )

    def entry(self, number: int, purpose: Purpose) -> Entry:
        """Make the record's entry. Only one without an identifier is left for matching."""
        if purpose.references:
            return Entry(self.line, None, "", written={"": self.reference(number)})
        if pmid := self.found_pmid():
            return Entry(self.line, None, str(pmid), described=self.doi_and_title(pmid))
        if (doi := self.found_doi()) and try_citations(doi.text):
            if not self.likely_pmid:
                return Entry(self.line, None, doi.text, described=self.reference(number))
            cited = doi.text
        else:
            cited = cell_of_title(_plain(self.title), self.line)
        return Entry(self.line, None, cited, written={cited: self.reference(number)})

    def doi_and_title(self, pmid: int) -> WrittenReference | None:
        """Describe a record that has a PMID just enough to tell who else has its DOI."""
        doi = next(filter(None, map(find_doi, self.dois)), None)
        return WrittenReference(0, "", pmid, doi, title=_plain(self.title)) if doi else None


def export_format(
    name: str,
    recognises: Callable[[Content], bool],
    records: Callable[[Content], Iterable[ExportedRecord]],
) -> Format:
    """Make a Format from a function that yields an export's records."""

    def entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
        return (one.entry(number, purpose) for number, one in enumerate(records(content), 1))

    return Format(name, recognises, entries)


def leading_pmid(*values: str) -> int | None:
    """Return the PMID that starts the first of these values to have one."""
    visible = (INVISIBLE.sub("", value).strip() for value in values)
    found = next(filter(None, map(_LEADING_PMID.match, visible)), None)
    return int(found[1]) if found else None


def short_name(name: str) -> str:
    """Write an author as `Smith AB`, from `Smith, Anna B.` or `Smith A.B.`. A group stays."""
    family, comma, given = _plain(name).partition(",")
    if not comma:
        family, _, given = family.rpartition(" ")
        if not family or not _INITIALS.fullmatch(given):
            return f"{family} {given}".strip()
    words = re.findall(r"[^\W\d_]+", given.partition(",")[0])
    initials = "".join(word if word.isupper() and len(word) < 4 else word[0] for word in words)
    return f"{family.strip()} {initials.upper()}".strip()


def _plain(text: str) -> str:
    """Strip a field of HTML tags and extra spaces."""
    return " ".join(_MARKUP.sub("", text[:_LONGEST_FIELD]).split())
