"""Showing a new link or token after a redirect, so that a reload does not make another."""

from typing import Any

from fastapi import Request, Response

from evgrade.web.rendering import redirect, render
from evgrade.web.safety import cookies


def redirect_with_secret(request: Request, path: str, owner: str, secret: str) -> Response:
    """Redirect to the page that shows a secret. The server keeps only its digest."""
    response = redirect(path)
    cookies.set_shown_once(request, response, {"path": path, "owner": owner, "secret": secret})
    return response


def render_with_secret(request: Request, template: str, **context: Any) -> Response:
    """Render a page, which gets `made` with `owner` and `secret` if one was just made for it."""
    made = cookies.shown_once(request)
    if made.get("path") != request.url.path or not {"owner", "secret"} <= made.keys():
        return render(request, template, **context)
    response = render(request, template, made=made, **context)
    cookies.set_shown_once(request, response, {})
    return response
