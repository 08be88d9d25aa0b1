"""The formats that an evidence file may have, told apart by content."""

from collections.abc import Iterator

from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats import json_lines, lines
from evgrade.inputs.formats.base import Content, Format, refuse_other_binaries
from evgrade.inputs.manuscripts import reading as manuscripts
from evgrade.inputs.references import bibtex, csl, endnote, pubmed_text, ris, web_of_science
from evgrade.inputs.tables import reading as tables

# The first to recognise a file reads it. Binary formats come before any that asks for text.
FORMATS = [
    manuscripts.WORD,
    tables.WORKBOOK,
    manuscripts.PDF,
    manuscripts.JATS,
    endnote.FORMAT,
    csl.FORMAT,
    json_lines.FORMAT,
    ris.RIS,
    ris.MEDLINE,
    web_of_science.FORMAT,
    bibtex.FORMAT,
    pubmed_text.SUMMARY,
    pubmed_text.ABSTRACT,
    manuscripts.TEXT,
    tables.DELIMITED,
    lines.FORMAT,
]


def format_of(content: Content) -> Format:
    """Return the first format that recognises a file."""
    refuse_other_binaries(content)
    return next(one for one in FORMATS if one.recognises(content))


def read_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    """Yield a file's entries, whatever its format."""
    return format_of(content).entries(content, purpose)
