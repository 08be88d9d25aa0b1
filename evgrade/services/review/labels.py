"""People's decisions: recording them, taking them back, and listing what awaits one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.inputs.citations import citations_cell
from evgrade.inputs.labels import LabelRow, read_labels
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.submission import default_collection, report_changes
from evgrade.services.workspace import Workspace
from evgrade.store import items, labels
from evgrade.store.labels import Target

OUTCOMES = ("recorded", "unchanged", "without a grade", "outdated")


def import_labels(
    workspace: Workspace,
    source: Path | BinaryIO,
    *,
    collection: str | None,
    by: str,
    why: str | None,
    progress: Progress = SILENT,
) -> dict[str, int]:
    """Count rows by outcome. A row with citations brings its item; any other names a stored one."""
    rows = list(read_labels(source, progress))
    if not any(row.grade for row in rows):
        raise InputError(
            "No row has a grade. Fill in the column `grade`, or a review's `decision`."
        )
    counts: Counter[str] = Counter()
    home = collection or default_collection(source)
    with workspace.engine.begin() as connection:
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
    workspace: Workspace,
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
    with workspace.engine.begin() as connection:
        target = _choose(labels.find_targets(connection, [name]), name, collection)
        if grade is None and target.grade is None:
            raise InputError(f"Item {name} has no label to withdraw.")
        labels.append(connection, [_entry(target, grade, by, why)])
    return target


def review_rows(
    workspace: Workspace, collection: str | None, limit: int | None
) -> Iterator[dict[str, Any]]:
    """With empty columns for the reviewer, so that `import_labels` can read the sheet back."""
    with workspace.engine.begin() as connection:
        collection_id = items.find_collection(connection, collection) if collection else None
        for row in labels.needing_review(connection, collection_id, limit):
            cited = citations_cell(str(c.pmid or c.doi or c.text) for c in row.pop("citations"))
            confidence = row["confidence"] and round(row["confidence"], 3)
            yield row | {"pmids": cited, "confidence": confidence}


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
        raise InputError(f"There is no item {name!r}{where}.{hint} No label was recorded.")
    if len(found) > 1:
        listed = ", ".join(target.collection for target in found)
        raise InputError(f"Item {name!r} is in several collections ({listed}). Use --collection.")
    return found[0]


def _outcome(row: LabelRow, target: Target) -> str:
    if row.revision not in (None, target.revision):
        return "outdated"
    repeats = (target.grade, target.label_revision) == (row.grade, target.revision)
    # Only a review sheet confirms a questioned label; an old file, read again, does not.
    confirms = target.questioned and row.revision is not None
    return "unchanged" if repeats and not confirms else "recorded"


def _entry(target: Target, grade: str | None, by: str, why: str | None) -> dict[str, Any]:
    item = {"item_id": target.item_id, "revision": target.revision}
    return item | {"grade": grade, "labelled_by": by, "why": why}
