"""What is concluded when Entrez leaves a record out, sends it malformed, or blocks us."""

import pytest

from evgrade.pubmed.publication import Deletion
from tests.support.invented.evidence import FIRST, records


@pytest.fixture
def cite(cli):
    def store_and_grade(count):
        cli.store(*(cited := records(count)))
        cli("grade", *(each.pmid for each in cited))
        return cited

    return store_and_grade


def refresh(cli, days=0):
    """Gives the PMIDs that then count as deleted."""
    cli("refresh", "--older-than", days)
    rows = cli.sql("SELECT pmid FROM reporting.item_publications WHERE status = 'deleted'")
    return sorted(pmid for (pmid,) in rows)


def test_a_record_is_deleted_by_its_second_miss_in_a_row(cli, entrez, cite):
    gone, *others = cite(3)
    entrez.put(*others)
    assert refresh(cli) == []
    entrez.put(gone)
    assert refresh(cli) == []
    entrez.remove(gone.pmid)
    assert refresh(cli) == []
    assert refresh(cli) == [gone.pmid]


@pytest.mark.parametrize(("count", "served"), [(1, 0), (3, 1), (40, 0), (40, 30)])
def test_empty_and_short_replies_delete_nothing_however_often(cli, entrez, cite, count, served):
    entrez.put(*cite(count)[:served])
    assert [refresh(cli) for _ in range(3)] == [[], [], []]


def test_a_missed_record_stays_due_and_is_judged_beside_sound_ones(cli, entrez, cite, monkeypatch):
    gone, *others = cite(3)
    entrez.put(*others)
    with monkeypatch.context() as due:
        due.setattr("evgrade.store.records.lookups.stale_pmids", lambda *_: [gone.pmid])
        assert [refresh(cli) for _ in range(3)] == [[], [], [gone.pmid]]
    assert [len(request.ids) for request in entrez.requests] == [1, 3, 3]


def test_a_refresh_keeps_to_its_budget_and_takes_the_stalest_first(cli, entrez, cite, monkeypatch):
    monkeypatch.setattr("evgrade.services.records.fetching.BATCH_SIZE", 2)
    monkeypatch.setenv("EVGRADE_REFRESH_REQUESTS", "1")
    entrez.put(*cite(4)[1:])
    assert "Checked 0 records" in cli("refresh").out
    refresh(cli)
    refresh(cli)
    assert [r.ids for r in entrez.requests] == [[FIRST, FIRST + 1], [FIRST + 2, FIRST + 3]]


def test_a_file_restores_a_record_that_entrez_lacked_but_not_one_that_nlm_deleted(
    cli, entrez, cite
):
    cited = cite(40)
    entrez.put(*cited[2:])
    assert [refresh(cli), refresh(cli)] == [[], [FIRST, FIRST + 1]]
    cli.store(deletions=[Deletion(FIRST + 1)])
    assert "1 updated, 1 unchanged" in cli.store(*cited[:2])
    (result,) = cli.rows("grade", FIRST, FIRST + 1)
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


def test_an_unreadable_record_neither_stops_a_refresh_nor_is_deleted(cli, entrez, cite):
    entrez.put(*cite(3))
    entrez.unreadable.add(FIRST)
    assert [refresh(cli) for _ in range(2)] == [[], []]


def test_a_blocked_address_is_named_and_asked_from_no_more(cli, entrez):
    entrez.put(*records(1))
    entrez.faults.append("blocked")
    (result,) = cli.rows("grade", FIRST, code=1)
    assert "NCBI has blocked" in result["error"]
    assert len(entrez.requests) == 1
