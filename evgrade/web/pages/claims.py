"""The buttons that exclude a cited study from an item, and restore it."""

from typing import Annotated

from fastapi import Form, Response

from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.review.citations import set_excluded
from evgrade.web.access import Reviewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id
from evgrade.web.pages.forms import Switch, Text
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect

router = page_router(prefix="/items")


@router.post("/{item_id}/exclusions")
def exclude_citation(
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    pmid: Annotated[int, Form(ge=1, le=2**31 - 1)],
    seen: Text,
    restore: Switch = False,
    why: Text = "",
    back: Text = "",
) -> Response:
    done = set_excluded(
        workspace,
        item_id,
        pmid,
        exclude=not restore,
        by=person.decider,
        why=why.strip() or None,
        seen=seen,
    )
    if not done.after:
        notify_workers(workspace)
    return redirect(address(back or f"/items/{item_id}", decided=item_id, regraded=done.job_id))
