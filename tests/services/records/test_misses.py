"""What is concluded when Entrez leaves a record out, sends it malformed, or blocks us."""

from dataclasses import replace

import pytest

from evgrade.domain.records import ImportCounts
from evgrade.pubmed.publication import Deletion
from evgrade.services.records import fetching
from evgrade.settings import Settings
from tests.support.invented.evidence import FIRST, records
from tests.support.records import grade_citing, import_file, rows, store_and_grade


@pytest.fixture
def cite(entrez, workspace, monkeypatch):
    monkeypatch.setattr(fetching, "_GAP_SECONDS", 0.001)

    def cite_new(count):
        store_and_grade(workspace, *(cited := records(count)))
        return cited

    return cite_new


@pytest.fixture
def refresh(entrez, workspace):
    """Refreshes every cited record, and gives the PMIDs that then count as deleted."""

    def deleted_after(days=0, **settings):
        chosen = Settings(entrez_url=entrez.url, **settings)
        fetching.refresh_stale(replace(workspace, settings=chosen), days)
        deleted = rows(workspace, "SELECT pmid FROM publications WHERE state = 'deleted'")
        return sorted(pmid for (pmid,) in deleted)

    return deleted_after


def test_a_record_is_deleted_by_its_second_miss_in_a_row(entrez, cite, refresh):
    gone, *others = cite(3)
    entrez.put(*others)
    assert refresh() == []
    entrez.put(gone)
    assert refresh() == []
    entrez.remove(gone.pmid)
    assert [refresh(), refresh()] == [[], [gone.pmid]]


@pytest.mark.parametrize(("count", "served"), [(1, 0), (3, 1), (40, 0), (40, 30)])
def test_empty_and_short_replies_delete_nothing_however_often(entrez, cite, refresh, count, served):
    entrez.put(*cite(count)[:served])
    assert [refresh() for _ in range(3)] == [[], [], []]


def test_a_missed_record_stays_due_and_is_asked_for_with_controls(
    entrez, cite, refresh, monkeypatch
):
    gone, *others = cite(3)
    entrez.put(*others)
    monkeypatch.setattr(fetching.lookups, "stale_pmids", lambda *_: [gone.pmid])
    assert [refresh() for _ in range(3)] == [[], [], [gone.pmid]]
    assert [len(request.ids) for request in entrez.requests] == [1, 3, 3]


def test_a_refresh_keeps_to_its_budget_and_takes_the_stalest_first(
    entrez, cite, refresh, monkeypatch
):
    monkeypatch.setattr(fetching, "BATCH_SIZE", 2)
    entrez.put(*cite(4)[1:])
    for days in (7, 0, 0):
        refresh(days, refresh_requests=1)
    assert [r.ids for r in entrez.requests] == [[FIRST, FIRST + 1], [FIRST + 2, FIRST + 3]]


def test_a_file_restores_a_record_that_entrez_lacked_but_not_one_that_nlm_deleted(
    workspace, entrez, cite, refresh
):
    cited = cite(40)
    entrez.put(*cited[2:])
    assert [refresh(), refresh()] == [[], [FIRST, FIRST + 1]]
    import_file(workspace, deletions=[Deletion(FIRST + 1)])
    assert import_file(workspace, *cited[:2]) == ImportCounts(updated=1, unchanged=1)
    result = grade_citing(*cited[:2])
    assert [entry["status"] for entry in result["publications"]] == ["used", "deleted"]


def test_a_pmid_that_was_never_stored_is_not_found_at_once(cli, entrez):
    (result,) = cli.rows("grade", FIRST)
    assert (result["publications"][0]["status"], len(entrez.requests)) == ("not_found", 1)


def test_a_lastingly_unreadable_record_fails_only_the_items_that_cite_it(cli, entrez):
    entrez.put(*records(2))
    entrez.unreadable.add(FIRST)
    bad, good, absent = cli.rows("grade", FIRST, FIRST + 1, FIRST + 2, "--each", code=1)
    statuses = [each["publications"][0]["status"] for each in (bad, good, absent)]
    assert statuses == ["failed", "used", "not_found"]
    assert "cannot be read" in bad["error"]
    entrez.unreadable.clear()
    cli("jobs", "retry", 1)
    assert cli.rows("results", 1)[0]["grade"]


def test_an_unreadable_record_neither_stops_a_refresh_nor_is_deleted(entrez, cite, refresh):
    entrez.put(*cite(3))
    entrez.unreadable.add(FIRST)
    assert [refresh() for _ in range(2)] == [[], []]


def test_a_blocked_address_is_named_and_asked_from_no_more(cli, entrez):
    entrez.put(*records(1))
    entrez.faults.append("blocked")
    (result,) = cli.rows("grade", FIRST, code=1)
    assert "NCBI has blocked" in result["error"]
    assert len(entrez.requests) == 1
