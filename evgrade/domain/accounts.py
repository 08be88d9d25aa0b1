"""The people who use the web app and the API, and what they may do."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto

from evgrade.domain.errors import EvgradeError
from evgrade.domain.review.decisions import Decider


class Role(StrEnum):
    """What a person may do. Each role may do all that those before it may."""

    VIEWER = auto()
    REVIEWER = auto()
    EDITOR = auto()
    ADMIN = auto()

    @property
    def rank(self) -> int:
        return list(Role).index(self)


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    name: str
    role: Role
    has_password: bool
    disabled: bool
    created_at: datetime

    def may(self, least: Role) -> bool:
        """Tell whether their role is at least `least`."""
        return self.role.rank >= least.rank

    @property
    def decider(self) -> Decider:
        """This person as the author of a decision."""
        return Decider(self.name, may_settle=self.may(Role.EDITOR))


class SecretKind(StrEnum):
    SIGN_IN = auto()  # a browser's cookie
    TOKEN = auto()
    INVITATION = auto()  # a link with which a person sets their password
    SETUP = auto()  # a link that makes the first administrator


@dataclass(frozen=True, slots=True)
class Credential:
    """A listed token or link, without the secret, which is shown once and never stored."""

    id: int
    kind: SecretKind
    person: str | None
    purpose: str | None
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class TooManyAttempts(EvgradeError):
    """Signing in must wait, after too many failures."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds  # until another may be made
