"""People's grades."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.review.causes import LabelledItem, ReviewCause
from evgrade.domain.review.decisions import Channel, ItemVersion, SetGrade
from evgrade.domain.review.history import Label, StoredDecision
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading.items import load_citations


class NewLabel(NamedTuple):
    decision: SetGrade
    revision: int
    supersedes: Sequence[StoredDecision] = ()
    disputed: bool = False


def from_row(row: Any) -> Label:
    return Label(**graded_fields(row), supersedes=row.supersedes, disputed=row.disputed)


def graded_fields(row: Any, latest: dict[str, int] | None = None) -> dict[str, Any]:
    """Read the columns that labels and held decisions share."""
    withdrawn = frozenset(row.withdrawn)
    return {
        "id": row.id,
        "by": row.labelled_by,
        "why": row.why,
        "created_at": row.created_at,
        "grade": row.grade,
        "revision": row.revision,
        "seen": ItemVersion(
            row.fingerprint, row.wording, withdrawn, row.latest_label, latest or {}
        ),
        "channel": Channel(row.channel),
    }


def append(connection: Connection, labels: Sequence[NewLabel]) -> None:
    """Store labels and update what their items show. The caller has locked the items."""
    copy_rows(
        connection,
        """labels (item_id, revision, grade, labelled_by, why, channel, fingerprint, wording,
        withdrawn, latest_label, supersedes, disputed)""",
        (
            (
                decision.item_id,
                revision,
                decision.grade,
                decision.by.name,
                decision.why,
                decision.channel,
                decision.seen.citations,
                decision.seen.wording,
                numbers(sorted(decision.seen.withdrawn)),
                decision.seen.label_id,
                numbers(label.id for label in supersedes),
                disputed,
            )
            for decision, revision, supersedes, disputed in labels
        ),
    )
    ids = numbers(label.decision.item_id for label in labels)
    run(connection, "SELECT refresh_labels(CAST(:ids AS bigint[]))", ids=ids)


def labelled_items(
    connection: Connection, collection_ids: Sequence[int] = ()
) -> list[LabelledItem]:
    """List the items whose label is not withdrawn, stale or disputed, the oldest item first."""
    rows = run(
        connection,
        """SELECT s.label_id, i.id, i.name, s.human_grade, r.citations, question, recommendation,
            excluded_pmids(i.id, (SELECT created_at FROM labels WHERE id = s.label_id))
        FROM item_states s JOIN items i ON i.id = s.item_id
        JOIN item_revisions r ON (r.item_id, r.revision) = (s.item_id, s.revision)
        WHERE s.label_id IS NOT NULL AND s.human_grade IS NOT NULL
            AND :disputed <> ALL(s.label_causes)
            AND (:all OR s.collection_id = ANY(CAST(:ids AS bigint[])))
        ORDER BY i.id""",
        disputed=ReviewCause.REVIEWERS_DISAGREE,
        all=not collection_ids,
        ids=numbers(collection_ids),
    )
    return [
        LabelledItem(label_id, item_id, name, grade, citations, question, advice)
        for label_id, item_id, name, grade, cited, question, advice, excluded in rows
        for citations in [[each for each in load_citations(cited) if each.pmid not in excluded]]
    ]
