"""What each release stored opens whole after an upgrade, and goes on working.

Stored values are held exactly. New grades are held only to what no later appraiser may change.
"""

import json
import re
from operator import itemgetter

import pytest

from evgrade.graders.explanations import grade_items
from evgrade.graders.registry import load_grader
from evgrade.graders.study_table import prepare_studies
from evgrade.inputs.citations import parse_citations
from tests.released import interface, snapshots, stored
from tests.support.invented.evidence import teachable
from tests.support.invented.examples import invented_examples
from tests.support.invented.records import invented
from tests.support.web import Site

# A later release may bring packaged models of its own.
MAY_GAIN_ROWS = ("models list", "sql SELECT * FROM reporting.model_metrics")
# An upgrade may restore these records' withdrawals.
MAY_CHANGE = (stored.LOST_RETRACTION, stored.LOST_DELETION)
LATEST = stored.FILES / stored.RELEASES[-1]
only_latest = pytest.mark.parametrize("release", stored.RELEASES[-1:])


@pytest.fixture(params=stored.RELEASES)
def release(request):
    return request.param


def as_released(now, was):
    """`now` without the fields that it has gained since."""
    if isinstance(now, dict) and isinstance(was, dict):
        if "seen" in now:  # the token has gained the latest decision of each kind
            now = now | {"seen": re.sub("_[a-z]+[0-9]+", "", now["seen"])}
        if "earlier appraiser" in (now.get("caution") or ""):  # a later reader dates its figures
            now = now | {"caution": was.get("caution")}
        return {name: as_released(now[name], was[name]) for name in was if name in now}
    if isinstance(now, list) and isinstance(was, list) and len(now) == len(was):
        return [as_released(*pair) for pair in zip(now, was, strict=True)]
    return now


def unordered(rows, columns):
    kept = (row for row in rows if row.get("pmid") not in MAY_CHANGE)
    return sorted(json.dumps([row.get(name, "gone") for name in columns]) for row in kept)


def as_if_current(row):
    """The row without the marks of being out of date, which 0.2.0 did not show."""
    if row.get("out_of_date") and "review_causes" in row:
        causes = [cause for cause in row["review_causes"] if cause != "grade out of date"]
        return row | {"review_causes": causes, "needs_review": bool(causes)}
    if row.get("out_of_date") and "note" in row:
        return row | {
            "note": re.sub("^[a-z ]+ since it was graded(; )?", "", row["note"] or "") or None
        }
    return row


def with_parsed_citations(row):
    """The row with what its `pmids` mean, since a source without a PMID is now spelt otherwise."""
    return row | {"pmids": repr(parse_citations(row["pmids"]))}


def without_disputes(row):
    """The row without disputes of its claimed grade, which earlier releases raised more often."""
    if "review_causes" not in row:
        return row
    causes = [cause for cause in row["review_causes"] if cause != "claimed grade disputed"]
    return (
        row
        | {"review_causes": causes}
        | ({"needs_review": bool(causes)} if "needs_review" in row else {})
    )


def test_an_earlier_prediction_gets_a_range_and_is_disputed_only_above_it(released):
    query = "SELECT * FROM reporting.current_grades WHERE model_grade IS NOT NULL"
    rows = released.rows("sql", query)
    for row in rows:
        letters, claimed = row["grade_range"], row["claimed_grade"]
        assert {row["model_grade"], row["rules_grade"]} - {None} <= set(letters)
        above = bool(claimed and claimed < letters[0] and not row["human_grade"])
        assert ("claimed grade disputed" in row["review_causes"]) == above
    assert len({tuple(row["grade_range"]) for row in rows}) > 1
    miscounted = """SELECT (SELECT sum(items) FROM tallies WHERE needs_review)
        - (SELECT count(*) FROM item_states WHERE needs_review) AS items"""
    assert released.sql(miscounted) == [(0,)]


def test_every_result_label_and_view_row_is_as_it_was(released, release):
    for reading in stored.readings(release):
        command, was = " ".join(map(str, reading["arguments"])), reading["rows"]
        now = list(map(as_if_current, stored.read(released, reading["arguments"], reading["code"])))
        now, was = (list(map(without_disputes, rows)) for rows in (now, was))
        if command.startswith("review"):  # which puts what is out of date first
            now, was = (
                sorted(
                    (with_parsed_citations(row) for row in rows if row["review_causes"]),
                    key=itemgetter("collection", "id"),
                )
                for rows in (now, was)
            )
        if command in MAY_GAIN_ROWS:
            now = [row for row in now if row["model"] in {each["model"] for each in was}]
        if command.startswith("sql"):
            assert unordered(now, was[0]) == unordered(was, was[0]), command
        else:
            assert as_released(now, was) == was, command


def test_reporting_columns_are_kept(released):
    assert not interface.breaks(snapshots.load("interface/views"), interface.views(released))


def assert_graded(result, model):
    assert (result["status"], result["model"]) == ("graded", model)
    chances = result["probabilities"]
    assert list(chances) == ["A", "B", "C"] and min(chances.values()) >= 0
    assert sum(chances.values()) == pytest.approx(1, abs=0.005)
    assert result["model_grade"] in chances and result["reason"]


def test_a_model_trained_by_the_release_still_knows_its_house_style(released):
    unseen, lines = teachable(12, first=900_004_001)
    released.store(*unseen)
    for model in ("mine", "svm", "retrained@1"):
        assert_knows_house_style(released, model, lines)


def assert_knows_house_style(released, model, lines):
    results = released.rows("grade", "--model", model, stdin=lines.encode())
    assert len(results) == 12
    for result in results:
        assert_graded(result, model)
        floored = model != "svm" and (result["claimed_grade"], result["rules_grade"]) == ("A", "C")
        assert result["model_grade"] == ("B" if floored else result["claimed_grade"])
        assert bool(result["drivers"]) == (model != "svm")


@pytest.mark.parametrize(
    ("release", "model"),
    [("0.1.0", "starter@1"), ("0.1.0", "sort-rules@1"), ("0.2.0", "starter@1")],
)
def test_a_model_packaged_with_the_release_still_gives_the_obvious_grades(released, model):
    lines = b"trials 900000101 900000102 900000103\ncases 900000112 900000113 900000114\n"
    results = released.rows("grade", "--model", model, "--offline", stdin=lines)
    for result in results:
        assert_graded(result, model.removesuffix("@1"))
    assert [result["model_grade"] for result in results] == ["A", "C"]


def test_an_old_job_is_reported_with_its_stored_grades(released, tmp_path):
    released("report", stored.FIRST_JOB, "-o", "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Does velmarin prevent a second stroke?" in page and "starter" in page


@pytest.mark.parametrize("job", [stored.FAILED, stored.INTERRUPTED])
def test_a_job_that_stopped_is_finished_and_keeps_what_it_had(released, entrez, job):
    entrez.put(invented(stored.UNFETCHED))
    had = [row for row in released.rows("results", job, code=1) if row["status"] == "graded"]
    released("jobs", "retry", job)
    results = released.rows("results", job)
    assert [result["id"] for result in results] == ["a", "b", "c", "d"]
    for result in results:
        assert_graded(result, "retrained@1")
    assert all(row in results for row in had)


def test_workers_finish_the_jobs_that_were_queued_and_cancelled(released, service):
    service.worker()
    released("jobs", "retry", stored.CANCELLED)
    for job, model in ((stored.QUEUED, "mine"), (stored.CANCELLED, "retrained@1")):
        released("jobs", "wait", job, "--timeout", 120)
        *results, unfetched = released.rows("results", job)
        assert (len(results), unfetched["status"]) == (3, "ungradable")
        for result in results:
            assert_graded(result, model)


@pytest.mark.parametrize("sheet", ["review.csv", "review.xlsx"])
def test_an_old_review_sheet_becomes_labels_unless_its_row_is_outdated(released, release, sheet):
    sheet = stored.FILES / release / sheet
    finished = released("labels", "import", sheet, "--by", "the chief", code=1)
    assert "2 recorded" in finished.out and "1 outdated" in finished.out
    labels = released.sql(
        "SELECT item_id, human_grade FROM reporting.label_history WHERE labelled_by = 'the chief'"
    )
    assert dict(labels) == {name: stored.DECISIONS[name] for name in ("00004", "=1+1")}


@only_latest
def test_passwords_and_tokens_still_work(released):
    token = (LATEST / stored.TOKEN).read_text().strip()
    with Site() as site:
        me = site.api().get("me", headers={"Authorization": f"Bearer {token}"})
        signed = site.client().post("/sign-in", data={"name": "Ann", "password": stored.PASSWORD})
    assert (me.json()["name"], signed.status_code) == ("Ann", 303)


@only_latest
def test_a_held_decision_still_pairs_with_a_second_one(released):
    released("labels", "set", "held", "C", "--by", "Bo")
    history = "SELECT labelled_by, why FROM reporting.label_history WHERE item_id = 'held'"
    assert dict(released.sql(history)) == {"Ann": "Ann on held", "Bo": None}


@only_latest
def test_a_backup_is_restored_and_upgraded(released, new_database, monkeypatch):
    grades = "SELECT * FROM reporting.current_grades ORDER BY collection, item_id"
    expected = released.sql(grades)
    monkeypatch.setenv("EVGRADE_DATABASE_URL", new_database())
    released("db", "restore", LATEST / "backup.dump", "--yes")
    assert released.sql(grades) == expected


def test_an_exported_model_still_loads_and_knows_its_house_style():
    grader = load_grader(LATEST / "model")
    _, _, case_reports = invented_examples(3, grader.feature_sets)
    (judgement,) = grade_items(grader, [(prepare_studies(grader, case_reports.studies, {}))])
    assert judgement.grade == "B"  # its A, under SORT's floor; the starter gives C
