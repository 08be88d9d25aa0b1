"""The grades in a file or a filled-in review sheet, as decisions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.people.decisions import wording_digest
from evgrade.domain.review.decisions import Channel, Decider, ItemVersion, SetGrade
from evgrade.domain.review.history import DecisionResult, ItemDecisions, Outcome
from evgrade.inputs.files import InputFile
from evgrade.inputs.labels import LabelRow, read_labels
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.item_lookup import choose
from evgrade.services.grading.submission import default_collection, report_changes
from evgrade.services.review.decisions import decide
from evgrade.services.review.label_conflicts import join_labels, was_imported_before
from evgrade.store.grading import items
from evgrade.store.review import history
from evgrade.wording import counted


class LabelCounts(NamedTuple):
    """A file's rows, by what became of them."""

    recorded: int
    unchanged: int
    without_a_grade: int
    outdated: int


def import_labels(
    connection: Connection,
    file: InputFile,
    *,
    collection: str | None,
    by: Decider,
    why: str | None,
    progress: Progress = SILENT,
) -> LabelCounts:
    """Record the grades in a file. A row with citations brings its item; others name one."""
    rows = list(read_labels(file, progress))
    graded = [row for row in rows if row.grade]
    if not graded:
        raise InputError(
            "No row has a grade. Fill in the column `grade`, or a review's `decision`."
        )
    home = collection or default_collection(file)
    _store_items(connection, rows, home, by, progress)
    targets = _lock_targets(connection, graded, home, collection)
    decisions = [
        _decision(connection, row, item, by, why) for row, item in zip(graded, targets, strict=True)
    ]
    results = decide(connection, decisions)
    for item, decision, result in zip(targets, decisions, results, strict=True):
        if remark := _remark(item, decision, result):
            progress.note(remark)
    counts = Counter(result.outcome for result in results)
    if waiting := counts[Outcome.HELD]:
        progress.note(f"Kept until a second reviewer has decided: {counted(waiting, 'decision')}.")
    return LabelCounts(
        counts[Outcome.RECORDED] + counts[Outcome.HELD],
        counts[Outcome.UNCHANGED],
        len(rows) - len(graded),
        counts[Outcome.OUTDATED],
    )


def _store_items(
    connection: Connection, rows: Sequence[LabelRow], home: str, by: Decider, progress: Progress
) -> None:
    by_collection = defaultdict(list)
    for row in rows:
        if row.brings_item:
            by_collection[row.collection or home].append(row)
    for name, given in sorted(by_collection.items()):
        collection_id = items.lock_collection(connection, name)
        named = items.find_named(connection, [row.item.id for row in given])
        stored = history.load_items(connection, [one.id for one in named if one.collection == name])
        known = {item.name: item for item in stored.values()}
        fresh = [row.item for row in given if not _would_revert_item(connection, row, known, by)]
        saved = items.save(connection, collection_id, fresh, items.UpdateScope.EVIDENCE)
        report_changes(saved, name, progress)


def _would_revert_item(
    connection: Connection, row: LabelRow, known: Mapping[str, ItemDecisions], by: Decider
) -> bool:
    """Whether an old file, read again, would undo what has become of its item since."""
    if not (item := known.get(row.item.id)):
        return False
    decision = _decision(connection, row, item, by, None)
    moved_on = item.now.wording and decision.seen.wording != item.now.wording
    moved_on = moved_on or decision.seen.citations != item.now.citations
    return bool(moved_on) and was_imported_before(item, decision)


def _lock_targets(
    connection: Connection, rows: Sequence[LabelRow], home: str, collection: str | None
) -> list[ItemDecisions]:
    by_name = defaultdict(list)
    for named in items.find_named(connection, [row.item.id for row in rows]):
        by_name[named.name].append(named)
    try:
        ids = [
            choose(
                by_name[row.item.id],
                row.item.id,
                row.collection or (home if row.brings_item else collection),
            ).id
            for row in rows
        ]
    except NotFound as error:
        raise NotFound(f"{error} No label was recorded.") from None
    locked = history.lock_items(connection, ids)
    if len(locked) < len(set(ids)):
        raise NotFound("The collection was deleted meanwhile. No label was recorded.")
    if len(locked) < len(ids):
        twice = locked[Counter(ids).most_common(1)[0][0]]
        raise InputError(f"Item {twice.name!r} has two rows. No label was recorded.")
    return [locked[item_id] for item_id in ids]


def _decision(
    connection: Connection, row: LabelRow, item: ItemDecisions, by: Decider, why: str | None
) -> SetGrade:
    seen = row.seen or _seen_in_file(connection, row, item)
    channel = Channel.SHEET if row.seen else Channel.FILE
    decider = Decider(row.by) if row.by else by
    return SetGrade(
        item_id=item.item_id,
        grade=row.grade,
        by=decider,
        why=row.why or why,
        seen=seen,
        channel=channel,
    )


def _seen_in_file(connection: Connection, row: LabelRow, item: ItemDecisions) -> ItemVersion:
    """Work out what a row without `seen` shows of its item, which includes no withdrawal."""
    citations = item.now.citations
    if row.brings_item:
        citations = items.fingerprint(row.item.citations)
    elif row.revision not in (None, item.revision):
        citations = items.fingerprint_at(connection, item.item_id, row.revision or 0)
    grades = {label.grade for label in item.open_labels()}
    return ItemVersion(
        citations,
        wording_digest(row.item.recommendation) or item.now.wording,
        label_id=item.now.label_id if grades == {row.shown_label} else 0,
    )


def _remark(item: ItemDecisions, decision: SetGrade, result: DecisionResult) -> str | None:
    remarks = "; ".join(result.remarks)
    if result.outcome is Outcome.OUTDATED:
        return f"Not recorded: {decision.grade} for {item.name}, as {remarks}. Review it again."
    if remarks:
        return f"Recorded {decision.grade} for {item.name}, which stays in review: {remarks}."
    if others := [e for e in item.shown if e in result.replaced and e.grade != decision.grade]:
        return f"Recorded {decision.grade} for {item.name}, in place of {join_labels(others)}."
    return None
