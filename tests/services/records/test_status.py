"""What retracts a record, what lifts that, and when a cited paper has a newer version."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from itertools import permutations

import pytest
from alembic import command
from sqlalchemy import text

from evgrade.pubmed.publication import Deletion, RecordLink
from evgrade.store import schema
from evgrade.store.database import make_engine, parse_url
from evgrade.store.records import misses, publications
from tests.released import stored as stored_release
from tests.support.invented.evidence import FIRST
from tests.support.invented.records import invented
from tests.support.processes import until
from tests.support.records import grade_citing, rows
from tests.support.shared import DATA, needs_shared

PAPER = invented(FIRST)
UNDATED = replace(PAPER, title="As a reference manager saved it.", revised=None)
RETRACTED = replace(PAPER, title="RETRACTED: A trial.", revised=date(2025, 1, 1))
REINSTATED = replace(PAPER, title="Sound after all.", revised=date(2026, 1, 1))
DELETION = Deletion(FIRST)
NEWER = "newer version exists"


def linked(record, kind, other, **changes):
    return replace(record, corrections=(RecordLink(kind, other.pmid),), **changes)


NOTICE = linked(invented(FIRST + 1), "RetractionOf", PAPER, title="Retraction: A trial.")
V1, V2, V3 = (invented(FIRST + n, "systematic_review", year=2010 + n) for n in range(3))
WITHDRAWN = "WITHDRAWN: A review."


def cochrane(record, version, **changes):
    return replace(record, doi=f"10.1002/14651858.cd900001{version}", **changes)


def store(connection, *changes):
    for change in changes:
        if isinstance(change, Deletion):
            publications.delete(connection, [change])
        else:
            publications.save(connection, [change])


@pytest.fixture
def state_after(workspace):
    """The first record's state after some changes, which are then rolled back."""

    def state(*changes):
        with workspace.engine.connect() as connection:
            store(connection, *changes)
            known = publications.look_up(connection, [FIRST])[FIRST]
        assert (known.withdrawn_at is None) == (known.state == "present")
        return known.state

    return state


def graded(workspace, stored, cited):
    with workspace.transaction() as connection:
        store(connection, *stored)
    return grade_citing(*cited)


def test_only_a_record_known_to_be_newer_lifts_a_retraction(state_after):
    for retracted in (RETRACTED, replace(RETRACTED, revised=None)):
        for order in permutations((PAPER, retracted, UNDATED)):
            assert state_after(*order) == "retracted"
    assert state_after(RETRACTED, replace(UNDATED, revised=RETRACTED.revised)) == "retracted"
    assert state_after(RETRACTED, UNDATED, REINSTATED, RETRACTED) == "present"
    assert state_after(RETRACTED, replace(UNDATED, version=2)) == "present"


def test_only_a_record_known_to_be_newer_lifts_nlms_deletion(state_after):
    assert state_after(PAPER, DELETION, UNDATED) == "deleted"
    assert state_after(DELETION, UNDATED) == state_after(DELETION, PAPER) == "deleted"
    assert state_after(PAPER, DELETION, UNDATED, REINSTATED) == "present"


@pytest.mark.parametrize(("stored", "state"), [(REINSTATED, "present"), (RETRACTED, "retracted")])
def test_any_sighting_lifts_an_inferred_deletion_but_not_a_retraction(workspace, stored, state):
    for sighting in (UNDATED, PAPER):
        with workspace.engine.connect() as connection:
            store(connection, stored)
            assert misses.count_miss(connection, [FIRST], misses.server_time(connection), 1) == 1
            store(connection, sighting)
            assert publications.look_up(connection, [FIRST])[FIRST].state == state


def test_a_notice_retracts_its_paper_in_either_order(state_after):
    assert state_after(PAPER, NOTICE) == state_after(NOTICE, PAPER) == "retracted"
    assert state_after(PAPER, NOTICE, REINSTATED) == "retracted"
    unlinked = replace(NOTICE, corrections=())
    assert state_after(PAPER, NOTICE, replace(unlinked, revised=None)) == "retracted"
    assert state_after(PAPER, NOTICE, replace(unlinked, revised=date(2026, 1, 1))) == "present"
    assert state_after(PAPER, NOTICE, Deletion(NOTICE.pmid)) == "present"
    assert state_after(PAPER, linked(NOTICE, "PartialRetractionOf", PAPER)) == "present"


def test_a_notice_and_its_paper_that_are_stored_at_once_find_each_other(workspace):
    def store_paper():
        with workspace.transaction() as connection:
            store(connection, PAPER)

    with ThreadPoolExecutor(1) as pool:
        with workspace.transaction() as connection:
            store(connection, NOTICE)
            storing = pool.submit(store_paper)
            waiting = "SELECT FROM pg_locks WHERE NOT granted"
            until(lambda: storing.done() or rows(workspace, waiting))
        storing.result()
    assert rows(workspace, f"SELECT state FROM publications WHERE pmid = {FIRST}") == [
        ("retracted",)
    ]


def test_a_review_whose_latest_version_is_withdrawn_is_withdrawn(state_after):
    by_links = (V1, linked(V2, "UpdateOf", V1), linked(V3, "UpdateOf", V2, title=WITHDRAWN))
    by_doi = (cochrane(V1, ""), cochrane(V2, ".pub2"), cochrane(V3, ".pub3", title=WITHDRAWN))
    for order in (*permutations(by_links), *permutations(by_doi)):
        assert state_after(*order) == "retracted"
    assert state_after(*by_doi, cochrane(invented(FIRST + 3), ".pub4")) == "present"
    assert state_after(PAPER, linked(V2, "UpdateOf", PAPER, title=WITHDRAWN)) == "present"


def test_the_withdrawn_version_is_named(workspace):
    result = graded(workspace, [V1, linked(V2, "UpdateOf", V1, title=WITHDRAWN)], [V1])
    [citation] = result["publications"]
    assert (result["grade"], citation["status"]) == (None, "retracted")
    assert citation["warning"] == f"its latest version, PMID {V2.pmid}, is withdrawn"


@pytest.mark.parametrize(
    "stored",
    [
        [linked(PAPER, "RetractedandRepublishedIn", V2)],
        [linked(V2, "RetractedandRepublishedFrom", PAPER), PAPER],
    ],
)
def test_a_retracted_and_republished_paper_is_retracted_and_names_its_republication(
    cli, workspace, stored
):
    result = graded(workspace, stored, [PAPER])
    [citation] = result["publications"]
    assert (citation["status"], citation["warning"]) == (
        "retracted",
        f"republished as PMID {V2.pmid}",
    )
    assert "retracted citation" in result["review_causes"]
    assert cli.rows("show", FIRST)[0]["retracted"]


@pytest.mark.parametrize(
    "stored",
    [
        [linked(V1, "UpdateIn", V2)],
        [V1, linked(V2, "UpdateOf", V1)],
        [linked(V1, "CorrectedandRepublishedIn", V2)],
        [cochrane(V1, ".pub9"), cochrane(V2, ".pub10")],
    ],
)
def test_a_newer_version_that_the_item_lacks_sends_it_to_review(workspace, stored):
    result = graded(workspace, stored, [V1])
    assert NEWER in result["review_causes"]
    assert result["publications"][0]["warning"] == f"newer version: PMID {V2.pmid}"
    both = graded(workspace, [] if stored[1:] else [V2], [V1, V2])
    assert NEWER not in both["review_causes"]


@needs_shared
def test_the_real_review_whose_update_is_withdrawn(cli):
    cli("import", DATA / "pubmed/clinical.nbib.gz")
    [result] = cli.rows("grade", 26270008, "--offline")
    assert (result["grade"], result["publications"][0]["status"]) == (None, "retracted")


def test_an_upgrade_restores_lost_withdrawals_and_follows_stored_links(new_database):
    engine = make_engine(parse_url(new_database("template0")))
    contents = [  # PMID, retracted, links; the last of each PMID is current
        (1, True, "[]"), (1, False, "[]"), (2, True, "[]"), (2, False, "[]"), (3, False, "[]"),
        (4, False, '[["RetractionOf", 3]]'), (5, False, '[["RetractedandRepublishedIn", 6]]'),
        (7, False, "[]"), (7, False, "[]"), (8, False, "[]"),
    ]  # fmt: skip
    with engine.begin() as connection:
        command.upgrade(schema.alembic_config(connection), "0018")
        for number, (pmid, retracted, links) in enumerate(contents):
            connection.exec_driver_sql(
                f"""INSERT INTO publication_revisions (pmid, content_hash, title, sections, journal,
                    journal_id, publication_types, mesh, corrections, registry_ids, is_book,
                    version, retracted)
                VALUES ({pmid}, '{number}', '', '[]', '', '', '{{}}', '{{}}', '{links}', '{{}}',
                    false, 1, {retracted})"""
            )
        connection.exec_driver_sql(
            """INSERT INTO publications (pmid, state, revision_id, version, revised)
            SELECT pmid, 'present', max(id), 1, CASE pmid WHEN 2 THEN date '2026-01-01' END
            FROM publication_revisions GROUP BY pmid;
            INSERT INTO predictions (job_id, position, item_id, votes, reason, review_causes,
                appraiser, withdrawn_at, publications)
            SELECT 1, 0, 1, '', '', '{}', '', now(), json_agg(seen) FROM (
                SELECT pmid, min(id) AS revision, 'deleted' AS status FROM publication_revisions
                WHERE pmid >= 7 GROUP BY pmid) seen"""
        )
    schema.upgrade(engine)
    with engine.connect() as connection:
        withdrawn = "SELECT pmid, state FROM publications WHERE withdrawn_at IS NOT NULL"
        found = dict(connection.execute(text(withdrawn)).all())
    engine.dispose()
    assert found == {1: "retracted", 3: "retracted", 5: "retracted", 7: "deleted"}


@pytest.mark.parametrize("release", ["0.2.0"])
def test_an_upgrade_restores_the_withdrawals_that_the_release_lost(released):
    lost = released.rows("show", stored_release.LOST_RETRACTION, stored_release.LOST_DELETION)
    assert [(each["retracted"], each["deleted"]) for each in lost] == [(True, False), (False, True)]
