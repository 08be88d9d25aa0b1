"""A person's decision about an item, and what they saw when they made it."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.errors import InputError

_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Signs are kept where they carry meaning: 1.5 is not 15, and < is not >.
_MEANINGFUL = re.compile(r"[^\W_]+|[<>≤≥=%+]|(?<=\d)[.,](?=\d)")
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)(?:\s*[-–—/:]\s*|\s+)(?=\d)")
_TOKEN = re.compile(r"v1-([0-9a-f]{24})-([0-9a-f]{16})?-([0-9]{1,18})((?:-[0-9]{1,9})*)")


def wording_digest(recommendation: str | None) -> bytes | None:
    """The same whatever the case, spacing and punctuation. It is stored: never change it."""
    text = _THOUSANDS.sub("", unicodedata.normalize("NFKC", recommendation or "").casefold())
    kept = "".join(_MEANINGFUL.findall(_BETWEEN_NUMBERS.sub("=", text))).replace(",", ".")
    return hashlib.sha256(kept.encode()).digest()[:8] if kept else None


class Seen(NamedTuple):
    """An item as a person saw it."""

    citations: bytes  # the fingerprint of their set
    wording: bytes | None
    withdrawn: frozenset[int] = frozenset()  # the cited PMIDs that were retracted or deleted
    label_id: int = 0  # the latest entry among the item's labels

    @property
    def token(self) -> str:
        """For a sheet's cell or a form's field, which bring it back with the decision."""
        digests = (self.citations.hex(), (self.wording or b"").hex())
        return "-".join(map(str, ("v1", *digests, self.label_id, *sorted(self.withdrawn))))

    @classmethod
    def from_token(cls, token: str) -> "Seen":
        if not (parts := _TOKEN.fullmatch(token.strip().lower())):
            raise InputError("`seen` was altered, so it is not known what the reviewer saw.")
        wording = bytes.fromhex(parts[2]) if parts[2] else None
        withdrawn = frozenset(map(int, parts[4].split("-")[1:]))
        return cls(bytes.fromhex(parts[1]), wording, withdrawn, int(parts[3]))


class Channel(StrEnum):
    """How a decision arrived."""

    DIRECT = auto()  # typed about the item as it is now
    PAGE = auto()  # from a page or a program, which can be refused and look again
    SHEET = auto()  # from a review sheet, which says what it showed
    FILE = auto()  # from a file that says little or nothing of that
    UNDO = auto()  # a decision taken back, or an earlier one that then counts again


class Decider(NamedTuple):
    name: str
    named: bool = True  # False for a login name, which several people may share
    may_settle: bool = True  # a disagreement between others


@dataclass(frozen=True, slots=True)
class Decision:
    item_id: int
    grade: str | None  # None withdraws
    by: Decider
    why: str | None
    seen: Seen
    channel: Channel


@dataclass(frozen=True, slots=True)
class Label:
    """A decision as it is kept."""

    id: int
    grade: str | None
    by: str
    why: str | None
    created_at: datetime
    seen: Seen
    channel: Channel | None  # None from the first release
    supersedes: Sequence[int] | None  # the labels in sight of which it was made; None: all earlier

    def __str__(self) -> str:
        return f"{self.grade or 'none'} by {self.by}" + (f" ({self.why})" if self.why else "")


@dataclass(frozen=True, slots=True)
class ItemLabels:
    """An item as it is now, with every label that it has had."""

    item_id: int
    name: str
    collection: str
    revision: int
    now: Seen
    history: Sequence[Label]  # oldest first
    two_reviewers: bool = False

    @property
    def disputed(self) -> bool:
        return len({label.grade for label in self.open_labels()}) > 1

    def open_labels(self, citations: bytes | None = None) -> list[Label]:
        """Those for a set of citations that no later one has replaced, oldest first."""
        labels: list[Label] = []
        for label in self.history:
            if label.seen.citations == (citations or self.now.citations):
                replaced = label.supersedes
                labels = [one for one in labels if replaced is not None and one.id not in replaced]
                labels += [label] if label.grade else []
        return labels

    @property
    def shown(self) -> list[Label]:
        """The open labels or, if there are none, those for citations that it no longer has."""
        if (labels := self.open_labels()) or not self.history:
            return labels
        return self.open_labels(self.history[-1].seen.citations)


class Outcome(StrEnum):
    RECORDED = auto()
    HELD = auto()  # until a second reviewer has decided
    UNCHANGED = auto()
    OUTDATED = auto()


class Ruling(NamedTuple):
    """What became of a decision."""

    outcome: Outcome
    remarks: Sequence[str] = ()  # why it was not recorded, or leaves the item in review
    replaced: Sequence[Label] = ()
    disputed: bool = False
    paired_with: Decision | None = None  # the other reviewer's, which may now be shown


class LabelCounts(NamedTuple):
    """A file's rows, by what became of them."""

    recorded: int
    unchanged: int
    without_a_grade: int
    outdated: int
