from dataclasses import replace

import pytest

import evgrade
from evgrade.domain.errors import Conflict, InputError
from evgrade.services.findings import corrections
from evgrade.services.findings.appraised_records import records_as_seen
from evgrade.services.findings.corrections import CorrectionRequest
from evgrade.services.grading.regrading import correct_and_regrade
from evgrade.services.grading.results import stream_results
from evgrade.services.jobs import jobs
from tests.services.conftest import FIRST, TRIALS
from tests.support.commands import write
from tests.support.invented.evidence import outcomes
from tests.support.invented.records import invented

CURRENT = (
    "SELECT item_id, model_grade, reason, probability_a FROM reporting.current_grades ORDER BY 1"
)


def finding(cli, name):
    (record,) = cli.rows("show", FIRST)
    return next(each for each in record["appraisal"] if each["name"] == name)


def test_a_correction_regrades_what_cites_the_study_and_withdrawing_restores(graded, entrez):
    before, results = graded.sql(CURRENT), graded.rows("results", 1)
    done = graded("findings", "set", FIRST, "Outcome type", "disease-oriented", "--by", "Ann")
    assert "Regraded 2 items" in done.err
    assert "items/one:" in done.out
    assert graded.sql("SELECT rules_grade FROM reporting.current_grades WHERE item_id = 'one'") == [
        ("C",)
    ]
    assert ("one", "findings corrected") in graded.sql(
        "SELECT item_id, cause FROM reporting.grade_changes"
    )
    assert outcomes(graded.rows("results", 1)) == outcomes(results)

    graded("findings", "withdraw", FIRST, "outcome_type")
    assert graded.sql(CURRENT) == before
    assert graded.rows("findings", "list") == []
    assert graded.sql("SELECT DISTINCT cause FROM reporting.grade_changes") == [
        ("findings corrected",)
    ]
    assert graded.sql("SELECT withdraws, stands FROM reporting.corrections ORDER BY 1") == [
        (False, False),
        (True, False),
    ]
    assert entrez.requests == []


def test_it_shows_as_a_persons_and_old_results_keep_what_they_saw(graded, workspace):
    graded("findings", "set", FIRST, "sample_size", "1,100", "--by", "Ann", "--why", "Table 1")
    shown = finding(graded, "sample_size")
    assert (shown["value"], shown["source"]) == (1100, "person")
    assert shown["text"].startswith("Ann, ") and shown["text"].endswith(": Table 1")
    assert "corrected by Ann" in graded("show", FIRST).out
    assert graded.sql(
        "SELECT sample_size, corrected_findings FROM reporting.item_publications "
        "WHERE item_id = 'one'"
    ) == [(1100, ["sample_size"])]

    graded("findings", "set", FIRST, "sample_size", "900")
    sizes = []
    for job_id in (1, 2, 3):
        with workspace.transaction() as connection:
            job = jobs.get(connection, job_id)
        result = next(stream_results(workspace, job))
        (seen,) = records_as_seen(workspace, [result.snapshot_of(result.citations[0])]).values()
        sizes.append(seen.appraisal.sample_size)
    assert sizes == [1200, 1100, 900]


def test_a_level_and_an_exclusion_can_be_set_and_a_label_stays_on_top(graded):
    graded("labels", "set", "one", "A")
    regraded = evgrade.set_finding(FIRST, "level", 3, by="Ann")
    assert {each["id"]: each["human_grade"] for each in regraded} == {"one": "A", "both": None}
    assert finding(graded, "level")["value"] == 3

    evgrade.set_finding(FIRST, "excluded", True, by="Ann")
    assert graded.sql(
        "SELECT status, cause, level FROM reporting.item_publications WHERE item_id = 'one'"
    ) == [("excluded", "excluded by a person", None)]
    assert graded.sql(
        "SELECT grade, model_grade FROM reporting.current_grades WHERE item_id = 'one'"
    ) == [("A", None)]
    assert [each["name"] for each in evgrade.list_findings(FIRST)] == ["level", "excluded"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FIRST, "colour", "red"), "outcome_type"),
        ((FIRST, "design", "big"), "systematic_review"),
        ((FIRST, "level", "4"), "1, 2, 3"),
        ((990_000_009, "level", "1"), "not stored"),
        ((FIRST, "sample_size", None), "no correction of sample size"),
        ((FIRST, "sample_size", "0"), "no value of sample size.*above 0"),
        ((FIRST, "design", "rct"), "has that value for “design” already"),
    ],
)
def test_a_wrong_name_or_value_is_refused_with_the_choices(desk, arguments, message):
    with pytest.raises(InputError, match=message):
        desk.correct(*arguments)
    assert desk.call(corrections.list_corrections, past=True) == []


def test_it_stands_when_the_text_changes_and_is_flagged_until_confirmed(desk):
    def flags():
        (listed,) = desk.call(corrections.list_corrections)
        causes = desk.item().result.review_causes
        return listed.text_changed, "study changed since its correction" in causes

    desk.correct(FIRST, "blinding", "not met")
    desk.store(replace(TRIALS[0], mesh=("Humans",)))
    desk.regrade()
    assert flags() == (False, False)
    desk.store(replace(TRIALS[0], title="Zorvastin for migraine, reanalysed."))
    desk.regrade()
    blinding = f"SELECT DISTINCT blinding FROM reporting.item_publications WHERE pmid = {FIRST}"
    assert desk.sql(blinding) == [("not_met",)]
    assert flags() == (True, True)
    desk.correct(FIRST, "blinding", "not met")
    assert flags() == (False, False)


def test_a_page_that_is_out_of_date_is_refused(desk):
    seen = desk.call(corrections.study_version, FIRST)
    desk.correct(FIRST, "design", "cohort", "Ann", seen=seen)
    desk.correct(FIRST, "blinding", "not met", "Bo", seen=seen)
    with pytest.raises(Conflict, match=r"design was corrected to cohort \(Ann"):
        desk.correct(FIRST, "design", "rct", "Bo", seen=seen)
    desk.store(replace(TRIALS[0], title="Another title."))
    with pytest.raises(Conflict, match="has changed"):
        desk.correct(FIRST, "level", "1", "Bo", seen=seen)


def test_a_worker_that_remembers_the_study_takes_up_the_correction(desk, workspace):
    from evgrade.services.grading.runner import Runner
    from evgrade.store.jobs import chunks

    runner = Runner(workspace)
    for level in (3, 2):
        _, done = correct_and_regrade(
            workspace, CorrectionRequest(FIRST, "level", str(level), "Ann"), at_once=1
        )
        assert (done.items, done.regraded) == (2, [])
        with workspace.transaction() as connection:
            lease = chunks.claim_from_job(connection, done.job_ids[0], 60, None)
        assert runner.step(lease) == 2
        assert desk.sql(
            f"SELECT DISTINCT level FROM reporting.item_publications WHERE pmid = {FIRST}"
        ) == [(level,)]


def test_an_item_that_awaits_its_records_is_not_graded_on_a_part(graded):
    write("later.csv", f"id,pmids\nwaiting,{FIRST} 990000008\n")
    graded("submit", "later.csv")
    graded("findings", "set", FIRST, "level", "3")
    assert graded.sql("SELECT status FROM reporting.current_grades WHERE item_id = 'waiting'") == [
        ("pending",)
    ]


def test_a_retracted_study_takes_no_correction_but_a_withdrawal(graded):
    graded("findings", "set", FIRST, "sample_size", "40")
    graded.store(invented(FIRST, publication_types=("Retracted Publication",)))
    assert "is retracted" in graded("findings", "set", FIRST, "level", "2", code=2).err
    graded("findings", "withdraw", FIRST, "sample_size")
