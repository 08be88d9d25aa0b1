import random
import time

import pytest

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import NotFound
from evgrade.domain.grading.uploads import SearchStatus
from evgrade.services.grading import uploads
from evgrade.services.jobs import jobs, upload_search
from evgrade.services.references import manual_matches
from evgrade.services.workspace import open_workspace
from evgrade.store.grading.uploads import PART_BYTES
from tests.support.invented.papers import CITED, OTHER, OTHER_CITED, PAPER
from tests.support.invented.word import HEADER, docx, reference_list, table

UNKNOWN = "Corvo A. Dorlaxetine for hiccups in winter. Invent Fam Pract. 2011;4(2):11-9."
DRAFT = docx(
    table(HEADER, ("Offer velmarin.^1-3^", "A", "")), reference_list([CITED, OTHER_CITED, UNKNOWN])
)


def receive(workspace, name, content, offline=False):
    with workspace.transaction() as connection:
        return uploads.receive(connection, name, content, each=False, offline=offline, by="Ann")


def state(workspace, upload_id):
    with workspace.transaction() as connection:
        return uploads.get(connection, upload_id)


def fates(preview):
    return [match.fate for match in preview.references]


@pytest.mark.parametrize("size", [0, 1, PART_BYTES, 2 * PART_BYTES + 1])
def test_a_file_comes_back_as_it_was_sent(workspace, size):
    upload = state(workspace, receive(workspace, "a", sent := random.Random(0).randbytes(size)))
    with workspace.transaction() as connection:
        assert uploads.as_submission(connection, upload)[0].stream.read() == sent


def test_faults_come_with_their_places_and_nothing_is_stored(cli, workspace):
    def preview(name, content):
        return uploads.preview(workspace, receive(workspace, name, content, offline=True))

    faulty = preview("C:\\Users\\a\0.csv", b"id,pmids,grade\na,900000001,Z\nb,Smith,A\n")
    assert (faulty.upload.name, faulty.total) == ("a.csv", 0)
    assert [fault.place for fault in faulty.faults] == ["line 2", "line 3"]
    assert "not a grade" in faulty.faults[0].cause
    assert "damaged or cut-off PDF" in preview("a.pdf", b"%PDF-1.7").faults[0].cause
    bare = preview("a.docx", docx(reference_list([CITED])))
    assert bare.remedy is Remedy.USE_REFERENCES_ALONE
    with workspace.transaction() as connection:
        uploads.set_each(connection, bare.upload.id, True)
    assert uploads.preview(workspace, bare.upload.id).total == 1
    assert cli.rows("collections", "list") == []
    with pytest.raises(NotFound):
        uploads.preview(workspace, 10**30)


def test_an_outage_ends_a_search_which_can_be_started_again(cli, ncbi, monkeypatch):
    with monkeypatch.context() as down:
        down.setenv("EVGRADE_ENTREZ_URL", "http://127.0.0.1:9/closed")
        down.setenv("EVGRADE_ENTREZ_PATIENCE_SECONDS", "0.2")
        with open_workspace() as workspace:
            upload_search.start(workspace, upload_id := receive(workspace, "draft.docx", DRAFT))
            assert [upload_search.step(workspace), upload_search.step(workspace)] == [True, False]
            assert state(workspace, upload_id).search is SearchStatus.FAILED
    with open_workspace() as workspace:
        upload_search.start(workspace, upload_id)
        assert state(workspace, upload_id).search is SearchStatus.RUNNING
        upload_search.step(workspace)
        assert fates(uploads.preview(workspace, upload_id)) == ["matched", "matched", "no match"]
        with workspace.transaction() as connection:
            manual_matches.settle(connection, UNKNOWN, None, by="Ann")
        checked = uploads.preview(workspace, upload_id)
    assert (checked.unmatched, len(checked.outside), checked.upload.search) == (
        [],
        1,
        SearchStatus.DONE,
    )


def test_only_the_workers_ask_ncbi(cli, service, ncbi):
    cli.store(PAPER)
    with open_workspace() as workspace:
        searched = receive(workspace, "searched.docx", DRAFT)
        assert fates(uploads.preview(workspace, searched)) == ["matched", "failed", "failed"]
        job_id = uploads.submit(workspace, receive(workspace, "hasty.docx", DRAFT))
        upload_search.start(workspace, searched)
        assert ncbi.requests == []
        service.worker()
        assert jobs.wait(workspace, job_id, timeout=120).graded == 1
        deadline = time.monotonic() + 60
        while state(workspace, searched).search.is_open and time.monotonic() < deadline:
            time.sleep(0.1)
        assert fates(uploads.preview(workspace, searched)) == ["matched", "matched", "no match"]
    (result,) = cli.rows("results", job_id)
    assert [one["pmid"] for one in result["publications"]] == [PAPER.pmid, OTHER.pmid, None]
