"""What a route can ask for: the workspace, a transaction, and a number in its path."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Path, Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import Connection

from evgrade.services.workspace import Workspace

Result = TypeVar("Result")
# Fewer than the engine's 15 connections, as some work needs two. Requests wait for their turn
# without a thread: if all threads waited for a connection, none would be left to finish on.
TURNS = 10
SLOW_TURNS = 3  # of those, for requests that read or write a whole file


def workspace_of(request: Request) -> Workspace:
    return request.app.state.workspace


async def _turn(request: Request) -> AsyncIterator[None]:
    """Wait until fewer than TURNS requests are using the database."""
    async with request.app.state.turns:
        yield


_Turn = Annotated[None, Depends(_turn, scope="function")]


async def _slow_turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.slow_turns:
        yield


async def with_turn(request: Request, work: Callable[..., Result], *arguments: Any) -> Result:
    """Do one piece of database work, for a route that waits in between without a turn."""
    async with request.app.state.turns:
        return await run_in_threadpool(work, *arguments)


def _pinned(request: Request, _: _Turn) -> Workspace:
    return workspace_of(request).pinned()


def _transaction(request: Request, _: _Turn) -> Iterator[Connection]:
    with workspace_of(request).transaction() as connection:
        yield connection


CurrentWorkspace = Annotated[Workspace, Depends(_pinned)]


async def _pinned_for_slow_work(
    _: Annotated[None, Depends(_slow_turn, scope="function")], workspace: CurrentWorkspace
) -> Workspace:
    return workspace


# Name it before any other use of the database, or the request waits while it holds a turn.
SlowWorkspace = Annotated[Workspace, Depends(_pinned_for_slow_work)]
# It commits before the reply is sent, so that a reply never tells of what was not stored.
Transaction = Annotated[Connection, Depends(_transaction, scope="function")]
Id = Annotated[int, Path(ge=1, le=2**53 - 1)]
LAST_PMID = 2**31 - 1
Pmid = Annotated[int, Path(ge=1, le=LAST_PMID)]
