"""What a route can ask for: the workspace, a transaction, and a number in its path."""

from collections.abc import AsyncIterator, Iterator
from typing import Annotated

from fastapi import Depends, Path, Request
from sqlalchemy import Connection

from evgrade.services.workspace import Workspace

# Fewer than the engine's connections. Requests wait for their turn here, without a thread: if all
# threads waited for a connection, those who hold one would have no thread to finish on.
TRANSACTIONS_AT_ONCE = 8


def workspace_of(request: Request) -> Workspace:
    return request.app.state.workspace


def _pinned(request: Request) -> Workspace:
    return workspace_of(request).pinned()


async def _turn(request: Request) -> AsyncIterator[None]:
    async with request.app.state.turns:
        yield


def _transaction(
    request: Request, _: Annotated[None, Depends(_turn, scope="function")]
) -> Iterator[Connection]:
    with workspace_of(request).transaction() as connection:
        yield connection


Space = Annotated[Workspace, Depends(_pinned)]
# It commits before the reply is sent, so that a reply never tells of what was not stored.
Tx = Annotated[Connection, Depends(_transaction, scope="function")]
Id = Annotated[int, Path(ge=1, le=2**53 - 1)]
