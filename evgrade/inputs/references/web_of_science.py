"""Web of Science's plain text, of `TAG value` lines, and its tab-delimited form."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgrade.inputs.formats.base import Content
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid

_OPENING = re.compile(r"FN .*\n\s*VR |PT [A-Z]\s*\n\s*[A-Z][A-Z0-9] |PT\t[A-Z][A-Z0-9]\t")
_FIELD = re.compile(r"([A-Z][A-Z0-9])(?: (.*))?$")
_WANTED = {"PT", "PM", "UT", "DI", "TI", "AU", "PY", "SO", "JI", "VL", "BP", "EP", "AR"}
_MAX_VALUES = 200


def _records(content: Content) -> Iterator[ExportedRecord]:
    return _rows(content) if content.opening.startswith("PT\t") else _tagged(content)


def _tagged(content: Content) -> Iterator[ExportedRecord]:
    """Yield the records of the `TAG value` form."""
    start, tag = 0, ""
    fields: dict[str, list[str]] = {}
    for line, text in enumerate(content.lines(), 1):
        if field := _FIELD.match(text.rstrip()):
            tag, text = field.groups("")
            if fields and tag in ("ER", "PT"):
                yield _record(start, fields)
                fields = {}
        if tag in _WANTED and text.strip() and len(fields.get(tag, ())) < _MAX_VALUES:
            start = start if fields else line
            fields.setdefault(tag, []).append(text.strip())
    if fields:
        raise content.problems.fatal(
            start, "the last reference has no 'ER' line: the file is cut off. Export again."
        )


def _rows(content: Content) -> Iterator[ExportedRecord]:
    """Yield the records of the tab-delimited form, which holds quotes and so is not CSV."""
    tags: list[str] = []
    for line, text in enumerate(content.lines(), 1):
        cells = [cell.strip() for cell in text.split("\t")]
        if cells[0] == "PT":
            tags = cells
        elif tags and any(cells):
            fields = {tag: [cell] for tag, cell in zip(tags, cells, strict=False) if cell}
            yield _record(line, fields | {"AU": fields.get("AU", [""])[0].split(";")})


def _record(line: int, fields: Mapping[str, Sequence[str]]) -> ExportedRecord:
    """Make a record of one reference's fields."""

    def value(*tags: str) -> str:
        return next((" ".join(fields[tag]) for tag in tags if tag in fields), "")

    return ExportedRecord(
        line,
        leading_pmid(value("PM")),
        dois=[value("DI")],
        notes=[value("UT")],  # "MEDLINE:123"
        title=value("TI"),
        authors=fields.get("AU", ()),
        date=value("PY"),
        journal=value("JI", "SO"),
        volume=value("VL"),
        pages=f"{value('BP', 'AR')}-{value('EP')}".strip("-"),
    )


FORMAT = export_format(
    "Web of Science", lambda content: bool(_OPENING.match(content.opening)), _records
)
