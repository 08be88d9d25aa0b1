"""A table that a database or a reference manager exported, with a row for each reference."""

import re
from collections.abc import Sequence

from msgspec import structs

from evgrade.inputs.citations import citation_to_cell, try_citations
from evgrade.inputs.columns import AUTHORS, JOURNALS, NO_VALUE, TITLES
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.references.exported import ExportedRecord

# Names as `plain_name` spells them, the preferred ones first.
_COLUMNS = {
    "title": TITLES,
    "authors": AUTHORS,
    "date": ("year", "publicationyear", "publishedyear", "pubyear", "date"),
    "journal": JOURNALS,
    "volume": ("volume",),
    "pages": ("pages", "pagestart", "startpage", "firstpage"),
}
_LINKS = ("url", "link", "links", "urls", "doilink")
_NOTES = ("extra", "notes", "note", "pmcid", "accessionnumber", "utuniquewosid")


def exported_entry(
    entry: Entry,
    names: Sequence[str],
    cells: Sequence[str],
    number: int,
    purpose: Purpose,
    problems: Problems,
) -> Entry:
    """Complete a row's entry from its title, authors and links, where it has no PMID."""
    citations = try_citations(entry.cited)
    if citations and len(citations) > 1:
        return entry
    row = {
        name: cell for name, cell in zip(names, cells, strict=False) if cell.lower() not in NO_VALUE
    }

    def first(part: str) -> str:
        """Return the first filled cell among a part's columns."""
        return next((row[name] for name in _COLUMNS[part] if name in row), "")

    if citations and (pmid := citations[0].pmid) and not purpose.references:
        record = ExportedRecord(entry.line, pmid, [row.get("doi", "")], title=first("title"))
        return structs.replace(entry, described=record.doi_and_title(pmid))
    authors = first("authors")
    record = ExportedRecord(
        entry.line,
        citations[0].pmid if citations else None,
        [entry.cited, row.get("doi", "")],
        [row[name] for name in _LINKS if name in row],
        [entry.cited, *(row[name] for name in _NOTES if name in row)],
        first("title"),
        re.split(";| and " if re.search(r";| and |^[^, ]+,[^,]*$", authors) else ",", authors),
        first("date"),
        first("journal"),
        first("volume").removesuffix(".0"),  # as a data frame writes a column with gaps
        first("pages").removesuffix(".0"),
    )
    is_named = entry.cited or entry.id is not None or entry.needs_id
    if not record.title and is_named and not (citations and any(citations[0][1:])):
        return entry  # nothing better is known
    if citations is None:
        problems.warn(
            "cells that are not citations",
            entry.line,
            f"{quoted(entry.cited)} is not a PMID or a DOI, so the rest of the row is used.",
        )
    found = record.entry(number, purpose)
    if citations and found.written and not purpose.references:  # a link to another site, say
        return structs.replace(
            entry, written={citation_to_cell(citations[0]): record.reference(number)}
        )
    return structs.replace(
        entry, cited=found.cited, written=found.written, described=found.described
    )
