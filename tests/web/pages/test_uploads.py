import csv
import io
import re

import docx
from playwright.sync_api import expect

from evgrade.services.grading.reporting import DOWNLOADS
from evgrade.web.pages.grading import downloads
from tests.support.commands import write
from tests.support.invented.papers import CITED, OTHER, OTHER_CITED, PAPER, TITLE, VERSIONS
from tests.support.invented.records import to_xml
from tests.support.pages import assert_presentable, click, decide, heading, said
from tests.support.processes import until
from tests.web.pages.conftest import FIRST, ITEMS, TRIALS

DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_the_example_goes_from_a_manuscript_to_a_reviewed_audit(service, signed_in):
    page = signed_in("editor", "Edith")
    page.goto("/")
    assert_presentable(page)
    click(page, "Try the example")
    assert "9 items with 21 citations. Nothing is graded yet." in said(page)
    assert_presentable(page)
    unmatched = page.get_by_role("region", name="Reference 20")
    unmatched.get_by_label("It is not in PubMed").check()
    click(page, "Settle reference 20")
    expect(unmatched).to_have_count(0)
    assert "18 references matched, and 2 outside PubMed" in said(page)

    click(page, "Grade 9 items")
    assert "0 of 9 items done" in said(page)
    assert "No worker is serving" in said(page)
    assert_presentable(page)
    click(page, "Cancel the job")
    assert "Not done 9" in said(page)
    click(page, "Retry what is left")
    service.worker()
    expect(page).to_have_title(re.compile("Job 1: done"))
    page.wait_for_load_state()
    assert_presentable(page)

    click(page, re.compile(r"Review \d items"), "link")
    decide(page, "C", "Only the editors know this.")
    page.goto("/collections/downloads?collection=example")
    assert_presentable(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Report as Word").click()
    assert download.value.suggested_filename == "example audit.docx"
    audit = docx.Document(download.value.path()).element.xml
    assert "Edith" in audit
    assert "Only the editors know this." in audit


def test_pasted_references_are_looked_up_by_workers_and_settled(ncbi, service, cli, signed_in):
    ncbi.put(*VERSIONS)
    vague = "Marsh D. Velmarin for acute gout. Cochrane Database Syst Rev. CD900001."
    page = signed_in()
    page.goto("/submit")
    assert_presentable(page)
    page.get_by_label("Or paste").fill(f"1. {CITED}\n2. {OTHER_CITED}\n3. {vague}\n")
    click(page, "Read it")
    assert "0 of 3 done" in said(page)
    service.worker()
    unmatched = page.get_by_role("region", name="Reference 3")
    expect(unmatched).to_contain_text(f"PMID {VERSIONS[0].pmid}")
    page.wait_for_load_state()
    page.get_by_text("2 references matched").click()
    assert TITLE in page.locator(".matched").first.inner_text()
    assert_presentable(page)

    unmatched.get_by_label("The PMID of reference 3").fill("the later one")
    unmatched.get_by_label("Reason").fill("The author says so.")
    click(page, "Settle reference 3")
    expect(page.get_by_role("alert")).to_contain_text("give one PMID")
    unmatched.get_by_label(f"PMID {VERSIONS[1].pmid}").check()
    assert unmatched.get_by_label("Reason").input_value() == "The author says so."
    click(page, "Settle reference 3")
    page.get_by_label("Collection", exact=True).fill("Gout & co/2")
    click(page, "Grade 1 item")
    expect(page).to_have_title(re.compile("done"))
    assert heading(page) == "Gout & co/2"
    cited = [each["pmid"] for each in cli.rows("results", 1)[0]["publications"]]
    assert cited == [PAPER.pmid, OTHER.pmid, VERSIONS[1].pmid]
    page.goto("/uploads/1")
    assert page.get_by_label("Collection", exact=True).input_value() == "Gout & co/2"


def test_a_fault_shows_its_line_and_a_dropped_file_is_read(cli, signed_in):
    page = signed_in()
    page.goto("/submit")
    faulty = f"id,pmids,grade\none,{FIRST},A\ntwo,{FIRST},Q"
    page.get_by_label("Or paste").fill(faulty)
    click(page, "Read it")
    assert "Line 3: 'Q' is not a grade" in said(page)
    assert_presentable(page)
    click(page, "Submit it again", "link")
    assert page.get_by_label("Or paste").input_value() == faulty

    page.get_by_label("Or paste").clear()
    page.evaluate(DROP, ["guide.csv", ITEMS])
    page.get_by_text("More choices").click()
    records = {"name": "cited.xml", "mimeType": "text/xml", "buffer": to_xml(TRIALS)}
    page.get_by_label("PubMed records to store").set_input_files(records)
    click(page, "Read it")
    assert "3 items with 6 citations" in said(page)
    assert cli.sql("SELECT count(*) FROM publications") == [(3,)]
    assert cli.sql("SELECT count(*) FROM reporting.jobs") == [(0,)]


def test_a_form_without_one_clear_input_comes_back_as_it_was_typed(cli, site):
    editor = site.client("editor")
    assert "Choose a file" in editor.post("/submit", data={"pasted": " "}).text
    both = editor.post("/submit", data={"pasted": "<b>1</b>"}, files={"file": ("a.txt", b"2")})
    assert both.status_code == 422
    assert "&lt;b&gt;1&lt;/b&gt;</textarea>" in both.text
    broken = {"records": ("mine.xml", b"<PubmedArticleSet><Pub")}
    refused = editor.post("/submit", data={"pasted": str(FIRST)}, files=broken)
    assert refused.status_code == 422
    assert "mine.xml" in refused.text
    assert "/tmp" not in refused.text


def test_every_download_is_offered_and_follows_corrections(graded, site, monkeypatch):
    graded("findings", "set", FIRST, "level", "3")
    viewer = site.client("viewer")
    offered = viewer.get("/jobs/1").text
    for name, download in DOWNLOADS.items():
        assert f'href="/jobs/1/downloads/{name}"' in offered
        reply = viewer.get(f"/jobs/1/downloads/{name}")
        assert reply.headers["content-type"] == download.media_type
        assert reply.headers["content-disposition"].startswith('attachment; filename="guide ')

    def level(path, **given):
        text = viewer.get(f"{path}/studies.csv", params=given).content.decode("utf-8-sig")
        return next(
            r["level"] for r in csv.DictReader(io.StringIO(text)) if r["pmid"] == str(FIRST)
        )

    assert level("/jobs/1/downloads", original=1) == "1"
    assert level("/jobs/1/downloads") == "3"
    assert level("/collections/downloads", collection="guide") == "3"
    assert viewer.get("/jobs/1/downloads/results.exe").status_code == 404
    monkeypatch.setattr(downloads, "MOST_ITEMS", 2)
    assert "at most 2 items" in viewer.get("/jobs/1/downloads/results.csv").text


def test_retrying_a_commands_job_leaves_it_to_the_workers(cli, entrez, site):
    entrez.down = True
    cli("grade", write("one.txt", f"one {FIRST}"), code=1)
    asked = len(entrez.requests)
    page = site.client("editor").post("/jobs/1/retry", follow_redirects=True)
    assert "No worker is serving" in page.text
    assert len(entrez.requests) == asked


def test_a_job_that_waits_for_pubmed_says_so(cli, entrez, service, site):
    entrez.down = True
    cli("submit", write("one.txt", f"one {FIRST}"))
    viewer = site.client("viewer")
    assert "Waiting for a worker" in viewer.get("/jobs/1").text
    service.worker()
    until(lambda: "Waiting for PubMed" in viewer.get("/jobs/1/progress").text)
