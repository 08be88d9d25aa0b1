"""The database's sessions: which process has each, how long it has been silent, what it waits for.

A session's `application_name` names its process, and the silence after which that process counts as
suspended. Any statement in any of its sessions is a sign of life.
"""

import os
import re
import secrets
import socket
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import psycopg

from evgrade.store.database import Lock

_NAME = re.compile(r".* (?P<pid>[0-9]+)@(?P<host>\S*) [0-9a-f]{8} (?P<limit>[0-9.]+)s")
_SESSIONS = f"""SELECT pid, application_name, backend_xid IS NOT NULL,
        CASE WHEN wait_event_type = 'Lock' THEN pg_blocking_pids(pid) ELSE '{{}}' END,
        max(state_change) OVER (PARTITION BY application_name), clock_timestamp(),
        ARRAY(SELECT objid::bigint FROM pg_locks l
              WHERE l.pid = a.pid AND locktype = 'advisory' AND classid = {Lock.FOREGROUND_JOB:d})
    FROM pg_stat_activity a WHERE datname = current_database()"""


class Process(NamedTuple):
    """An evgrade process, as its sessions' name gives it."""

    pid: int
    host: str
    limit: float  # the seconds of silence after which it loses its locks


class Session(NamedTuple):
    """One connection to the database, from pg_stat_activity."""

    backend: int
    name: str
    writing: bool  # it has locked or changed rows
    blockers: list[int]  # the backends that it waits for
    heard_at: datetime | None  # from its whole process. None for another role's session
    read_at: datetime
    foreground_jobs: list[int]

    @property
    def process(self) -> Process | None:
        """The evgrade process that it belongs to. None for another program's session."""
        found = _NAME.fullmatch(self.name)
        return Process(int(found["pid"]), found["host"], float(found["limit"])) if found else None

    @property
    def silence(self) -> float:
        """The seconds since its process last ran a statement."""
        return (self.read_at - self.heard_at).total_seconds() if self.heard_at else 0

    def silent_for(self, share_of_limit: float) -> bool:
        """Tell whether its process has been silent for this share of its limit."""
        process = self.process
        return process is not None and self.silence > share_of_limit * process.limit


def application_name(program: str, limit: float) -> str:
    """Name this process's sessions, within PostgreSQL's 63 characters.

    The random part tells containers apart.
    """
    program, host = (
        re.sub(r"[^!-~]", "_", text)[:16] for text in (program, socket.gethostname().split(".")[0])
    )
    return f"{program} {os.getpid()}@{host} {secrets.token_hex(4)} {limit:g}s"


def read(connection: psycopg.Connection) -> list[Session]:
    """List the sessions of this database."""
    return [Session(*row) for row in connection.execute(_SESSIONS)]


def end(connection: psycopg.Connection, session: Session) -> None:
    """Terminate a session if we may, which rolls it back and releases its locks."""
    with suppress(psycopg.errors.InsufficientPrivilege), connection.transaction():
        connection.execute("SELECT pg_terminate_backend(%s)", (session.backend,))
