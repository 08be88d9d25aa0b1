"""A language model's check and its differences from the built-in reader, as fields and lines."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

import msgspec

from evgrade.domain.findings.reader_check import ReaderCheck, ReaderDifference
from evgrade.wording import counted


def check_fields(check: ReaderCheck) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(check))
    return {"good_enough": check.good_enough, "verdict": check.verdict} | fields


def check_lines(check: ReaderCheck) -> Iterator[str]:
    yield f"{check.model} at {check.url}, {counted(check.tokens, 'token')} used"
    for score in check.scores:
        yield f"  {score.name:<22}{score.right:>3} of {score.total:<4}needs {score.needed}"
    yield from check.mistakes
    yield check.verdict


def difference_fields(difference: ReaderDifference) -> dict[str, Any]:
    values = difference._asdict().items()
    return {name: str(value) if isinstance(value, StrEnum) else value for name, value in values}
