"""What the API's routes share: the token, the errors, and paging by cursor."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from evgrade.domain.errors import InputError
from evgrade.web.access import ApiRoute
from evgrade.web.api.schemas.common import Error

Row = TypeVar("Row")
Fields = dict[str, Any]
PAGE, LONGEST_PAGE = 100, 1000
BAD_CURSOR = "That is no cursor of this list. Start again from its first page."

Limit = Annotated[int, Query(ge=1, le=LONGEST_PAGE, description="The most that a page holds.")]
Cursor = Annotated[str | None, Query(description="`next` of the page before.")]
InCollection = Annotated[str | None, Query(description="Only in this collection.")]

ERRORS = {
    400: "The request cannot be read.",
    401: "There is no token, or it no longer works.",
    403: "The token's role is too low.",
    404: "What was named does not exist.",
    409: "It does not fit what is stored now. Nothing was changed.",
    413: "The body is over its limit.",
    414: "The address is over its limit.",
    415: "The body is not sent as JSON.",
    422: "Something in the request is wrong. Nothing was changed.",
    429: "Too many requests. `Retry-After` gives the seconds to wait.",
    503: "The database is away. Try again.",
}


def api_router(topic: str) -> APIRouter:
    return APIRouter(
        route_class=ApiRoute,
        tags=[topic],
        responses={code: {"model": Error, "description": text} for code, text in ERRORS.items()},
        generate_unique_id_function=lambda route: route.name,
    )


async def _require_json(request: Request) -> None:
    if not request.headers.get("content-type", "").lower().startswith("application/json"):
        raise HTTPException(415, "Send the body as JSON, with `Content-Type: application/json`.")


JSON_BODY = Depends(_require_json)


def cursor_number(cursor: str | None) -> int | None:
    """Read a cursor that is a plain number."""
    if not cursor:
        return None
    if not (cursor.isascii() and cursor.isdecimal() and len(cursor) <= 18):
        raise InputError(BAD_CURSOR)
    return int(cursor)


def page(
    name: str,
    rows: Sequence[Row],
    limit: int,
    fields: Callable[[Row], Fields],
    cursor_of: Callable[[Row], object],
) -> Fields:
    """Make a list's page with its `next` cursor. `rows` holds over `limit` if there is more."""
    following = str(cursor_of(rows[limit - 1])) if len(rows) > limit else None
    return {name: list(map(fields, rows[:limit])), "next": following}
