"""The page for a refused decision about an item's evidence."""

from collections.abc import Sequence

from fastapi import Request, Response

from evgrade.domain.errors import InputError
from evgrade.domain.watches import News
from evgrade.services.grading import item_details
from evgrade.services.workspace import Workspace
from evgrade.web.errors import render_refusal


def refuse_decision(
    request: Request,
    workspace: Workspace,
    error: InputError,
    item_id: int,
    *,
    why: str,
    back: str,
    news: Sequence[News] = (),
) -> Response:
    """Give the cause, the typed reason and the way back. Raises NotFound if the item is gone."""
    with workspace.transaction() as connection:
        item_details.get_item(connection, item_id)
    shown = {"item_id": item_id, "why": why, "back": back, "news": news}
    return render_refusal(request, error, "review/refused.html", **shown)
