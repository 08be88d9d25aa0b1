"""The user's NAME=VALUE overrides of a recipe's settings."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from evgrade.domain.errors import InputError

Parser = Callable[[str], Any]


def parse_settings(given: Mapping[str, str], parsers: Mapping[str, Parser]) -> dict[str, Any]:
    """A parser refuses a value with a ValueError that says what it takes."""
    values = {}
    for name, text in given.items():
        if name not in parsers:
            known = ", ".join(parsers) or "none"
            raise InputError(f"This recipe has no setting {name!r}. Its settings: {known}.")
        try:
            values[name] = parsers[name](text.strip())
        except ValueError as error:
            raise InputError(f"The setting {name} takes {error}, not {text!r}.") from error
    return values


def whole_number(least: int, most: int) -> Parser:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and least <= int(text) <= most):
            raise ValueError(f"a whole number from {least} to {most}")
        return int(text)

    return parse


def fraction(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < 1:
        raise ValueError("a number between 0 and 1, such as 2e-5")
    return value
