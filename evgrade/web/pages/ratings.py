"""The forms with which a reviewer judges GRADE's domains."""

from fastapi import Request, Response

from evgrade.domain.errors import InputError
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.review.certainty import judge_domain
from evgrade.web.access import Reviewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id
from evgrade.web.pages.forms import Switch, Text, Why
from evgrade.web.pages.refusals import refuse_decision
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect

router = page_router(prefix="/items")


@router.post("/{item_id}/certainty")
def judge_certainty(
    request: Request,
    item_id: Id,
    person: Reviewer,
    workspace: CurrentWorkspace,
    domain: Text,
    seen: Text,
    why: Why,
    judgement: Text = "",
    withdraw: Switch = False,
    back: Text = "",
) -> Response:
    try:
        done = judge_domain(
            workspace,
            item_id,
            domain,
            None if withdraw else judgement,
            by=person.decider,
            why=why.strip() or None,
            seen=seen,
        )
    except InputError as error:
        return refuse_decision(request, workspace, error, item_id, why=why, back=back)
    if not done.after:
        notify_workers(workspace)
    return redirect(address(back or f"/items/{item_id}", decided=item_id))
