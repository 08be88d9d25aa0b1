from dataclasses import replace

import evgrade
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, teachable
from tests.support.invented.records import invented
from tests.support.processes import until


def test_new_labels_lead_to_a_promotion_that_running_workers_use(cli, service, entrez):
    cited, lines = teachable(120)
    probe = invented(FIRST + 500, "rct")
    entrez.put(*cited, probe)
    cli("labels", "import", write("house.txt", lines), "--by", "the desk")
    service.worker()

    def grade_probe():
        job = evgrade.submit([probe.pmid])
        evgrade.wait(job, timeout=60)
        (result,) = evgrade.results(job)
        return result["model"], result["grade"]

    before = grade_probe()
    service.scheduler()
    service.scheduler()
    until(lambda: cli.sql("SELECT 1 FROM reporting.nightly_runs WHERE status <> 'running'"))
    assert cli.sql("SELECT status, attempts FROM reporting.nightly_runs") == [("done", 1)]
    assert cli.sql("SELECT promoted FROM reporting.retraining_decisions") == [(True,)]
    stored = "SELECT model, grade FROM reporting.current_grades WHERE collection = 'adhoc'"
    assert cli.sql(stored) == [before]

    assert before[1] != "C"
    assert grade_probe() == ("retrained@1", "C")
    cli("models", "rollback")
    assert grade_probe() == before
    assert cli.sql("SELECT count(*), max(attempts) FROM reporting.nightly_runs") == [(1, 1)]


def test_a_retraction_changes_the_result_and_flags_the_standing_label(cli, service, entrez):
    trial, report = invented(FIRST, "rct"), invented(FIRST + 1, "case_report")
    entrez.put(trial, report)
    (before,) = cli.rows("grade", write("items.txt", f"one {trial.pmid} {report.pmid}\n"))
    cli("labels", "set", "one", "A", "--by", "the desk")
    assert cli.rows("review") == []

    entrez.put(
        replace(trial, publication_types=(*trial.publication_types, "Retracted Publication"))
    )
    service.worker(EVGRADE_REFRESH_DAYS="0")
    service.scheduler()
    until(lambda: cli.sql("SELECT 1 FROM reporting.nightly_runs WHERE status = 'done'"))

    (now,) = cli.rows("sql", "SELECT * FROM reporting.current_grades")
    assert (now["grade"], now["human_grade"], now["needs_review"]) == ("A", "A", True)
    assert now["model_grade"] == "C" != before["model_grade"]
    assert cli.sql("SELECT pmid, still_counted FROM reporting.retracted_citations") == [
        (FIRST, False)
    ]
    assert cli.sql("SELECT cause FROM reporting.grade_changes") == [("records changed",)]
    (row,) = cli.rows("review")
    assert row["review_causes"] == ["citation retracted or deleted since the label"]
    cli("labels", "set", "one", "C", "--by", "the desk")
    assert cli.rows("review") == []
