"""Telling whoever submits a draft that it lacks what a person accepted."""

from sqlalchemy import Connection

from evgrade.progress import Progress
from evgrade.store.review import study_decisions


def note_missing_studies(connection: Connection, job_id: int, progress: Progress) -> None:
    for name, pmid, by in study_decisions.missing_from_job(connection, job_id):
        progress.note(f"Item {name!r} no longer cites PMID {pmid}, which {by} accepted.")
