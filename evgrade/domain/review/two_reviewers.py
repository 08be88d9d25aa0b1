"""Values of review by two people. Its rules are in `services/review/two_reviewers.py`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class OwnDecision(NamedTuple):
    """A held decision, as its maker is shown it."""

    grade: str
    why: str | None
    created_at: datetime
    outdated: bool  # the item has changed since, so it must be decided again


@dataclass(frozen=True, slots=True)
class Agreement:
    """How often two reviewers gave the same grade, independently."""

    counts: Mapping[tuple[str, str], int]  # of items, by the two grades
    reviewers: tuple[str, str] | None = None  # None for all of them

    @property
    def items(self) -> int:
        return sum(self.counts.values())

    @property
    def agreed(self) -> int:
        return sum(count for (one, other), count in self.counts.items() if one == other)

    @property
    def share(self) -> float | None:
        return self.agreed / self.items if self.items else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. It is undefined while both have only ever given the same one grade."""
        by_chance = sum(
            one * other
            for (first, _), one in self.counts.items()
            for (_, second), other in self.counts.items()
            if first == second
        )
        room = self.items**2 - by_chance
        return (self.agreed * self.items - by_chance) / room if room else None
