"""Which of an item's results is its current one."""

import pytest

from tests.support.commands import write
from tests.support.faults.racing import race
from tests.support.invented.records import invented

TRIAL, OPINION = invented(990_000_001), invented(990_000_002, "narrative_review")
RETRACTED = invented(TRIAL.pmid, publication_types=("Retracted Publication",))
CITED = "SELECT pmid, status FROM reporting.item_publications"


def test_the_later_request_wins_over_the_later_write(cli, service):
    cli.store(TRIAL)
    late = cli("submit", write("items.txt", f"one {TRIAL.pmid}\n"), "--offline").out.strip()
    cli("models", "promote", "sort-rules")
    cli("regrade", "--offline")
    service.worker()
    cli("jobs", "wait", late, "--timeout", 120)
    assert cli.sql("SELECT count(*) FROM reporting.grade_history") == [(2,)]
    assert cli.sql("SELECT model FROM reporting.current_grades") == [("sort-rules",)]


def test_regrading_during_a_submission_never_grades_the_old_citations_as_the_new(cli, database):
    cli.store(TRIAL, OPINION)
    cli("models", "promote", "sort-rules")
    cli("grade", write("items.txt", f"one {TRIAL.pmid}\n"))
    submitting = ("grade", write("items.txt", f"one {OPINION.pmid}\n"))
    regrading = ("regrade", "--offline")
    codes = race(database, regrading, submitting, held="BEFORE INSERT ON jobs", when="NEW.offline")
    assert codes == (0, 0)
    graded = "SELECT DISTINCT model_grade FROM reporting.grade_history WHERE revision = 2"
    assert cli.sql(graded) == [("C",)]
    assert cli.sql(CITED) == [(OPINION.pmid, "used")]


@pytest.mark.parametrize("stored_first", [True, False])
def test_a_retraction_reaches_an_item_that_cites_by_doi_and_was_only_labelled(cli, stored_first):
    if stored_first:
        cli.store(TRIAL)
    cli("labels", "import", write("items.txt", f"one A {TRIAL.doi}\n"))
    cli.store(RETRACTED)
    cli("regrade", "--changed", "--offline")
    assert cli.sql("SELECT human_grade, review_causes FROM reporting.current_grades") == [
        ("A", ["citation retracted or deleted since the label"])
    ]
    assert cli.sql(CITED) == [(TRIAL.pmid, "retracted")]
