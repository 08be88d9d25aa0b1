"""The API's description: OpenAPI for programs, and a page of it for people."""

from functools import cache
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import JSONResponse
from fastapi.routing import iter_route_contexts
from markupsafe import Markup, escape

from evgrade.web.access import PUBLIC, ApiRoute, Viewer, page_router
from evgrade.web.api.routing import ERRORS, Fields, api_router
from evgrade.web.api.schemas.common import Caller
from evgrade.web.rendering import render

router = api_router("Tokens")
page = page_router(dependencies=[PUBLIC])
_ABOUT = (
    "Grades medical evidence on the SORT scale. Send a token as `Authorization: Bearer TOKEN`; "
    "it may do what its owner may. Later releases only add routes and fields."
)


@router.get("/me", response_model=Caller)
def get_caller(person: Viewer) -> Fields:
    """Whose token this is."""
    return {"name": person.name, "role": person.role}


@router.get("/openapi.json", include_in_schema=False, dependencies=[PUBLIC])
def get_description(request: Request) -> Response:
    return JSONResponse(describe(request.app))


@page.get("/api/docs")
def description_page(request: Request) -> Response:
    described = describe(request.app)
    operations = [
        operation | {"method": method.upper(), "path": path}
        for path, methods in described["paths"].items()
        for method, operation in methods.items()
    ]
    return render(
        request,
        "api/description.html",
        about=_ABOUT,
        operations=operations,
        topics=list(dict.fromkeys(operation["tags"][0] for operation in operations)),
        schemas=described["components"]["schemas"],
        errors=ERRORS,
        prose=_with_code,
    )


@cache
def describe(app: FastAPI) -> dict[str, Any]:
    described = get_openapi(
        title=app.title, version=app.version, description=_ABOUT, routes=app.routes
    )
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    described["security"] = [{"token": []}]
    roles = {
        route.name: route.required_role
        for context in iter_route_contexts(app.routes)
        if isinstance(route := context.original_route, ApiRoute)
    }
    for methods in described["paths"].values():
        for operation in methods.values():
            operation["x-role"] = roles[operation["operationId"]]
            operation["summary"] = operation["summary"].capitalize()
    return described


def _with_code(text: str) -> Markup:
    """Render text as HTML, with what is between backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if at % 2 else escape(part) for at, part in parts
    )
