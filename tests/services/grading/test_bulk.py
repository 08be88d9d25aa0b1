"""The short cuts of bulk grading give what the long way gives."""

from dataclasses import replace

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.readers.registry import get_reader
from evgrade.services.findings import analysis
from evgrade.services.grading.engine import GradingEngine
from evgrade.services.models import registry
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.database import numbers
from evgrade.store.grading import items, predictions
from evgrade.store.jobs.jobs import PendingItem
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, evidence_file, records

REVISIONS = "SELECT item_id, revision FROM reporting.current_grades ORDER BY 1"


def test_a_file_is_stored_alike_in_several_batches(cli, monkeypatch):
    cli.store(*records(3))
    monkeypatch.setattr(items, "_BATCH", 2)
    cli("grade", write("e.txt", "".join(f"{name} {FIRST}\n" for name in "abcde")))
    cli("labels", "set", "e", "C")
    write("e.txt", f"a {FIRST + 1}\nb {FIRST}\nnew {FIRST}\nd {FIRST}\ne {FIRST + 2}\n")
    assert "2 items changed" in cli("grade", "e.txt").err
    assert dict(cli.sql(REVISIONS)) == {"a": 2, "b": 1, "c": 1, "d": 1, "e": 2, "new": 1}
    results = cli.rows("results", 2)
    assert [result["id"] for result in results] == ["a", "b", "new", "d", "e"]
    assert "citations changed since the label" in results[-1]["review_causes"]
    assert cli.sql("SELECT items FROM collections") == [(6,)]


def test_a_fault_after_some_batches_stores_nothing(cli, monkeypatch):
    monkeypatch.setattr(items, "_BATCH", 2)
    lines = "".join(f"item-{n} {FIRST}\n" for n in range(20)) + "last 12x\n"
    assert "line 21" in cli("grade", write("e.txt", lines), "--offline", code=2).err.lower()
    assert cli.sql("SELECT count(*) FROM items") == [(0,)]


def test_deleting_a_collection_leaves_nothing_of_its_jobs(cli):
    cli.store(*(cited := records(3)))
    for name in ("kept.txt", "gone.txt"):
        cli("grade", evidence_file(name, 4, cited))
    cli("grade", write("gone.txt", f"tried {FIRST}\n"), "--model", "sort-rules")
    cli("collections", "delete", "gone")
    for table in ("job_items", "predictions", "item_states"):
        assert cli.sql(f"SELECT job_id, count(*) FROM {table} GROUP BY 1") == [(1, 4)]


@pytest.mark.parametrize("change", ["retracted", "rewritten", "corrected"])
def test_an_engine_that_remembers_a_study_grades_as_a_new_one_does(cli, workspace, change):
    cli.store(*(cited := records(2)))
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
            assert engine.prepare(connection, found)
        return engine.grade(chunk, found, offline=True, outage="")[0]

    old, new = (GradingEngine(registry.load(workspace, model), get_reader()) for _ in range(2))
    before = grade(old)
    assert [each.cause for each in before[2].citations] == [None, "cited twice"]
    if change == "corrected":
        cli("findings", "set", FIRST, "excluded", "yes")
    elif change == "retracted":
        cli.store(replace(cited[0], publication_types=("Retracted Publication",)))
    else:
        cli.store(replace(cited[0], title="Another title"))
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


_number, _words = st.none() | st.integers(1, 10**9), st.none() | st.text(min_size=1)


@given(st.tuples(st.text(), _number, st.sampled_from(CitationStatus), _number, _words, _words))
def test_an_outcome_is_read_back_as_it_was_stored(fields):
    outcomes = [CitationOutcome(*fields), CitationOutcome(*fields, 2, True, 7)]
    assert predictions.load_outcomes(orjson.loads(predictions._dump_outcomes(outcomes))) == outcomes
