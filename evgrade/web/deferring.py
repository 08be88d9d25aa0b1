"""Waiting for deferred requests without a thread or a turn at the database."""

import logging
import math
import time
from asyncio import sleep
from collections.abc import Callable
from contextlib import suppress
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from fastapi import Request

from evgrade.domain.deferred_requests import Asked, DeferredRequest
from evgrade.domain.jobs import Queue
from evgrade.services.errors import SystemFault, translating_errors
from evgrade.services.grading import item_details
from evgrade.services.jobs import deferred_requests
from evgrade.services.workspace import Workspace
from evgrade.web.dependencies import Result, with_turn, workspace_of

_log = logging.getLogger("evgrade.web")


class FallbackWorker:
    """Answers the requests of a queue that no worker serves, one at a time, in this process."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._name = workspace, f"web-{uuid4()}"
        self._busy = {queue: Lock() for queue in Queue}

    def wake(self, queue: Queue) -> None:
        if self._busy[queue].acquire(blocking=False):
            Thread(target=self._work, args=(queue,), daemon=True).start()

    def _work(self, queue: Queue) -> None:
        try:
            # After a system fault the request stays, and the next look at it wakes this again.
            with suppress(SystemFault), translating_errors(self._workspace.settings.home):
                while deferred_requests.answer_next(self._workspace.pinned(), queue, self._name, 1):
                    pass
        except Exception:
            _log.exception("A deferred request failed.")
        finally:
            self._busy[queue].release()


async def call(request: Request, service: Callable[..., Result], *arguments: Any) -> Result:
    """Call a service with the workspace, in a turn of its own."""
    return await with_turn(request, lambda: service(workspace_of(request).pinned(), *arguments))


async def read(request: Request, service: Callable[..., Result], *arguments: Any) -> Result:
    """Call a service with a connection, in a turn of its own."""

    def in_transaction() -> Result:
        with workspace_of(request).transaction() as connection:
            return service(connection, *arguments)

    return await with_turn(request, in_transaction)


async def collection_of(request: Request, item_id: int) -> str:
    return (await read(request, item_details.get_item, item_id)).collection


async def defer(request: Request, asked: Asked, patience: float = math.inf) -> DeferredRequest:
    """Queue the caller's request, and give it once it has finished or `patience` seconds are up."""
    deferred = await call(request, deferred_requests.add, request.state.person.id, asked)
    _ensure_served(request, deferred)
    began = time.monotonic()
    while not deferred.finished_at and (waited := time.monotonic() - began) < patience:
        await sleep(min(0.1 + waited / 5 + deferred.ahead / 5, 1))
        deferred = await look_up(request, deferred.id)
    return deferred


async def look_up(request: Request, request_id: int) -> DeferredRequest:
    """Give one of the caller's own requests as it stands."""
    deferred = await read(request, deferred_requests.get, request.state.person.id, request_id)
    _ensure_served(request, deferred)
    return deferred


def _ensure_served(request: Request, deferred: DeferredRequest) -> None:
    if not (deferred.finished_at or deferred.served):
        request.app.state.fallback_worker.wake(deferred.queue)
