"""References and matches as the JSON that is stored."""

from typing import Any

import msgspec

from evgrade.domain.references import Match, WrittenReference


def dump(value: WrittenReference | Match) -> str:
    return msgspec.json.encode(value).decode()


def load_reference(stored: dict[str, Any]) -> WrittenReference:
    return msgspec.convert(stored, WrittenReference)


def load_match(stored: dict[str, Any]) -> Match:
    return msgspec.convert(stored, Match)
