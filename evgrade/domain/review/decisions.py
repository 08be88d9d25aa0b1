"""What a person asks for when they decide about an item, and the version of it that they saw."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.domain.ratings import Domain

_TOKEN = re.compile(
    r"v1-([0-9a-f]{24})-([0-9a-f]{16})?-([0-9]{1,18})((?:-[0-9]{1,9})*)((?:_[a-z]+[0-9]{1,18})*)"
)
PROFILE = "profile"


def profile_number(basis: str) -> int:
    """Shorten the basis of GRADE's evidence profile to a number that a token can hold."""
    return int(basis[:14], 16)


class ItemVersion(NamedTuple):
    """The state of an item that a decision is about. Users know it as the token `seen`."""

    citations: bytes  # the fingerprint of their set
    wording: bytes | None
    withdrawn: frozenset[int] = frozenset()  # the cited PMIDs that were retracted or deleted
    label_id: int = 0  # the latest entry among the item's labels
    # The latest id of each other kind of decision, and the PROFILE if the item has one. Empty where
    # a file or an old sheet does not say.
    latest: Mapping[str, int] = {}

    @property
    def token(self) -> str:
        """Encode it for a sheet's cell or a form's field, which bring it back with the decision."""
        digests = (self.citations.hex(), (self.wording or b"").hex())
        start = "-".join(map(str, ("v1", *digests, self.label_id, *sorted(self.withdrawn))))
        return start + "".join(f"_{kind}{id_}" for kind, id_ in self.latest.items())

    @classmethod
    def from_token(cls, token: str) -> "ItemVersion":
        if not (parts := _TOKEN.fullmatch(token.strip().lower())):
            raise InputError("`seen` was altered, so it is not known what the reviewer saw.")
        wording = bytes.fromhex(parts[2]) if parts[2] else None
        withdrawn = frozenset(map(int, parts[4].split("-")[1:]))
        latest = {kind: int(id_) for kind, id_ in re.findall("_([a-z]+)([0-9]+)", parts[5])}
        return cls(bytes.fromhex(parts[1]), wording, withdrawn, int(parts[3]), latest)

    def is_stored_as(self, stored: "ItemVersion") -> bool:
        """Whether it equals a stored version in all that a label keeps, which is not `latest`."""
        return self._replace(latest=stored.latest) == stored


class Channel(StrEnum):
    """How a decision arrived."""

    DIRECT = auto()  # typed about the item as it is now
    PAGE = auto()  # from a page or a program, which can be refused and look again
    SHEET = auto()  # from a review sheet, which says what it showed
    FILE = auto()  # from a file that says little or nothing of that
    UNDO = auto()  # a decision taken back, or an earlier one that then counts again


def name_key(name: str) -> str:
    """Normalise a person's name, so that case, spacing and the form of a letter do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Decider(NamedTuple):
    """The person who decides."""

    name: str
    named: bool = True  # False for a login name, which several people may share
    may_settle: bool = True  # a disagreement between others

    def is_called(self, name: str) -> bool:
        return name_key(name) == name_key(self.name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    """What every kind of decision has. `services.review.decisions.decide` records them all."""

    item_id: int
    by: Decider
    why: str | None = None
    seen: ItemVersion
    channel: Channel


@dataclass(frozen=True, slots=True, kw_only=True)
class SetGrade(Decision):
    grade: str | None  # None withdraws the label


@dataclass(frozen=True, slots=True, kw_only=True)
class DecideStudy(Decision):
    """Accept a study as a citation of the item, or dismiss it."""

    pmid: int
    accept: bool
    content_id: int  # of the study's record, as seen
    previous_id: int  # the latest decision seen about this study, or 0


@dataclass(frozen=True, slots=True, kw_only=True)
class ExcludeCitation(Decision):
    """Say that a cited study does not bear on the item, or restore it."""

    pmid: int
    exclude: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class JudgeDomain(Decision):
    """Judge one of GRADE's domains for the item."""

    domain: Domain
    judgement: str | None  # None withdraws it
    basis: str  # of the evidence profile that was judged


@dataclass(frozen=True, slots=True, kw_only=True)
class Undo(Decision):
    decision_id: str | None  # None: one's own latest
