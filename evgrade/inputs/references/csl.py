"""CSL-JSON, which Zotero exports, and which it and Mendeley keep in Word's citation fields."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from evgrade.domain.errors import InputError
from evgrade.inputs.formats.base import Content
from evgrade.inputs.references.exported import ExportedRecord, export_format, leading_pmid
from evgrade.inputs.text import clean

_CSL_KEY = re.compile(
    r'"type"\s*:\s*"(?:article-\w+|paper-conference)"|"issued"\s*:\s*\{|"container-title"\s*:'
)
_ITEM_KEY = re.compile(r'"(?:pmids|grade|question|recommendation)"\s*:', re.IGNORECASE)
_COMMENT_OR_FENCE = re.compile(r"^(?:```|//|#).*", re.MULTILINE)
_WRAPPERS = ("references", "items", "message")  # as pandoc, Zotero and Crossref name them


def csl_record(line: int, item: Mapping[str, Any]) -> ExportedRecord:
    """Make a record of one CSL item."""
    fields = {name.lower(): value for name, value in item.items()}

    def text(*names: str) -> str:
        return next(filter(None, (_text(fields.get(name)) for name in names)), "")

    authors = fields.get("author")
    pmcid = text("pmcid")
    return ExportedRecord(
        line,
        leading_pmid(text("pmid")),
        dois=[text("doi")],
        links=[text("url")],
        notes=[text("note"), f"PMC{pmcid}" if pmcid.isdigit() else pmcid],
        title=text("title"),
        authors=list(map(_name, authors)) if isinstance(authors, list) else (),
        date=_date(fields.get("issued")),
        journal=text("container-title-short", "journalabbreviation", "container-title"),
        volume=text("volume"),
        pages=text("page"),
    )


def _text(value: object) -> str:
    if isinstance(value, list) and value:  # Crossref gives a list of titles
        value = value[0]
    return clean(str(value)) if isinstance(value, str | int | float) else ""


def _name(author: object) -> str:
    """Write a CSL author as `family, given`."""
    if not isinstance(author, dict):
        return _text(author)
    family = f"{_text(author.get('non-dropping-particle'))} {_text(author.get('family'))}".strip()
    return f"{family}, {_text(author.get('given'))}" if family else _text(author.get("literal"))


def _date(issued: object) -> str:
    """Return the text of a CSL date that holds its year."""
    match issued:
        case {"date-parts": [[year, *_], *_]}:
            return _text(year)
        case {"raw": text} | {"literal": text}:
            return _text(text)
    return _text(issued)


def _recognises(content: Content) -> bool:
    """Whether a file is one JSON value with CSL items, told by its bytes as it may be one line."""
    start = _COMMENT_OR_FENCE.sub("", content.sniffed).lstrip()
    is_one_value = re.match(r"\[\s*\{", start) or (
        start.startswith("{") and not re.search(r"\},?\s*\n\{", start)
    )
    return bool(is_one_value and _CSL_KEY.search(start) and not _ITEM_KEY.search(start))


def _items_in(value: Any) -> list[Any]:
    """Find the items: an array, one item, an object of items by id, or any of them under a key."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if isinstance(value.get("type"), str):
        return [value]
    if wrapper := next((key for key in _WRAPPERS if isinstance(value.get(key), list | dict)), None):
        return _items_in(value[wrapper])
    return list(value.values()) if all(isinstance(one, dict) for one in value.values()) else [value]


def _records(content: Content) -> Iterator[ExportedRecord]:
    """Yield the record of each item in the file."""
    problems = content.problems
    text = _COMMENT_OR_FENCE.sub("", content.whole_text("CSL-JSON", "{[,"))
    try:
        items = _items_in(json.loads(text))
    except json.JSONDecodeError as error:
        raise problems.fatal(
            error.lineno, f"not valid JSON at column {error.colno}: {error.msg}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{problems.name} is over the limit for the nesting of JSON, or for a number's digits."
        ) from error
    content.check_entries("CSL-JSON", len(items))
    problems.unit = "reference"
    for number, item in enumerate(items, 1):
        if isinstance(item, dict):
            yield csl_record(number, item)
        else:
            problems.error(number, "expected an object with a title.")


FORMAT = export_format("CSL-JSON", _recognises, _records)
