"""Ratings in the API and on the pages."""

import re
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect

from tests.support.api import answer, item, refusal
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.pages import assert_presentable, click

EXAMPLES = Path(__file__).parents[2] / "examples"
ITEMS = "id,pmids,claimed_rating\ntrial,900000001,high\ncohort,900000002,high\n"


def graded(cli):
    cli.store(invented(900000001), invented(900000002, "cohort"))
    cli("grade", write("items.csv", ITEMS), "--offline")


def test_the_api_filters_by_rating_and_takes_a_judgement(cli, site):
    graded(cli)
    api = site.api("reviewer", "Ann")
    [collection] = answer(api.get("/collections"))["collections"]
    assert {"claimed": "high", "found": "high", "items": 1, "disputed": 0} in collection["ratings"]
    assert sum(each["disputed"] for each in collection["ratings"]) == 1
    [listed] = answer(api.get("/items", params={"rating": "high"}))["items"]
    assert "moderate, low" in refusal(api.get("/items", params={"rating": "stars"}), 422)
    wrong = refusal(site.api("editor").post("/watches", json={"collection": "\0"}), 422)
    assert wrong == "collection: It holds a character that is not allowed, or is in the wrong form."
    address = f"/items/{listed['item_id']}"
    asked = {"domain": "imprecision", "judgement": "serious"}
    asked["seen"] = answer(api.get(address))["seen"]
    rating = answer(api.post(f"{address}/certainty", json=asked))["item"]["rating"]
    assert (rating["value"], rating["domains"]["imprecision"]["by"]) == ("moderate", "Ann")
    assert api.post(f"{address}/certainty", json=asked).status_code == 409


@pytest.mark.parametrize("regraded", [True, False])
def test_a_judgement_is_not_applied_to_a_study_that_arrived_unseen(cli, site, regraded):
    cli.store(invented(900000001))
    both = write("items.csv", "id,pmids\nboth,900000001 900000002\n")
    cli("grade", both, "--offline", "--scale", "grade")
    api = site.api("reviewer", "Ann")
    shown = item(api, "both")
    cli.store(invented(900000002))
    if regraded:
        cli("regrade", "--offline")
    address = f"/items/{shown['item_id']}/certainty"
    asked = {"domain": "imprecision", "judgement": "serious"}
    reply = api.post(address, json=asked | {"seen": shown["seen"]})
    if regraded:
        assert "rests on other studies" in refusal(reply, 409)
    assert not item(api, "both")["rating"]["domains"]["imprecision"]["by"]
    again = answer(api.post(address, json=asked | {"seen": item(api, "both")["seen"]}))
    assert again["item"]["rating"]["domains"]["imprecision"]["by"] == "Ann"


def test_a_reviewer_finishes_the_worksheet(cli, signed_in):
    graded(cli)
    page = signed_in("reviewer", "Ann")
    page.goto("/items?collection=items")
    assert_presentable(page)
    page.locator(".counts-table .agrees a").click()
    page.locator("a.wording").click()
    expect(page.locator(".forest circle")).to_have_count(1)
    row = page.get_by_role("row").filter(has_text="Risk of bias")
    row.locator("summary").click()
    row.get_by_role("combobox").select_option("very serious")
    row.get_by_role("textbox").fill("Stopped early")
    row.get_by_role("button", name="Save").click()
    expect(page.locator(".standing")).to_contain_text("GRADE certainty low")
    expect(page.locator(".history")).to_contain_text("Stopped early")
    assert_presentable(page)
    click(page, "Undo")
    expect(page.locator(".standing")).to_contain_text("GRADE certainty high")


def test_a_guideline_goes_from_upload_to_a_word_audit(cli, service, signed_in):
    cli("import", EXAMPLES / "records.xml")
    page = signed_in()
    page.goto("/submit")
    page.locator("[name=file]").set_input_files(EXAMPLES / "guideline.pdf")
    page.get_by_text("More choices").click()
    page.locator("[name=offline]").check()
    click(page, "Read it")
    scale = page.get_by_role("combobox", name="Scale")
    expect(scale).to_have_value("esc")
    scale.select_option("acc-aha")
    click(page, "Use this scale")
    assert_presentable(page)
    service.worker()
    click(page, "Grade 9 items")
    expect(page).to_have_title(re.compile("Job 1: done"), timeout=120_000)
    with page.expect_download() as download:
        page.get_by_role("link", name="Report as Word").first.click()
    audit = docx.Document(download.value.path()).element.xml
    assert "Claimed ACC/AHA level" in audit and "Disputed ratings" in audit
    assert "Unmatched references" not in audit
