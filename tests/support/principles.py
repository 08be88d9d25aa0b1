"""A plain model of what an item shows, by the principles in docs/review.md and nothing else."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple


class Sight(NamedTuple):
    cited: frozenset
    advice: str
    withdrawn: frozenset
    corrections: int
    labels: int  # how many entries there had been


class Graded(NamedTuple):
    """A label or a held decision. `number` is its place among the labels, or among the steps."""

    number: int
    grade: str | None
    by: str
    saw: Sight


@dataclass
class Step:
    """Something that a person did, and what Undo needs to know of it."""

    by: str
    kind: str  # label, pair, held, accept, dismiss or undo
    before: object = None
    own_affair: bool = False  # it does not keep others from undoing
    decision_id: str | None = None


@dataclass
class PlainItem:
    cited: frozenset
    advice: str
    revision: int = 1
    requests: list = field(default_factory=list)  # the jobs since its citations last changed
    labels: list = field(default_factory=list)
    standing: dict = field(default_factory=lambda: defaultdict(list))  # by set of citations
    held: list = field(default_factory=list)
    dismissals: dict = field(default_factory=lambda: defaultdict(list))  # who, by PMID
    steps: list = field(default_factory=list)
    independent_pair: tuple | None = None  # the latest one's grades

    def cite(self, cited):
        if cited != self.cited:
            self.cited, self.requests, self.revision = cited, [], self.revision + 1

    def sight(self, withdrawn, corrections):
        corrected = sum(corrections[pmid] for pmid in self.cited)
        return Sight(self.cited, self.advice, self.cited & withdrawn, corrected, len(self.labels))

    def held_by(self, by):
        return next((each for each in self.held if each.by == by), None)

    @property
    def label(self):
        return self.standing[self.cited][-1] if self.standing[self.cited] else None

    @property
    def shown(self):
        """The labels that it shows, which may be for earlier citations."""
        stale = self.standing[self.labels[-1].saw.cited] if self.labels else []
        return self.standing[self.cited] or stale

    @property
    def disputed(self):
        return len({each.grade for each in self.standing[self.cited]}) > 1

    def give(self, grade, by, saw, now, *, editor, two):
        """Take a grade that is not refused, and say what became of it."""
        overrules = editor and self.label and (self.disputed or not _in_question(self.label, now))
        if overrules or not two:
            settles = self.disputed
            self.held = [each for each in self.held if each.saw.cited != self.cited]
            self._label(
                grade, by, saw, [e for e in self.standing[self.cited] if e.number >= saw.labels]
            )
            return "disagreed" if self.disputed else "settled" if settles else "labelled"
        if saw != now:
            return "outdated"
        first = next((each for each in self.held if each.saw == now and each.by != by), None)
        if not first:
            own = self.held_by(by)
            self.held = [each for each in self.held if each is not own]
            self.held.append(Graded(len(self.steps), grade, by, saw))
            self.steps.append(Step(by, "held", own, own_affair=True))
            return "held again" if own else "held"
        if not any(each.saw.cited == self.cited for each in self.labels):
            self.independent_pair = first.grade, grade
        opposed = self._opposed(self.cited, grade, (first.by, by), now)
        self.held = []
        self._label(first.grade, first.by, saw, opposed)
        self._label(grade, by, saw, self.standing[self.cited])
        self.steps[-1].kind = "pair"
        return "sent back to an editor" if opposed else "paired"

    def withdraw(self, by, now):
        self.held = [each for each in self.held if each.saw.cited != self.cited]
        self._label(None, by, now._replace(cited=self.shown[-1].saw.cited), [])

    def release(self, now):
        """Go back to one reviewer."""
        count = len(self.labels)
        for each in self.held:
            cited = each.saw.cited
            if not any(one.saw.cited == cited for one in self.labels[each.saw.labels : count]):
                opposed = self._opposed(cited, each.grade, (each.by,), now)
                kept = [e for e in self.standing[cited] if e in opposed or e.number >= count]
                self._label(each.grade, each.by, each.saw, kept)
        self.held = []

    def decide_study(self, pmid, by, accept):
        if accept:
            self.steps.append(Step(by, "accept", (self.cited, self.revision + 1)))
            self.cite(self.cited | {pmid})
        else:
            self.steps.append(Step(by, "dismiss", pmid, own_affair=True))
            self.dismissals[pmid].append(by)

    def undoable(self, by):
        last = next((s for s in reversed(self.steps) if s.by == by or not s.own_affair), None)
        if not last or last.by != by or last.kind in ("pair", "undo"):
            return None
        if last.kind == "accept" and last.before[1] != self.revision:
            return None
        return None if last.kind == "dismiss" and self.dismissals[last.before][-1] != by else last

    def undo(self, step):
        """The item is as it was before, and the history keeps both steps."""
        if step.kind == "label":
            if (undone := self.labels[-1]).grade:
                self._label(None, step.by, undone.saw, [])
            for at, each in enumerate(step.before):
                self._label(each.grade, each.by, each.saw, self.standing[each.saw.cited] * bool(at))
        elif step.kind == "held":
            others = [each for each in self.held if each.by != step.by]
            self.held = sorted([*others, *filter(None, [step.before])])
        elif step.kind == "accept":
            self.cite(step.before[0])
        else:
            self.dismissals[step.before].pop()
        self.steps.append(Step(step.by, "undo", own_affair=step.own_affair))

    def causes(self, withdrawn):
        """The review causes that concern people's grades."""
        label = self.label
        holding = {
            "citations changed since the label": self.shown and not label,
            "citation retracted or deleted since the label": (
                label and self.cited & withdrawn - label.saw.withdrawn
            ),
            "recommendation changed since the label": label and label.saw.advice != self.advice,
            "reviewers disagree": self.disputed,
            "awaits a second reviewer": self.held,
        }
        return {cause for cause, holds in holding.items() if holds}

    def current_job(self, finished):
        return max(set(finished).intersection(self.requests), default=None)

    def _label(self, grade, by, saw, kept):
        self.steps.append(Step(by, "label", self.standing[saw.cited] or self.shown))
        self.labels.append(entry := Graded(len(self.labels), grade, by, saw))
        self.standing[saw.cited] = [*kept, entry] if grade else []

    def _opposed(self, cited, grade, reviewers, now):
        """Other people's sound labels that differ, which only an editor replaces."""
        others = (each for each in self.standing[cited] if each.by not in reviewers)
        return [each for each in others if each.grade != grade and not _in_question(each, now)]


def _in_question(label, now):
    return now.withdrawn - label.saw.withdrawn or now.advice != label.saw.advice
