"""What a job changed, and why."""

import json
from dataclasses import replace

import pytest

import evgrade
from evgrade.domain.grading.changes import GradingInputs
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.scales.registry import get_scale
from evgrade.services.grading import changes, collection_counts, collections, item_details
from evgrade.services.jobs import jobs
from evgrade.services.jobs.diagnostics import explain
from evgrade.services.models import registry
from evgrade.store import schema
from evgrade.store.grading import changes as stored_changes
from tests.support.commands import write
from tests.support.desk import ANN
from tests.support.invented.records import invented

TRIAL, OPINION = invented(900_000_001), invented(900_000_002, "narrative_review")
RETRACTED = replace(TRIAL, publication_types=("Retracted Publication",))
ITEMS = {"one": [TRIAL.pmid], "both": [TRIAL.pmid, OPINION.pmid], "other": [OPINION.pmid]}


@pytest.fixture
def graded(grading):
    grading.store(TRIAL, OPINION)
    grading.call(registry.promote, "sort-rules")
    grading.first = grading.grade(ITEMS, offline=True)[0].grade
    assert grading.first in "AB"
    return grading


def changed(grading, job_id):
    found = changes.stream_changes(grading.workspace, grading.call(jobs.get, job_id))
    return [(each.name, each.before, each.after, each.cause, each.details) for each in found]


def moves(grading, job_id):
    return grading.call(changes.summarise_changes, grading.call(jobs.get, job_id)).moves


def test_a_retraction_is_named_and_an_upgrade_finds_the_same(graded):
    graded.store(RETRACTED)
    graded.regrade()
    why = ("records changed", "Retracted: PMID 900000001.")
    for _ in range(2):
        assert changed(graded, 2) == [
            ("one", graded.first, None, *why),
            ("both", graded.first, "C", *why),
        ]
        assert moves(graded, 2) == {(graded.first, None): 1, (graded.first, "C"): 1, ("C", "C"): 1}
        assert not changed(graded, 1) and not moves(graded, 1)
        graded.sql("WITH a AS (DELETE FROM change_counts) DELETE FROM changed_grades RETURNING 1")
        graded.call(schema.migrate)
        graded.call(schema.migrate)
    history = graded.call(item_details.history_of, graded.call(item_details.get_item, 1), ANN)
    assert [event.cause for event in history[:2]] == [why[1], ""]
    graded.call(collections.delete_collection, "c", with_labels=True)
    assert graded.sql("TABLE changed_grades") == graded.sql("TABLE change_counts") == []


def test_a_retried_chunk_counts_nothing_twice(graded):
    graded.regrade()
    graded.call(stored_changes.record, 2, 0, 2)
    assert moves(graded, 2).total() == 3


def test_a_new_draft_is_compared_with_the_last_real_job(graded):
    graded.grade({"one": [OPINION.pmid]}, offline=True, model="starter")
    graded.grade({"one": [OPINION.pmid], "new": [TRIAL.pmid]}, offline=True)
    details = "Added: PMID 900000002. Removed: PMID 900000001."
    assert changed(graded, 3) == [("one", graded.first, "C", "citations changed", details)]
    assert moves(graded, 3).total() == 1
    assert changed(graded, 2)[0][-1] == f"{details} The model changed from sort-rules to starter."


def test_on_another_scale_it_is_the_rating_that_changes(graded):
    graded.grade(ITEMS, offline=True, scale="grade")
    assert changed(graded, 2)[0][1:4] == (None, "high", "scale changed")
    evgrade.set_certainty("one", "imprecision", "serious", by="Ann")
    assert [each[:4] for each in changed(graded, 3)] == [
        ("one", "high", "moderate", "certainty judged")
    ]
    assert moves(graded, 3) == {("high", "moderate"): 1}


def test_a_collection_counts_the_grades_of_models_that_are_no_longer_active(graded):
    def inactive():
        return graded.call(collection_counts.counts_of, "c").inactive_models

    assert inactive() == {}
    graded.call(registry.promote, "starter")
    assert inactive() == {"sort-rules": 3}
    graded.grade({"one": [TRIAL.pmid]}, offline=True)
    graded.call(schema.migrate)
    assert inactive() == {"sort-rules": 2}
    graded.regrade()
    assert inactive() == {}


def test_a_job_says_that_its_results_are_out_of_date_even_after_the_regrade(graded):
    def said(job_id):
        return [each.message[:40] for each in graded.call(explain, graded.call(jobs.get, job_id))]

    assert said(1) == []
    graded.store(RETRACTED)
    graded.regrade()
    assert (said(1), said(2)) == (["2 of this job's results are out of date:"], [])


def test_a_doi_that_found_its_record_is_no_new_citation():
    def inputs(*citations):
        return GradingInputs("starter", "builtin", get_scale("sort").terms, [], citations)

    lost = CitationOutcome("10.5555/a", None, CitationStatus.UNRESOLVED)
    found = CitationOutcome("10.5555/a", TRIAL.pmid, CitationStatus.USED, 1)
    assert inputs(found).differences_from(inputs(lost)) == ["Record found: PMID 900000001."]
    assert inputs(found.changed(citation="900000001")).differences_from(inputs(found)) == []


def test_the_command_and_python_give_the_same(cli):
    cli.store(TRIAL, OPINION)
    cli("grade", write("guide.txt", f"one {TRIAL.pmid}\nother {OPINION.pmid}\n"), "--offline")
    cli.store(RETRACTED)
    listed = cli("changes", 2, "--format", "jsonl")
    assert list(map(json.loads, listed.out.splitlines())) == list(evgrade.changes(2)) != []
    assert "Job 2 changed 1 of 1 grade." in listed.err
    assert "ungradable" in cli("changes", 2).out
    assert "replaced no earlier grade" in cli("changes", 1).err
    assert "1 of this job's results is out of date" in cli("jobs", "show", 1).out
    assert "`evgrade changes 2`" in cli("jobs", "show", 2).out
