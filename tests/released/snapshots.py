"""Snapshots on disk: JSON with a line for each entry, so that a renewal reads well as a diff."""

import json

from tests.released.stored import FILES


def load(name):
    return json.loads((FILES / f"{name}.json").read_text(encoding="utf-8"))


def save(name, entries):
    lines = (json.dumps({key: value}, ensure_ascii=False)[1:-1] for key, value in entries.items())
    (FILES / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
