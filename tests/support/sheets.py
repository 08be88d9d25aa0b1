"""Filling in a review sheet, as a reviewer would."""

import csv
from pathlib import Path


def filled(sheet, copy, decisions, *, by="", why="", without=()):
    """Saves a copy with the decisions, which are by item id, and gives its name."""
    rows = list(csv.DictReader(Path(sheet).read_text("utf-8-sig").splitlines()))
    assert decisions.keys() <= {row["id"] for row in rows}
    with Path(copy).open("w", newline="") as file:
        columns = [name for name in rows[0] if name not in without]
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        for row in rows:
            writer.writerow(row | {"decision": decisions.get(row["id"], ""), "by": by, "why": why})
    return copy
