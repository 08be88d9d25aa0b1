"""Who may use a route. A route that names no role cannot be registered."""

from asyncio import sleep
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute
from fastapi.security.utils import get_authorization_scheme_param

from evgrade.domain.accounts import Person, Role
from evgrade.domain.review.busy import RETRIES_WHEN_BUSY, ItemBusy
from evgrade.services.accounts import login, tokens
from evgrade.web.dependencies import workspace_of
from evgrade.web.safety import cookies, limits
from evgrade.web.safety.headers import refuse_cross_site

_BUSY_SECONDS = 1
_Handler = Callable[[Request], Coroutine[Any, Any, Response]]


@dataclass(frozen=True)
class _RequiredRole:
    role: Role | None

    async def __call__(self, request: Request) -> Person | None:
        return request.state.person


async def _upload() -> None:
    """Mark a route as one that takes uploads, and so has the larger limit on its body."""


Viewer = Annotated[Person, Depends(_RequiredRole(Role.VIEWER))]
Reviewer = Annotated[Person, Depends(_RequiredRole(Role.REVIEWER))]
Editor = Annotated[Person, Depends(_RequiredRole(Role.EDITOR))]
Admin = Annotated[Person, Depends(_RequiredRole(Role.ADMIN))]
PUBLIC = Depends(_RequiredRole(None))
UPLOAD = Depends(_upload)


class GuardedRoute(APIRoute):
    """A route that checks the caller's role before a byte of the body is read."""

    refusal = "Sign in first."

    @property
    def required_role(self) -> Role | None:
        """The lowest role that may use the route, or None if it is public."""
        said = [call.role for call in _calls(self.dependant) if isinstance(call, _RequiredRole)]
        if not said:
            raise TypeError(f"The route {self.path} does not say who may use it.")
        return max(filter(None, said), key=lambda role: role.rank, default=None)

    def identify(self, request: Request) -> Person | None:
        raise NotImplementedError

    def get_route_handler(self) -> _Handler:
        handle, least = super().get_route_handler(), self.required_role
        uploads = _upload in _calls(self.dependant)

        async def guarded(request: Request) -> Response:
            person = request.state.person = await run_in_threadpool(self.identify, request)
            request.app.state.rate.count(f"#{person.id}" if person else address_of(request))
            if least and not person:
                raise HTTPException(401, self.refusal, {"WWW-Authenticate": "Bearer"})
            if least and person and not person.may(least):
                raise HTTPException(
                    403, f"This needs the role {least}, and yours is {person.role}."
                )
            limits.check_address(request)
            limited = limits.with_limited_body(request, _megabytes(request, uploads))
            return await _once_not_busy(handle, limited)

        return guarded


class PageRoute(GuardedRoute):
    """A page's route. It knows the caller by cookie, and so refuses cross-site requests."""

    def identify(self, request: Request) -> Person | None:
        refuse_cross_site(request)
        return signed_in_person(request)


class ApiRoute(GuardedRoute):
    """An API route, which knows the caller by bearer token alone."""

    refusal = "Send a token that works, as `Authorization: Bearer TOKEN`."

    def identify(self, request: Request) -> Person | None:
        scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
        if scheme.lower() != "bearer" or not self.required_role:
            return None
        with workspace_of(request).transaction() as connection:
            return tokens.owner_of(connection, token.strip())


def page_router(**options: Any) -> APIRouter:
    options["dependencies"] = [Depends(_text_only), *options.get("dependencies", ())]
    return APIRouter(route_class=PageRoute, include_in_schema=False, **options)


def signed_in_person(request: Request) -> Person | None:
    if not (secret := cookies.sign_in_secret(request)):
        return None
    with workspace_of(request).transaction() as connection:
        return login.signed_in(connection, secret)


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def is_multipart(request: Request) -> bool:
    """Whether the body is a multipart form, the only kind that goes to disk as it comes."""
    kind = request.headers.get("content-type", "").partition(";")[0]
    return kind.strip().lower() == "multipart/form-data"


async def _once_not_busy(handle: _Handler, request: Request) -> Response:
    """Handle a request, starting again while the item that it decides about is locked."""
    RETRIES_WHEN_BUSY.set(True)
    while True:
        with suppress(ItemBusy):
            # FastAPI's own would keep each attempt's turn and transaction until the reply.
            async with AsyncExitStack() as dependencies:
                request.scope["fastapi_function_astack"] = dependencies
                return await handle(request)
        await sleep(_BUSY_SECONDS)


async def _text_only(request: Request) -> None:
    if request.method == "POST":
        limits.check_form(await request.form())


def _megabytes(request: Request, uploads: bool) -> int:
    """Give the limit on a request's body."""
    if not uploads:
        return limits.BODY_MEGABYTES
    most = workspace_of(request).settings.upload_megabytes
    return most if is_multipart(request) else min(most, limits.JSON_MEGABYTES)


def _calls(dependant: Dependant) -> Iterator[object]:
    """Yield a route's dependencies, nested ones included."""
    for dependency in dependant.dependencies:
        yield dependency.call
        yield from _calls(dependency)
