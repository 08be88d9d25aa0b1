"""People's decisions: recording them, taking them back, and listing what awaits one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grades import GRADES
from evgrade.domain.review import ReviewEntry
from evgrade.inputs.files import InputFile
from evgrade.inputs.labels import LabelRow, read_labels
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.submission import default_collection, report_changes
from evgrade.store.grading import items
from evgrade.store.review import labels
from evgrade.store.review.labels import Target

OUTCOMES = ("recorded", "unchanged", "without a grade", "outdated")


def import_labels(
    connection: Connection,
    file: InputFile,
    *,
    collection: str | None,
    by: str,
    why: str | None,
    progress: Progress = SILENT,
) -> dict[str, int]:
    """Count rows by outcome. A row with citations brings its item; any other names a stored one."""
    rows = list(read_labels(file, progress))
    if not any(row.grade for row in rows):
        raise InputError(
            "No row has a grade. Fill in the column `grade`, or a review's `decision`."
        )
    counts: Counter[str] = Counter()
    home = collection or default_collection(file)
    _store_items(connection, rows, home, progress)
    targets = _targets(connection, [row.item.id for row in rows])
    entries = []
    for row in rows:
        if row.grade is None:
            counts["without a grade"] += 1
            continue
        within = row.collection or (home if _brings_item(row) else collection)
        target = _choose(targets[row.item.id], row.item.id, within)
        outcome = _outcome(row, target)
        counts[outcome] += 1
        if outcome == "recorded":
            entries.append(_entry(target, row.grade, row.by or by, row.why or why))
        elif outcome == "outdated":
            progress.note(
                f"Not recorded: the citations of {target.name} changed after this sheet was "
                "made. Review it again."
            )
    labels.append(connection, entries)
    return {name: counts[name] for name in OUTCOMES}


def set_label(
    connection: Connection,
    name: str,
    grade: str | None,
    *,
    collection: str | None,
    by: str,
    why: str | None,
) -> Target:
    """A grade of None withdraws. Gives the item as it was before."""
    if grade is not None and (grade := grade.strip().upper()) not in GRADES:
        raise InputError("A grade is A, B or C.")
    target = _choose(labels.find_targets(connection, [name]), name, collection)
    if grade is None and target.grade is None:
        raise Conflict(f"Item {name} has no label to withdraw.")
    labels.append(connection, [_entry(target, grade, by, why)])
    return target


def awaiting_review(
    connection: Connection, collection: str | None, limit: int | None
) -> Iterator[ReviewEntry]:
    collection_id = items.find_collection(connection, collection) if collection else None
    return labels.needing_review(connection, collection_id, limit)


def _brings_item(row: LabelRow) -> bool:
    return bool(row.item.citations) and row.revision is None


def _store_items(
    connection: Connection, rows: Sequence[LabelRow], home: str, progress: Progress
) -> None:
    by_collection = defaultdict(list)
    for row in filter(_brings_item, rows):
        by_collection[row.collection or home].append(row.item)
    for name, given in sorted(by_collection.items()):
        saved = items.save(connection, items.lock_collection(connection, name), given, claims=False)
        report_changes(saved, name, progress)


def _targets(connection: Connection, names: Sequence[str]) -> defaultdict[str, list[Target]]:
    by_name = defaultdict(list)
    for target in labels.find_targets(connection, names):
        by_name[target.name].append(target)
    return by_name


def _choose(named: Sequence[Target], name: str, collection: str | None) -> Target:
    found = [target for target in named if collection in (None, target.collection)]
    if not found:
        where = f" in the collection {collection!r}" if collection else ""
        hint = " Did a spreadsheet drop its leading zeros?" if name.isdecimal() else ""
        raise NotFound(f"There is no item {name!r}{where}.{hint} No label was recorded.")
    if len(found) > 1:
        listed = ", ".join(target.collection for target in found)
        raise InputError(
            f"Item {name!r} is in several collections ({listed}).", remedy=Remedy.NAME_COLLECTION
        )
    return found[0]


def _outcome(row: LabelRow, target: Target) -> str:
    if row.revision not in (None, target.revision):
        return "outdated"
    repeats = (target.grade, target.label_revision) == (row.grade, target.revision)
    # Only a review sheet confirms a questioned label; an old file, read again, does not.
    confirms = target.questioned and row.revision is not None
    return "unchanged" if repeats and not confirms else "recorded"


def _entry(target: Target, grade: str | None, by: str, why: str | None) -> labels.Entry:
    return labels.Entry(target.item_id, target.revision, grade, by, why)
