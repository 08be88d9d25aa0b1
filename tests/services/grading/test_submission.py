"""What becomes of submitted items and of each of their citations."""

from dataclasses import replace

from evgrade.domain.jobs import JobStatus
from evgrade.domain.review.causes import ReviewCause
from evgrade.services.jobs import jobs
from evgrade.services.models import registry
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented

CURRENT = "SELECT item_id, status, grade, model FROM reporting.current_grades ORDER BY item_id"


def test_every_citation_is_accounted_for(grading, entrez):
    trial, bare = invented(FIRST, doi="10.5555/Trial"), invented(FIRST + 1, sections=())
    retracted = invented(FIRST + 2, publication_types=("Retracted Publication",))
    entrez.put(trial, bare, retracted, invented(FIRST + 3, "protocol"))
    grading.store(invented(FIRST + 4), deleted=[FIRST + 4])
    items = {"all": [*range(FIRST, FIRST + 6), "10.5555/TRIAL", "10.5555/unknown"]}
    (result,) = grading.grade(items)
    assert [(each.status, each.cause or each.warning) for each in result.citations] == [
        ("used", None),
        ("used", "no abstract"),
        ("retracted", None),
        ("excluded", "protocol"),
        ("deleted", None),
        ("not_found", None),
        ("excluded", "cited twice"),
        ("unresolved", None),
    ]
    causes = {ReviewCause.NO_ABSTRACT, ReviewCause.RETRACTED_CITATION, ReviewCause.MISSING_CITATION}
    assert causes <= set(result.review_causes)
    assert result.probabilities == grading.grade({"used": [FIRST, FIRST + 1]})[0].probabilities
    entrez.requests.clear()
    assert grading.grade(items) == [result]
    assert entrez.requests == []


def test_an_item_with_nothing_usable_is_ungradable(grading):
    results = grading.grade({"lost": [FIRST], "empty": []})
    assert [(each.status, each.grade, each.reason) for each in results] == [
        ("ungradable", None, "No usable evidence (1 not found)"),
        ("ungradable", None, "No usable evidence (no citations)"),
    ]


def test_offline_asks_nothing_and_remembers_no_absence(grading, entrez):
    entrez.put(*records(1))
    (result,) = grading.grade({"one": [FIRST, "10.5555/x"]}, offline=True)
    assert (result.status, entrez.requests) == ("ungradable", [])
    assert grading.grade({"one": [FIRST]})[0].status == "graded"


def test_an_outage_fails_only_the_items_that_it_touches_and_can_be_retried(grading, entrez):
    stored, *remote = records(3)
    grading.store(stored)
    entrez.put(*remote)
    entrez.down = True
    settings = grading.workspace.settings.model_copy(update={"chunk_size": 1})
    grading.workspace = replace(grading.workspace, settings=settings)
    items = {"part": [FIRST, FIRST + 1], "whole": [FIRST], "later": [FIRST + 2]}
    part, *_ = results = grading.grade(items)
    assert [each.status for each in results] == ["failed", "graded", "failed"]
    assert [each.status for each in part.citations] == ["used", "failed"]
    assert "Could not get records" in part.error
    [asked] = {tuple(request.ids) for request in entrez.requests}  # whichever chunk came first
    assert asked in ((FIRST + 1,), (FIRST + 2,))
    assert [row.status for row in grading.sql(CURRENT)] == ["failed", "failed", "graded"]
    entrez.down = False
    job = jobs.retry(grading.workspace, 1)
    assert (job.status, job.graded) == (JobStatus.DONE, 3)


def test_resubmitting_duplicates_nothing_and_keeps_the_earlier_citations(grading):
    grading.store(*records(3))
    grading.grade({"same": [FIRST, FIRST + 1], "other": [FIRST]})
    grading.grade({"same": [FIRST + 1, f"PMID:{FIRST}"], "other": [FIRST + 2]})
    revisions = "SELECT item_id, revision FROM reporting.current_grades ORDER BY 1"
    assert grading.sql(revisions) == [("other", 2), ("same", 1)]
    assert grading.results(1)[1].citations[0].pmid == FIRST


def test_a_dry_run_and_a_promotion_replace_no_grade(grading):
    grading.store(*records(2))
    grading.grade({"one": [FIRST]})
    before = grading.sql(CURRENT)
    (tried,) = grading.grade({"one": [FIRST + 1]}, model="sort-rules")
    assert (tried.model, tried.citations[0].pmid) == ("sort-rules", FIRST + 1)
    grading.call(registry.promote, "sort-rules")
    assert grading.sql(CURRENT) == before
    grading.regrade()
    assert [row.model for row in grading.sql(CURRENT)] == ["sort-rules"]
    assert grading.sql("SELECT pmid FROM reporting.item_publications") == [(FIRST,)]


def test_the_record_that_a_prediction_saw_stays_readable(grading):
    grading.store(record := invented(FIRST, title="As it was"))
    grading.grade({"one": [FIRST]})
    grading.store(replace(record, title="As it is"))
    seen = "SELECT title, design FROM reporting.item_publications"
    assert grading.sql(seen) == [("As it was", "rct")]
    assert grading.regrade(only_changed=True) == 1
    assert grading.sql(seen) == [("As it is", "rct")]
    assert grading.regrade(only_changed=True) == 0


def test_an_item_that_cites_by_doi_is_regraded_when_its_record_arrives(grading):
    stored, late = records(2)
    grading.store(stored)
    grading.grade({"one": [stored.pmid, late.doi]})
    grading.store(late)
    assert [grading.regrade(only_changed=True) for _ in range(2)] == [1, 0]
    cited = "SELECT pmid, status FROM reporting.item_publications ORDER BY 1"
    assert grading.sql(cited) == [(stored.pmid, "used"), (late.pmid, "used")]
