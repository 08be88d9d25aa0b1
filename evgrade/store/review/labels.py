"""People's grades."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.people.decisions import Channel, Decision, ItemLabels, Label, Ruling, Seen
from evgrade.domain.review.causes import LabelledItem, ReviewCause
from evgrade.store.database import copy_rows, numbers, run
from evgrade.store.grading.items import load_citations

_IDS = "ANY(CAST(:ids AS bigint[]))"


def lock_items(connection: Connection, item_ids: Collection[int]) -> dict[int, ItemLabels]:
    """Until the transaction ends, nobody else can label, change or delete these items."""
    for sql in (
        f"""SELECT FROM collections WHERE id IN (SELECT collection_id FROM items WHERE id = {_IDS})
        ORDER BY id FOR SHARE""",
        f"SELECT FROM items WHERE id = {_IDS} ORDER BY id FOR NO KEY UPDATE",
    ):
        run(connection, sql, ids=numbers(item_ids))
    return of_items(connection, item_ids)


def of_items(connection: Connection, item_ids: Collection[int]) -> dict[int, ItemLabels]:
    rows = run(
        connection,
        f"""SELECT i.id, i.name, c.name AS collection, i.revision, i.fingerprint, i.wording,
            c.two_reviewers,
            withdrawn_among(r.pmids, r.dois) AS withdrawn,
            (SELECT coalesce(max(id), 0) FROM labels WHERE item_id = i.id) AS latest_label
        FROM items i JOIN collections c ON c.id = i.collection_id
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        WHERE i.id = {_IDS}""",
        ids=numbers(item_ids),
    ).all()
    history = defaultdict(list)
    sql = f"SELECT * FROM labels WHERE item_id = {_IDS} ORDER BY id"
    for row in run(connection, sql, ids=numbers(item_ids)):
        history[row.item_id].append(
            Label(
                row.id,
                row.grade,
                row.labelled_by,
                row.why,
                row.created_at,
                seen_in(row),
                row.channel and Channel(row.channel),
                row.supersedes,
            )
        )
    return {
        row.id: ItemLabels(
            row.id,
            row.name,
            row.collection,
            row.revision,
            seen_in(row),
            history[row.id],
            row.two_reviewers,
        )
        for row in rows
    }


def seen_in(row: Any) -> Seen:
    return Seen(row.fingerprint, row.wording, frozenset(row.withdrawn), row.latest_label)


def append(connection: Connection, ruled: Sequence[tuple[ItemLabels, Decision, Ruling]]) -> None:
    """The caller has locked the items."""
    copy_rows(
        connection,
        """labels (item_id, revision, grade, labelled_by, why, channel, fingerprint, wording,
        withdrawn, latest_label, supersedes, disputed)""",
        (
            (
                item.item_id,
                item.revision,
                decision.grade,
                decision.by.name,
                decision.why,
                decision.channel,
                # A withdrawal is about the citations that the label was for.
                (decision if decision.grade else ruling.replaced[-1]).seen.citations,
                decision.seen.wording,
                numbers(sorted(decision.seen.withdrawn)),
                decision.seen.label_id,
                numbers(label.id for label in ruling.replaced),
                ruling.disputed,
            )
            for item, decision, ruling in ruled
        ),
    )
    ids = numbers(item.item_id for item, _, _ in ruled)
    run(connection, "SELECT refresh_labels(CAST(:ids AS bigint[]))", ids=ids)


def restore(connection: Connection, item_id: int, earlier: Sequence[Label]) -> None:
    """Append these again, with what their makers saw, in place of the item's open labels."""
    for label in earlier:
        run(
            connection,
            """INSERT INTO labels (item_id, revision, grade, labelled_by, why, channel, fingerprint,
                                   wording, withdrawn, latest_label, supersedes, disputed)
            SELECT item_id, revision, grade, labelled_by, why, :channel, fingerprint, wording,
                withdrawn, latest_label, CASE WHEN NOT :first THEN CAST('{}' AS bigint[]) END,
                disputed
            FROM labels WHERE id = :id""",
            id=label.id,
            first=label is earlier[0],
            channel=Channel.UNDO,
        )
    run(connection, "SELECT refresh_labels(CAST(:ids AS bigint[]))", ids=numbers([item_id]))


def standing(connection: Connection, collection_ids: Sequence[int] = ()) -> list[LabelledItem]:
    """Labels that are not withdrawn, stale or disputed, in the order that their items arrived."""
    rows = run(
        connection,
        f"""SELECT s.label_id, i.id, i.name, s.human_grade, r.citations, question, recommendation
        FROM item_states s JOIN items i ON i.id = s.item_id
        JOIN item_revisions r ON (r.item_id, r.revision) = (s.item_id, s.revision)
        WHERE s.label_id IS NOT NULL AND s.human_grade IS NOT NULL
            AND :disputed <> ALL(s.label_causes) AND (:all OR s.collection_id = {_IDS})
        ORDER BY i.id""",
        disputed=ReviewCause.REVIEWERS_DISAGREE,
        all=not collection_ids,
        ids=numbers(collection_ids),
    )
    return [
        LabelledItem(label_id, item_id, name, grade, load_citations(cited), question, advice)
        for label_id, item_id, name, grade, cited, question, advice in rows
    ]
