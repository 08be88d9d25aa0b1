"""Jobs that read with a language model, against the stand-in."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import docx
import pytest

import evgrade
from evgrade.pubmed.publication import Publication, Section
from evgrade.readers.llm.examination import known_cases
from evgrade.services.grading import regrading
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.workspace import open_workspace
from tests.support.chat import KEY, findings, plain_answer, stance
from tests.support.commands import write
from tests.support.processes import until

ONE, TWO, THREE = 900000001, 900000002, 900000003
CLAIM = "Zorvane1 prevents deaths after a stroke."
LLM = ("--offline", "--reader", "llm")


def trial(pmid, more=""):
    drug = f"Zorvane{pmid % 10}"
    text = (
        f"In this double-blind trial with concealed allocation, 2400 adults with a stroke were "
        f"randomised to {drug} or placebo, and analysed by intention to treat. The primary "
        f"outcome was death. {drug} reduced deaths, and lowered blood pressure.{more}"
    )
    types = ("Randomized Controlled Trial",)
    return Publication(
        pmid, f"{drug} after stroke.", (Section("", "", text),), publication_types=types
    )


@pytest.fixture
def items(chat, cli):
    cli.store(trial(ONE), trial(TWO), trial(THREE))
    rows = f"id,pmids,recommendation,grade\na,{ONE},{CLAIM} (SOR: A),A\nb,{TWO} {THREE},,\n"
    return write("items.csv", rows)


def by_id(rows):
    return {row["id"]: row for row in rows}


def finding_surrogates(request):
    if request.kind == "findings" and "Zorvane1" in request.message:
        return findings(outcome_type=("disease_oriented", "lowered blood pressure"))
    return plain_answer(request)


def test_nothing_is_sent_unless_each_submission_chooses_it(chat, cli, items, monkeypatch):
    cli("grade", items, "--offline")
    cli("regrade", "--offline")
    assert not chat.requests
    cli("grade", items, *LLM)
    chat.requests.clear()
    assert {row["reader"] for row in cli.rows("grade", items, "--offline")} == {"builtin"}
    cli.store(trial(ONE, " Changed."))
    cli("regrade", "--offline")
    assert not chat.requests

    monkeypatch.delenv("EVGRADE_READER_URL")
    assert "EVGRADE_READER_URL" in cli("grade", items, *LLM, code=2).err


def test_a_job_states_its_cost_and_pays_once(chat, cli, items):
    told = cli("grade", items, *LLM).err
    assert f"at most 4 requests to stand-in at {chat.url}" in told
    [job] = cli.rows("jobs", "show", 1)
    assert (job["requests_needed"], job["requests"], len(chat.requests)) == (4, 4, 4)
    assert f"4 requests to stand-in used {job['tokens']:,} tokens" in told
    assert job["tokens"] > 6000
    assert [each["claim"] for each in chat.sent("claim")] == [CLAIM]
    assert all(
        set(each) == {"title", "publication_types", "abstract"} for each in chat.sent("findings")
    )

    assert "at most 0 requests" in cli("grade", items, *LLM, "--collection", "again").err
    cli.store(replace(trial(ONE), mesh=("Stroke",)))  # a new content, with the same text
    [result, _] = cli.rows("grade", items, *LLM)
    assert (result["reader"], result["support"], len(chat.requests)) == ("llm", "supported", 4)
    assert result["appraiser"].startswith("stand-in (prompts 1")


def test_a_disagreement_raises_doubt_is_listed_and_yields_to_a_person(chat, cli, items):
    chat.answer = finding_surrogates
    cli("models", "promote", "sort-rules")
    assert by_id(cli.rows("grade", items, "--offline"))["a"]["grade"] == "A"
    assert by_id(cli.rows("grade", items, *LLM))["a"]["grade"] == "C"
    [(doubt, p_c)] = cli.sql("SELECT doubt, p_c FROM predictions WHERE job_id = 2 AND position = 0")
    assert doubt > 1 - p_c + 0.05

    listed = {row["finding"]: row for row in cli.rows("reader", "compare", 2)}
    assert listed["outcome_type"] == {
        **{"id": "a", "pmid": ONE, "finding": "outcome_type", "builtin": "patient_oriented"},
        **{"llm": "disease_oriented", "builtin_grade": "A", "llm_grade": "C"},
        "quote": "Zorvane1 reduced deaths, and lowered blood pressure.",
    }
    cli("report", 2, "-o", "report.html")
    cli("report", 2, "-o", "audit.docx")
    audit = " ".join(each.text for each in docx.Document("audit.docx").paragraphs)
    for text in (Path("report.html").read_text(), audit):
        assert "A language model, stand-in (prompts" in text
    assert list(listed.values()) == evgrade.compare_readers(2)
    assert "not read by a language model" in cli("reader", "compare", 1, code=2).err

    cli("findings", "set", ONE, "outcome_type", "patient_oriented")
    current = "SELECT reader, grade FROM reporting.current_grades WHERE item_id = 'a'"
    assert cli.sql(current) == [("llm", "A")]
    assert len(chat.requests) == 4


def test_two_flaws_that_count_only_together_are_a_doubt_too(chat, cli, items):
    flawed = findings(blinding=("not_met", "double-blind"), concealment=("not_met", "concealed"))
    chat.answer = lambda request: flawed
    cli("models", "promote", "sort-rules")
    [result] = cli.rows("grade", ONE, *LLM)
    assert result["grade"] == "B"
    assert "By the built-in reader's findings, the grade is A" in result["reason"]


def test_a_regrade_keeps_each_item_s_reader_and_sends_no_new_wording(chat, cli, items):
    cli("grade", items, *LLM)
    cli("grade", write("more.csv", f"id,pmids\nc,{ONE}\n"), "--offline", "--collection", "items")
    with open_workspace() as workspace, workspace.transaction() as connection:
        connection.exec_driver_sql(
            "UPDATE items SET recommendation = 'Zorvane2 reduces deaths.' WHERE name = 'b'"
        )
    cli.store(trial(ONE, " Changed."))
    chat.requests.clear()
    cli("regrade", "--offline")

    rows = by_id(cli.rows("results", 3) + cli.rows("results", 4))
    assert [rows[name]["reader"] for name in "abc"] == ["llm", "llm", "builtin"]
    assert "The built-in checker, not the language model" in rows["b"]["support_reason"]
    assert [each["claim"] for each in chat.sent("claim")] == [CLAIM]
    assert len(chat.sent("findings")) == 1


def test_stored_readings_serve_a_regrade_where_no_model_is_set_up(chat, cli, items, monkeypatch):
    cli("grade", items, *LLM)
    monkeypatch.delenv("EVGRADE_READER_URL")
    monkeypatch.delenv("EVGRADE_READER_MODEL")
    cli("regrade", "--offline")
    assert {row["reader"] for row in cli.rows("results", 2)} == {"llm"}


def test_a_bad_answer_fails_only_its_own_item_until_a_retry(chat, cli, items):
    chat.answer = lambda asked: "refusal" if "Zorvane2" in asked.message else plain_answer(asked)
    results = by_id(cli.rows("grade", items, *LLM, code=1))
    assert results["a"]["grade"]
    assert (results["b"]["grade"], results["b"]["error"]) == (None, "The model refused to answer.")

    chat.answer = plain_answer
    cli("jobs", "retry", 1)
    assert all(row["grade"] for row in cli.rows("results", 1))
    assert len(chat.requests) == 5


@pytest.mark.parametrize("kind", ["findings", "claim"])
def test_an_outage_fails_and_is_never_filled_by_the_built_in_reader(chat, cli, items, kind):
    chat.answer = lambda asked: "server_error" if asked.kind == kind else plain_answer(asked)
    failed = cli("grade", items, *LLM, "--format", "jsonl", code=1)
    first = json.loads(failed.out.splitlines()[0])
    assert (bool(first["grade"]), first["support"]) == (kind == "claim", None)
    assert "is not available (HTTP 500" in failed.err
    tables = ("jobs", "failures", "claim_checks", "reader_requests")
    stored = [cli.sql(f"SELECT CAST(t AS text) FROM {table} t") for table in tables]
    assert KEY not in f"{failed} {stored}"

    chat.answer = plain_answer
    cli("jobs", "retry", 1)
    assert cli.rows("results", 1)[0]["support"] == "supported"


def test_the_budget_is_never_overspent(chat, cli, items, monkeypatch):
    monkeypatch.setenv("EVGRADE_READER_DAILY_TOKENS", "9000")
    assert "budget of 9,000 tokens" in cli("grade", items, *LLM, code=1).err
    assert len(chat.requests) == 2
    assert 0 < cli.rows("jobs", "show", 1)[0]["tokens"] <= 9000

    with open_workspace() as workspace, workspace.transaction() as connection:
        connection.exec_driver_sql(
            "UPDATE reader_requests SET sent_at = sent_at - interval '1 day'"
        )
    cli("jobs", "retry", 1)
    assert len(chat.requests) == 4


def test_all_processes_share_the_limit_on_concurrency(chat, cli, items, monkeypatch):
    monkeypatch.setenv("EVGRADE_READER_CONCURRENCY", "2")
    chat.go.clear()
    with ThreadPoolExecutor() as pool:
        graded = [
            pool.submit(evgrade.grade, pmid, reader="llm", collection=str(pmid))
            for pmid in (ONE, TWO, THREE)
        ]
        until(lambda: chat.open == 2 and cli.sql("SELECT count(*) FROM reading_leases") == [(3,)])
        with pytest.raises(AssertionError):
            until(lambda: chat.open > 2, seconds=0.6)
        chat.go.set()
    assert all(each.result()[0]["grade"] for each in graded)


def test_a_web_request_leaves_the_asking_to_the_workers(chat, cli, items):
    cli("grade", items, *LLM)
    cli.store(trial(ONE, " Changed."))
    with open_workspace() as opened:
        workspace = replace(opened, serves_pages=True)
        [job_id] = regrading.create_regrading_jobs(
            workspace, None, only_changed=True, offline=True, foreground=True
        )
        job = run_in_foreground(workspace, job_id)
    assert (job.status, job.foreground, len(chat.requests)) == ("queued", False, 4)


def test_workers_survive_a_kill_and_wait_for_tomorrow_s_budget(chat, cli, items, service):
    chat.go.clear()
    cli("submit", items, *LLM)
    service.worker("--queue", "grade,features,claims")
    until(lambda: "No worker is serving the queue “reader”" in cli("jobs", "show", 1).out)
    assert not chat.requests

    doomed = service.worker("--queue", "reader")
    until(lambda: chat.open == 3)
    service.kill(doomed)
    chat.go.set()
    service.worker("--queue", "reader", EVGRADE_READER_DAILY_TOKENS="40000")
    cli("jobs", "wait", 1, "--timeout", 90)
    assert [row["support"] for row in cli.rows("results", 1)] == ["supported", None]
    assert len(chat.requests) == 7

    cli.store(trial(900000004))
    with open_workspace() as workspace, workspace.transaction() as connection:
        connection.exec_driver_sql("UPDATE reader_requests SET tokens = 9000")
    cli("submit", 900000004, *LLM)
    until(lambda: "tokens for today are spent" in cli("jobs", "show", 2).out)
    assert len(chat.requests) == 7
    assert KEY not in service.logs()


def knowing(request):
    """Gives the known answers, each with the whole abstract as its quotation."""
    case = next(each for each in known_cases() if each.question.message == request.message)
    text = max((each.text for each in case.record.sections), key=len)
    if case.claim:
        return stance(case.expected["stance"], text)
    stated = {name: (value, text) for name, value in case.expected.items() if value}
    return findings(**stated)


def test_the_check_passes_only_a_model_that_reads_well(chat, cli):
    turned_down = cli("reader", "check", code=1).out
    assert "stand-in is not good enough" in turned_down
    assert "design is rct, but it gave none" in turned_down

    chat.answer = knowing
    assert "stand-in is good enough" in cli("reader", "check").out

    chat.answer = lambda request: "wrong_key"
    assert "could not be checked" in evgrade.check_reader()["verdict"]
