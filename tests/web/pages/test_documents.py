"""Uploading a PDF, and choosing the references of a graded sentence."""

from tests.support.invented.papers import CITED, OTHER_CITED
from tests.support.pages import assert_presentable, click, said
from tests.support.shared import ROOT


def test_a_pdfs_rows_show_their_class_level_and_page(signed_in):
    page = signed_in()
    page.goto("/submit")
    page.locator("input[name=file]").set_input_files(ROOT / "examples/guideline.pdf")
    page.locator("input[name=records]").set_input_files(ROOT / "examples/records.xml")
    page.locator("input[name=offline]").evaluate("box => box.checked = true")
    click(page, "Read it")
    assert "9 items with 18 citations" in said(page)
    assert "18 references matched" in said(page)
    cells = page.get_by_role("row", name="Nirvastane should be considered").get_by_role("cell")
    assert [" ".join(text.split()) for text in cells.all_inner_texts()[1:]] == [
        "level A class IIa",
        "ref. 14, 15",
        "1",
    ]
    assert_presentable(page)


def test_a_person_chooses_the_references_of_a_sentence_that_cites_none(signed_in):
    page = signed_in("editor", "Edith")
    page.goto("/submit")
    text = f"Velmarin eases gout (SOR: B).\n\nReferences\n1. {CITED}\n2. {OTHER_CITED}\n"
    page.get_by_label("Or paste").fill(text)
    page.locator("input[name=offline]").evaluate("box => box.checked = true")
    click(page, "Read it")
    assert "1 row cites nothing" in said(page)
    page.get_by_text("Choose its references").click()
    page.get_by_role("checkbox", name=f"2. {OTHER_CITED}").check()
    assert_presentable(page)
    click(page, "Save the references of row 1")
    assert "ref. 2 chosen by Edith" in said(page)
    assert "cites nothing" not in said(page)
