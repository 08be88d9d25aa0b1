"""Watches against the stand-in for NCBI, on good nights and bad."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from evgrade.pubmed.ncbi import search
from evgrade.pubmed.ncbi.links import LinkName
from evgrade.services.records.fetching import entrez_client
from evgrade.services.watches import impact, pubmed_search, screening
from evgrade.services.watches.run import run_watches
from evgrade.store.database import run
from tests.support.commands import write
from tests.support.entrez import FAULTS, LINK_FAULTS, SEARCH_FAULTS
from tests.support.invented.trials import trial
from tests.support.processes import EVGRADE, until
from tests.support.watching import CITED, TRIAL, UNRELATED


def day(number):
    return datetime.now(UTC).date() + timedelta(number)


def announced(cli):
    return sorted(row["pmid"] for row in cli.rows("watch", "news", "--all"))


def accept_and_check(cli):
    [news] = cli.rows("watch", "news")
    assert (news["pmid"], news["alerts"]) == (TRIAL.pmid, ["would change the grade"])
    assert "new evidence" in cli.rows("review")[0]["review_causes"]
    cli("watch", "accept", "gout", TRIAL.pmid, "--by", "Ann")
    assert cli.sql(
        """SELECT previous_grade, model_grade, cause, decided_by, pmid
        FROM reporting.grade_changes JOIN reporting.study_decisions USING (job_id)"""
    ) == [("C", news["grade_if_added"], "citations changed", "Ann", TRIAL.pmid)]


def fail_once(entrez, utility, fault):
    """At the first request of that kind."""
    reply, waiting = entrez.reply, [fault]
    entrez.reply = lambda request, other: reply(
        request, waiting.pop() if waiting and request.utility == utility else other
    )
    return waiting


@pytest.mark.parametrize(
    ("utility", "fault"),
    [("esearch.fcgi", None)]
    + [("esearch.fcgi", fault) for fault in (*SEARCH_FAULTS, "proxy_stream")]
    + [("elink.fcgi", fault) for fault in LINK_FAULTS],
)
def test_a_new_trial_goes_through_the_night_to_a_changed_grade(watched, entrez, utility, fault):
    entrez.put(CITED, TRIAL, UNRELATED)
    waiting = fail_once(entrez, utility, fault)
    assert "1 alert" in watched("nightly").out
    assert waiting == []
    accept_and_check(watched)


def test_it_gets_past_every_passing_fault_and_does_without_links(watched, entrez, monkeypatch):
    entrez.put(TRIAL)
    entrez.retry_after, entrez.links_down = "0", True
    entrez.faults.extend(fault for fault in FAULTS if fault != "stall")
    monkeypatch.setattr("tenacity.wait_exponential.__call__", lambda *_, **__: 0)
    assert "left to the next run" in watched("watch", "run").out
    assert watched.sql("SELECT linked_on FROM item_searches") == [(None,)]
    accept_and_check(watched)


def test_two_schedulers_make_one_look(watched, entrez, service):
    entrez.put(CITED, TRIAL)
    service.worker()
    service.scheduler()
    service.scheduler()
    until(lambda: watched.sql("SELECT 1 FROM reporting.nightly_runs WHERE status = 'done'"))
    assert [request.utility for request in entrez.requests].count("esearch.fcgi") == 1
    accept_and_check(watched)


@pytest.mark.parametrize("command", [("watch", "run"), ("nightly",)])
def test_a_run_that_is_killed_half_way_is_made_up(watched, entrez, service, workspace, command):
    entrez.put(TRIAL)
    entrez.faults.extend([None, "stall"])
    process = service.start(*EVGRADE, *command, EVGRADE_ENTREZ_PATIENCE_SECONDS="600")
    until(lambda: len(entrez.requests) == 2)
    assert entrez.requests[1].ids == [TRIAL.pmid]
    assert "another process" in watched("watch", "run", code=2).err
    service.kill(process)
    until(lambda: not watched.sql("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"))
    assert announced(watched) == []
    with workspace.transaction() as connection:  # a night that died is tried again after a pause
        run(connection, "UPDATE nightly_runs SET started_at = now() - interval '1 hour'")
    watched(*command)
    accept_and_check(watched)


@pytest.mark.parametrize(
    ("module", "name"), [(impact.news, "save"), (screening.watches, "advance")]
)
def test_a_run_that_dies_later_announces_once(watched, entrez, workspace, module, name):
    entrez.put(TRIAL)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(module, name, lambda *_: 1 / 0)
        run_watches(workspace)
    watched("watch", "run")
    accept_and_check(watched)


def test_failed_and_missed_nights_are_made_up(watched, entrez, workspace):
    entrez.put(TRIAL)
    entrez.dates["crdt"][TRIAL.pmid] = day(5)
    assert run_watches(workspace, today=day(1)).news == 0
    entrez.faults.append("blocked")
    asked = len(entrez.requests)
    [failure] = run_watches(workspace, today=day(10)).failures
    assert ("blocked" in failure, len(entrez.requests)) == (True, asked + 1)
    entrez.down = True
    assert run_watches(workspace, today=day(20)).failures
    assert watched.rows("watch", "list")[0]["searched_on"] == str(day(1))
    entrez.down = False
    assert [run_watches(workspace, today=day(n)).alerts for n in (30, 30, 31)] == [1, 0, 0]
    accept_and_check(watched)


def test_the_budget_holds_and_the_next_run_goes_on(watched, entrez, monkeypatch):
    cli = watched
    cli.store(UNRELATED)
    cli("grade", write("more.csv", f"id,pmids\nsugar,{UNRELATED.pmid}\n"), "--offline")
    cli("watch", "add", "sugar")
    entrez.put(TRIAL, newer := replace(UNRELATED, pmid=900000014, doi=None))
    monkeypatch.setattr(pubmed_search, "_ITEMS_PER_SEARCH", 1)
    monkeypatch.setenv("EVGRADE_WATCH_REQUESTS", "2")
    assert "budget of 2 requests is spent" in cli("watch", "run").out
    assert (announced(cli), len(entrez.requests)) == ([TRIAL.pmid], 2)
    cli("watch", "run")
    assert (announced(cli), len(entrez.requests)) == ([TRIAL.pmid, newer.pmid], 4)


def test_a_search_past_the_cap_is_split_down_to_days(entrez, workspace, monkeypatch):
    monkeypatch.setattr("evgrade.services.records.fetching._GAP_SECONDS", 0.001)
    entrez.hits["gout"] = pmids = range(900100000, 900112000)
    entrez.dates["crdt"] = {pmid: day(pmid % 5) for pmid in pmids}
    with entrez_client(workspace) as client:
        parts = [found for _, found in search.search_days(client, "gout", day(0), day(4))]
    assert sorted(pmid for part in parts for pmid in part.pmids) == list(pmids)
    assert not any("retstart" in request.params for request in entrez.requests)


def test_a_night_past_the_cap_is_split_and_loses_no_hit(watched, entrez, workspace, monkeypatch):
    for module in (search, pubmed_search):
        monkeypatch.setattr(module, "MOST_HITS", 1)
    entrez.put(CITED, TRIAL)
    entrez.dates["crdt"][TRIAL.pmid] = day(1)
    look = run_watches(workspace, today=day(1))
    assert (look.alerts, list(look.notes)) == (1, [])
    accept_and_check(watched)


def test_a_warning_beside_a_result_is_no_failure(watched, entrez):
    entrez.put(CITED, TRIAL)
    entrez.unknown_phrases.add("[tiab]")
    assert "1 alert" in watched("nightly").out
    accept_and_check(watched)


def test_a_single_day_past_the_cap_is_told(watched, entrez, monkeypatch):
    for module in (search, pubmed_search):
        monkeypatch.setattr(module, "MOST_HITS", 1)
    entrez.put(TRIAL, replace(TRIAL, pmid=900000014, doi=None))
    assert f"has 2 hits on {day(0)}, of which PubMed gives 1" in watched("watch", "run").out
    accept_and_check(watched)


def test_a_persons_query_makes_news_of_what_is_created_or_indexed(watched, entrez):
    cli, indexed = watched, trial(900000014, "rest", "sprains")
    entrez.put(UNRELATED, indexed)
    entrez.hits["uric acid[mh]"] = entrez.hits["velmarin AND acid"] = [UNRELATED.pmid, indexed.pmid]
    entrez.dates = {"crdt": {indexed.pmid: day(-90)}, "mhda": {indexed.pmid: day(0)}}
    entrez.unknown_phrases.add("velmarin")
    said = cli("watch", "add", "gout", "--query", "velmarin AND acid").err
    assert "PubMed warns: PhraseNotFound: velmarin" in said
    assert "does not know all of the query" in cli("watch", "run").out
    assert "velmarin" in cli.rows("watch", "list")[1]["problem"]
    assert announced(cli) == []
    cli("watch", "add", "gout", "--query", "uric acid[mh]")
    assert "0 alerts, 2 quiet" in cli("watch", "run").out
    assert "0 alerts, 0 quiet" in cli("watch", "run").out
    assert announced(cli) == [UNRELATED.pmid, indexed.pmid]


def test_a_later_link_is_followed(watched, entrez, workspace):
    older = replace(TRIAL, pmid=900000005, doi=None)
    entrez.put(older, TRIAL)
    entrez.dates["crdt"] = dict.fromkeys((older.pmid, TRIAL.pmid), day(-90))
    entrez.links[LinkName.SIMILAR] = {CITED.pmid: [older.pmid]}
    assert run_watches(workspace).news == 0
    entrez.links[LinkName.CITING] = {CITED.pmid: [TRIAL.pmid]}
    run_watches(workspace, today=day(7))
    accept_and_check(watched)


def test_a_quoted_phrase_that_pubmed_dropped_is_told_and_its_hits_are_no_news(watched, entrez):
    query = '"velmarin levels" AND acid'
    entrez.put(UNRELATED)
    entrez.hits[query] = [UNRELATED.pmid]
    entrez.unknown_quotations.add('"velmarin levels"')
    watched("watch", "add", "gout", "--query", query)
    assert "does not know all of the query" in watched("watch", "run").out
    assert "velmarin levels" in watched.rows("watch", "list")[1]["problem"]
    assert announced(watched) == []
