"""Making a job, of items in JSON or of a file."""

import hashlib
import json
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Header, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from evgrade.domain.advice import Notice
from evgrade.domain.errors import InputError
from evgrade.inputs.files import NamedStream
from evgrade.progress import Progress
from evgrade.services.grading.idempotency import Key, submit_once
from evgrade.services.grading.submission import ItemObjects, Submission, submit
from evgrade.services.jobs import jobs
from evgrade.web.access import UPLOAD, Editor, is_multipart
from evgrade.web.advice import ADVICE
from evgrade.web.api.jobs import explained_job
from evgrade.web.api.routing import Fields, api_router
from evgrade.web.api.schemas.grading import ExplainedJob, JobOfFile, JobOfItems
from evgrade.web.dependencies import SlowWorkspace
from evgrade.web.errors import API_PREFIX
from evgrade.web.safety import limits

router = api_router("Jobs")
Shape = TypeVar("Shape", bound=BaseModel)
_BODIES: dict[str, type[BaseModel]] = {
    "application/json": JobOfItems,
    "multipart/form-data": JobOfFile,
}
_KEY = "Any text of yours. The same request under the same key gives the first job again."


class _Warnings(Progress):
    def __init__(self) -> None:
        self.given: list[str] = []

    def note(self, message: str) -> None:
        self.given.append(message)

    def advise(self, notice: Notice) -> None:
        self.note(notice.worded(ADVICE))


async def _body(request: Request) -> AsyncIterator[bytes | FormData]:
    if not is_multipart(request):
        yield await request.body()
        return
    async with request.form(max_files=2, max_fields=10) as form:
        limits.check_form(form)
        yield form


@router.post(
    "/jobs",
    status_code=202,
    response_model=ExplainedJob,
    dependencies=[UPLOAD],
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": {kind: {"schema": of.model_json_schema()} for kind, of in _BODIES.items()},
        }
    },
)
def create_job(
    person: Editor,
    body: Annotated[bytes | FormData, Depends(_body)],
    workspace: SlowWorkspace,
    response: Response,
    key: Annotated[
        str | None, Header(alias="Idempotency-Key", min_length=1, max_length=200, description=_KEY)
    ] = None,
) -> Fields:
    """Queue items for grading, given as JSON or as a file. Bad input stores no item."""
    warnings = _Warnings()
    with _of_json(body) if isinstance(body, bytes) else _of_form(body) as (submission, digest):
        submission = replace(submission, leave_ncbi_to_workers=True)
        if key:
            job_id = submit_once(workspace, submission, Key(person.id, key, digest), warnings)
        else:
            job_id = submit(workspace, submission, foreground=False, progress=warnings)
    jobs.regrade_or_queue(workspace)  # the file may have brought records
    jobs.notify_workers(workspace)
    response.headers["Location"] = f"{API_PREFIX}/jobs/{job_id}"
    with workspace.transaction() as connection:
        return explained_job(connection, job_id, warnings.given)


@contextmanager
def _of_json(body: bytes) -> Iterator[tuple[Submission, bytes]]:
    asked = _checked(JobOfItems, value := _decoded(body))
    given = ItemObjects(asked.items)
    yield (
        Submission(
            given,
            offline=asked.offline,
            collection=asked.collection,
            check_claims=asked.claim_check,
            scale=asked.scale,
            reader=asked.reader,
        ),
        _digest(value),
    )


@contextmanager
def _of_form(form: FormData) -> Iterator[tuple[Submission, bytes]]:
    asked = _checked(JobOfFile, _without_repeats(form.multi_items()))
    file, records = asked.file, asked.records or None
    if not isinstance(file, UploadFile) or isinstance(records, str):
        raise InputError("Send `file` and `records` as files, each with its name.")
    name = PureWindowsPath(file.filename or "").name[-200:] or "upload"
    submission = Submission(
        NamedStream(file.file, name),
        offline=asked.offline,
        each=asked.each,
        check_claims=asked.claim_check,
        collection=asked.collection,
        reader=asked.reader,
        scale=asked.scale,
    )
    contents = [_file_digest(each) for each in (file, records) if each]
    contents += [] if asked.claim_check else ["no claim check"]
    contents += ["llm"] if asked.reader == "llm" else []
    contents += [asked.scale] if asked.scale else []
    digest = _digest([name, asked.collection, asked.offline, asked.each, contents])
    if not records:
        yield submission, digest
        return
    if (records.size or 0) > limits.RECORDS_MEGABYTES * limits.MEGABYTE:
        raise HTTPException(413, f"`records` is over the limit of {limits.RECORDS_MEGABYTES} MB.")
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "records")).open("wb") as copy:
            shutil.copyfileobj(records.file, copy)
        try:
            yield replace(submission, records=[path]), digest
        except InputError as error:
            error.args = (str(error).replace(str(path), "`records`"),)
            raise


def _decoded(body: bytes) -> Any:
    if sum(map(body.count, b"{[,")) > limits.JSON_MARKS:
        raise HTTPException(
            413,
            f"The JSON is over the limit of {limits.JSON_MARKS:,} commas and opening brackets. "
            "Send it as a file of JSON lines.",
        )
    try:
        return json.loads(body, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}. A file goes as a form.") from None
    except (ValueError, RecursionError):
        raise InputError(
            "The body is not UTF-8, is nested too deeply, or has a number with too many digits."
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make a JSON object, refusing a repeated key, which could drop citations unseen."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{key[:60]!r} is given twice.")
        found[key] = value
    return found


def _checked(shape: type[Shape], value: Any) -> Shape:
    if not isinstance(value, dict) or len(value) > limits.FORM_FIELDS:
        raise InputError('The body is one object, such as {"items": [{"id": "q1", "pmids": [1]}]}.')
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        faults = error.errors(include_input=False)
        raise RequestValidationError([f | {"loc": ("body", *f["loc"])} for f in faults]) from None


def _digest(value: Any) -> bytes:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).digest()


def _file_digest(upload: UploadFile) -> str:
    digest = hashlib.file_digest(upload.file, "sha256")  # type: ignore[call-overload]
    upload.file.seek(0)
    return digest.hexdigest()
