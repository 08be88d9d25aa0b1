"""The decisions that are stored about an item, and what came of a new one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import ClassVar, NamedTuple, TypeVar

from evgrade.domain.findings.corrections import FindingCorrection
from evgrade.domain.ratings import Domain
from evgrade.domain.review.decisions import Channel, Decider, ItemVersion


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredDecision:
    """An entry in an item's history. Each kind of decision has a subclass and a table."""

    kind: ClassVar[str]
    id: int
    by: str
    why: str | None
    created_at: datetime
    undone_at: datetime | None = None

    @property
    def decision_id(self) -> str:
        """The name by which Undo knows it."""
        return f"{self.kind}-{self.id}"

    @property
    def action(self) -> str:
        """What the person did, in the words that follow their name in the history."""
        raise NotImplementedError

    def change_for(self, viewer: Decider | None) -> str | None:
        """Why a viewer's earlier sight of the item is outdated by this, or None if it is not."""
        return f"{self.by} {self.action}"

    def _with_reason(self, text: str) -> str:
        return f"{text} ({self.why})" if self.why else text


@dataclass(frozen=True, slots=True, kw_only=True)
class Label(StoredDecision):
    """A person's grade for an item, or its withdrawal."""

    kind = "label"
    grade: str | None
    revision: int
    seen: ItemVersion
    channel: Channel
    supersedes: Sequence[int]  # the labels that it replaces
    disputed: bool

    @property
    def action(self) -> str:
        if self.channel is Channel.UNDO:
            return f"chose {self.grade}, which counts again" if self.grade else "undid a decision"
        return f"chose {self.grade}" if self.grade else "withdrew the grade"

    def change_for(self, viewer: Decider | None) -> str:
        return f"it was labelled {self}" if self.grade else f"{self.by} withdrew its label"

    def __str__(self) -> str:
        return self._with_reason(f"{self.grade or 'none'} by {self.by}")


class HeldEnding(StrEnum):
    """How a held decision stopped waiting for a second."""

    LABELLED = auto()
    REPLACED = auto()  # by its maker's next held decision
    SUPERSEDED = auto()  # by a later label
    UNDONE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldDecision(StoredDecision):
    """The first of two reviewers' decisions, which is secret until the second is in."""

    kind = "held"
    grade: str
    revision: int
    seen: ItemVersion
    channel: Channel
    ending: HeldEnding | None
    second_by: str | None

    @property
    def action(self) -> str:
        fate = "did not become a label" if self.ending else "awaits a second reviewer"
        return f"chose {self.grade}" + ("" if self.undone_at else f", which {fate}")

    def change_for(self, viewer: Decider | None) -> str | None:
        waits = viewer and viewer.is_called(self.by) and not self.ending
        return self._with_reason(f"you gave it {self.grade}") if waits else None

    def __str__(self) -> str:
        return self._with_reason(f"{self.grade} by {self.by}")


@dataclass(frozen=True, slots=True, kw_only=True)
class StudyDecision(StoredDecision):
    """A person's acceptance or dismissal of a study for an item."""

    kind = "study"
    pmid: int
    accepted: bool
    revision: int  # of the item before it

    @property
    def verb(self) -> str:
        return "accepted" if self.accepted else "dismissed"

    @property
    def action(self) -> str:
        return f"{self.verb} PMID {self.pmid}"

    def change_for(self, viewer: Decider | None) -> None:
        """An acceptance shows as changed citations, and a dismissal changes no evidence."""

    def __str__(self) -> str:
        return self._with_reason(f"{self.verb} by {self.by} on {self.created_at:%Y-%m-%d}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Exclusion(StoredDecision):
    """A person's exclusion of a cited study from an item, or its restoration."""

    kind = "exclusion"
    pmid: int
    excluded: bool
    wording: bytes | None  # of the item, as seen

    @property
    def verb(self) -> str:
        return "excluded" if self.excluded else "restored"

    @property
    def action(self) -> str:
        return f"{self.verb} PMID {self.pmid}"

    def __str__(self) -> str:
        return self._with_reason(f"{self.verb} by {self.by} on {self.created_at:%Y-%m-%d}")


@dataclass(frozen=True, slots=True, kw_only=True)
class CertaintyJudgement(StoredDecision):
    """A person's judgement of one of GRADE's domains, or its withdrawal."""

    kind = "certainty"
    domain: Domain
    judgement: str | None

    @property
    def action(self) -> str:
        if self.judgement:
            return f"judged {self.domain.words} as {self.judgement}"
        return f"withdrew the judgement of {self.domain.words}"

    def __str__(self) -> str:
        return self._with_reason(f"{self.judgement} by {self.by} on {self.created_at:%Y-%m-%d}")


Stored = TypeVar("Stored", bound=StoredDecision)


@dataclass(frozen=True, slots=True)
class ItemDecisions:
    """An item's present version, with every decision that people have made about it."""

    item_id: int
    name: str
    collection: str
    collection_id: int
    revision: int
    two_reviewers: bool
    now: ItemVersion
    stored: Sequence[StoredDecision]  # oldest first within each kind, the secret ones included
    corrections: Sequence[FindingCorrection]  # of the studies that it cites

    def of_kind(self, kind: type[Stored]) -> list[Stored]:
        return [each for each in self.stored if isinstance(each, kind)]

    @property
    def labels(self) -> list[Label]:
        return self.of_kind(Label)

    @property
    def waiting(self) -> list[HeldDecision]:
        """The held decisions that await a second."""
        return [each for each in self.of_kind(HeldDecision) if not each.ending]

    @property
    def studies(self) -> dict[int, StudyDecision]:
        """The decision that stands about each study, by PMID."""
        return {each.pmid: each for each in self.of_kind(StudyDecision) if not each.undone_at}

    @property
    def exclusions(self) -> dict[int, Exclusion]:
        """The exclusions in force, by PMID."""
        latest = {each.pmid: each for each in self.of_kind(Exclusion) if not each.undone_at}
        return {pmid: each for pmid, each in latest.items() if each.excluded}

    @property
    def judgements(self) -> dict[Domain, CertaintyJudgement]:
        """The judgements of GRADE's domains that nobody has withdrawn."""
        latest = {one.domain: one for one in self.of_kind(CertaintyJudgement) if not one.undone_at}
        return {domain: each for domain, each in latest.items() if each.judgement}

    @property
    def disputed(self) -> bool:
        return len({label.grade for label in self.open_labels()}) > 1

    @property
    def human_grade(self) -> str | None:
        return next((label.grade for label in reversed(self.open_labels())), None)

    def open_labels(self, citations: bytes | None = None) -> list[Label]:
        """List the labels for a set of citations, by default today's, that nothing has replaced."""
        labels: list[Label] = []
        for label in self.labels:
            if label.seen.citations == (citations or self.now.citations):
                labels = [one for one in labels if one.id not in label.supersedes]
                labels += [label] if label.grade else []
        return labels

    @property
    def shown(self) -> list[Label]:
        """The open labels or, if there are none, those for citations that it no longer has."""
        if (labels := self.open_labels()) or not self.labels:
            return labels
        return self.open_labels(self.labels[-1].seen.citations)

    def seen_by(self, viewer: Decider) -> ItemVersion:
        """Give the version that a person is shown, which names their own held decision."""
        own = {entry.kind: entry.id for entry in self.waiting if viewer.is_called(entry.by)}
        return self.now._replace(latest={**self.now.latest, **own})

    def visible_to(self, viewer: Decider) -> list[StoredDecision]:
        """List the history as this person may read it, oldest first.

        Another's held decision, even a replaced one, is secret until a label has followed it.
        """
        last_label = max((label.created_at for label in self.labels), default=None)

        def is_visible(entry: StoredDecision) -> bool:
            if not isinstance(entry, HeldDecision):
                return True
            followed = entry.ending and last_label and last_label > entry.created_at
            public = followed or not self.two_reviewers
            return entry.ending != HeldEnding.LABELLED and (public or viewer.is_called(entry.by))

        return sorted(filter(is_visible, self.stored), key=lambda entry: entry.created_at)

    def last_by(self, person: Decider) -> StoredDecision | None:
        """Give the item's latest decision, if it is this person's and no Undo has followed it."""

        def counts(entry: StoredDecision) -> bool:
            if isinstance(entry, HeldDecision):
                return person.is_called(entry.by) and entry.ending in (None, HeldEnding.UNDONE)
            # Others may go on dismissing studies without taking Undo away.
            dismissal = isinstance(entry, StudyDecision) and not entry.accepted
            return not dismissal or person.is_called(entry.by)

        steps = sorted(filter(counts, self.stored), key=lambda e: e.undone_at or e.created_at)
        if not steps or (last := steps[-1]).undone_at or not person.is_called(last.by):
            return None
        return None if isinstance(last, Label) and last.channel is Channel.UNDO else last

    def completes_a_pair(self, entry: StoredDecision) -> bool:
        """Whether this is the label of the second of two reviewers."""
        return isinstance(entry, Label) and any(
            (first.second_by, first.seen.label_id) == (entry.by, entry.seen.label_id)
            for first in self.of_kind(HeldDecision)
        )


class Outcome(StrEnum):
    RECORDED = auto()
    HELD = auto()  # until a second reviewer has decided
    UNCHANGED = auto()
    OUTDATED = auto()


class DecisionResult(NamedTuple):
    """What became of a decision."""

    outcome: Outcome
    remarks: Sequence[str] = ()  # why it was not recorded, or leaves the item in review
    replaced: Sequence[StoredDecision] = ()  # or undone
    disputed: bool = False
    needs_regrade: bool = False  # it changed the item's evidence
    decision_id: str | None = None  # with which its maker can undo it
