"""JSON lines, or one JSON array, of objects whose keys are a table's column names."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.citations import citations_cell
from evgrade.inputs.columns import ColumnLayout, plain_name
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.tables.exports import exported_entry
from evgrade.inputs.text import clean, is_missing

_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:\{|\[\s*\[)')
_TOO_DEEP = f"the JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels."


def _entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    return object_entries(json_values(content.lines(), content.problems), purpose, content.problems)


def object_entries(
    values: Iterable[tuple[int, object]], purpose: Purpose, problems: Problems
) -> Iterator[Entry]:
    """Yield the entries of numbered objects, decoded from JSON or given by a program."""
    all_keys: set[str] = set()

    @lru_cache(maxsize=256)
    def layout_for(keys: tuple[str, ...]) -> ColumnLayout:
        """Treat an object's keys as a table's header."""
        all_keys.update(keys)
        if len(all_keys) > limits.COLUMNS:
            raise InputError(f"the file is over the limit of {limits.COLUMNS:,} different keys.")
        header = [clean(str(key)).strip() for key in keys]
        # An object leaves out what a table leaves blank. An unknown key may be a misspelt one.
        names = set(map(plain_name, header))
        if purpose.labels and not {"grade", "decision"} & names:
            header.append("grade")
        elif "id" in names and names <= {
            "id",
            "grade",
            "question",
            "recommendation",
            "claimedrating",
        }:
            header.append("pmids")
        return ColumnLayout(header, purpose, problems)

    for line, value in values:
        try:
            if not isinstance(value, dict) and not isinstance(value, Mapping):
                raise InputError('expected an object such as {"id": "q1", "pmids": [123]}.')
            if "model_grade" in value:
                value = _from_result(value)
            cells = [_text(cell, 1) for cell in value.values()]
            layout = layout_for(tuple(value))
            entry = layout.entry(line, [*cells, ""])
            if layout.is_export:
                entry = exported_entry(entry, layout.names, cells, line, purpose, problems)
        except InputError as error:
            problems.error(line, str(error), error.remedy)
        else:
            yield entry


def json_values(lines: Iterator[str], problems: Problems) -> Iterator[tuple[int, Any]]:
    """Yield each line's value, or each member of one array, with its line number."""
    decode = json.JSONDecoder(object_pairs_hook=_without_repeats).decode
    first = True
    for line, text in enumerate(lines, 1):
        text = text.strip()
        if not text or text.startswith(("```", "//", "#")):
            continue
        if first and (text[0] == "[" or text == "{"):
            text = _whole_document(text, lines, line, problems)
        first = False
        try:
            value = decode(text.removesuffix(","))
        except InputError as error:
            problems.error(line, str(error), error.remedy)
        except json.JSONDecodeError as error:
            problems.error(
                line + error.lineno - 1, f"not valid JSON at column {error.colno}: {error.msg}."
            )
        except RecursionError:
            problems.error(line, _TOO_DEEP)
        except ValueError:
            problems.error(line, "a number has too many digits.")
        else:
            for member in value if isinstance(value, list) else [value]:
                yield line, member


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build an object, refusing a repeated key, which could drop citations unseen."""
    if len(value := dict(pairs)) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise InputError(f"the key {quoted(key)} is given twice in one object.")
    return value


def _whole_document(start: str, lines: Iterator[str], line: int, problems: Problems) -> str:
    """Join the remaining lines of JSON that spans several."""
    parts, size = [start, "\n"], len(start)
    for text in lines:
        size += len(text)
        if size > limits.LINE_CHARACTERS:
            raise problems.fatal(
                line,
                f"a JSON array is over the limit of {limits.LINE_CHARACTERS:,} characters. "
                "Write JSON lines instead, one item a line.",
            )
        if not text.startswith("```"):
            parts.append(text)
    return "".join(parts)


def _from_result(result: Mapping[str, Any]) -> Mapping[str, Any]:
    """Flatten evgrade's own JSON output into the row that its CSV would be."""
    match result:
        case {"publications": list(publications), "extra": dict(extra), **rest}:
            cited = (str(one.get("citation")) for one in publications if isinstance(one, dict))
            rest.pop("rating", None)  # ours: a column of the user's by that name is in `extra`
            return extra | rest | {"pmids": citations_cell(cited)}
    return result


def _text(value: Any, depth: int) -> str:
    """Write a JSON value as the text of a cell."""
    if isinstance(value, str):
        return clean(value).strip()
    if not isinstance(value, list | dict):
        return "" if is_missing(value) else _text(_as_in_json(value), depth)
    if depth >= limits.JSON_DEPTH:
        raise InputError(_TOO_DEEP)
    members = value.values() if isinstance(value, dict) else value
    texts = [str(one) if type(one) is int else _text(one, depth + 1) for one in members]
    if isinstance(value, dict):
        return clean(
            json.dumps({str(key): value[key] for key in value}, ensure_ascii=False, default=str)
        )
    return "; ".join(text or "null" for text in texts)


def _as_in_json(value: object) -> str | list[Any] | dict[Any, Any]:
    """Convert a number to its text, and a tuple, date or array to what JSON would hold."""
    if isinstance(value, int | float):
        return json.dumps(value)
    if isinstance(value, Mapping):
        return dict(value)
    return (
        list(value) if isinstance(value, Iterable) and not isinstance(value, bytes) else str(value)
    )


FORMAT = Format("JSON lines", lambda content: bool(_OPENING.match(content.opening)), _entries)
