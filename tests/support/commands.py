"""Running the evgrade command in the test's own process."""

import io
import json
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import typer.main

from evgrade.reports.tables.values import as_json
from evgrade.services.workspace import database_url
from evgrade.settings import load_settings
from evgrade.store.database import driver, open_engine
from tests.support.invented.records import to_xml
from tests.support.shared import ROOT

EXAMPLE = (ROOT / "examples/evidence.csv", "--records", ROOT / "examples/records.xml", "--offline")

# Typer would build every command anew for each call, which takes longer than most commands.
_built_once = cache(typer.main.get_command)


class Finished(NamedTuple):
    code: int
    out: str
    err: str


class Command:
    def __init__(self, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        monkeypatch.setattr(typer.main, "get_command", _built_once)

    def __call__(self, *arguments, code=0, stdin=b""):
        from evgrade.cli.main import main

        self._monkeypatch.setattr(sys, "argv", ["evgrade", *map(str, arguments)])
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main()
        finished = Finished(stopped.value.code, *self._capsys.readouterr())
        assert finished.code == code, finished.err
        return finished

    def rows(self, *arguments, **options):
        lines = self(*arguments, "--format", "jsonl", **options).out.splitlines()
        return [json.loads(line) for line in lines]

    def sql(self, query):
        """Rows as the database's owner reads them, with values as JSON lines give them."""
        url = database_url(load_settings())
        with open_engine(url) as engine, engine.connect() as connection:
            rows = driver(connection).execute(query).fetchall()
        return [tuple(json.loads(as_json({"row": row}))["row"]) for row in rows]

    def store(self, *publications, deletions=()):
        Path("records.xml").write_bytes(to_xml(publications, deletions))
        return self("import", "records.xml").out


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name
