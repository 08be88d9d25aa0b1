import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from evgrade.domain.grading.results import Driver
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports import summary
from tests.reports.invented import MARKUP, SIGNATURE, cited
from tests.support.web import assert_accessible

RETRACTED = [cited(2, "retracted")]
MARKED = """marks => marks.filter(mark => getComputedStyle(mark).textDecorationStyle == "solid")
    .map(mark => mark.textContent)"""


@pytest.fixture
def results(result):
    return [
        result("item10", "C", 0.9, question="Does rest help?", claimed_grade="A"),
        result("item2", "A", 0.5, human_grade="B", review_causes=["close call"]),
        result("item1", None, citations=RETRACTED),
        result(MARKUP, "A", 0.7, question=MARKUP, recommendation=MARKUP, reason=MARKUP),
    ]


@pytest.fixture
def contested(result):
    deciding = cited(4, deciding=True, correction_id=1, warning="off topic")
    return result(
        recommendation="Offer an invented tablet.",
        citations=[cited(1, "not_found"), *RETRACTED, cited(3, level=3), deciding],
        claimed_grade="A",
        rules_grade="C",
        drivers=[Driver("a large trial", 0.4), Driver("no blinding", -0.25)],
        review_causes=[ReviewCause.OFF_TOPIC, ReviewCause.FINDINGS_OPPOSE],
    )


def ids(page):
    return page.locator("tbody:visible th").all_inner_texts()


def test_it_opens_with_counts_ends_with_methods_and_shows_markup_as_text(show, results):
    page = show(results)
    assert page.locator("#counts dd").all_inner_texts() == ["4", "3", "1", "0", "1", "1"]
    assert page.locator("#chart b").all_inner_texts() == ["1", "1", "1", "1"]
    methods = page.inner_text("#methods")
    for expected in (
        "invented@1",
        "55.0%",
        "50.0% to 60.0%",
        "B scores 45.0%",
        "not medical advice",
    ):
        assert expected in methods
    assert page.text_content(".kicker").removeprefix("evgrade · ") == ids(page)[3] == MARKUP
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_table_sorts_and_filters(show, results):
    page = show(results)
    for heading, expected in [
        ("Item", [MARKUP, "item1", "item2", "item10"]),
        ("Grade", [MARKUP, "item2", "item10", "item1"]),
        ("Probability", [MARKUP, "item10", "item2", "item1"]),
        ("Probability", ["item10", MARKUP, "item2", "item1"]),
        ("Probability", ["item10", "item2", "item1", MARKUP]),
    ]:
        page.get_by_role("button", name=heading).click()
        assert ids(page) == expected
    page.fill("#search", "REST does")
    assert ids(page) == ["item10"]
    page.fill("#search", "900000002")
    assert ids(page) == ["item1"]
    page.fill("#search", "")
    page.select_option("#only", "review")
    assert ids(page) == ["item2"]
    page.select_option("#grade", "C")
    assert page.inner_text("#showing") == "Showing 0 of 4: Grade C, To review"
    page.select_option("#grade", "")
    page.select_option("#only", "close call")
    assert ids(page) == ["item2"]


def test_an_item_unfolds_to_its_drivers_flags_and_studies_with_the_deciding_first(show, contested):
    page = show([contested])
    assert not page.locator(".abstract").first.is_visible()
    row = page.inner_text("tbody tr:first-child")
    for expected in ("rules C", "claimed A", "citations off topic", "corrected by a person"):
        assert expected in row
    page.click(".item > summary")
    assert page.locator(".drivers li").all_inner_texts() == [
        "a large trial (towards A, +0.40)",
        "no blinding (towards C, -0.25)",
    ]
    assert "about this recommendation. See Author4 2020." in page.inner_text(".explained-flags")
    assert "The SORT rules alone give C" in page.inner_text(".verdict")
    links = page.locator(".study-title a")
    assert links.all_inner_texts() == [
        *(f"Author{number} 2020" for number in (4, 3, 2)),
        "PMID 900000001",
    ]
    assert links.first.get_attribute("href") == "https://pubmed.ncbi.nlm.nih.gov/900000004/"
    first, second = page.locator(".study").all()[:2]
    for expected in ("deciding", "Level 2: not blinded", "Randomised trial · n = 1,200", MARKUP):
        assert expected in first.inner_text()
    assert "deciding" not in second.inner_text()
    assert f"allocation concealed by a person\nCorrected by {SIGNATURE}" in (
        first.locator(".findings li").first.inner_text().replace("\n\n", "\n")
    )
    assert "concealment not reported" in second.inner_text()
    assert first.inner_text().count("METHODS") == 1
    colours = "spans => spans.map(span => getComputedStyle(span).backgroundColor)"
    legend = page.locator("tbody .label-legend span").evaluate_all(colours)
    assert len(set(legend)) == 6
    shown = first.locator(".abstract span").evaluate_all(colours)
    assert shown == [legend[0], legend[5], legend[3]]
    assert page.locator("[style], [onclick], img").count() == 0
    assert_accessible(page)


def test_a_finding_gives_its_source_to_touch_and_to_the_keyboard(show, result):
    page = show([result()])
    page.tap(".item > summary")
    blinding, attrition = (page.locator(f"[data-finding={n}]") for n in ("blinding", "attrition"))
    marks = page.locator("mark")
    assert (marks.evaluate_all(MARKED), attrition.locator("q").is_visible()) == ([], False)
    attrition.locator("summary").tap()
    assert "From the abstract: Pain fell. Unsure; or else: many lost" in attrition.inner_text()
    assert marks.evaluate_all(MARKED) == ["Pain fell."]
    attrition.locator("summary").tap()

    page.focus(".study-title a")
    page.keyboard.press("Tab")
    assert page.locator("cite mark").evaluate_all(MARKED) == [MARKUP]
    page.keyboard.press("Tab")
    assert page.locator(".abstract mark").evaluate_all(MARKED) == [MARKUP]
    expect(blinding.locator("q")).to_be_visible()
    page.keyboard.press("Tab")
    expect(page.get_by_text("PubMed's indexing: Intention to Treat Analysis")).to_be_visible()
    assert marks.evaluate_all(MARKED) == []


def test_a_folded_item_prints_every_citation_with_its_status(show, contested):
    page = show([contested])
    page.emulate_media(media="print")
    assert not page.is_visible("#controls")
    assert page.locator("p.printed span").all_inner_texts() == [
        "Author4 2020, PMID 900000004: level 2, deciding, off topic.",
        "Author3 2020, PMID 900000003: level 3.",
        "Author2 2020, PMID 900000002: retracted.",
        "PMID 900000001: not found.",
    ]
    assert page.is_visible("p.printed")
    page.click(".item > summary")
    assert (page.is_visible("p.printed"), page.is_visible(".abstract")) == (False, True)


def test_a_labelled_item_is_counted_once_and_its_grade_is_the_persons(show, result):
    label = {"human_grade": "C", "labelled_by": "Reviewer 1", "why": "surrogates only"}
    page = show([result("a", None, **label), result("b", "B", 0.55, **label)])
    assert page.locator("#counts dd").all_inner_texts()[:4] == ["2", "2", "0", "0"]
    assert page.locator("#chart b").all_inner_texts() == ["0", "0", "2"]
    item = page.locator("tbody").nth(1)
    cells = [text.split() for text in item.locator("tr:first-child td").all_inner_texts()]
    assert cells[1:3] == [["C", "by", "Reviewer", "1"], ["model:", "B,", "55%"]]
    assert item.locator(".item > summary").inner_text().splitlines() == [
        "Reviewer 1 chose C: surrogates only",
        "The model's view (B, 55%): Based on one cohort study.",
    ]


def test_search_finds_words_and_phrases(show, result):
    wordings = {
        "d": "Give vitamin D daily.",
        "d3": "Vitamin-D3 is of no use.",
        "e": "Give vitamin E, 5 mg/d, and avoid doubling it.",
        "uti": "Treat UTIs in Ménière's disease.",
        "routine": "Routine use has little utility in Bell’s palsy.",
    }
    page = show(
        result(id, recommendation=text, citations=[cited(number)])
        for number, (id, text) in enumerate(wordings.items(), 1)
    )
    for query, expected in {
        "vitamin D": ["d", "d3"],
        "vitamins": ["d", "d3", "e"],
        "UTI": ["uti"],
        "util": ["routine"],
        "PMID: 900000003": ["e"],
        "pmid900000003": ["e"],
        "https://pubmed.ncbi.nlm.nih.gov/900000003/": ["e"],
        "90000000": [],
        "author4": ["uti"],
        '"no use"': ["d3"],
        "“use has”": ["routine"],
        '"use routine"': [],
        "use routine": ["routine"],
        "Meniere’s": ["uti"],
        "bell's palsy": ["routine"],
        "(*[": list(wordings),
    }.items():
        page.fill("#search", query)
        assert ids(page) == expected, query


def test_in_a_long_table_the_target_of_each_move_is_in_view(show, result):
    page = show(result(f"item{n}", recommendation="word " * (n % 7 * 20)) for n in range(250))
    page.click(".caution a")
    page.wait_for_timeout(200)
    expect(page.locator("#methods")).to_be_in_viewport(ratio=0.99)

    header = page.locator("thead")
    page.locator(".item > summary").nth(100).focus()
    for _ in range(12):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["y"] >= header.bounding_box()["height"]

    page.get_by_role("button", name="Grade").click()
    expect(page.locator("tbody th").first).to_be_in_viewport(ratio=1)
    assert page.locator("tbody").first.bounding_box()["y"] >= header.bounding_box()["height"] - 1


def test_the_unfold_button_and_the_items_agree(show, results):
    page = show(results)
    unfolded = page.locator("tbody:visible .item[open]")
    page.select_option("#grade", "C")
    page.click("#unfold")
    page.select_option("#grade", "")
    assert (unfolded.count(), page.inner_text("#unfold")) == (4, "Fold all")
    page.locator(".item > summary").first.click()
    expect(page.locator("#unfold")).to_have_text("Unfold all")
    page.click("#unfold")
    assert unfolded.count() == 4
    page.click("#unfold")
    assert (unfolded.count(), page.inner_text("#unfold")) == (0, "Unfold all")


def test_at_any_width_nothing_collides_and_the_wording_has_room(show, contested):
    page = show([contested])
    page.click("#unfold")
    spilling = "cells => cells.filter(cell => cell.scrollWidth > cell.clientWidth).length"
    for width in (320, 840, 1030, 1400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("html, th, td").evaluate_all(spilling) == 0, width
        assert page.locator("tbody td").first.bounding_box()["width"] >= 270, width


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
def test_a_long_printout_names_its_filter_on_every_page_and_is_mostly_wording(show, result):
    page = show(result(f"item{n}", recommendation="word " * 30) for n in range(40))
    page.select_option("#grade", "B")
    printed = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True)
    pages = [text for text in printed.stdout.decode().split("\f") if "word" in text]
    assert len(pages) > 2
    assert all("Showing 40 of 40: Grade B" in text and "Probability" in text for text in pages)
    page.emulate_media(media="print")
    wording, table = (page.locator(part).first.bounding_box() for part in ("tbody td", "table"))
    assert wording["width"] > 0.45 * table["width"]


def test_a_large_job_counts_everything_and_says_what_it_leaves_out(show, result, monkeypatch):
    monkeypatch.setattr(summary, "MOST_ITEMS", 4)
    monkeypatch.setattr(summary, "MOST_STUDIES", 2)
    special = {500: {"review_causes": ["unsure"]}, 900: {"citations": RETRACTED}}
    page = show(result(str(n), **special.get(n, {})) for n in range(1_000))
    assert page.locator("#counts dd").first.inner_text() == "1,000"
    assert ids(page) == ["0", "1", "500", "900"]
    assert page.locator(".abstract").count() == 2
    assert "leaves out 996" in page.inner_text("#left-out")
    assert "first 2 studies" in page.inner_text("#left-out")


def test_an_unmeasured_model_and_an_empty_job_are_said_plainly(show):
    page = show([], metrics=None)
    assert "accuracy is unmeasured" in page.inner_text("#methods")
    assert "0 citations." in page.inner_text("#citations")


def test_figures_from_an_earlier_appraiser_are_dated(show):
    page = show([], appraiser="0.9")
    assert "with an earlier study reader" in page.inner_text(".caution")
    assert "its figures date from then" in page.inner_text("#methods")


def test_it_opens_with_what_needs_action_and_names_items_by_id(show, result):
    disputed = [result(f"item{n}", claimed_grade="A", recommendation=MARKUP) for n in range(12)]
    page = show([*disputed, result("unread", None, claimed_grade="A")])
    assert "12 disputed, 1 could not be checked" in page.locator("header").inner_text()
    points = page.locator("#actions li").all_inner_texts()
    assert points[0].startswith(f"Item item0 (“{MARKUP}”): claimed A, the evidence bears B.")
    assert points[10] == "And 2 more: see the table."
