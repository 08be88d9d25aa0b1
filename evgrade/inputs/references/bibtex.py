"""BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import cast

from evgrade.inputs.formats.base import Content
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid

_ENTRY = re.compile(r"^\s*@[a-z]{3,20}\s*[{(](?:[^\n]{0,300},|\s*\w+\s*=)", re.I | re.MULTILINE)
_BLOCK = re.compile(r"^[ \t]*@(?:comment|preamble)\s*[{(]", re.I | re.MULTILINE)
_MARKS = '{}",=@\\'
_ACCENT = re.compile(
    r"""\\[`'^"~=.](?:\{\\?[a-zA-Z]\}|\\?[a-zA-Z])|\\[cuvHkr](?:\{[a-zA-Z]\}|[ ][a-zA-Z])
    | \\(?:[oOlLi]|ss|ae|AE|aa|AA|oe|alpha|beta|gamma|delta|kappa|mu|omega)(?![a-zA-Z])""",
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
    blocks = bibtexparser.parse_string(text, parse_stack=[]).blocks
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
        return re.sub(r"[{}]", "", value[:_LONGEST_FIELD]).strip('" \n')

    def text(*names: str) -> str:
        return _decoded(next((fields[name] for name in names if name in fields), ""))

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
        pages=re.sub(r"\s*-+\s*", "-", raw("pages", "eid", "article-number")),
        likely_pmid=leading_pmid(eprint) if eprint.isdigit() and not archive else None,
    )


def _decoded(value: str) -> str:
    """Convert a field's LaTeX to plain text."""
    value = value[:_LONGEST_FIELD].strip().removeprefix('"').removesuffix('"')
    value = _ACCENT.sub(lambda found: _symbol(found[0]), value)
    return re.sub(r"\\[a-zA-Z]+ ?|[\\{}$]", "", value).replace("~", " ")


@lru_cache(maxsize=4096)
def _symbol(command: str) -> str:
    """Convert one LaTeX symbol. The converter is slow, and fails on broken LaTeX."""
    from pylatexenc.latex2text import LatexNodes2Text

    return str(LatexNodes2Text().latex_to_text(command))


def _family_first(name: str) -> str:
    """Write `Anna Smith` as `Smith, Anna`."""
    given, _, family = name.strip().rpartition(" ")
    return (
        name
        if "," in name or not given or family.replace(".", "").isupper()
        else f"{family}, {given}"
    )


FORMAT = export_format("BibTeX", _recognises, _records)
