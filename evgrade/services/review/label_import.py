"""The grades in a file or a filled-in review sheet, as decisions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.people.decisions import (
    Channel,
    Decider,
    Decision,
    ItemLabels,
    LabelCounts,
    Outcome,
    Ruling,
    Seen,
    wording_digest,
)
from evgrade.inputs.files import InputFile
from evgrade.inputs.labels import LabelRow, read_labels
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.submission import default_collection, report_changes
from evgrade.services.review.decisions import choose, decide
from evgrade.services.review.label_conflicts import is_repeat, listed
from evgrade.store.grading import items
from evgrade.store.review import labels
from evgrade.wording import counted


def import_labels(
    connection: Connection,
    file: InputFile,
    *,
    collection: str | None,
    by: Decider,
    why: str | None,
    progress: Progress = SILENT,
) -> LabelCounts:
    """A row with citations brings its item; any other names a stored one."""
    rows = list(read_labels(file, progress))
    graded = [row for row in rows if row.grade]
    if not graded:
        raise InputError(
            "No row has a grade. Fill in the column `grade`, or a review's `decision`."
        )
    home = collection or default_collection(file)
    _store_items(connection, rows, home, by, progress)
    targets = _targets(connection, graded, home, collection)
    decisions = [
        _decision(connection, row, item, by, why) for row, item in zip(graded, targets, strict=True)
    ]
    rulings = decide(connection, decisions)
    for item, decision, ruling in zip(targets, decisions, rulings, strict=True):
        if remark := _remark(item, decision, ruling):
            progress.note(remark)
    counts = Counter(ruling.outcome for ruling in rulings)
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
        stored = labels.of_items(connection, [one.id for one in named if one.collection == name])
        known = {item.name: item for item in stored.values()}
        fresh = [row.item for row in given if not _would_turn_back(connection, row, known, by)]
        saved = items.save(connection, collection_id, fresh, items.Saving.LABELLED)
        report_changes(saved, name, progress)


def _would_turn_back(
    connection: Connection, row: LabelRow, known: Mapping[str, ItemLabels], by: Decider
) -> bool:
    """An old file, read again, must not undo what has become of its items since."""
    if not (item := known.get(row.item.id)):
        return False
    decision = _decision(connection, row, item, by, None)
    moved_on = item.now.wording and decision.seen.wording != item.now.wording
    moved_on = moved_on or decision.seen.citations != item.now.citations
    return bool(moved_on) and is_repeat(item, decision)


def _targets(
    connection: Connection, rows: Sequence[LabelRow], home: str, collection: str | None
) -> list[ItemLabels]:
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
    locked = labels.lock_items(connection, ids)
    if len(locked) < len(set(ids)):
        raise NotFound("The collection was deleted meanwhile. No label was recorded.")
    if len(locked) < len(ids):
        twice = locked[Counter(ids).most_common(1)[0][0]]
        raise InputError(f"Item {twice.name!r} has two rows. No label was recorded.")
    return [locked[item_id] for item_id in ids]


def _decision(
    connection: Connection, row: LabelRow, item: ItemLabels, by: Decider, why: str | None
) -> Decision:
    seen = row.seen or _seen_in_file(connection, row, item)
    channel = Channel.SHEET if row.seen else Channel.FILE
    decider = Decider(row.by) if row.by else by
    return Decision(item.item_id, row.grade, decider, row.why or why, seen, channel)


def _seen_in_file(connection: Connection, row: LabelRow, item: ItemLabels) -> Seen:
    """What the row itself shows. It holds no state of the records, so no withdrawal was seen."""
    citations = item.now.citations
    if row.brings_item:
        citations = items.fingerprint(row.item.citations)
    elif row.revision not in (None, item.revision):
        citations = items.fingerprint_at(connection, item.item_id, row.revision or 0)
    grades = {label.grade for label in item.open_labels()}
    return Seen(
        citations,
        wording_digest(row.item.recommendation) or item.now.wording,
        label_id=item.now.label_id if grades == {row.shown_label} else 0,
    )


def _remark(item: ItemLabels, decision: Decision, ruling: Ruling) -> str | None:
    remarks = "; ".join(ruling.remarks)
    if ruling.outcome is Outcome.OUTDATED:
        return f"Not recorded: {decision.grade} for {item.name}, as {remarks}. Review it again."
    if remarks:
        return f"Recorded {decision.grade} for {item.name}, which stays in review: {remarks}."
    if others := [label for label in ruling.replaced if label.grade != decision.grade]:
        return f"Recorded {decision.grade} for {item.name}, in place of {listed(others)}."
    return None
