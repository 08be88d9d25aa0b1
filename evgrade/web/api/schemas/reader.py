"""The language model, its check, and its differences from the built-in reader."""

from datetime import datetime
from typing import Any

from evgrade.web.api.schemas.common import Grade, Next, Reply


class ReaderScore(Reply):
    name: str
    right: int
    total: int
    needed: int


class ReaderCheck(Reply):
    good_enough: bool
    verdict: str
    checked_at: datetime
    scores: list[ReaderScore]
    mistakes: list[str]
    tokens: int


class Reader(Reply):
    url: str
    model: str
    concurrency: int
    daily_tokens: int
    tokens_today: int
    check: ReaderCheck | None
    """The last one."""
    check_queued: bool


class ReaderDifference(Reply):
    id: str
    pmid: int
    finding: str
    builtin: Any
    llm: Any
    quote: str | None
    """The words that the language model's finding rests on."""
    builtin_grade: Grade | None
    llm_grade: Grade | None


class ReaderDifferences(Reply):
    differences: list[ReaderDifference]
    next: Next
