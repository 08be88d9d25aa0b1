"""Keeping an uploaded file, and making a job of it."""

from dataclasses import replace
from pathlib import PureWindowsPath

from sqlalchemy import Connection

from evgrade.domain.uploads import Upload
from evgrade.inputs.files import NamedStream
from evgrade.inputs.text import clean
from evgrade.progress import SILENT, Progress
from evgrade.services.grading import submission
from evgrade.services.grading.submission import Submission
from evgrade.services.workspace import Workspace
from evgrade.store.matching import uploads

KEPT_DAYS = 30
_NAME_CHARACTERS = 200


def receive(
    connection: Connection, name: str, content: bytes, *, each: bool, offline: bool, by: str
) -> int:
    """Gives the upload's id. It is not read yet."""
    uploads.delete_older(connection, KEPT_DAYS)
    printable = "".join(filter(str.isprintable, clean(name)))
    plain = PureWindowsPath(printable).name.strip()[-_NAME_CHARACTERS:]  # a browser may send a path
    return uploads.add(connection, plain or "upload", content, each, offline, by)


def get(connection: Connection, upload_id: int) -> Upload:
    return uploads.get(connection, upload_id)


def of_job(connection: Connection, job_id: int) -> int | None:
    """The upload that a job was made of, while it is kept."""
    return uploads.of_job(connection, job_id)


def set_each(connection: Connection, upload_id: int, each: bool) -> None:
    uploads.set_each(connection, get(connection, upload_id).id, each)


def as_submission(connection: Connection, upload: Upload) -> tuple[NamedStream, Submission]:
    file = NamedStream(uploads.content(connection, upload.id), upload.name)
    return file, Submission(
        file,
        offline=upload.offline,
        each=upload.each,
        leave_ncbi_to_workers=True,
        answers=uploads.answers(connection, upload.id),
    )


def submit(
    workspace: Workspace,
    upload_id: int,
    collection: str | None = None,
    *,
    progress: Progress = SILENT,
) -> int:
    """Gives the id of a job for the workers, who ask NCBI about any reference that is left."""
    with workspace.transaction() as connection:
        _, asked = as_submission(connection, get(connection, upload_id))
    job_id = submission.submit(
        workspace, replace(asked, collection=collection), foreground=False, progress=progress
    )
    with workspace.transaction() as connection:
        uploads.set_job(connection, upload_id, job_id)
    return job_id
