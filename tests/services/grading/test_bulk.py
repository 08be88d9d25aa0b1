"""The short cuts of bulk grading give what the long way gives."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.review.causes import ReviewCause
from evgrade.domain.review.decisions import Decider
from evgrade.readers.registry import get_reader
from evgrade.services.findings import analysis
from evgrade.services.findings.corrections import CorrectionRequest, correct
from evgrade.services.grading.collections import delete_collection
from evgrade.services.grading.engine import GradingEngine
from evgrade.services.grading.foreground import _Foreground, run_and_stream
from evgrade.services.grading.runner import Runner
from evgrade.services.grading.submission import ItemObjects, Submission, submit
from evgrade.services.models import registry
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.review.decisions import set_label
from evgrade.store.binary_copy import copy_columns
from evgrade.store.database import numbers, run
from evgrade.store.grading import items, new_predictions, outcomes
from evgrade.store.jobs.jobs import PendingItem
from tests.support.invented.evidence import FIRST, records

CITED = "SELECT cited_pmids, cited_contents, cited_marks, cited_details FROM predictions"
REVISIONS = "SELECT item_id, revision FROM reporting.current_grades ORDER BY 1"


def test_items_are_stored_alike_in_several_batches(grading, monkeypatch):
    grading.store(*records(3))
    monkeypatch.setattr(items, "_BATCH", 2)
    grading.grade({name: [FIRST] for name in "abcde"})
    grading.call(set_label, "e", "C", by=Decider("Ann"))
    given = {"a": [FIRST + 1], "b": [FIRST], "new": [FIRST], "d": [FIRST], "e": [FIRST + 2]}
    results = grading.grade(given)
    assert dict(grading.sql(REVISIONS)) == {"a": 2, "b": 1, "c": 1, "d": 1, "e": 2, "new": 1}
    assert [result.id for result in results] == list(given)
    assert ReviewCause.CITATIONS_CHANGED in results[-1].review_causes
    assert grading.sql("SELECT items FROM collections") == [(6,)]


def test_submitting_again_reads_each_stored_item_about_once(grading):
    def save(connection, collection):
        given = (EvidenceItem(f"{collection} {n}", (Citation("1", 1),)) for n in range(1000))
        collection_id = items.lock_collection(connection, collection)
        items.save(connection, collection_id, given, items.UpdateScope.ALL)

    read = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables
        WHERE relname = 'items'"""
    with grading.workspace.transaction() as connection:
        save(connection, "old")
        run(connection, "ANALYZE items")
        save(connection, "new")
        before = run(connection, read).scalar()
        save(connection, "new")
        assert 1000 <= run(connection, read).scalar() - before < 5000


def test_a_fault_after_some_batches_stores_nothing(grading, monkeypatch):
    monkeypatch.setattr(items, "_BATCH", 2)
    with pytest.raises(InputError, match="12x"):
        grading.grade({f"item-{n}": [FIRST] for n in range(20)} | {"last": ["12x"]}, offline=True)
    assert grading.sql("SELECT 1 FROM items UNION ALL SELECT 1 FROM job_items") == []


def test_deleting_a_collection_leaves_nothing_of_its_jobs(grading):
    grading.store(*records(1))
    for name in ("kept", "gone"):
        grading.grade({item: [FIRST] for item in "abcd"}, collection=name)
    grading.grade({"tried": [FIRST]}, collection="gone", model="sort-rules")
    grading.call(delete_collection, "gone", with_labels=False)
    for table in ("job_items", "predictions", "item_states"):
        assert grading.sql(f"SELECT job_id, count(*) FROM {table} GROUP BY 1") == [(1, 4)]


@pytest.mark.parametrize("change", ["retracted", "rewritten", "corrected"])
def test_an_engine_that_remembers_a_study_grades_as_a_new_one_does(grading, change):
    workspace = grading.workspace
    grading.store(*(cited := records(2)))
    plain = [Citation(str(each.pmid), each.pmid) for each in cited]
    cases = [plain, plain[:1], [plain[0], plain[0]]]
    chunk = [PendingItem(at, at, 1, citations, None, None) for at, citations in enumerate(cases)]
    with workspace.transaction() as connection:
        model = registry.active(connection)

    def grade(engine):
        with workspace.transaction() as connection:
            found = CitedRecords(connection, cases)
        analysis.complete(workspace, found.content_ids(), model.feature_sets)
        with workspace.transaction() as connection:
            evidence = engine.prepare(connection, chunk, found, offline=True)
        predicted, _ = engine.grade(chunk, evidence, outage="")
        by_position = sorted(predicted, key=lambda each: each.item.position)
        assert engine.predict_grades(evidence) == [each.grade for each in by_position]
        return predicted

    old, new = (GradingEngine(registry.load(workspace, model), get_reader()) for _ in range(2))
    before = grade(old)
    assert [each.cause for each in before[2].citations] == [None, "cited twice"]
    if change == "corrected":
        correct(workspace, CorrectionRequest(FIRST, "excluded", "yes", "Ann"))
    elif change == "retracted":
        grading.store(replace(cited[0], publication_types=("Retracted Publication",)))
    else:
        grading.store(replace(cited[0], title="Another title"))
    assert grade(old) == grade(new) != before


@given(st.lists(st.integers(1, 10**9), unique=True, max_size=5))
def test_a_row_of_plain_pmids_is_what_any_row_would_be(pmids):
    citations = tuple(Citation(str(pmid), pmid) for pmid in pmids)
    assert items._row(0, EvidenceItem("a", citations))[2:6] == (
        items.fingerprint(citations),
        items.dump_citations(citations),
        numbers(pmids),
        None,
    )


_number, _words = st.none() | st.integers(1, 10**9), st.none() | st.text('aé"\\', min_size=1)


_levels = st.sampled_from((None, 1, 2, 3))
_any_outcome = st.builds(
    lambda *fields: CitationOutcome(*fields),
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    *(_number, st.sampled_from(CitationStatus), _number, _words, _words),
    *(_levels, st.booleans(), _number),
)
_plain_outcome = st.builds(
    lambda pmid, *rest: CitationOutcome(str(pmid), pmid, CitationStatus.USED, 7, None, *rest),
    *(st.integers(1, 10**9), st.sampled_from((None, "off topic")), _levels, st.booleans()),
)


def test_outcomes_are_read_back_as_they_were_stored_by_python_and_by_sql(grading):
    @given(st.lists(st.lists(_plain_outcome | _any_outcome, max_size=4), min_size=1, max_size=3))
    @settings(max_examples=30)
    def check(by_item):
        with grading.workspace.transaction() as connection:
            run(connection, f"CREATE TEMPORARY TABLE kept ON COMMIT DROP AS {CITED} LIMIT 0")
            copy_columns(connection, "kept", new_predictions._citation_columns(by_item))
            stored = run(connection, f"SELECT {outcomes.COLUMNS} FROM kept").scalars().all()
            rows = run(connection, f"SELECT e.* FROM kept, {outcomes.TABLE} e").all()
        assert [outcomes.load_outcomes(*each) for each in stored] == by_item
        assert [row[1:] for row in rows] == [astuple(o)[:9] for each in by_item for o in each]

    check()


def test_what_is_said_of_a_study_is_stored_once(grading):
    grading.store(*records(1))
    count = "SELECT count(*) FROM phrases"
    (first,) = grading.grade({"a": [FIRST]})
    stored = grading.sql(count)
    grading.grade({name: [FIRST] for name in "bcd"})
    assert grading.sql(count) == stored != [(0,)]
    drivers = [{"text": each.text, "effect": each.effect} for each in first.drivers]
    shown = grading.sql("SELECT DISTINCT reason, drivers FROM reporting.current_grades")
    assert shown == [(first.reason, drivers)]


def test_a_large_submission_loads_its_studies_while_it_is_stored(grading, monkeypatch):
    grading.store(*records(2))
    expected = grading.grade({"a": [FIRST, FIRST + 1]})[0].reason
    monkeypatch.setattr("evgrade.services.grading.runner._PRELOAD_BATCH", 2)
    runner = Runner(grading.workspace)
    given = Submission(ItemObjects({"id": name, "pmids": [FIRST, FIRST + 1]} for name in "abc"))
    job_id = submit(grading.workspace, given, foreground=True, runner=runner)
    monkeypatch.setattr(analysis, "load_studies", None)
    assert [result.reason for result in run_and_stream(runner, job_id)] == [expected] * 3


def test_a_retraction_during_a_job_reaches_its_later_chunks(grading, monkeypatch):
    grading.store(*(cited := records(1)))
    retracted = replace(cited[0], publication_types=("Retracted Publication",))
    workspace = grading.workspace
    workspace = replace(workspace, settings=workspace.settings.model_copy(update={"chunk_size": 1}))
    given = ItemObjects({"id": name, "pmids": [FIRST]} for name in "ab")
    job_id = submit(workspace, Submission(given, offline=True), foreground=True)
    monkeypatch.setattr(_Foreground, "_assist", lambda *_: None)
    results = run_and_stream(Runner(workspace), job_id)
    assert next(results).citations[0].status == "used"
    grading.store(retracted)
    assert [result.citations[0].status for result in results] == ["retracted"]
