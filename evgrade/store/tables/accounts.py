"""People and their secrets, in a schema that is closed to analysts."""

from datetime import datetime

from sqlalchemy import CheckConstraint, Index, event
from sqlalchemy.orm import Mapped, mapped_column
from sqlalchemy.schema import CreateSchema

from evgrade.store.tables.base import Base, Id, Stamp, one_of, part_of

_SCHEMA = {"schema": "accounts"}
event.listen(Base.metadata, "before_create", CreateSchema("accounts"))


class Person(Base):
    """An account. It is never deleted or renamed, since decisions carry the name."""

    __tablename__ = "people"
    __table_args__ = (one_of("role", "viewer", "reviewer", "editor", "admin"), _SCHEMA)
    id: Mapped[Id]
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str | None]
    disabled_at: Mapped[datetime | None]
    created_at: Mapped[Stamp]


class Secret(Base):
    """The digest of a sign-in, token or link. One that is used up or revoked is deleted."""

    __tablename__ = "secrets"
    __table_args__ = (
        Index(None, "person_id"),
        one_of("kind", "sign_in", "token", "invitation", "setup"),
        CheckConstraint("(kind = 'setup') = (person_id IS NULL)", name="person_id"),
        _SCHEMA,
    )
    id: Mapped[Id]
    digest: Mapped[bytes] = mapped_column(unique=True)
    kind: Mapped[str]
    person_id: Mapped[int | None] = part_of("accounts.people.id")
    purpose: Mapped[str | None]
    created_at: Mapped[Stamp]
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]


class SignInAttempts(Base):
    """Failures in a row. The subject is a digest, as people do type a password for their name."""

    __tablename__ = "sign_in_attempts"
    __table_args__ = (Index(None, "latest_at"), _SCHEMA)
    subject: Mapped[bytes] = mapped_column(primary_key=True)
    failures: Mapped[int]
    latest_at: Mapped[datetime]


class SubmissionKey(Base):
    __tablename__ = "submission_keys"
    __table_args__ = (Index(None, "job_id"), _SCHEMA)
    person_id: Mapped[int] = part_of("accounts.people.id", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[bytes]
    job_id: Mapped[int] = part_of("jobs.id")


class Site(Base):
    """Where the web app last started, so that a command can print links to it."""

    __tablename__ = "site"
    __table_args__ = (CheckConstraint("single", name="single"), _SCHEMA)
    single: Mapped[bool] = mapped_column(primary_key=True)
    address: Mapped[str]
