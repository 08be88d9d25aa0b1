"""The list of retractions that await a person. The first page has the counts."""

from fastapi import Request, Response

from evgrade.domain.review.awaiting import MOST_COUNTED
from evgrade.services.review.awaiting import list_retractions
from evgrade.web.access import Viewer, page_router
from evgrade.web.dependencies import Transaction
from evgrade.web.pages.forms import parse_cursor
from evgrade.web.rendering import render, templates

router = page_router()
templates.globals["MOST_COUNTED"] = MOST_COUNTED


@router.get("/retractions")
def retractions_page(
    request: Request, _: Viewer, connection: Transaction, after: str = ""
) -> Response:
    found = list_retractions(connection, parse_cursor(after))
    return render(request, "review/retractions.html", found=found)
