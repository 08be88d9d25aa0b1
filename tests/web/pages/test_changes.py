"""What changed, and what needs me: on the pages and in the API."""

import csv
import io
import re
from dataclasses import replace
from datetime import date

from evgrade.store.jobs import nights
from tests.support.api import answer, everything
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.pages import assert_presentable, click, listed, said
from tests.support.web import field
from tests.web.pages.conftest import FIRST, THIRD, TRIALS

RETRACTED = [replace(each, publication_types=("Retracted Publication",)) for each in TRIALS[:2]]
REVISED = invented(THIRD, "narrative_review")


def awaits(client):
    found = re.findall(r"<strong>(\w+)</strong> ([^<]+)", client.get("/").text)
    return [" ".join(each) for each in found]


def decide(client, item, grade):
    seen = field(client.get(f"/review/{item}"), "seen")
    assert client.post(f"/review/{item}", data={"seen": seen, "grade": grade}).status_code == 303


def test_an_editor_goes_from_a_retraction_to_what_it_changed(graded, signed_in):
    graded.store(*RETRACTED, REVISED)
    graded("models", "promote", "starter")
    page = signed_in()
    page.goto("/")
    assert_presentable(page)
    click(page, "3 items cite a retracted study", "link")
    assert len(listed(page)) == 3
    assert_presentable(page)
    page.goto("/jobs/1")
    assert "3 of this job's results are out of date" in said(page)
    page.goto("/jobs/2")
    assert_presentable(page)
    click(page, "See which, and why", "link")
    assert "Retracted: PMID 990000001, PMID 990000002." in said(page)
    assert len(listed(page)) > 1
    assert_presentable(page)
    with page.expect_navigation():
        page.locator(".counts-table a[href*=ungradable]").click()
    assert listed(page) == ["Give zorvastin for gout."]
    click(page, "Give zorvastin for gout.", "link")
    assert "PMID 990000002. Job 2, model sort-rules." in said(page)
    assert_presentable(page)
    page.goto("/items?collection=guide")
    assert "3 items were graded by sort-rules, which is no longer the active model" in said(page)
    assert_presentable(page)
    click(page, "Regrade all")
    assert page.url.endswith("/jobs/3")


def test_the_api_and_the_download_list_the_same_changes(graded, site):
    graded.store(*RETRACTED, REVISED)
    api, client = site.api("viewer"), site.client("viewer")
    changes = everything(api, "jobs/2/changes", "changes", limit=1)
    counts = answer(api.get("jobs/2/changes"))["counts"]
    assert len(changes) == sum(n["items"] for n in counts if n["before"] != n["after"]) > 1
    assert str(FIRST) in changes[0]["details"]
    download = client.get("/jobs/2/changes/download").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(download)))
    assert [row["id"] for row in rows] == [each["id"] for each in changes]
    assert client.get("/jobs/2/changes/download?format=xlsx").content.startswith(b"PK")
    assert answer(api.get(f"jobs/2/changes?cursor={10**17}"))["changes"] == []


def test_each_person_is_told_only_what_is_left_for_them(graded, site):
    graded("labels", "reviewers", "guide", 2)
    ann, bo = site.client("reviewer", "Ann"), site.client("reviewer", "Bo")
    editor, viewer = site.client("editor"), site.client("viewer")
    decide(ann, 1, "A")
    decide(ann, 2, "A")
    assert (awaits(ann), awaits(bo)) == (
        ["1 item for you to review"],
        ["3 items for you to review"],
    )
    decide(bo, 1, "B")
    assert (awaits(ann), awaits(bo)) == (
        ["1 item for you to review"],
        ["2 items for you to review"],
    )
    with site.workspace.transaction() as connection:
        nights.begin(connection, night := date(2026, 3, 4))
        nights.end(connection, night, "failed", "Entrez is away.")
    assert awaits(editor) == [
        "1 disagreement to settle",
        "3 items for you to review",
        "Failed the nightly run of 4 March. An administrator can see why.",
    ]
    assert awaits(viewer) == []


def test_a_retraction_awaits_someone_until_its_item_is_decided_again(graded, site):
    editor, viewer = site.client("editor"), site.client("viewer")
    decide(editor, 1, "A")
    graded.store(RETRACTED[0])
    assert awaits(viewer) == ["2 items cite a retracted study"]
    decide(editor, 1, "B")
    assert awaits(viewer) == ["1 item cites a retracted study"]
    assert re.findall(r'href="/items/(\d+)', viewer.get("/retractions").text) == ["2"]


def test_retractions_come_a_page_at_a_time(cli, site):
    cli.store(
        invented(900000001), invented(900000002, publication_types=("Retracted Publication",))
    )
    rows = "".join(f"item-{n},{900000001 + n % 2}\n" for n in range(60))
    cli("grade", write("many.csv", f"id,pmids\n{rows}"), "--offline")
    viewer = site.client("viewer")
    first = viewer.get("/retractions").text
    second = viewer.get(re.search('rel="next" href="([^"]+)', first)[1]).text
    assert re.findall(r'href="/items/(\d+)', first + second) == [str(n) for n in range(2, 61, 2)]
    assert 'rel="next"' not in second
