"""The buttons that exclude a cited study from an item, and restore it."""

from typing import Annotated

from fastapi import Form, Request, Response

from evgrade.domain.errors import InputError
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.review.citations import set_excluded
from evgrade.web.access import Reviewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id
from evgrade.web.pages.forms import Switch, Text, Why
from evgrade.web.pages.refusals import refuse_decision
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect

router = page_router(prefix="/items")


@router.post("/{item_id}/exclusions")
def exclude_citation(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    pmid: Annotated[int, Form(ge=1, le=2**31 - 1)],
    seen: Text,
    why: Why,
    restore: Switch = False,
    back: Text = "",
) -> Response:
    try:
        done = set_excluded(
            workspace,
            item_id,
            pmid,
            exclude=not restore,
            by=person.decider,
            why=why.strip() or None,
            seen=seen,
        )
    except InputError as error:
        return refuse_decision(request, workspace, error, item_id, why=why, back=back)
    if not done.after:
        notify_workers(workspace)
    return redirect(address(back or f"/items/{item_id}", decided=item_id, regraded=done.job_id))
