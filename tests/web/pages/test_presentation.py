"""What the pages and documents say reads once, in order, and fits."""

import docx

from tests.support.commands import EXAMPLE, write
from tests.support.invented.papers import CITED, OTHER_CITED
from tests.support.invented.trials import trial
from tests.support.pages import click, said
from tests.support.shared import ROOT

QUOTED = "“High-quality evidence shows that cardelix does not improve the symptoms"
# The words that the browser has broken across two lines, though they have no hyphen.
BROKEN_WORDS = """parts => parts.flatMap(part => [...part.childNodes])
    .filter(node => node.nodeType == Node.TEXT_NODE)
    .flatMap(node => [...node.data.matchAll(/\\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]))"""


def test_the_example_is_quoted_once_and_its_review_says_first_why(cli, signed_in):
    finished = cli("grade", ROOT / "examples/manuscript.docx", *EXAMPLE[1:])
    page = signed_in()
    for address in ("/items", "/items/3", "/review/3"):
        page.goto(address)
        assert said(page).count(QUOTED) == 1, address
    assert said(page).index("findings oppose the recommendation") < said(page).index(QUOTED)
    assert "Quennell 2020 also points against it." in said(page)
    assert not page.get_by_label("The model's probabilities").is_visible()

    cli("report", 1, "-o", "audit.docx")
    assert docx.Document("audit.docx").tables[0].rows[3].cells[5].text.count(QUOTED) == 1
    assert finished.out.count("“High-quality evidence shows that cardelix") == 1


def test_the_report_breaks_no_word_and_asks_no_pmid_for_a_book(cli, browser, tmp_path):
    cli("grade", ROOT / "examples/manuscript.docx", *EXAMPLE[1:])
    cli("grade", EXAMPLE[0], "--offline", "--scale", "grade")
    with browser.new_page() as page:
        for job, width in ((2, 360), (1, 1280)):
            cli("report", job, "-o", f"{job}.html")
            page.set_viewport_size({"width": width, "height": 800})
            page.goto((tmp_path / f"{job}.html").as_uri())
            page.get_by_role("button", name="Unfold all").click()
            assert page.locator(".flag, .forest th").evaluate_all(BROKEN_WORDS) == []
        unmatched, outside = page.inner_text("#actions").split("SOURCES OUTSIDE PUBMED")
    assert "Reference 12" in outside
    assert "Reference 20" in unmatched and "Ashgrell" not in unmatched


def test_on_a_phone_no_disputed_count_is_off_the_screen(cli, signed_in):
    cli.store(trial(900000001, "zorvastin", "gout", size=20))
    cli("grade", write("a.csv", "id,pmids,claimed_rating\ngout,900000001,high\n"), "--offline")
    page = signed_in(viewport={"width": 390, "height": 800})
    page.goto("/items?collection=a")
    assert page.locator(".counts-table .flag").inner_text() == "1 disputed"
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_correction_reports_the_rating_of_a_collection_that_is_not_on_sort(cli, signed_in):
    cli.store(trial(900000001, "zorvastin", "gout"))
    cli("grade", write("a.csv", "id,pmids\ngout,900000001\n"), "--offline", "--scale", "oxford")
    page = signed_in()
    page.goto("/studies/900000001/correction?name=design")
    page.locator("[name=value]").select_option("case_report")
    click(page, "Correct and regrade")
    assert "gout in a: was 2, is now 4" in said(page)


def test_the_preview_leaves_room_and_counts_no_requests_before_the_look_up(chat, cli, signed_in):
    page = signed_in()
    page.goto("/submit")
    page.get_by_label("Or paste").fill(f"1. {CITED}\n2. {OTHER_CITED}\n")
    click(page, "Read it")
    assert chat.url in said(page)
    assert "at most" not in said(page)
    assert page.locator(".closing").bounding_box()["height"] < page.viewport_size["height"] / 5
