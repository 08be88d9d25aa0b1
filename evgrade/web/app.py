"""Putting the web app together."""

from asyncio import Semaphore, timeout
from importlib.metadata import version

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.routing import iter_route_contexts
from fastapi.staticfiles import StaticFiles

from evgrade.services.workspace import Workspace
from evgrade.web import api, pages
from evgrade.web.access import PUBLIC, ApiRoute, GuardedRoute
from evgrade.web.api import description
from evgrade.web.deferring import FallbackWorker
from evgrade.web.dependencies import SLOW_TURNS, TURNS, with_turn, workspace_of
from evgrade.web.errors import handle_errors
from evgrade.web.safety import limits
from evgrade.web.safety.headers import SafeHeaders

HEALTH_SECONDS = 3.0
_health = APIRouter(route_class=ApiRoute, include_in_schema=False)


@_health.api_route("/healthz", methods=["GET", "HEAD"], dependencies=[PUBLIC])
async def health(request: Request) -> dict[str, str]:
    """Ask the database as a page would, so that a site that is stuck does not seem well."""
    try:
        async with timeout(HEALTH_SECONDS):
            await with_turn(request, workspace_of(request).pinned)
    except TimeoutError:
        raise HTTPException(503, f"A page would wait over {HEALTH_SECONDS:g} seconds.") from None
    return {"status": "ok"}


def create_app(workspace: Workspace, listening_as: str | None = None) -> FastAPI:
    """Build the web app. It answers to `listening_as` beside loopback and the public address."""
    app = FastAPI(
        title="evgrade",
        version=version("evgrade"),
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        form_limits={
            "max_fields": limits.FORM_FIELDS,
            "max_files": limits.FORM_FILES,
            "max_part_size": limits.FIELD_MEGABYTES * limits.MEGABYTE,
        },
    )
    app.state.workspace = workspace
    app.state.turns = Semaphore(TURNS)
    app.state.slow_turns = Semaphore(SLOW_TURNS)
    app.state.fallback_worker = FallbackWorker(workspace)
    app.state.rate = limits.RateLimit(workspace.settings.requests_per_minute)
    for router in (_health, api.router, description.page, pages.router):
        app.include_router(router)
    for route in iter_route_contexts(app.routes):
        if not isinstance(route.original_route, GuardedRoute):
            raise TypeError(f"The route {route.path} is not guarded.")
    app.mount("/static", StaticFiles(packages=[("evgrade.web", "static")]), name="static")
    handle_errors(app)
    app.add_middleware(SafeHeaders, settings=workspace.settings, listening_as=listening_as)
    return app
