"""Several authors' files and several drafts of one, from the preview to the audit."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import docx
from playwright.sync_api import expect

from evgrade.services.jobs import upload_search
from tests.support.commands import write
from tests.support.invented.papers import CITED, OTHER, OTHER_CITED, PAPER, VERSIONS
from tests.support.pages import click
from tests.support.processes import until
from tests.web.pages.conftest import FIRST, SECOND

VAGUE = "Marsh D. Velmarin for acute gout. Cochrane Database Syst Rev. CD900001."
GOUT, FALLS = "Velmarin eases gout in older men", "Tospiride causes falls in migraine"


def manuscript(rows, *references):
    sentences = "\n\n".join(f"{wording} [{cites}] (SOR: B)." for wording, cites in rows.items())
    listed = "".join(f"{number}. {text}\n" for number, text in enumerate(references, 1))
    return f"{sentences}\n\nReferences\n{listed}"


def upload(editor, text, name="Main document.txt", offline=1):
    sent = editor.post("/submit", data={"offline": offline}, files={"file": (name, text.encode())})
    return sent.headers["location"]


def test_what_is_typed_in_the_preview_outlives_a_settling_and_a_reload(cli, site, signed_in):
    cli.store(PAPER, *VERSIONS)
    page = signed_in()
    page.goto(upload(site.client("editor"), manuscript({GOUT: "1-3"}, CITED, VAGUE, OTHER_CITED)))
    collection = page.get_by_label("Collection", exact=True)
    collection.fill("Quill, gout")
    page.get_by_label("Reason, for reference 3").fill("Half a thought")
    page.get_by_role("region", name="Reference 2").get_by_label("It is not in PubMed").check()
    click(page, "Settle reference 2")
    expect(collection).to_have_value("Quill, gout", timeout=10_000)
    page.goto(page.url)  # as when the look-up ends
    expect(page.get_by_label("Reason, for reference 3")).to_have_value("Half a thought")
    click(page, "Grade 1 item")
    assert cli.sql("SELECT name FROM collections") == [("Quill, gout",)]


def test_a_file_that_shares_no_row_with_its_collection_asks_first(cli, site):
    cli.store(PAPER, OTHER)
    editor = site.client("editor")

    def grade(text, name, **typed):
        return editor.post(f"{upload(editor, text, name)}/grade", data={"collection": name} | typed)

    table = "id,pmids,recommendation\n1,{},{}\n".format
    for name, first, later, others in [
        (
            "Main document.txt",
            manuscript({GOUT: 1}, CITED),
            manuscript({FALLS: 1, f"{GOUT} too": 2}, OTHER_CITED, CITED),
            manuscript(
                {"Ambrofen shortens a cold": 1},
                OTHER_CITED.replace("Tospiride", "Ambrofen").replace("8:55", "9:12"),
            ),
        ),
        ("evidence.csv", table(FIRST, GOUT), table(FIRST, "Reworded"), table(SECOND, FALLS)),
    ]:
        assert grade(first, name).is_redirect
        assert grade(later, name).is_redirect
        jobs = cli.sql("SELECT count(*) FROM jobs")
        asked = grade(others, name, merge="another")
        assert asked.status_code == 409
        assert f'name="merge" value="{name}"' in asked.text
        assert cli.sql("SELECT count(*) FROM jobs") == jobs
        assert grade(others, name, merge=name).is_redirect


def test_a_typed_pmid_is_shown_before_it_counts(cli, entrez, site):
    cli.store(PAPER, *VERSIONS)
    entrez.put(OTHER)
    editor, text = site.client("editor"), manuscript({GOUT: "1-2"}, CITED, VAGUE)
    cli("grade", write("draft.txt", text), "--offline", "--no-claim-check")
    offline, online = upload(editor, text), upload(editor, text, offline=0)

    def settle(path, typed, choice="typed", reference=CITED):
        sent = {"reference": reference, "choice": choice, "typed": typed}
        reply = editor.post(f"{path}/settle", data=sent)
        if not reply.headers.get("location", "").startswith("/requests/"):
            return reply
        return editor.get(
            until(lambda: editor.get(reply.headers["location"]).headers.get("location"))
        )

    assert "no such record is stored" in settle(offline, OTHER.pmid).text
    assert "no such record in PubMed" in settle(online, 999_999_999).text
    asked = settle(online, OTHER.pmid).text
    assert OTHER.title in asked
    assert f'name="choice" value="{OTHER.pmid}" checked' in asked
    entrez.down = True
    failed = settle(online, FIRST).text
    assert "Could not get records" in failed
    assert "EVGRADE_" not in failed
    assert cli.sql("SELECT pmid FROM settlements") == []
    assert "needs a look" in editor.get("/jobs/1").text
    assert settle(online, OTHER.pmid, OTHER.pmid, VAGUE).is_redirect
    assert cli.sql("SELECT pmid FROM settlements") == [(OTHER.pmid,)]
    assert "needs a look" not in editor.get("/jobs/1").text


def test_each_row_of_an_audit_has_its_own_manuscripts_numbers(cli, site):
    cli.store(replace(PAPER, publication_types=("Retracted Publication",)), OTHER)
    dropped = "Ambrofen shortens a cold"
    for draft in (
        manuscript({GOUT: 1, FALLS: 2, dropped: 1}, CITED, OTHER_CITED),
        manuscript({GOUT: 2, FALLS: 1}, OTHER_CITED, CITED),
    ):
        cli("grade", write("draft.txt", draft), "--offline", "--no-claim-check")
    viewer = site.client("viewer")

    def numbers(path, **given):
        """Each row's numbers beside its wording and its study, and those said to be retracted."""
        audit = docx.Document(io.BytesIO(viewer.get(f"{path}/audit.docx", params=given).content))
        table = next(each for each in audit.tables if each.cell(0, 0).text == "Row")
        rows = [[cell.text.partition("[")[2][0] for cell in r.cells[1:3]] for r in table.rows[1:]]
        points = (each.text for each in audit.paragraphs if ", in row" in each.text)
        return rows, [each.partition(":")[0].partition("[")[2] for each in points]

    one, two = ["1", "1"], ["2", "2"]
    first = ([one, two, one], ["1], in rows 1, 3"])
    assert numbers("/jobs/1/downloads") == numbers("/jobs/1/downloads", original=1) == first
    assert numbers("/jobs/2/downloads") == ([two, one], ["2], in row 1"])
    whole = numbers("/collections/downloads", collection="draft")
    assert whole == ([two, one, one], ["2], in row 1", "1], in row 3"])
    report = viewer.get("/jobs/2/downloads/report.html").text
    assert "velmarin-eases" not in report
    assert ", in item 1: " in report


def test_the_preview_can_skip_the_claim_check(cli, site):
    cli.store(PAPER)
    editor = site.client("editor")
    for name, ticked in (("checked", {}), ("skipped", {"no_claim_check": "1"})):
        preview = upload(editor, manuscript({GOUT: 1}, CITED))
        assert 'name="no_claim_check"' in editor.get(preview).text
        assert editor.post(f"{preview}/grade", data={"collection": name} | ticked).is_redirect
    assert cli.sql("SELECT claim IS NULL FROM job_items ORDER BY job_id") == [(False,), (True,)]


def test_typed_pmids_that_wait_for_pubmed_leave_the_site_free(cli, entrez, site, signed_in):
    cli.store(PAPER, *VERSIONS)
    entrez.put(OTHER)
    editor, text = site.client("editor"), manuscript({GOUT: "1-2"}, CITED, VAGUE)
    path = upload(editor, text, offline=0)
    until(lambda: not upload_search.step(site.workspace))
    page = signed_in("editor")
    page.goto(path)
    editor.timeout, entrez.delay = 15, 600
    sent = [{"reference": VAGUE, "choice": "typed", "typed": FIRST + n} for n in range(500, 511)]
    with ThreadPoolExecutor(len(sent)) as pool:
        try:
            replies = list(pool.map(lambda each: editor.post(f"{path}/settle", data=each), sent))
            assert all(each.headers["location"].startswith("/requests/") for each in replies)
            assert editor.get(path).is_success
            page.get_by_label("The PMID of reference 2").fill(str(OTHER.pmid))
            page.get_by_label("Reason, for reference 2").fill("Asked the author")
            page.get_by_role("button", name="Settle reference 2").click()
            expect(page.get_by_role("heading", level=1)).to_contain_text(str(OTHER.pmid))
        finally:
            entrez.closing.set()  # which ends the delay
    expect(page.get_by_role("radio", name=OTHER.title)).to_be_checked(timeout=60_000)
    expect(page.get_by_label("Reason, for reference 2")).to_have_value("Asked the author")
