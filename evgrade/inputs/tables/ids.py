"""Ids for the rows of a table that has wording, but no `id` column."""

from collections.abc import Iterator

from msgspec import structs

from evgrade.inputs import limits
from evgrade.inputs.entry import Entry
from evgrade.inputs.manuscripts.ids import unused_id
from evgrade.inputs.problems import Problems


def with_ids_from_wording(entries: Iterator[Entry], problems: Problems) -> Iterator[Entry]:
    """Give each row an id, as in a manuscript. Rows with the same wording make one item."""
    ids: dict[int, str] = {}  # by the hash of a wording, which may be long
    taken: set[str] = set()
    for entry in entries:
        question, recommendation = (
            " ".join(text.split()) for text in (entry.question, entry.recommendation)
        )
        if entry.id is not None:
            problems.error(entry.line, "this item has an id, but the first has none.")
        elif not (recommendation or question):
            problems.error(
                entry.line,
                "the row has no wording to make an id of. Repeat its item's wording in it, "
                "or add an 'id' column.",
            )
        else:
            if (key := hash((question, recommendation))) not in ids:
                if len(ids) == limits.MANUSCRIPT_ROWS:
                    raise problems.fatal(
                        entry.line,
                        f"a table without ids is over the limit of {len(ids):,} items. "
                        "Add an 'id' column.",
                    )
                ids[key] = unused_id(recommendation or question, taken)
                taken.add(ids[key])
            yield structs.replace(entry, id=ids[key])
