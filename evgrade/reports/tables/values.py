"""Values from the database or a result, as JSON or as the text of a cell."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import orjson


def _jsonable(value: Any) -> Any:
    """Convert a decimal, date, mapping or other value to one that JSON can hold."""
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, bytes | memoryview):
        return value.hex()
    return str(value)


def as_json(value: Any) -> str:
    """Encode any value as one line of JSON."""
    return json_lines([value])[:-1].decode()


def json_lines(values: Iterable[Any]) -> bytes:
    """Encode any values as JSON, a line for each."""
    return without_line_ends(b"".join(map(_json_line, values)))


def without_line_ends(lines: bytes) -> bytes:
    """Escape the characters in JSON lines that some readers take for the end of a line."""
    for character in "\u2028\u2029\x85":
        # Its last byte is rare, and one byte is found many times as fast as several.
        encoded, end = character.encode(), 0
        while end := lines.find(encoded[-1], end) + 1:
            if lines.endswith(encoded, 0, end):
                lines = lines.replace(encoded, rb"\u%04x" % ord(character))
                break
    return lines


def _json_line(value: Any) -> bytes:
    try:
        return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    except TypeError:  # the fast encoder knows plain values only
        lenient = json.dumps(value, default=_jsonable)
        strict = json.loads(lenient, parse_constant=lambda _: None)  # JSON has no NaN or infinity
        text = json.dumps(strict, ensure_ascii=False, separators=(",", ":"))
        return f"{text}\n".encode(errors="replace")


def as_text(value: Any) -> str:
    """Format any value as the text of a spreadsheet's cell."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float | Decimal):
        return str(value)
    if isinstance(value, list | tuple) and not any(isinstance(one, Mapping) for one in value):
        return "; ".join(map(as_text, value))
    if isinstance(value, list | tuple | Mapping):
        return as_json(value)
    return _jsonable(value)


def is_number(value: Any) -> bool:
    """Whether a value is a finite number, and not a bool."""
    return type(value) is int or (isinstance(value, float | Decimal) and math.isfinite(value))
