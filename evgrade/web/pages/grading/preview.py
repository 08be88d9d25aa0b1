"""Showing what was read before it is graded, and settling the references that were not matched."""

from typing import Annotated

from fastapi import Form, Request, Response
from sqlalchemy import Connection

from evgrade.domain.accounts import Person
from evgrade.domain.advice import Remedy
from evgrade.domain.deferred_requests import AskedRecord
from evgrade.domain.errors import EvgradeError, InputError, NotFound
from evgrade.domain.grading.uploads import Preview
from evgrade.domain.references import Candidate
from evgrade.inputs.citations import try_citations
from evgrade.services.findings.reader_check import reader_status
from evgrade.services.grading import collection_counts, uploads
from evgrade.services.jobs import deferred_requests, jobs, upload_search
from evgrade.services.references import manual_matches
from evgrade.services.workspace import Workspace
from evgrade.web.access import Editor, page_router
from evgrade.web.dependencies import Id, SlowWorkspace, Transaction
from evgrade.web.errors import render_refusal
from evgrade.web.pages.forms import PASTED, Context, Count, Switch, Text, Why
from evgrade.web.rendering import redirect, render

router = page_router(prefix="/uploads/{upload_id}")

_PAGE = "grading/preview.html"
_NAMES_OFFERED = 500


@router.get("")
def preview_page(
    request: Request, upload_id: Id, person: Editor, workspace: SlowWorkspace, fetched: Count = 0
) -> Response:
    """Show the preview, and the record or failure of the deferred request `fetched`."""
    shown = _preview(workspace, upload_id)
    if fetched:
        with workspace.transaction() as connection:
            deferred = deferred_requests.get(connection, person.id, fetched)
            if isinstance(asked := deferred.asked, AskedRecord):
                named = manual_matches.stored_record(connection, asked.pmid)
                shown["again"] = _to_confirm(asked, named)
        if deferred.failure:
            return render_refusal(request, deferred.failure.error, _PAGE, **shown)
    return render(request, _PAGE, problem=None, **shown)


@router.get("/progress")
def search_progress(
    request: Request, upload_id: Id, _: Editor, connection: Transaction
) -> Response:
    upload = uploads.get(connection, upload_id)
    if not upload.search.is_open:
        return Response(status_code=204)
    return render(request, "grading/preview_progress.html", upload=upload)


@router.post("/search")
def search_again(upload_id: Id, _: Editor, workspace: SlowWorkspace) -> Response:
    upload_search.start(workspace, upload_id)
    return redirect(f"/uploads/{upload_id}")


@router.post("/each")
def set_grade_each(
    upload_id: Id, _: Editor, workspace: SlowWorkspace, each: Switch = False
) -> Response:
    with workspace.transaction() as connection:
        uploads.set_each(connection, upload_id, each)
    upload_search.start(workspace, upload_id)
    return redirect(f"/uploads/{upload_id}")


@router.post("/scale")
def set_scale(upload_id: Id, _: Editor, workspace: SlowWorkspace, scale: Text) -> Response:
    with workspace.transaction() as connection:
        uploads.set_scale(connection, upload_id, scale)
    upload_search.start(workspace, upload_id)
    return redirect(f"/uploads/{upload_id}")


@router.post("/settle")
def settle(
    request: Request,
    upload_id: Id,
    person: Editor,
    workspace: SlowWorkspace,
    why: Why,
    reference: Text = "",
    choice: Text = "",
    typed: Text = "",
    replace: Switch = False,
) -> Response:
    """Record which record a reference means. `replace`: the page showed another's choice."""
    again: Context = {"reference": reference, "choice": choice, "typed": typed, "why": why}
    try:
        with workspace.transaction() as connection:
            upload = uploads.get(connection, upload_id)
        if choice == "typed":  # nobody has seen that record yet, so the page first shows it
            asked = AskedRecord(upload_id, _pmid(typed), reference, typed, why, upload.offline)
            return _show_or_fetch(request, workspace, person, asked)
        with workspace.transaction() as connection:
            if choice == "withdraw":
                manual_matches.withdraw(connection, reference, by=person.name, replace=replace)
                done = "The choice was withdrawn."
            else:
                pmid = None if choice == "outside" else _pmid(choice)
                settled = manual_matches.settle(
                    connection, reference, pmid, by=person.name, why=why or None, replace=replace
                )
                done = f"The reference now counts as {settled}, in later drafts too."
    except EvgradeError as error:
        shown = _preview(workspace, upload_id) | {"again": again}
        return render_refusal(request, error, _PAGE, **shown)
    return redirect(f"/uploads/{upload_id}", done)


@router.post("/references")
def choose_references(
    request: Request,
    upload_id: Id,
    person: Editor,
    workspace: SlowWorkspace,
    item: Text = "",
    numbers: Annotated[list[str] | None, Form()] = None,
    seen: Annotated[int, Form()] = 0,
) -> Response:
    """Record the references of a row that cites none. `seen` is the choice that the page showed."""
    typed = ", ".join(numbers or ())
    try:
        uploads.choose_references(workspace, upload_id, item, typed, by=person.name, seen=seen)
    except InputError as error:
        again = {"reference": "", "item": item, "numbers": typed}
        shown = _preview(workspace, upload_id) | {"again": again}
        return render_refusal(request, error, _PAGE, **shown)
    upload_search.start(workspace, upload_id)
    done = "It now cites those references" if typed.strip() else "It now cites nothing"
    return redirect(f"/uploads/{upload_id}", f"{done}, in later drafts too.")


@router.post("/grade")
def grade(
    request: Request,
    upload_id: Id,
    _: Editor,
    workspace: SlowWorkspace,
    collection: Text = "",
    scale: Text = "",
    merge: Text = "",
    rescale: Text = "",
    send_to: Text = "",
    no_claim_check: Switch = False,
) -> Response:
    """Make the job.

    `merge` names a collection to add to although it shares no row. `rescale` names a scale, and
    the collection that may be moved to it.
    """
    collection = collection.strip() or uploads.preview(workspace, upload_id).collection
    change = f"{scale} {collection}"
    try:
        if merge != collection:
            uploads.require_related(workspace, upload_id, collection)
        if scale and rescale != change:
            uploads.require_same_scale(workspace, collection, scale)
        job_id = uploads.submit(
            workspace,
            upload_id,
            collection,
            scale=scale or None,
            send_to=send_to,
            check_claims=not no_claim_check,
        )
    except InputError as error:
        shown = _preview(workspace, upload_id, collection)
        shown |= {"no_claim_check": no_claim_check, "send_to": send_to}
        if isinstance(error, uploads.UnrelatedCollection) or merge == collection:
            shown["merge"] = merge == collection
        if isinstance(error, uploads.OtherScale):
            shown["rescale"] = change
        return render_refusal(request, error, _PAGE, **shown)
    jobs.notify_workers(workspace)
    return redirect(f"/jobs/{job_id}")


def _show_or_fetch(
    request: Request, workspace: Workspace, person: Person, asked: AskedRecord
) -> Response:
    """Show a typed PMID's record if it is stored, and else leave fetching it to the workers."""
    with workspace.transaction() as connection:
        named = manual_matches.stored_record(connection, asked.pmid)
    if named:
        shown = _preview(workspace, asked.upload_id)
        shown["again"] = _to_confirm(asked, named)
        return render(request, _PAGE, problem=None, **shown)
    if asked.offline:
        raise NotFound(
            f"PMID {asked.pmid}: no such record is stored, and PubMed is not asked when working "
            "offline.",
            remedy=Remedy.IMPORT_RECORDS,
        )
    return redirect(f"/requests/{deferred_requests.add(workspace, person.id, asked).id}")


def _to_confirm(asked: AskedRecord, named: Candidate | None) -> Context:
    form = {"reference": asked.reference, "typed": asked.typed, "why": asked.why}
    return {**form, "choice": "" if named else "typed", "named": named}


def _pmid(text: str) -> int:
    cited = try_citations(text) or ()
    if len(cited) != 1 or not cited[0].pmid:
        raise InputError("Choose a record, or give one PMID or PubMed link.")
    return cited[0].pmid


def _preview(workspace: Workspace, upload_id: int, collection: str = "") -> Context:
    preview = uploads.preview(workspace, upload_id)
    with workspace.transaction() as connection:
        names = [
            mix.name for mix in collection_counts.list_counts(connection, limit=_NAMES_OFFERED)
        ]
        chosen = collection or _default_collection(connection, preview)
        reader = reader_status(connection, workspace.settings)
    return {
        "preview": preview,
        "collection": chosen,
        "existing": names,
        "again": None,
        "reader": reader,
    }


def _default_collection(connection: Connection, preview: Preview) -> str:
    """Propose a collection. Each pasted text gets its own, or they would count as drafts."""
    upload = preview.upload
    if upload.job_id:
        return jobs.get(connection, upload.job_id).collection
    return f"{preview.collection} {upload.id}" if upload.name == PASTED else preview.collection
