"""References and matches as the JSON that is stored."""

from dataclasses import asdict
from typing import Any

import orjson

from evgrade.domain.references import Candidate, Match, MatchStatus, WrittenReference


def dump(value: WrittenReference | Match) -> str:
    return orjson.dumps(asdict(value), default=tuple).decode()


def load_reference(stored: dict[str, Any]) -> WrittenReference:
    typed: dict[str, Any] = {"authors": tuple(stored["authors"])}
    return WrittenReference(**stored | typed)


def load_match(stored: dict[str, Any]) -> Match:
    typed: dict[str, Any] = {
        "status": MatchStatus(stored["status"]),
        "candidates": tuple(Candidate(*each) for each in stored["candidates"]),
        "record": stored["record"] and Candidate(*stored["record"]),
    }
    return Match(**stored | typed)
