"""Turning every failure into an error page or the API's error reply."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evgrade.domain.accounts import TooManyAttempts
from evgrade.domain.errors import Conflict, EvgradeError, FaultyFile, InputError, NotFound
from evgrade.services.errors import SystemFault, translate_error
from evgrade.web.access import signed_in_person
from evgrade.web.advice import ADVICE
from evgrade.web.dependencies import workspace_of
from evgrade.web.rendering import redirect, render

API_PREFIX = "/api/v1"
_log = logging.getLogger("evgrade.web")
# Pydantic's own message prints the regular expression.
_PLAINER = {
    "string_pattern_mismatch": "It holds a character that is not allowed, or is in the wrong form"
}
_MOST_FAULTS = 20
# The API's code, and the page's heading.
KINDS = {
    400: ("bad_request", "That request cannot be read"),
    401: ("unauthenticated", "You are signed out"),
    403: ("forbidden", "That is not allowed"),
    404: ("not_found", "Not found"),
    405: ("method_not_allowed", "That cannot be done here"),
    409: ("conflict", "That cannot be done now"),
    413: ("too_large", "That is too large"),
    414: ("too_large", "That is too large"),
    415: ("unsupported_type", "That request cannot be read"),
    422: ("invalid", "Something needs correcting"),
    429: ("too_many_requests", "Please wait a little"),
    500: ("internal", "Something went wrong"),
    503: ("unavailable", "evgrade is not available"),
}
_STATUSES = {NotFound: 404, Conflict: 409}
_STOCK_WORDS = {
    404: "There is nothing at this address.",
    405: "This address does not take that method.",
}


class Failure(NamedTuple):
    """What an error reply says: its status and its message."""

    status: int
    message: str
    headers: Mapping[str, str] | None = None
    faults: Sequence[tuple[str, str]] = ()  # a field, and what is wrong with it


def failure_of(request: Request, error: Exception) -> Failure:
    """Describe any exception as a reply."""
    match error:
        case HTTPException(status_code=status):
            stock = error.detail == HTTPStatus(status).phrase
            message = _STOCK_WORDS.get(status, error.detail) if stock else error.detail
            return Failure(status, message, _allowed(request) if status == 405 else error.headers)
        case RequestValidationError():
            # Pydantic's own account repeats the input, which may be a password.
            found = error.errors()[:_MOST_FAULTS]
            faults = [
                (
                    ".".join(map(str, e["loc"][1:] or e["loc"]))[:200],
                    _PLAINER.get(e["type"], e["msg"]),
                )
                for e in found
            ]
            return Failure(422, " ".join(f"{at}: {what}." for at, what in faults), None, faults)
        case TooManyAttempts():
            return Failure(429, str(error), {"Retry-After": str(error.seconds)})
        case InputError():
            status = next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 422)
            places = error.faults if isinstance(error, FaultyFile) else ()
            faults = [(place, cause) for place, cause in places if place]
            return Failure(status, error.notice.worded(ADVICE), None, faults)
        case ClientDisconnect():
            return Failure(400, "The request was cut off.")
    plain = translate_error(error, workspace_of(request).settings.home)
    if isinstance(plain, SystemFault):
        _log.error("%s", plain)  # it names hosts and folders, which are not for every visitor
        return Failure(503, "Try again in a moment. The server's log says what is wrong.")
    if isinstance(error, EvgradeError):
        return Failure(409, error.notice.worded(ADVICE))
    _log.error("A request failed.", exc_info=error)
    return Failure(500, "The fault is evgrade's, and the server's log describes it.")


def _allowed(request: Request) -> dict[str, str]:
    """List the methods for a 405 reply. Starlette names only those of an address's first route."""
    return {"Allow": ", ".join(sorted(_methods_at(request, request.scope["path"]) or {"GET"}))}


def _methods_at(request: Request, path: str) -> set[str]:
    return {
        method
        for route in iter_route_contexts(request.app.routes)
        if route.methods and route.path_regex.match(path)
        for method in route.methods
    }


def _parent_page(request: Request) -> str:
    """Find the nearest page above a form's address."""
    above = map(str, PurePosixPath(request.scope["path"]).parents)
    return quote(next(path for path in above if "GET" in _methods_at(request, path)))


def reply(request: Request, error: Exception) -> Response:
    """Answer with a failure, as JSON for the API and as a page otherwise."""
    failure = failure_of(request, error)
    code, heading = KINDS.get(failure.status, KINDS[400])
    path = request.scope["path"]
    if path.startswith(API_PREFIX) or path == "/healthz":
        fields = [{"field": at, "message": what} for at, what in failure.faults]
        body = {"error": {"code": code, "message": failure.message, "fields": fields}}
        # As ASCII, since a message may quote half a character.
        return Response(json.dumps(body), failure.status, failure.headers, "application/json")
    if failure.status == 401 and request.method == "GET":
        wanted = request.scope["raw_path"] + b"?" + request.scope["query_string"]
        back = urlencode({"next": wanted.rstrip(b"?")})
        return redirect("/sign-in" if path == "/" else f"/sign-in?{back}")
    if failure.status == 405 and request.method == "GET":  # a form's address, opened again
        return redirect(_parent_page(request))
    if failure.status in (404, 405) and not hasattr(request.state, "person"):  # no route was met
        request.state.person = signed_in_person(request)
    page = render(
        request,
        "error.html",
        status=failure.status,
        heading=heading,
        message=failure.message,
        signed_out=failure.status == 401,
        why=getattr(request.state, "why", ""),
    )
    page.headers.update(failure.headers or {})
    return page


def render_refusal(
    request: Request, error: Exception, template: str, /, **context: Any
) -> Response:
    """Render a form again, with what was wrong as `problem`."""
    failure = failure_of(request, error)
    page = render(request, template, status=failure.status, problem=failure.message, **context)
    page.headers.update(failure.headers or {})
    return page


class _CatchAllErrors:
    """Middleware that answers unexpected exceptions.

    Starlette's own stands outside the safe headers, and raises the error again.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        begun = False

        async def watched(message: Message) -> None:
            nonlocal begun
            begun = True
            await send(message)

        try:
            await self._app(scope, receive, watched)
        except Exception as error:
            if begun or scope["type"] != "http":
                raise
            await reply(Request(scope), error)(scope, receive, send)


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, EvgradeError):
        app.add_exception_handler(kind, reply)
    app.add_middleware(_CatchAllErrors)
