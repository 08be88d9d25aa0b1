"""Submitting under a key, so that a program may send the same request again."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict
from evgrade.progress import Progress
from evgrade.services.grading.submission import Submission, submit
from evgrade.services.workspace import Workspace
from evgrade.store.grading import idempotency


class Key(NamedTuple):
    person_id: int
    text: str
    request_digest: bytes


class _Overtaken(Exception):
    pass


def submit_once(workspace: Workspace, submission: Submission, key: Key, progress: Progress) -> int:
    """Submit, unless the key was used before, and give the id of the key's job."""

    def claim(connection: Connection, job_id: int) -> None:
        if not idempotency.claim(connection, *key, job_id):
            raise _Overtaken

    while True:
        with workspace.transaction() as connection:
            earlier = idempotency.find(connection, key.person_id, key.text)
        if earlier and earlier.request_digest != key.request_digest:
            raise Conflict(f"This key made job {earlier.job_id}, which was another request.")
        if earlier:
            return earlier.job_id
        try:
            keyed = replace(submission, with_job=claim)
            return submit(workspace, keyed, foreground=False, progress=progress)
        except _Overtaken:
            continue
