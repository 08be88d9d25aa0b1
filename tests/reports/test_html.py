import shutil
from dataclasses import fields
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from evgrade.appraisal.appraised import AppraisedRecord
from evgrade.domain.evaluation import Metrics
from evgrade.domain.findings import Appraisal
from evgrade.domain.jobs import Job, JobStatus
from evgrade.domain.models import Model, ModelCard, Origin, Provenance
from evgrade.domain.results import CitationOutcome, CitationStatus
from evgrade.pubmed.publication import Publication, Section
from evgrade.reports.html import digest
from evgrade.reports.html.report import write_report
from evgrade.sentences.sentence import Sentence

MARKUP = "</script><img src=x onerror=alert(1)>\"'<b>{{7*7}}"
WHEN = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
JOB = Job(
    7, MARKUP, "invented@1", False, JobStatus.DONE, 4, 3, 1, 0, 0, WHEN, WHEN, 1, True, 0, None
)
METRICS = {"accuracy": 0.55, "accuracy_low": 0.5, "accuracy_high": 0.6, "always_b": 0.45}
METRICS |= {"items": 400, "protocol": "an invented protocol"}
METRICS = Metrics(**{field.name: METRICS.get(field.name) for field in fields(Metrics)})
RETRACTED = [CitationOutcome("900000002", 900000002, CitationStatus.RETRACTED, 2)]
QUIET = "gpu quic background-networking component-update sync"


def card(metrics=METRICS, appraiser="1.1"):
    made = Provenance(Origin.TRAINED, "stack", 1, appraiser, 400, metrics)
    return ModelCard(Model(1, "invented@1", "", (), (), False, WHEN, made), True, None, None, "1.1")


def load_studies(sightings):
    sections = (Section("METHODS", "", ""), Section("RESULTS", "", ""))
    sentences = [
        Sentence("We enrolled adults.", 0, ("outcome", "population"), ()),
        Sentence(MARKUP, 0, ("other",), ()),
        Sentence("Pain fell.", 1, ("outcome",), ()),
    ]
    found = {"design": "rct", "sample_size": 1200, "level": 1, "blinding": "not_met"}
    found |= {"attrition": "met", "intention_to_treat": "met"}
    found["support"] = {"blinding": {"sentence": 1}, "attrition": {"sentence": 2}}
    pmids = {sighting: 900000000 + sighting.content_id for sighting in sightings}
    return {
        sighting: AppraisedRecord(
            Publication(pmid, MARKUP, sections, 2020, journal="Invented J"),
            sentences,
            Appraisal(pmid, **found),
        )
        for sighting, pmid in pmids.items()
    }


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--no-first-run", *(f"--disable-{name}" for name in QUIET.split())],
        )


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, and afterwards check that it asked for nothing and broke no policy."""
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "report.html"

    def open_report(results, **model):
        write_report(path, JOB, card(**model), results, load_studies)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert (complaints, requests) == ([], [path.as_uri()])


@pytest.fixture
def results(result):
    return [
        result("item10", "C", 0.9, question="Does rest help?", claimed_grade="A"),
        result("item2", "A", 0.5, human_grade="B", review_causes=["unsure"]),
        result("item1", None, citations=RETRACTED),
        result(MARKUP, "A", 0.7, question=MARKUP, recommendation=MARKUP, reason=MARKUP),
    ]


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
        ("Probability", ["item2", MARKUP, "item10", "item1"]),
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


def test_an_item_unfolds_to_its_studies_and_prints(show, results):
    page = show(results)
    item = page.locator("tbody").nth(1)
    assert not item.locator(".abstract").is_visible()
    item.locator("summary").click()
    text = item.inner_text()
    for expected in ("model: A", "25%", "unsure", "Randomised trial · n = 1,200 · level 1", MARKUP):
        assert expected in text
    assert text.count("METHODS") == 1
    assert item.locator("a").get_attribute("href") == "https://pubmed.ncbi.nlm.nih.gov/900000001/"
    findings = ["not blinded", "intention to treat", "over 80% followed up"]
    findings.append("not reported: concealment")
    assert item.locator(".findings span").all_inner_texts() == findings
    assert item.locator(".against").get_attribute("title") == MARKUP
    colours = "spans => spans.map(span => getComputedStyle(span).backgroundColor)"
    legend = item.locator(".legend span").evaluate_all(colours)
    assert len(set(legend)) == 6
    assert item.locator(".abstract span").evaluate_all(colours) == [legend[0], legend[5], legend[3]]
    page.emulate_media(media="print")
    assert not page.is_visible("#controls")
    assert "PMID 900000001." in page.locator("summary").first.inner_text()
    assert item.locator(".abstract").is_visible()


def test_a_large_job_counts_everything_and_says_what_it_leaves_out(show, result, monkeypatch):
    monkeypatch.setattr(digest, "MOST_ITEMS", 4)
    monkeypatch.setattr(digest, "MOST_STUDIES", 2)
    special = {500: {"review_causes": ["unsure"]}, 900: {"citations": RETRACTED}}
    page = show(result(str(n), **special.get(n, {})) for n in range(1_000))
    assert page.locator("#counts dd").first.inner_text() == "1,000"
    assert ids(page) == ["0", "1", "500", "900"]
    assert page.locator(".abstract").count() == 2
    assert "leaves out 996" in page.inner_text("#left-out")
    assert "first 2 studies" in page.inner_text("#left-out")


def test_a_long_table_is_searched_and_unfolded_beyond_the_screen(show, result):
    page = show(result(f"item{n}") for n in range(250))
    page.fill("#search", "item249")
    page.click("#unfold")
    abstract = page.locator("tbody:not([hidden]) .abstract")
    abstract.scroll_into_view_if_needed()
    expect(abstract).to_contain_text("Pain fell.", use_inner_text=True)


def test_an_unmeasured_model_and_an_empty_job_are_said_plainly(show):
    page = show([], metrics=None)
    assert "accuracy is unmeasured" in page.inner_text("#methods")
    assert "0 citations." in page.inner_text("#citations")


def test_figures_from_an_earlier_appraiser_are_dated(show):
    page = show([], appraiser="0.9")
    assert "with an earlier appraiser" in page.inner_text(".caution")
    assert "its figures date from then" in page.inner_text("#methods")
