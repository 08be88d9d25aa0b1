"""How a language model did on invented studies, and where it differs from the built-in reader."""

from datetime import datetime
from typing import NamedTuple

import msgspec


class Score(msgspec.Struct, frozen=True):
    """One thing that the check measures."""

    name: str
    right: int
    total: int
    needed: int

    @property
    def passed(self) -> bool:
        return self.right >= self.needed


class ReaderCheck(msgspec.Struct, frozen=True):
    """How one model at one address did."""

    url: str
    model: str
    checked_at: datetime
    scores: tuple[Score, ...] = ()  # empty if it could not be asked
    mistakes: tuple[str, ...] = ()
    tokens: int = 0
    error: str | None = None

    @property
    def good_enough(self) -> bool:
        return not self.error and all(each.passed for each in self.scores)

    @property
    def verdict(self) -> str:
        if self.error:
            return f"{self.model} could not be checked. {self.error}"
        if self.good_enough:
            return f"{self.model} is good enough to read studies."
        return f"{self.model} is not good enough to read studies. Keep to the built-in reader."


class ReaderDifference(NamedTuple):
    """A finding that the readers gave differently, in one item. A grade of None is ungradable."""

    id: str
    pmid: int
    finding: str
    builtin: object
    llm: object
    quote: str | None  # the model's
    builtin_grade: str | None
    llm_grade: str | None

    @property
    def changes_grade(self) -> bool:
        """Whether the item's differences, together, do."""
        return self.builtin_grade != self.llm_grade
