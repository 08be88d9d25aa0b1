"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import cast

from evgrade.inputs.formats.base import Content
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid
from evgrade.inputs.references.latex import plain_text, with_symbols

_ENTRY = re.compile(r"^\s*@[a-z]{3,20}\s*[{(](?:[^\n]{0,300},|\s*\w+\s*=)", re.I | re.MULTILINE)
_BLOCK = re.compile(r"^[ \t]*@(?:comment|preamble)\s*[{(]", re.I | re.MULTILINE)
_MARKS = '{}",=@%\\'
_SYNTAX = re.compile(
    r"""(?P<start>@(?P<type>\w++)\s*+[{(]) | \\[^\n] | (?P<comment>(?<![^\s,{}"])%) | [{}"]""",
    re.VERBOSE,
)
_LONGEST_FIELD = 2_000
_NOTES = ("note", "annote", "annotation", "extra", "addendum", "pmcid", "pmc", "unique-id")


def _recognises(content: Content) -> bool:
    """Whether a file has an entry with only comments or titles above it."""
    found = _ENTRY.search(content.opening)
    if not found:
        return False
    above = _BLOCK.split(content.opening[: found.start()], maxsplit=1)[0]
    return not re.search(r"^[^%\n]*[,;\t]", above, re.MULTILINE)


def _records(content: Content) -> Iterator[ExportedRecord]:
    """Yield the record of each entry, reporting those that cannot be parsed."""
    import bibtexparser  # slow to import
    from bibtexparser import model

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its faults are reported below
    text = content.whole_text("BibTeX", _MARKS)
    content.check_entries("BibTeX", len(re.findall(r"@\w*+\s*+[{(]", text)))
    blocks = bibtexparser.parse_string(_without_comments(text), parse_stack=[]).blocks
    strings = {one.key.lower(): one.value for one in blocks if isinstance(one, model.String)}
    for block in blocks:
        line = (block.start_line or 0) + 1
        # Exports repeat keys, and fields such as `keywords`, with no harm done.
        while isinstance(block, model.DuplicateBlockKeyBlock | model.DuplicateFieldKeyBlock):
            block = cast(model.Block, block.ignore_error_block)
        if isinstance(block, model.ParsingFailedBlock):
            content.problems.error(
                line, "the entry cannot be read. Check its braces, quotes and commas."
            )
        elif isinstance(block, model.Entry):
            fields = {
                field.key.lower(): strings.get(field.value.lower(), field.value)
                for field in reversed(block.fields)
            }
            yield _record(line, block.key, fields)


def _record(line: int, key: str, fields: Mapping[str, str]) -> ExportedRecord:
    """Make a record of one entry's fields."""

    def raw(*names: str) -> str:
        value = next((fields[name] for name in names if name in fields), "")
        return re.sub(r"[{}]", "", with_symbols(value[:_LONGEST_FIELD])).strip('" \n')

    def text(*names: str) -> str:
        value = next((fields[name] for name in names if name in fields), "")
        return plain_text(value[:_LONGEST_FIELD].strip().removeprefix('"').removesuffix('"'))

    # `eprint` is more often an arXiv number, or a link to a PDF.
    archive = raw("eprinttype", "archiveprefix").lower()
    eprint = raw("eprint")
    in_pubmed = archive in ("pubmed", "pmid", "medline")
    return ExportedRecord(
        line,
        leading_pmid(raw("pmid", "pubmed_id", "pubmedid", "pubmed"), eprint if in_pubmed else ""),
        dois=[raw("doi")],
        links=[raw("url"), eprint, raw("howpublished")],
        notes=[*map(raw, _NOTES), key],  # a key such as "pmid123"
        title=text("title"),
        authors=[
            _family_first(name)
            for name in re.split(r"\s+and\s+", text("author"))
            if name != "others"
        ],
        date=raw("year", "date"),
        journal=text("journal", "journaltitle", "shortjournal", "booktitle"),
        volume=raw("volume"),
        pages=re.sub(r"\s*[-‐–—−]+\s*", "-", raw("pages", "eid", "article-number")),
        likely_pmid=leading_pmid(eprint) if eprint.isdigit() and not archive else None,
    )


def _without_comments(text: str) -> str:
    """Remove `%` comments and `@comment` blocks, but not their line ends or a value's `%`."""
    kept: list[str] = []
    copied = position = 0
    depth, in_quotes, block = 0, False, None  # `block` is where the open @comment starts
    while mark := _SYNTAX.search(text, position):
        position, skip_from = mark.end(), None
        if mark["start"]:
            # One at the start of a line also ends an entry that lacks a brace.
            if depth == 0 or (block is None and text[mark.start() - 1] == "\n"):
                depth, in_quotes = 0, False
                block = mark.start() if mark["type"].lower() == "comment" else None
            depth += depth == 0 or mark[0].endswith("{")
        elif mark["comment"] and depth <= 1 and not in_quotes and block is None:
            skip_from = mark.start()
            position = end if (end := text.find("\n", position)) >= 0 else len(text)
        elif depth and mark[0] in "{}":
            depth += 1 if mark[0] == "{" else -1
            if depth == 0:
                skip_from, block, in_quotes = block, None, False
        elif depth == 1 and mark[0] == '"':
            in_quotes = not in_quotes
        if skip_from is not None:
            kept += text[copied:skip_from], "\n" * text.count("\n", skip_from, position)
            copied = position
    return "".join(kept) + text[copied:]


def _family_first(name: str) -> str:
    """Write `Anna Smith` as `Smith, Anna`."""
    given, _, family = name.strip().rpartition(" ")
    return (
        name
        if "," in name or not given or family.replace(".", "").isupper()
        else f"{family}, {given}"
    )


FORMAT = export_format("BibTeX", _recognises, _records)
