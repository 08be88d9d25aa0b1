"""People's grades, from an evidence file or a filled-in review sheet; and plain tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.review.decisions import ItemVersion
from evgrade.inputs.assembly import agreed_value, build_item, parse_grade
from evgrade.inputs.columns import LABEL_COLUMNS, plain_name
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.evidence import peek_entries
from evgrade.inputs.files import InputFile, name_of, opened
from evgrade.inputs.formats.base import Content
from evgrade.inputs.formats.registry import read_entries
from evgrade.inputs.grouping import group_entries
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.tables.reading import table_or_lines
from evgrade.inputs.tables.table import Table
from evgrade.progress import SILENT, Progress


@dataclass(frozen=True, slots=True)
class LabelRow:
    """One item's label, as a file gives it.

    `grade` is None where nobody has decided yet. The rest is None where the file is silent.
    """

    item: EvidenceItem
    grade: str | None
    collection: str | None = None
    by: str | None = None
    why: str | None = None
    revision: int | None = None
    seen: ItemVersion | None = None
    shown_label: str | None = None

    @property
    def brings_item(self) -> bool:
        """Whether the row defines an item. A review sheet only shows a stored item's citations."""
        return bool(self.item.citations) and self.revision is None and self.seen is None


def read_labels(file: InputFile, progress: Progress = SILENT) -> Iterator[LabelRow]:
    """Yield a file's labels: the `decision` column if there is one, and otherwise the grade."""
    problems = Problems(name_of(file), progress)
    with opened(file) as data:
        first, entries = peek_entries(
            read_entries(Content(data, problems), Purpose(labels=True)), problems
        )
        if first.id is None:
            raise InputError(f"{problems.name} is a list of references, without ids or grades.")
        for group in group_entries(entries, _collection_and_id, problems):
            row = _label(group, problems)
            if not problems.errors:
                yield row
    problems.finish()


def read_columns(file: InputFile, required: Sequence[str]) -> Iterator[dict[str, str]]:
    """Yield a table's rows by column name: `required` ones as spelled, others in lower case."""
    problems = Problems(name_of(file), SILENT)
    wanted = {plain_name(name): name for name in required}

    def score(cells: Sequence[str]) -> int:
        """Count the required columns that a row names."""
        return len(wanted.keys() & map(plain_name, cells))

    with opened(file) as data:
        table = table_or_lines(Content(data, problems), score)
        if not isinstance(table, Table) or score(table.header) < len(wanted):
            raise InputError(f"{problems.name} needs a header with: {', '.join(required)}.")
        names = [wanted.get(plain_name(cell), cell.lower()) for cell in table.header]
        for _, cells in table.filled_rows(problems):
            yield {name: cell for name, cell in zip(names, cells, strict=True) if name}
    problems.finish()


def _collection_and_id(entry: Entry) -> tuple[str, str | None]:
    return entry.extra.get("collection", ""), entry.id


def _label(entries: list[Entry], problems: Problems) -> LabelRow:
    """Build the label of one item's entries."""
    item = build_item(entries, problems)
    grade = item.claimed_grade
    if "decision" in item.extra:
        decisions = (
            parse_grade(one.extra.get("decision", ""), one.line, problems) for one in entries
        )
        grade = agreed_value("decision", entries, decisions, problems)
    revision = item.extra.get("revision", "")
    number = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", revision)
    if revision and not number:
        problems.error(entries[0].line, f"the revision {quoted(revision)} is not a whole number.")
    seen = None
    try:
        # A column of this name in a user's own file is none of ours.
        if (token := item.extra.get("seen")) and (revision or token.startswith("v1-")):
            seen = ItemVersion.from_token(token)
    except InputError as error:
        problems.error(entries[0].line, str(error))
    own = {name: value for name, value in item.extra.items() if name not in LABEL_COLUMNS}
    return LabelRow(
        replace(item, extra=own),
        grade,
        item.extra.get("collection") or None,
        item.extra.get("by") or None,
        item.extra.get("why") or None,
        int(number[1]) if number else None,
        seen,
        item.extra.get("humangrade", "").upper() or None,
    )
