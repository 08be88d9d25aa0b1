"""Making replies: pages, redirects and downloads."""

import re
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from evgrade.domain.accounts import Role
from evgrade.reports.html.environment import add_shared_templates
from evgrade.web.safety import cookies

templates = Environment(
    loader=PackageLoader("evgrade.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
add_shared_templates(templates)
templates.globals["Role"] = Role


def render(request: Request, template: str, /, status: int = 200, **context: Any) -> HTMLResponse:
    """Render a template, which also gets `request`, `person` and `flash`."""
    flash = cookies.flash(request)
    always = {"request": request, "person": getattr(request.state, "person", None), "flash": flash}
    response = HTMLResponse(templates.get_template(template).render(always | context), status)
    if flash:
        cookies.clear_flash(response)
    return response


def redirect(path: str, flash: str | None = None) -> RedirectResponse:
    """Redirect within this site only, so `path` may come from a form. `flash` is shown there."""
    local = re.fullmatch(r"/(?![/\\])[^\x00-\x1f\\]*", path)
    response = RedirectResponse(path if local else "/", 303)
    if flash:
        cookies.set_flash(response, flash)
    return response


def download_headers(name: str) -> dict[str, str]:
    """Give the headers that offer a reply as a file, whose name may be any text."""
    name = re.sub(r"[^\w .,()+-]+", "_", name).strip(" .")[-150:]
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    return {
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    }
