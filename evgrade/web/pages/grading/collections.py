"""Collections: the first page, regrading what has changed, and deleting one."""

from typing import Annotated

from fastapi import Form, Request, Response
from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grading.items import CollectionSummary
from evgrade.services.grading import collection_counts, collections
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs import jobs
from evgrade.services.review.awaiting import what_awaits, with_own_reviews
from evgrade.web.access import Admin, Editor, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.accounts.login import FormText
from evgrade.web.pages.forms import Text
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render
from evgrade.wording import counted

router = page_router()

_PAGE_SIZE = 50
_DELETE_PAGE = "grading/delete_collection.html"


@router.get("/")
def collections_page(
    request: Request, person: Viewer, connection: Transaction, after: str = ""
) -> Response:
    mixes = collection_counts.list_counts(connection, after, _PAGE_SIZE + 1)
    following = mixes[-2].name if len(mixes) > _PAGE_SIZE else None
    return render(
        request,
        "grading/collections.html",
        mixes=[with_own_reviews(connection, person, mix) for mix in mixes[:_PAGE_SIZE]],
        following=following,
        awaiting=what_awaits(connection, person),
    )


@router.post("/collections/regrade")
def regrade_changed(_: Editor, workspace: CurrentWorkspace, collection: Text = "") -> Response:
    job_ids = create_regrading_jobs(
        workspace, collection or None, only_changed=True, offline=True, foreground=False
    )
    if not job_ids:
        return redirect(address("/items", collection=collection), "No grade is behind its records.")
    jobs.notify_workers(workspace)
    said = "Regrading the items whose records have changed. People's decisions stand."
    return redirect(f"/jobs/{job_ids[0]}" if len(job_ids) == 1 else "/jobs", said)


@router.get("/admin/collections")
def manage_page(request: Request, _: Admin, connection: Transaction) -> Response:
    listed = collections.list_collections(connection)
    return render(request, "grading/manage_collections.html", collections=listed)


@router.get("/admin/collections/delete")
def delete_page(request: Request, _: Admin, connection: Transaction, name: str) -> Response:
    return render(request, _DELETE_PAGE, held=_summary(connection, name))


@router.post("/admin/collections/delete")
def delete(
    request: Request,
    _: Admin,
    workspace: CurrentWorkspace,
    name: FormText,
    labels: Annotated[int, Form()],
    jobs: Annotated[int, Form()],
    typed: FormText = "",
) -> Response:
    """Delete a collection, if it still has the numbers of decisions and jobs that were shown."""
    try:
        if typed.split() != name.split():
            raise InputError("That is not the collection's name. Nothing was deleted.")
        with workspace.transaction() as connection:
            held = collections.delete_collection(connection, name, with_labels=True)
            if (held.decisions, held.jobs) != (labels, jobs):  # leaving this way undoes it
                raise Conflict("Someone has worked on it meanwhile. Nothing was deleted.")
    except InputError as error:
        with workspace.transaction() as connection:
            return render_refusal(request, error, _DELETE_PAGE, held=_summary(connection, name))
    return redirect("/admin/collections", f"Deleted {name}, with {counted(held.items, 'item')}.")


def _summary(connection: Connection, name: str) -> CollectionSummary:
    for held in collections.list_collections(connection):
        if held.name == name:
            return held
    raise NotFound(f"There is no collection {name!r}.")
