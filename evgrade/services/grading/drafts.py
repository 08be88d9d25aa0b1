"""One manuscript from draft to draft: its rows keep their ids, and so their labels."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.references import GoneRow
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.ids import with_earlier_ids
from evgrade.inputs.problems import quoted
from evgrade.progress import Progress
from evgrade.store.grading import drafts

_MOST_COMPARED = 5 * limits.MANUSCRIPT_ROWS


def under_earlier_ids(
    connection: Connection, collection_id: int, rows: Sequence[EvidenceItem]
) -> list[EvidenceItem]:
    earlier = drafts.earlier_rows(
        connection, collection_id, [row.id for row in rows], _MOST_COMPARED
    )
    return with_earlier_ids(rows, earlier)


def note_gone_rows(connection: Connection, job_id: int) -> list[GoneRow]:
    drafts.note_gone_rows(connection, job_id)
    return drafts.gone_rows(connection, job_id)


def report_gone_rows(gone: Sequence[GoneRow], collection: str, progress: Progress) -> None:
    for row in gone:
        progress.note(
            f"A labelled row has gone from this draft: {row.id} ({quoted(row.recommendation)}), "
            f"labelled {row.grade} by {row.labelled_by}. It stays in {collection}, with its label."
        )
