"""Excel workbooks, and their limits."""

import io
import zipfile

import openpyxl
import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs import limits

ONE, TWO, THREE = 900000001, 900000002, 900000003


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def test_numbers_become_ids_and_pmids_while_text_stays_text(cited):
    rows = [["id", "pmids"], ["00004", float(ONE)], [7, f"{ONE}; {TWO}"], [1.5, THREE]]
    assert cited(workbook(rows)) == {"00004": [ONE], "7": [ONE, TWO], "1.5": [THREE]}


def test_the_table_is_found_behind_a_cover_sheet_and_below_a_title(cited, notes):
    def add_cover(sheet):
        sheet.parent.create_sheet("Cover", 0)["A1"] = "Read me"

    rows = [[], [None, "Evidence"], [], [None, "ID", "PMID"], [None, "a", ONE]]
    assert cited(workbook(rows, add_cover)) == {"a": [ONE]}
    assert "only 'Sheet' is read" in notes[0]


def test_an_id_merged_down_its_rows_belongs_to_each(cited):
    rows = [[], [None, "id", "pmid"], [None, "a", ONE], [None, None, TWO], [None, "b", THREE]]
    content = workbook(rows, lambda sheet: sheet.merge_cells("B3:B4"))
    assert cited(content) == {"a": [ONE, TWO], "b": [THREE]}


def test_a_sheet_without_a_header_is_read_like_text(cited):
    assert cited(workbook([[ONE], [TWO]])) == {"evidence": [ONE, TWO]}
    assert cited(workbook([["item one", "B", ONE, TWO]])) == {"item one": [ONE, TWO]}


def test_an_error_cell_is_reported_with_its_row_and_not_read_as_empty(read):
    with pytest.raises(InputError, match="line 5: '#N/A' is not a citation"):
        read(workbook([[], [], ["id", "pmid"], ["a", ONE], ["a", "#N/A"]]))


def test_a_far_away_cell_is_refused_before_the_sheet_is_loaded(read):
    content = workbook([["id", "pmid"]], lambda sheet: sheet.cell(1_048_576, 16_384, "x"))
    with pytest.raises(InputError, match="over the limit for a workbook"):
        read(content)


def with_rows(xml):
    """A workbook whose sheet has these rows, as other programs than openpyxl write them."""
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([]))) as empty,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as filled,
    ):
        for name in empty.namelist():
            sheet = f"<worksheet><sheetData>{xml}</sheetData></worksheet>"
            filled.writestr(name, sheet if name.endswith("sheet1.xml") else empty.read(name))
    return stream.getvalue()


def test_cells_that_name_no_place_are_read_and_count_towards_the_limit(cited):
    cell = f"<c><v>{ONE}</v></c>"
    assert cited(with_rows(f"<row><c><v>7</v></c>{cell}</row>")) == {"7": [ONE]}
    for rows in (f'<row r="20000">{cell}</row>', f"<row>{cell}</row>" * 20_000):
        with pytest.raises(InputError, match="over the limit for a workbook"):
            cited(with_rows(f"<row>{cell * 600}</row>{rows}"))


def test_a_tiny_workbook_that_unpacks_to_a_huge_one_is_refused(read):
    with pytest.raises(InputError, match="250 times its packed size"):
        read(with_rows(" " * 33 * limits.MEGABYTE))


def test_a_workbook_that_unpacks_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 200_000)
    with pytest.raises(InputError, match="over the limit for a workbook"):
        read(workbook([["id", "pmid"], *[[f"{n}{'x' * 30_000}"] for n in range(10)]]))


def test_other_zip_files_and_damaged_workbooks_are_refused(read):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("ppt/presentation.xml", "<a/>")
    for content in (stream.getvalue(), workbook([["id", "pmid"]])[:-200]):
        with pytest.raises(InputError, match="not a readable xlsx"):
            read(content)
