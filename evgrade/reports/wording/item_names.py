"""When an item's id is worth showing."""

import re

_WORD = re.compile(r"[^\W_]+")


def informative_id(name: str, wording: str | None) -> str:
    """Give an item's id, or nothing if it only repeats the wording, as a manuscript row's does."""
    made_of = set(_WORD.findall(name.casefold()))
    repeats = "-" in name and made_of <= set(_WORD.findall((wording or "").casefold()))
    return "" if repeats and len(made_of) > 2 else name
