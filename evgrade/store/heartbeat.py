"""Heartbeats: showing that this process lives, and freeing suspended processes' locks.

PostgreSQL's own time-outs cannot tell a suspended client from one that waits for its input, and
none of them ends a COPY whose client has stopped.
"""

import logging
import threading
import time
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

import psycopg
from sqlalchemy import Engine, event

from evgrade.store import sessions

log = logging.getLogger(__name__)

_BEATS_PER_LIMIT = 4


class Heartbeat:
    """A thread that runs a statement at intervals, for as long as the engine is in use."""

    def __init__(self, engine: Engine, limit: float) -> None:
        self.limit = limit
        self._name = sessions.application_name(
            str(engine.url.query.get("application_name", "evgrade")), limit
        )
        self._parameters: dict[str, Any] = {}
        self._guard = threading.Lock()
        self._in_use: set[object] = set()
        self._used = self._beating = False
        self._closing = threading.Event()
        # By the wall clock, which runs on while a laptop sleeps.
        self._beat_at = self._woke_at = 0.0
        event.listen(engine, "do_connect", self._name_session)
        event.listen(engine, "checkout", self._on_checkout)
        event.listen(engine, "checkin", lambda _, record: self._in_use.discard(record))
        event.listen(engine, "engine_disposed", lambda _: self._closing.set())

    def stopped_since(self, moment: float) -> bool:
        """Tell whether this process was suspended for long enough to lose its locks."""
        return time.time() - self._beat_at > self.limit or self._woke_at > moment

    def _name_session(
        self, _dialect: Any, _record: Any, _: Any, parameters: dict[str, Any]
    ) -> None:
        parameters["application_name"] = self._name
        self._parameters = dict(parameters)

    def _on_checkout(self, _connection: Any, record: object, _proxy: Any) -> None:
        """Start the thread when a connection is taken from the pool."""
        with self._guard:
            self._in_use.add(record)
            self._used = True
            if not self._beating:
                self._beating, self._beat_at = True, time.time()
                self._closing.clear()
                threading.Thread(target=self._run, name="heartbeat", daemon=True).start()

    def _run(self) -> None:
        connection: psycopg.Connection | None = None
        while self._next_beat():
            with suppress(psycopg.Error):  # the work itself reports a server that is away
                if connection is None or connection.closed:
                    connection = psycopg.connect(**self._parameters, autocommit=True)
                end_suspended(connection)
        if connection:
            connection.close()

    def _next_beat(self) -> bool:
        """Sleep until the next heartbeat, and tell whether the engine is still in use."""
        closing = self._closing.wait(self.limit / _BEATS_PER_LIMIT)
        with self._guard:
            now = time.time()
            if now - self._beat_at > self.limit:
                self._woke_at = now
            self._beat_at = now
            self._beating = bool(self._in_use) or (self._used and not closing)
            self._used = False
            self._closing.clear()
            return self._beating


def end_suspended(connection: psycopg.Connection) -> None:
    """End the sessions that hold locks for a process that has been silent past its limit.

    After a whole machine has slept every process looks silent, so each gets the time for two beats.
    """
    everyone, now = sessions.read(connection), time.monotonic()
    awaited = {backend for session in everyone for backend in session.blockers}
    for session in everyone:
        holds_locks = session.writing or session.backend in awaited
        if holds_locks and session.process and session.silent_for(0.5):
            watched = now - _first_noticed(session.name, session.heard_at)
            if session.silent_for(1) and watched > session.process.limit / 2:
                pid, host, _ = session.process
                log.warning("Taking the locks of process %s on %s, which is suspended.", pid, host)
                sessions.end(connection, session)


@lru_cache(maxsize=1000)
def _first_noticed(_process: str, _heard_at: datetime | None) -> float:
    """Give when this process first saw that silence. A worker's sweeps connect afresh."""
    return time.monotonic()
