import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from evgrade.domain.errors import EvgradeError
from evgrade.reports.tables import workbooks
from evgrade.reports.tables.workbooks import write_xlsx

PIECES = [*"<>&\"' \n\r\t\x00\x1b\x85é二😀=", "&amp;", "_x0041_", "_x", "<r>", "</r>", "]]>"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join))
@example("<r><t>a</t></r>")
@example("_x0041_x0042_")
@settings(max_examples=60)
def test_any_text_reads_back_as_it_was(tmp_path_factory, text):
    out = tmp_path_factory.getbasetemp() / "texts.xlsx"
    write_xlsx([[None, text, 1.5]], ["a", text, "c"], out)
    rows = CalamineWorkbook.from_path(out).get_sheet_by_index(0).to_python()
    assert rows == [["a", text, "c"], ["", text, 1.5]]
    assert openpyxl.load_workbook(out).active["B2"].data_type == "s"


def test_only_pubmeds_addresses_become_links(tmp_path):
    urls = [f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" for pmid in (900000001, 900000002)]
    rows = [["a", urls[0]], ["b", "https://example.org/"], ["c", urls[1]]]
    write_xlsx(rows, ["id", "url", "decision"], out := tmp_path / "links.xlsx")
    sheet = openpyxl.load_workbook(out).active
    assert [c.hyperlink and c.hyperlink.target for c in sheet["B"][1:]] == [urls[0], None, urls[1]]
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == ("A1:C4", "B2")
    assert [cell.fill.fgColor.rgb for cell in sheet[1]] == ["FFE8EEF4", "FFE8EEF4", "FFFFE2AE"]
    assert openpyxl.load_workbook(out, read_only=True).active.calculate_dimension() == "A1:C4"


@pytest.mark.parametrize("limit", ["_SHEET_BYTES", "_SHEET_ROWS", "_SHEET_COLUMNS"])
def test_a_sheet_past_a_limit_is_refused_and_leaves_no_file(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(workbooks, limit, 100)
    with pytest.raises(EvgradeError, match=r"A sheet holds .* Use --format csv"):
        write_xlsx([["x"] * 101] * 101, list(map(str, range(101))), tmp_path / "large.xlsx")
    assert list(tmp_path.iterdir()) == []
