"""Searches, suggestions and large downloads are left to the workers."""

import pytest
from playwright.sync_api import expect

from evgrade.domain.deferred_requests import AskedDownload, AskedSuggestions
from evgrade.domain.errors import Conflict, EvgradeError
from evgrade.domain.jobs import Queue
from evgrade.services.jobs import deferred_requests, leases
from evgrade.store.jobs import deferred_requests as stored
from evgrade.web.dependencies import TURNS
from evgrade.web.pages.grading import downloads
from tests.support.api import answer, refusal
from tests.support.commands import EXAMPLE, write
from tests.support.processes import until
from tests.support.web import assert_accessible, finished

RESULTS = "/collections/downloads/results.csv?collection=evidence"
CSV = AskedDownload("evidence", "results.csv")


@pytest.fixture
def graded(cli):
    cli("grade", *EXAMPLE)
    return cli


def test_a_deferred_download_is_the_same_file_and_only_its_askers(graded, site, monkeypatch):
    viewer = site.client("viewer")
    direct = viewer.get(RESULTS)
    monkeypatch.setattr(downloads, "WRITTEN_AT_ONCE", 1)
    monkeypatch.setattr(deferred_requests, "_PART_BYTES", 500)
    assert "The file is ready" in finished(viewer, RESULTS).text
    file = viewer.get("/requests/1/file")
    assert file.content == direct.content
    assert len(file.content) > 1000
    [(items,)] = graded.sql("SELECT items FROM collections")
    assert graded.sql("SELECT step FROM deferred_requests") == [(["Writing items", items, items],)]
    assert file.headers["content-disposition"] == direct.headers["content-disposition"]
    assert site.client("admin").get("/requests/1/file").status_code == 404
    graded("collections", "delete", "evidence", "--yes")
    assert viewer.get("/requests/1/file").status_code == 404
    assert "its collection was deleted" in viewer.get("/requests/1").text


def test_a_download_shows_its_place_and_then_starts(graded, site, signed_in, monkeypatch):
    monkeypatch.setattr(downloads, "WRITTEN_AT_ONCE", 1)
    monkeypatch.setattr(site.app.state.fallback_worker, "wake", lambda _: None)
    deferred_requests.add(site.workspace, site.person("admin").id, CSV)
    page = signed_in("viewer")
    page.goto(RESULTS)
    expect(page.get_by_role("status")).to_have_text("Waiting behind 1 other request.")
    assert_accessible(page)
    with page.expect_download() as started:
        while deferred_requests.answer_next(site.workspace, Queue.FEATURES, "test", 1):
            pass
    assert started.value.suggested_filename == "evidence results.csv"
    expect(page.get_by_role("link", name="Download it")).to_be_visible()


def test_a_worker_answers_others_while_many_searches_wait_for_pubmed(graded, site, entrez, service):
    entrez.delay = 600
    service.worker("--concurrency", 2)
    until(lambda: graded.sql("SELECT name FROM workers"))
    for number in range(TURNS + 1):
        asker = site.client("reviewer", f"Asker {number}")
        address = asker.post("/items/1/suggestions").headers["location"]
    until(lambda: entrez.requests)
    assert "Waiting behind 10 other requests" in asker.get(address).text
    assert "Searching PubMed" in site.client("reviewer", "Asker 0").get("/requests/1").text
    assert answer(site.api("viewer").get("items/1/suggestions"))["suggestions"]
    taken = graded.sql("SELECT queue, worker FROM deferred_requests WHERE attempts > 0 ORDER BY id")
    [(worker,)] = graded.sql("SELECT name FROM workers")
    assert taken == [("fetch", worker), ("grade", worker)]


def test_the_api_refuses_as_if_it_had_done_the_work_itself(cli, site):
    cli("grade", write("one.txt", "one 900000999"), "--offline")
    api = site.api("viewer")
    assert "no wording and no stored citation" in refusal(api.get("items/1/suggestions"), 422)
    assert refusal(api.get("items/2/suggestions"), 404)


def test_a_dead_workers_request_is_tried_again_but_not_for_ever(graded, workspace):
    def die():
        with workspace.transaction() as connection:
            return leases.claim_request(connection, Queue.FEATURES, "dead", 1, -1)

    def answered(request):
        assert deferred_requests.answer_next(workspace, Queue.FEATURES, "live", 1)
        with workspace.transaction() as connection:
            request = deferred_requests.get(connection, 1, request.id)
        return deferred_requests.part_sizes(workspace, request)

    once = deferred_requests.add(workspace, 1, CSV)
    lost = die()
    with workspace.transaction() as connection:
        stored.finish(connection, lost._replace(attempt=0), [b"from an earlier lease"])
    assert answered(once)[0] > 1000
    always = deferred_requests.add(workspace, 1, CSV)
    assert die()
    assert die()
    with pytest.raises(EvgradeError, match="died each time"):
        answered(always)


def test_requests_are_not_doubled_nor_endless_nor_kept_for_ever(graded, workspace, monkeypatch):
    monkeypatch.setattr(deferred_requests, "MOST_OPEN", 2)
    first, again = (deferred_requests.add(workspace, 1, CSV).id for _ in range(2))
    assert first == again
    deferred_requests.add(workspace, 1, AskedSuggestions("evidence", 1, 5))
    with pytest.raises(Conflict, match="2 requests waiting"):
        deferred_requests.add(workspace, 1, AskedSuggestions("evidence", 2, 5))
    deferred_requests.answer_next(workspace, Queue.FEATURES, "test", 1)
    with workspace.transaction() as connection:
        connection.exec_driver_sql(
            "UPDATE deferred_requests SET finished_at = finished_at - interval '61 minutes'"
        )
    leases.sweep(workspace)
    assert graded.sql("SELECT queue FROM deferred_requests") == [("grade",)]
    assert graded.sql("SELECT part FROM deferred_answers") == []
