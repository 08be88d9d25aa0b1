"""Grading chosen items again."""

from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.services.models import registry
from evgrade.services.workspace import Workspace
from evgrade.store.grading import regrading
from evgrade.store.jobs import jobs


def queue_these(
    workspace: Workspace,
    connection: Connection,
    collection_id: int,
    item_ids: Collection[int],
    *,
    foreground: bool,
) -> int:
    """A job on stored records, with the active model. The caller has locked the collection."""
    regrading.gather_these(connection, item_ids)
    model = registry.active(connection)
    mode = jobs.Mode(offline=True, foreground=foreground)
    job_id = jobs.create_from_incoming(connection, collection_id, model.id, mode)
    jobs.cut_into_chunks(connection, job_id, model.queue, workspace.settings.chunk_size)
    return job_id
