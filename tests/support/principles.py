"""A plain model of what an item shows, by the principles in docs/review.md and nothing else."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple


class Sight(NamedTuple):
    cited: frozenset
    advice: str
    retracted: frozenset
    corrections: int
    decisions: int  # how many there had been


class Decided(NamedTuple):
    number: int
    grade: str | None
    by: str
    saw: Sight


@dataclass
class PlainItem:
    cited: frozenset
    advice: str
    decisions: list = field(default_factory=list)
    standing: dict = field(default_factory=lambda: defaultdict(list))  # by set of citations
    requests: list = field(default_factory=list)  # the jobs since its citations last changed

    def submitted(self, cited, advice, job):
        if cited != self.cited:
            self.requests = []
        self.cited, self.advice = cited, advice
        self.requests.append(job)

    def sight(self, retracted, corrections):
        corrected = sum(corrections[pmid] for pmid in self.cited)
        return Sight(
            self.cited, self.advice, self.cited & retracted, corrected, len(self.decisions)
        )

    def decide(self, grade, by, saw):
        """It replaces the labels that were in sight, and no others."""
        decided = Decided(len(self.decisions), grade, by, saw)
        unseen = [each for each in self.standing[self.cited] if each.number >= saw.decisions]
        self.standing[self.cited] = [*unseen, decided]
        self.decisions.append(decided)

    @property
    def shown_for(self):
        """The citations whose label it shows, which may be earlier ones; or None."""
        if self.standing[self.cited]:
            return self.cited
        latest = self.decisions[-1] if self.decisions else None
        return latest.saw.cited if latest and latest.grade else None

    def withdraw(self, by, saw):
        self.standing[self.shown_for] = []
        self.decisions.append(Decided(len(self.decisions), None, by, saw))

    @property
    def label(self):
        return self.standing[self.cited][-1] if self.standing[self.cited] else None

    @property
    def disputed(self):
        return len({each.grade for each in self.standing[self.cited]}) > 1

    def causes(self, retracted):
        """Those that concern its label."""
        if not (label := self.label):
            return {"citations changed since the label"} if self.shown_for else set()
        unseen = self.cited & retracted - label.saw.retracted
        holding = {
            "citation retracted or deleted since the label": unseen,
            "recommendation changed since the label": label.saw.advice != self.advice,
            "reviewers disagree": self.disputed,
        }
        return {cause for cause, holds in holding.items() if holds}

    def current_job(self, finished):
        return max(finished.intersection(self.requests), default=None)
