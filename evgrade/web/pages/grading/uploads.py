"""The page that takes a file or pasted text."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import Request, Response, UploadFile

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.services.grading import collection_counts, uploads
from evgrade.services.grading.example import upload_example
from evgrade.services.jobs import upload_search
from evgrade.services.jobs.jobs import regrade_or_queue
from evgrade.services.records.importing import import_records
from evgrade.services.workspace import Workspace
from evgrade.web.access import UPLOAD, Editor, page_router
from evgrade.web.dependencies import CurrentWorkspace, SlowWorkspace
from evgrade.web.errors import render_refusal
from evgrade.web.pages.forms import PASTED, Context, Count, Switch, Text
from evgrade.web.rendering import redirect, render
from evgrade.web.safety.limits import MEGABYTE, RECORDS_MEGABYTES

router = page_router()


@router.get("/submit")
def submit_page(
    request: Request, _: Editor, workspace: CurrentWorkspace, again: Count = 0
) -> Response:
    """Show the upload form, filled in from the upload `again` if one is being mended."""
    typed = _previous_input(workspace, again) if again else ()
    return render(request, "grading/upload.html", problem=None, **_form(workspace, *typed))


@router.post("/submit", dependencies=[UPLOAD])
def receive(
    request: Request,
    person: Editor,
    workspace: SlowWorkspace,
    file: UploadFile | None = None,
    records: UploadFile | None = None,
    pasted: Text = "",
    each: Switch = False,
    offline: Switch = False,
) -> Response:
    try:
        name, content = _file_or_pasted(file, pasted)
        imported = _import(workspace, records) if records and records.filename else ""
        with workspace.transaction() as connection:
            upload_id = uploads.receive(
                connection, name, content, each=each, offline=offline, by=person.name
            )
    except InputError as error:
        typed = _form(workspace, pasted, each, offline)
        return render_refusal(request, error, "grading/upload.html", **typed)
    if not offline:
        upload_search.start(workspace, upload_id)
    return redirect(f"/uploads/{upload_id}", imported)


@router.post("/submit/example")
def receive_example(person: Editor, workspace: CurrentWorkspace) -> Response:
    upload_id = upload_example(workspace, person.name)
    return redirect(f"/uploads/{upload_id}", "This manuscript and its studies are invented.")


def _form(
    workspace: Workspace, pasted: str = "", each: bool = False, offline: bool = False
) -> Context:
    with workspace.transaction() as connection:
        empty = not collection_counts.list_counts(connection, limit=1)
    megabytes = {"file": workspace.settings.upload_megabytes, "records": RECORDS_MEGABYTES}
    return {"empty": empty, "most": megabytes, "pasted": pasted, "each": each, "offline": offline}


def _previous_input(workspace: Workspace, upload_id: int) -> tuple[str, bool, bool]:
    with workspace.transaction() as connection:
        upload = uploads.get(connection, upload_id)
        file = uploads.as_submission(connection, upload)[0] if upload.name == PASTED else None
    return file.stream.read().decode(errors="replace") if file else "", upload.each, upload.offline


def _file_or_pasted(file: UploadFile | None, pasted: str) -> tuple[str, bytes]:
    if not (file and file.filename):
        if not pasted.strip():
            raise InputError("Choose a file, or paste PMIDs or references.")
        return PASTED, pasted.encode()
    if pasted.strip():
        raise InputError("There is both a file and pasted text. Send one of them at a time.")
    return file.filename, file.file.read()


def _import(workspace: Workspace, records: UploadFile) -> str:
    if (records.size or 0) > RECORDS_MEGABYTES * MEGABYTE:
        raise InputError(
            f"The records are over the limit of {RECORDS_MEGABYTES} MB. Send them in parts, or "
            "ask an administrator to import them."
        )
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "records")).open("wb") as copy:
            shutil.copyfileobj(records.file, copy)
        try:
            stored = f"Stored {import_records(workspace, [path])}"
        except EvgradeError as error:
            raise InputError(str(error).replace(str(path), records.filename or "")) from error
        finally:  # what came before a fault is stored too
            regrade = regrade_or_queue(workspace)
    return f"{stored} {regrade}" if regrade.items else stored
