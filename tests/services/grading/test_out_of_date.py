"""No output passes off an out-of-date grade as current, and such grades are made again."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import docx
import psycopg
import pytest

import evgrade
from evgrade.pubmed.publication import Deletion
from tests.support.commands import write
from tests.support.invented.records import invented, to_xml
from tests.support.processes import until
from tests.support.web import Site

TRIAL, OPINION = invented(900_000_001), invented(900_000_002, "narrative_review")
RETRACTED = replace(TRIAL, publication_types=("Retracted Publication",))
CAUSE = "grade out of date"
CURRENT = """SELECT item_id, model_grade, 'grade out of date' = ANY(review_causes)
    FROM reporting.current_grades ORDER BY 1"""
REGRADED = [("both", "C", False), ("one", None, False), ("other", "C", False)]


@pytest.fixture
def graded(cli):
    cli.store(TRIAL, OPINION)
    items = f"one {TRIAL.pmid}\nboth {TRIAL.pmid} {OPINION.pmid}\nother {OPINION.pmid}\n"
    cli("grade", write("guide.txt", items), "--offline")
    return cli


@pytest.fixture
def site(graded):
    with Site() as running:
        yield running


@pytest.fixture
def retract(database):
    """As an import does that is killed before it has regraded anything."""

    def retract():
        with psycopg.connect(database) as connection:
            connection.execute(
                "UPDATE publications SET state = 'retracted', withdrawn_at = now() WHERE pmid = %s",
                (TRIAL.pmid,),
            )

    return retract


def changes(results):
    return {each["id"]: [tuple(c.values()) for c in each["out_of_date"]] for each in results}


def word_text(content):
    document = docx.Document(io.BytesIO(content))
    cells = (cell for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join(each.text for each in (*document.paragraphs, *cells))


@pytest.mark.parametrize("how", ["command", "python", "page", "with a bad file", "with grade"])
def test_importing_a_retraction_regrades_at_once(graded, site, how):
    Path("news.xml").write_bytes(to_xml([RETRACTED]))
    if how == "command":
        graded("import", "news.xml")
    elif how == "python":
        evgrade.import_records("news.xml")
    elif how == "page":
        files = {"records": ("news.xml", Path("news.xml").read_bytes())}
        site.client("editor").post(
            "/submit", data={"pasted": "900000002", "offline": 1}, files=files
        )
    elif how == "with a bad file":
        graded("import", "news.xml", write("bad.xml", "no records"), code=2)
    else:
        graded("grade", OPINION.pmid, "--records", "news.xml", "--offline")
    assert [row for row in graded.sql(CURRENT) if row[0] in ("one", "both", "other")] == REGRADED


def test_an_earlier_job_says_for_ever_what_has_changed_since(graded):
    graded.store(RETRACTED)
    graded("regrade", "--changed", "--offline")
    results = graded.rows("results", 1)
    assert [CAUSE in each["review_causes"] for each in results] == [True, True, False]
    retracted = [(TRIAL.pmid, "retracted")]
    assert changes(results) == {"one": retracted, "both": retracted, "other": []}
    assert changes(evgrade.results(1)) == changes(results)
    assert changes(graded.rows("results", 2)) == {"one": [], "both": []}
    history = "SELECT job_id, out_of_date FROM reporting.grade_history WHERE item_id = 'one'"
    assert dict(graded.sql(history)) == {1: [{"pmid": TRIAL.pmid, "cause": "retracted"}], 2: []}
    assert "retracted since" in graded("results", 1).out
    as_user = evgrade.query(history)  # with fewer rights than the tests' own queries
    assert {row["job_id"]: row["out_of_date"] for row in as_user} == dict(graded.sql(history))


@pytest.mark.parametrize("earlier_job", [True, False])
def test_every_download_tells_of_a_retraction_that_the_grade_does_not_know(
    graded, site, retract, earlier_job
):
    retract()
    if earlier_job:
        graded("regrade", "--changed", "--offline")

    def download(name):
        return site.client("viewer").get(f"/jobs/1/downloads/{name}?original={earlier_job}")

    audit = word_text(download("audit.docx").content)
    assert "Retracted work: cited for 2 items" in audit
    assert "2 grades are out of date" in audit
    report = download("report.html").text
    assert "<dt>Cite retracted work</dt><dd>2</dd>" in report
    assert "2 grades are out of date" in report
    first = next(csv.DictReader(io.StringIO(download("results.csv").content.decode("utf-8-sig"))))
    assert (first["needs_review"], first["out_of_date"]) == ("true", f"{TRIAL.pmid}: retracted")
    assert "deciding" not in first["studies"]
    study = json.loads(download("studies.jsonl").text.splitlines()[0])
    assert "retracted since" in study["note"]
    assert study["out_of_date"] == f"{TRIAL.pmid}: retracted"
    assert "KW  - Retracted Publication" in download("studies.ris").text


def test_every_list_count_view_and_reply_has_the_cause_until_the_regrade(graded, site, retract):
    graded("labels", "set", "both", "B")
    retract()
    api, pages = site.api("viewer"), site.client("viewer")
    assert [flagged for *_, flagged in graded.sql(CURRENT)] == [True, True, False]
    retracted = [(TRIAL.pmid, "retracted")]
    expected = {"one": retracted, "both": retracted}
    view = "SELECT item_id AS id, out_of_date FROM reporting.current_grades WHERE needs_review"
    assert changes(graded.rows("sql", view)).items() >= expected.items()
    assert changes(graded.rows("review")).items() >= expected.items()
    assert changes(api.get("items", params={"cause": CAUSE}).json()["items"]) == expected
    assert changes([item := api.get("items/1").json()]) == {"one": retracted}
    assert (item["withdrawn_since"], item["needs_review"]) == ([TRIAL.pmid], True)
    assert changes(api.get("jobs/1/results").json()["results"]) == expected | {"other": []}
    assert api.get("collections").json()["collections"][0]["to_review"] >= 2
    assert pages.get("/items").text.count(f">{CAUSE}</span>") == 2
    assert "2 grades are out of date" in graded("review").err
    graded("regrade", "--changed", "--offline")
    assert graded.sql(CURRENT) == REGRADED
    assert api.get("items", params={"cause": CAUSE}).json()["items"] == []


def test_an_earlier_jobs_count_of_citations_has_those_retracted_since(graded, retract):
    retract()
    assert "0 retracted when graded; 2 retracted since." in graded("results", "1").err


def test_the_filter_finds_every_item_that_cites_retracted_work(graded, site, retract):
    graded("labels", "set", "both", "B")
    retract()

    def found():
        reply = site.api("viewer").get("items", params={"cause": "retracted citation"})
        return [each["id"] for each in reply.json()["items"]]

    assert found() == ["one", "both"]
    card = site.client("viewer").get("/items/1").text.partition('class="study-standing"')[2]
    standing = card.partition("</p>")[0]
    assert "retracted since" in standing
    assert "deciding" not in standing
    graded("regrade", "--changed", "--offline")
    graded("labels", "set", "both", "C")  # in sight of the retraction, so it leaves review
    assert found() == ["one", "both"]


def test_a_wide_correction_flags_its_items_and_a_cancelled_regrade_is_taken_up_again(
    graded, service, site, monkeypatch
):
    from evgrade.web.api import findings

    monkeypatch.setattr(findings, "REGRADED_AT_ONCE", 1)
    api = site.api("reviewer")
    seen = api.get(f"studies/{TRIAL.pmid}").json()["seen"]
    asked = {"value": "true", "seen": seen}
    (job,) = api.put(f"studies/{TRIAL.pmid}/findings/excluded", json=asked).json()["job_ids"]
    assert [flagged for *_, flagged in graded.sql(CURRENT)] == [True, True, False]
    graded("jobs", "cancel", job)
    assert changes([api.get("items/1").json()]) == {"one": [(TRIAL.pmid, "finding corrected")]}
    service.worker()
    until(lambda: graded.sql(CURRENT) == REGRADED)
    assert len(graded.rows("jobs", "list")) == 3


def test_importing_again_finishes_the_regrade_that_was_lost(graded, retract):
    retract()
    graded.store(OPINION)
    assert graded.sql(CURRENT) == REGRADED


def test_a_deletion_a_reinstatement_and_a_correction_are_causes_too(graded, database):
    graded.store(deletions=[Deletion(OPINION.pmid)])
    assert changes(graded.rows("results", 1))["other"] == [(OPINION.pmid, "deleted")]
    with psycopg.connect(database) as connection:
        connection.execute("UPDATE publications SET state = 'present', withdrawn_at = NULL")
    assert changes(graded.rows("results", 1))["other"] == []
    assert changes(graded.rows("results", 2))["other"] == [(OPINION.pmid, "reinstated")]
    evgrade.set_finding(TRIAL.pmid, "level", 3, by="Ann")
    assert changes(graded.rows("results", 1))["one"] == [(TRIAL.pmid, "finding corrected")]
    evgrade.withdraw_finding(TRIAL.pmid, "level", by="Ann")
    assert changes(graded.rows("results", 1))["one"] == []


def test_a_dry_run_and_an_earlier_draft_go_out_of_date_too(graded):
    graded("grade", write("tried.txt", f"new {TRIAL.pmid}\n"), "--model", "sort-rules", "--offline")
    graded("grade", write("guide.txt", f"one {OPINION.pmid}\n"), "--offline")
    graded.store(RETRACTED)
    assert changes(graded.rows("results", 2)) == {"new": [(TRIAL.pmid, "retracted")]}
    assert changes(graded.rows("results", 1))["one"] == [(TRIAL.pmid, "retracted")]


def test_a_doi_that_turns_out_to_name_a_retracted_paper_is_regraded(cli):
    cli.store(OPINION)
    cli("grade", write("guide.txt", f"one {OPINION.pmid} {TRIAL.doi}\n"), "--offline")
    cli.store(RETRACTED)
    assert changes(cli.rows("results", 1)) == {"one": [(TRIAL.pmid, "retracted")]}
    (result,) = cli.rows("results", 2)
    assert (result["out_of_date"], result["publications"][1]["status"]) == ([], "retracted")


def test_a_retraction_that_comes_while_an_item_is_being_graded_is_not_missed(
    cli, retract, monkeypatch
):
    from evgrade.services.grading.engine import GradingEngine

    grade = GradingEngine.grade

    def grade_then_retract(*arguments, **options):
        monkeypatch.setattr(GradingEngine, "grade", grade)
        predicted = grade(*arguments, **options)
        retract()
        return predicted

    monkeypatch.setattr(GradingEngine, "grade", grade_then_retract)
    cli.store(TRIAL)
    (result,) = cli.rows("grade", write("guide.txt", f"one {TRIAL.pmid}\n"), "--offline")
    assert CAUSE in result["review_causes"]
    assert [flagged for *_, flagged in cli.sql(CURRENT)] == [True]


def test_an_item_whose_records_are_being_fetched_is_left_to_that_job(cli, entrez, service):
    late = invented(900_000_003, "cohort")
    entrez.put(late)
    cli.store(TRIAL)
    cli("grade", write("guide.txt", f"one {TRIAL.pmid} {late.pmid}\n"), "--offline")
    job = cli("submit", "guide.txt").out.strip()
    cli.store(RETRACTED)
    cli("regrade", "--changed", "--offline")
    service.worker()
    cli("jobs", "wait", job, "--timeout", 120)
    cited = "SELECT pmid, status FROM reporting.item_publications ORDER BY 1"
    assert cli.sql(cited) == [(TRIAL.pmid, "retracted"), (late.pmid, "used")]


def test_a_regrade_that_fails_is_not_queued_again_and_again(grading, retract, monkeypatch):
    from evgrade.services.grading.engine import GradingEngine
    from evgrade.services.grading.regrading import regrade_out_of_date

    grading.store(TRIAL)
    grading.grade({"one": [TRIAL.pmid]})
    retract()
    with monkeypatch.context() as broken:
        broken.setattr(GradingEngine, "grade", None)
        assert [regrade_out_of_date(grading.workspace).items for _ in range(2)] == [1, 0]
    assert [flagged for *_, flagged in grading.sql(CURRENT)] == [True]
    assert grading.regrade(only_changed=True) == 1
    assert grading.sql(CURRENT) == [("one", None, False)]
