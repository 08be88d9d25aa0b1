"""A study that an item does not cite, and perhaps should."""

from dataclasses import dataclass

from evgrade.domain.findings.appraisal import Design
from evgrade.domain.studies.watching import SeenStudy

DEFAULT_LIMIT = 20
MAX_LIMIT = 10_000


@dataclass(frozen=True, slots=True)
class Suggestion:
    pmid: int
    title: str
    year: int | None
    design: Design
    level: int | None  # None: it is not evidence, as a protocol is not
    score: float  # from 0 to 1, and comparable only within one list
    grade_if_added: str | None  # the active model's; None if the item would be ungradable
    why: tuple[str, ...]
    updates: int | None  # the cited review of which it is a newer version
    same_trial_as: int | None  # the cited report of the same trial
    seen: SeenStudy  # to go with a decision about it
    author_year: str | None = None
