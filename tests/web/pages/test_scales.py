"""Choosing and changing a collection's scale, and what its pages then say."""

import html

from playwright.sync_api import expect

from tests.support.commands import write
from tests.support.invented.papers import CITED, PAPER
from tests.support.invented.trials import trial
from tests.support.pages import assert_presentable, click
from tests.support.web import finished
from tests.web.pages.test_drafts import upload

HEADER = "id,pmids,recommendation\n"
GOUT, FLARES = "gout,900000001,Give colchicine for gout.\n", "flares,900000001,Prevent flares.\n"
SCALE = "SELECT scale FROM collections"


def graded(cli, *options):
    cli.store(*(trial(pmid, "colchicine", "gout") for pmid in (900000001, 900000002)))
    items = write("items.csv", HEADER + GOUT + FLARES)
    cli("grade", items, "--offline", "--no-claim-check", *options)


def test_changing_a_collections_scale_asks_first(cli, site):
    graded(cli, "--scale", "grade")
    editor = site.client("editor")
    address = f"{upload(editor, HEADER + GOUT, 'one.csv')}/grade"
    sent = {"collection": "items", "scale": "esc"}
    for confirmed in ("", "oxford items", "esc another"):
        asked = editor.post(address, data=sent | {"rescale": confirmed})
        assert asked.status_code == 409
    assert "holds 2 items on GRADE" in asked.text
    assert 'name="rescale" value="esc items"' in asked.text
    assert cli.sql(SCALE) == [("grade",)]
    assert editor.post(address, data=sent | {"scale": "grade"}).is_redirect
    assert editor.post(address, data=sent | {"rescale": "esc items"}).is_redirect
    assert cli.sql(SCALE) == [("esc",)]


def test_an_unrelated_file_on_another_scale_gets_past_both_questions(cli, site, signed_in):
    graded(cli)  # on SORT, which nobody chose
    page = signed_in()
    page.goto(upload(site.client("editor"), f"{HEADER}cold,900000002,Rest.\n", "items.csv"))
    page.get_by_role("combobox", name="Scale").select_option("esc")
    click(page, "Use this scale")
    for question in ("Add these items", "Change the scale"):
        click(page, "Grade 1 item")
        page.get_by_label(question).check(timeout=5000)
    assert_presentable(page)
    click(page, "Grade 1 item")
    assert cli.sql(SCALE) == [("esc",)]


def test_a_file_of_unclear_scale_leads_with_the_choice(cli, site, signed_in):
    cli.store(PAPER)
    text = (
        "We graded the evidence with GRADE and with the Oxford levels of evidence.\n\n"
        "| Recommendation | Grade | References |\n|---|---|---|\n| Velmarin eases gout | A | 1 |"
        f"\n\nReferences\n1. {CITED}\n"
    )
    page = signed_in()
    page.goto(upload(site.client("editor"), text, "draft.md"))
    expect(page.get_by_role("heading", level=1)).to_have_text("Choose its scale")
    expect(page.locator("main .primary")).to_have_text(["Use this scale"])
    select, link = (page.locator(f"main {each}").bounding_box() for each in ("select", "a.button"))
    assert link["y"] > select["y"] + select["height"] + 8


def test_a_new_scale_is_named_as_what_put_grades_out_of_date(cli, site):
    graded(cli, "--scale", "grade")
    cli("submit", write("items.csv", HEADER + GOUT), "--offline", "--scale", "esc")
    viewer = site.client("viewer")
    for path in ("/collections/downloads", "/collections/downloads/report.html", "/items/1"):
        page = html.unescape(viewer.get(path, params={"collection": "items"}).text)
        assert "the collection's scale has changed" in page, path
        assert "reinstated" not in page, path


def test_sorts_levels_and_letters_are_not_taken_for_another_scales(cli, site):
    graded(cli, "--scale", "oxford")
    viewer = site.client("viewer")
    for path in ("/items/1", "/collections/downloads/report.html?collection=items"):
        page = viewer.get(path).text
        assert "<b>SORT level" in page and "<b>Level" not in page, path
    page = finished(viewer, "/items/1/suggestions").text
    assert "the rating would stay 2" in page
    assert "model's grade" not in page
    assert cli.rows("suggest", "gout", "--offline")[0]["rating_if_added"] == "2"
    assert "grade" not in cli("suggest", "gout", "--offline", "--format", "table").out.lower()
