"""Models with their figures; choosing the active one, and regrading with it."""

from typing import Annotated

from fastapi import Form, Request, Response

from evgrade.domain.errors import NotFound
from evgrade.domain.grades import GRADES
from evgrade.services.grading.collection_counts import list_counts
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs import jobs
from evgrade.services.models import registry
from evgrade.web.access import Admin, page_router
from evgrade.web.dependencies import CurrentWorkspace, Id, Transaction
from evgrade.web.pages.accounts.login import FormText
from evgrade.web.rendering import redirect, render
from evgrade.wording import counted

router = page_router(prefix="/admin/models")
SeenActive = Annotated[int, Form()]
_COLLECTIONS_OFFERED = 1000


@router.get("")
def models_page(request: Request, _: Admin, connection: Transaction) -> Response:
    return render(
        request,
        "models/list.html",
        cards=registry.list_models(connection),
        active=registry.active(connection),
        before=registry.rollback_target(connection),
        collections=list_counts(connection, limit=_COLLECTIONS_OFFERED),
    )


@router.get("/{model_id}")
def model_page(request: Request, _: Admin, connection: Transaction, model_id: Id) -> Response:
    for card in registry.list_models(connection):
        if card.model.id == model_id:
            active = registry.active(connection)
            return render(request, "models/model.html", card=card, active=active, grades=GRADES)
    raise NotFound(f"There is no model {model_id}. Old candidates are deleted.")


@router.post("/{model_id}/promote")
def promote(_: Admin, connection: Transaction, model_id: Id, active: SeenActive) -> Response:
    return _redirect_after_switch(registry.switch(connection, model_id, seen_active=active).name)


@router.post("/rollback")
def roll_back(_: Admin, connection: Transaction, active: SeenActive) -> Response:
    return _redirect_after_switch(registry.switch(connection, None, seen_active=active).name)


@router.post("/regrade")
def regrade(
    _: Admin,
    workspace: CurrentWorkspace,
    collection: FormText = "",
    offline: Annotated[bool, Form()] = False,
) -> Response:
    """Queue jobs that regrade one collection, or all, with the active model."""
    job_ids = create_regrading_jobs(
        workspace,
        collection or None,
        only_changed=False,
        offline=offline,
        foreground=False,
        check_claims=True,
    )
    if not job_ids:
        return redirect("/admin/models", "There is nothing to regrade.")
    jobs.notify_workers(workspace)
    said = f"Regrading {counted(len(job_ids), 'collection')}."
    return redirect(f"/jobs/{job_ids[0]}" if len(job_ids) == 1 else "/jobs", said)


def _redirect_after_switch(name: str) -> Response:
    said = f"The active model is {name}. Stored grades stay as they are until you regrade."
    return redirect("/admin/models", said)
