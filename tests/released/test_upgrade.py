"""What the release stored opens whole after an upgrade, and goes on working.

Stored values are held exactly. New grades are held only to what no later appraiser may change.
"""

import json

import pytest

from tests.released import interface, snapshots, stored
from tests.support.invented.evidence import teachable
from tests.support.invented.records import invented

# A later release may bring packaged models of its own.
MAY_GAIN_ROWS = ("models list", "sql SELECT * FROM reporting.model_metrics")


def as_released(now, was):
    """`now` without the fields that it has gained since."""
    if isinstance(now, dict) and isinstance(was, dict):
        return {name: as_released(now[name], was[name]) for name in was if name in now}
    if isinstance(now, list) and isinstance(was, list) and len(now) == len(was):
        return [as_released(*pair) for pair in zip(now, was, strict=True)]
    return now


def unordered(rows, columns):
    return sorted(json.dumps([row.get(name, "gone") for name in columns]) for row in rows)


def test_every_result_label_and_view_row_is_as_it_was(released):
    for reading in stored.readings():
        command, was = " ".join(map(str, reading["arguments"])), reading["rows"]
        now = stored.read(released, reading["arguments"], reading["code"])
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


@pytest.mark.parametrize("model", ["mine", "svm", "retrained@1"])
def test_a_model_trained_by_the_release_still_knows_its_house_style(released, model):
    unseen, lines = teachable(12, first=900_004_001)
    released.store(*unseen)
    results = released.rows("grade", "--model", model, stdin=lines.encode())
    assert len(results) == 12
    for result in results:
        assert_graded(result, model)
        floored = model != "svm" and (result["claimed_grade"], result["rules_grade"]) == ("A", "C")
        assert result["model_grade"] == ("B" if floored else result["claimed_grade"])
        assert bool(result["drivers"]) == (model != "svm")


@pytest.mark.parametrize("model", ["starter", "sort-rules"])
def test_a_model_packaged_with_the_release_still_gives_the_obvious_grades(released, model):
    lines = b"trials 900000101 900000102 900000103\ncases 900000112 900000113 900000114\n"
    results = released.rows("grade", "--model", f"{model}@1", "--offline", stdin=lines)
    for result in results:
        assert_graded(result, model)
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
def test_an_old_review_sheet_becomes_labels_unless_its_row_is_outdated(released, sheet):
    finished = released("labels", "import", stored.FILES / sheet, "--by", "the chief", code=1)
    assert "2 recorded" in finished.out and "1 outdated" in finished.out
    labels = released.sql(
        "SELECT item_id, human_grade FROM reporting.label_history WHERE labelled_by = 'the chief'"
    )
    assert dict(labels) == {name: stored.DECISIONS[name] for name in ("00004", "=1+1")}
