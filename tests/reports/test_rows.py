import csv
import json
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.reports.tables.rows import format_for, write_rows
from evgrade.reports.tables.terminal import width_of, wrapped

ROW = {
    "day": date(2026, 1, 2),
    "sum": Decimal("-1.5"),
    "list": ["a", "b"],
    "map": {"k": 1},
    "no": None,
}


def test_the_format_follows_the_choice_and_then_the_suffix():
    assert format_for(None, None) == "table"
    assert format_for(Path("a.XLSX"), None) == "xlsx"
    assert format_for(Path("a.csv"), "jsonl") == "jsonl"
    for out, chosen in [(Path("a.pdf"), None), (None, "xml"), (None, "xlsx")]:
        with pytest.raises(InputError):
            format_for(out, chosen)


def test_database_values_are_written_in_each_format(capsys):
    write_rows([ROW | {"no": float("nan")}], list(ROW), "jsonl", None)
    assert json.loads(capsys.readouterr().out) == ROW | {"day": "2026-01-02", "sum": -1.5}
    write_rows([ROW], list(ROW), "csv", None)
    assert list(csv.reader(capsys.readouterr().out.splitlines())) == [
        list(ROW),
        ["2026-01-02", "-1.5", "a; b", '{"k":1}', ""],
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-3", "@SUM(A1)", "\t=1", "\u2003=1", "{=1}"])
def test_text_never_becomes_a_formula(tmp_path, text):
    for format in ("csv", "xlsx"):
        write_rows([{text: text}], [text], format, tmp_path / f"out.{format}")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as stream:
        assert list(csv.reader(stream)) == [[text if text[0] == "{" else f"'{text}"]] * 2
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s")] * 2


@pytest.mark.parametrize("format", ["table", "csv", "jsonl", "xlsx"])
def test_a_failure_leaves_the_earlier_file(tmp_path, format):
    def rows():
        yield {"a": 1}
        raise EvgradeError("lost the database")

    out = tmp_path / "out"
    out.write_text("earlier")
    with pytest.raises(EvgradeError, match="lost the database"):
        write_rows(rows(), ["a"], format, out)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    with pytest.raises(EvgradeError, match="Cannot write"):
        write_rows([], ["a"], format, tmp_path / "absent" / "out")


@pytest.mark.parametrize("columns", [2, 12])
def test_a_table_fits_the_terminal_and_loses_nothing(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", "60")
    row = {f"column_{n}": "word " * 30 + "[red]\x1b[2Jend" for n in range(columns)}
    write_rows([row], list(row), "table", None)
    out = capsys.readouterr().out
    assert max(map(len, out.splitlines())) <= 60
    assert (out.count("word"), out.count("[red]"), out.count("\x1b")) == (30 * columns, columns, 0)


def test_wide_headings_are_folded_before_the_table_is_given_up(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    row = {"id": "a", "model_grade": "A", "claimed_grade": "B", "human_grade": "C"}
    write_rows([row], list(row), "table", None)
    first, second, _, cells = map(str.split, capsys.readouterr().out.splitlines())
    assert (first, second) == (["id", "model", "claimed", "human"], ["grade"] * 3)
    assert cells == list(row.values())


@given(st.text("ab 二é\u0301"), st.integers(2, 12))
def test_wrapping_keeps_every_character_within_the_width(text, width):
    lines = wrapped(text, width)
    assert max(map(width_of, lines)) <= width
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_a_review_workbook_offers_the_grades_and_keeps_ids_as_text(tmp_path):
    write_rows([{"id": "00004"}], ["id", "decision"], "xlsx", tmp_path / "review.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "review.xlsx").active
    (choice,) = sheet.data_validations.dataValidation
    assert (str(choice.sqref), choice.formula1) == ("B2", '"A,B,C"')
    assert (sheet["A2"].value, sheet["A2"].number_format) == ("00004", "@")


@given(st.lists(st.sampled_from(["", "1", "x" * 20_000, "y" * 70_000]), max_size=4))
@settings(max_examples=10)
def test_a_text_too_long_for_a_cell_runs_on_in_further_columns(tmp_path_factory, entries):
    out, text = tmp_path_factory.getbasetemp() / "long.xlsx", "; ".join(entries)
    write_rows([{"a": "z" * 40_000}, {"a": 1, "b": text}], ["a", "b"], "xlsx", out)
    header, first, second = openpyxl.load_workbook(out).active.values
    assert header == ("a", "b", "a_2", *(f"b_{part}" for part in range(2, len(header) - 1)))
    assert (first[0] + first[2], second[0], second[2]) == ("z" * 40_000, 1, None)
    parts = [part or "" for part in (second[1], *second[3:])]
    assert max(map(len, parts)) <= 32_767
    assert "".join(parts).replace("; ", "") == "".join(entries)
