import pytest
from playwright.sync_api import expect

from tests.support.api import answer
from tests.support.commands import write
from tests.support.invented.trials import trial

WORKS, FAILS = 900000001, 900000002
ITEMS = f"""id,pmids,recommendation
sound,{WORKS},Give colchicine for gout.
mixed,{WORKS} {FAILS},Give colchicine for gout.
"""


@pytest.fixture(autouse=True)
def graded(cli):
    fails = trial(FAILS, "colchicine", "gout", "no_difference")
    cli.store(trial(WORKS, "colchicine", "gout"), fails)
    cli("grade", write("items.csv", ITEMS), "--offline")


def test_the_api_filters_by_support_and_excludes_a_study(site):
    api = site.api("reviewer", "Ann")
    [listed] = answer(api.get("/items", params={"support": "contradicted"}))["items"]
    assert listed["id"] == "mixed" and "did not reduce pain" in listed["support_reason"]
    address = f"/items/{listed['item_id']}"
    before = answer(api.get(address))
    assert [each["stance"] for each in before["publications"]] == ["supports", "opposes"]
    asked = {"pmid": FAILS, "seen": before["seen"]}
    assert answer(api.post(f"{address}/exclusions", json=asked))["item"]["support"] == "supported"
    assert api.post(f"{address}/exclusions", json=asked | {"excluded": False}).status_code == 409


def test_a_page_shows_support_beside_the_grade_and_a_button_excludes_a_study(signed_in):
    page = signed_in("reviewer", "Ann")
    page.goto("/items")
    page.get_by_role("combobox", name="Support", exact=True).select_option("contradicted")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".items .support")).to_have_text(["claim contradicted"])
    page.locator("a.wording").click()
    support, study = page.locator(".standing .support"), page.locator(f"#study-{FAILS}")
    expect(study.locator(".study-stance")).to_contain_text("opposes the claim")
    study.get_by_label("does not bear").fill("Another dose")
    study.get_by_role("button", name="Exclude from this item").click()
    expect(support).to_have_text("claim supported")
    expect(page.locator(".history")).to_contain_text("Another dose")
    study.get_by_role("button", name="Restore it").click()
    expect(support).to_have_text("claim contradicted")
    page.get_by_role("button", name="Undo").click()
    expect(support).to_have_text("claim supported")
