"""Deleting collections."""

from typing import Annotated

from fastapi import Form, Request, Response
from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grading.items import CollectionSummary
from evgrade.services.grading import collections
from evgrade.web.access import Admin, page_router
from evgrade.web.dependencies import CurrentWorkspace, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.accounts.login import FormText
from evgrade.web.rendering import redirect, render
from evgrade.wording import counted

router = page_router(prefix="/admin/collections")
_ASKING = "grading/delete_collection.html"


@router.get("")
def collections_page(request: Request, _: Admin, connection: Transaction) -> Response:
    listed = collections.list_collections(connection)
    return render(request, "grading/manage_collections.html", collections=listed)


@router.get("/delete")
def deleting_page(request: Request, _: Admin, connection: Transaction, name: str) -> Response:
    return render(request, _ASKING, held=_summary(connection, name))


@router.post("/delete")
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
            return render_refusal(request, error, _ASKING, held=_summary(connection, name))
    return redirect("/admin/collections", f"Deleted {name}, with {counted(held.items, 'item')}.")


def _summary(connection: Connection, name: str) -> CollectionSummary:
    for held in collections.list_collections(connection):
        if held.name == name:
            return held
    raise NotFound(f"There is no collection {name!r}.")
