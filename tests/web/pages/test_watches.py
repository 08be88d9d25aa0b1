import pytest
from playwright.sync_api import expect

from evgrade.reports.wording.claims import SUPPORT_WORDS
from evgrade.services.records import fetching
from tests.support.commands import write
from tests.support.pages import assert_presentable, click, said
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL, UNRELATED


@pytest.fixture
def gout(cli):
    """An item that cites a case report, and so is a C."""
    cli.store(CITED)
    cli("models", "promote", "sort-rules")
    item = f"id,pmids,recommendation\ngout,{CITED.pmid},Give colchicine for gout.\n"
    cli("grade", write("guide.csv", item), "--offline")
    return cli


def test_a_watch_brings_news_that_people_dismiss_and_accept(gout, signed_in):
    edith, ann = signed_in("editor", "Edith"), signed_in("reviewer", "Ann")
    edith.goto("/news")
    edith.get_by_label("PubMed query").fill("(gout")
    click(edith, "Put it under watch")
    expect(edith.get_by_role("alert")).to_contain_text("not closed")
    edith.get_by_label("PubMed query").fill("")
    click(edith, "Put it under watch")
    assert "All of guide" in said(edith)
    gout.store(TRIAL, ANOTHER_CASE, UNRELATED)
    gout("watch", "run", "--offline")

    edith.reload()
    assert edith.locator(".found .wording").all_inner_texts() == [TRIAL.title, ANOTHER_CASE.title]
    support = gout.rows("results", 1)[0]["support"]
    assert {each["support"] for each in gout.rows("watch", "news")} == {support}
    assert f"For “Give colchicine for gout” in guide · so far: {SUPPORT_WORDS[support]}" in said(
        edith
    )
    assert "would change the grade With it, the model's grade would go from C to" in said(edith)
    assert_presentable(edith)
    ann.goto("/review")
    assert ann.get_by_role("button", name="Accept").count() == 0
    reason = ann.get_by_label(f"Reason, for PMID {ANOTHER_CASE.pmid}")
    reason.fill("Only one man.")
    reason.press("Enter")
    assert_presentable(ann)
    click(ann, f"Dismiss PMID {ANOTHER_CASE.pmid}")
    assert "is dismissed" in said(ann)

    edith.get_by_label(f"Reason, for PMID {ANOTHER_CASE.pmid}").fill("Every case counts.")
    click(edith, f"Accept PMID {ANOTHER_CASE.pmid}")
    expect(edith.get_by_role("alert")).to_contain_text("dismissed by Ann")
    assert edith.get_by_label("Reason").input_value() == "Every case counts."
    assert_presentable(edith)
    edith.goto("/news")
    click(edith, f"Accept PMID {TRIAL.pmid}")
    assert "gout in guide: was C, is now" in said(edith)
    assert "No news" in said(edith)
    click(edith, "Stop watching")
    assert gout.rows("watch", "list") == []
    edith.goto("/items/1")
    assert f"Edith accepted PMID {TRIAL.pmid}" in said(edith)
    assert f"Ann dismissed PMID {ANOTHER_CASE.pmid} Only one man." in said(edith)


def test_an_items_page_suggests_studies_and_puts_it_under_watch(
    gout, entrez, signed_in, monkeypatch
):
    monkeypatch.setattr(fetching, "_GAP_SECONDS", 0.001)
    gout.store(ANOTHER_CASE, UNRELATED)
    entrez.put(TRIAL)
    entrez.links = {"pubmed_pubmed": {CITED.pmid: [TRIAL.pmid]}}
    page = signed_in()
    page.goto("/items/1")
    page.get_by_role("button", name="Suggest studies").click()
    suggested = page.locator("#suggestions .wording:visible")
    expect(suggested).to_have_text([ANOTHER_CASE.title])
    page.get_by_text("1 study with little in common").click()
    expect(suggested).to_have_text([ANOTHER_CASE.title, UNRELATED.title])
    assert entrez.requests == []
    page.get_by_role("button", name="Search PubMed too").click()
    expect(suggested.filter(has_text=TRIAL.title)).to_have_count(1)
    assert UNRELATED.title not in suggested.all_inner_texts()
    assert_presentable(page)
    click(page, f"Accept PMID {TRIAL.pmid}")
    assert "2 citations" in said(page)

    page.get_by_text("Watch this item").click()
    page.get_by_label("PubMed query").fill("colchicine AND gout")
    click(page, "Put it under watch")
    [watch] = gout.rows("watch", "list")
    assert (watch["item"], watch["query"]) == ("gout", "colchicine AND gout")
    click(page, "Stop watching")
    assert gout.rows("watch", "list") == []
