"""A folder of NLM's files keeps the records up to date, with no request to NCBI."""

import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import date
from functools import partial

import pytest

from evgrade.pubmed.publication import RecordLink
from evgrade.services.records import mirror
from evgrade.store.database import Lock, try_lock
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.mirror import FOLDER, publish
from tests.support.records import import_file, rows, stored_title
from tests.support.shared import ROOT
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL, UNRELATED

ONE, TWO, THREE, FOUR = records(4)
KILLED_AT_THE_THIRD_BATCH = """
import itertools, os
from evgrade.cli.main import main
from evgrade.services.records import importing
from evgrade.store.records import details

importing._BATCH, save, calls = 1, details.save, itertools.count(1)
details.save = lambda *given: os.kill(os.getpid(), 9) if next(calls) == 3 else save(*given)
main()
"""


@pytest.fixture
def mirrored(workspace, monkeypatch, tmp_path):
    """Sets a mirror whose baseline holds two records, and gives the function that syncs it."""
    monkeypatch.chdir(tmp_path)
    publish(1, ONE, TWO)
    mirror.set_mirror(workspace, FOLDER)
    return partial(mirror.sync, workspace, lambda _: set())


@pytest.fixture
def states(workspace):
    return lambda: dict(rows(workspace, f"SELECT pmid - {FIRST}, state FROM publications"))


def stored(cli):
    return dict(cli.sql(f"SELECT pmid - {FIRST}, state FROM publications"))


def applied(cli):
    return [row["file"][6:13] for row in reversed(cli.rows("mirror", "files"))]


def test_files_are_applied_in_order_and_each_once(cli, workspace, mirrored):
    publish(3, replace(ONE, title="Third."), deletions=[TWO.pmid])
    publish(2, replace(ONE, title="Second."), THREE)
    assert "3 files of the mirror. 6 records: 3 new, 2 updated" in cli("mirror", "sync").out
    assert stored_title(workspace, ONE.pmid) == "Third."
    assert stored(cli) == {0: "present", 1: "deleted", 2: "present"}
    assert "no new file" in cli("mirror", "sync").out
    assert "3 files applied, 0 waiting" in cli("mirror", "status").out
    assert cli.sql("SELECT pmid FROM publications WHERE NOT backlog") == [(THREE.pmid,)]


def test_a_later_file_wins_and_reading_again_changes_nothing(workspace, mirrored, states):
    publish(2, replace(ONE, title="For a day."), THREE, deletions=[TWO.pmid, THREE.pmid])
    publish(3, ONE, TWO)
    mirrored()
    assert stored_title(workspace, ONE.pmid) == ONE.title
    assert states() == {0: "present", 1: "present", 2: "deleted"}
    query = "SELECT pmid, state, revision_id, withdrawn_at FROM publications ORDER BY 1"
    before = rows(workspace, query)
    mirrored(again=True)
    assert rows(workspace, query) == before


def test_an_old_baseline_undoes_nothing_newer(workspace, mirrored, states):
    import_file(workspace, replace(ONE, title="RETRACTED: A trial.", revised=date(2026, 6, 1)), TWO)
    import_file(workspace, deletions=[TWO.pmid])
    mirrored()
    assert states() == {0: "retracted", 1: "deleted"}


def test_it_stops_at_a_gap_until_that_is_filled(cli, mirrored):
    publish(3, FOUR)
    assert "pubmed26n0002.xml.gz is missing" in cli("mirror", "sync", code=1).err
    status = cli("mirror", "status", code=1).out
    assert "1 file applied, 1 waiting" in status
    assert "holds up 1 later file" in status
    publish(2, THREE)
    cli("mirror", "sync")
    assert applied(cli) == ["26n0001", "26n0002", "26n0003"]
    cli("mirror", "status")


def test_nothing_of_a_file_is_stored_until_it_matches_its_checksum(mirrored, states):
    path = publish(2, THREE)
    publish(3, FOUR)
    whole = path.read_bytes()
    path.write_bytes(whole[:-4])
    with pytest.raises(mirror.SyncStopped, match="md5"):
        mirrored()
    assert states().keys() == {0, 1}
    path.write_bytes(whole)
    mirrored()
    assert states().keys() == {0, 1, 2, 3}


def test_a_sync_that_was_killed_is_carried_on(cli):
    publish(1, ONE)
    publish(2, TWO, THREE, FOUR)
    cli("mirror", "set", FOLDER)
    command = [sys.executable, "-c", KILLED_AT_THE_THIRD_BATCH, "mirror", "sync"]
    assert subprocess.run(command, cwd=ROOT).returncode == -9
    assert (applied(cli), stored(cli).keys()) == (["26n0001"], {0, 1})
    assert "1 file of the mirror. 3 records: 2 new" in cli("mirror", "sync").out


def test_a_new_year_is_noticed_and_pubmed_is_asked_about_what_it_lacks(entrez, cli, mirrored):
    cli("mirror", "sync")
    cli("grade", ONE.pmid, TWO.pmid)
    publish(1, ONE, THREE, year=27)
    said = cli("mirror", "sync").out
    assert "files of 2027 have begun" in said
    assert "lack 1 cited record" in said
    assert set(stored(cli).values()) == {"present"}
    entrez.put(TWO)
    cli("refresh")
    assert [request.ids for request in entrez.requests] == [[TWO.pmid]]
    publish(2, FOUR, year=27)
    assert "lack" not in cli("mirror", "sync").out


def test_only_cited_records_are_kept_if_so_chosen(cli):
    publish(1, ONE, TWO, THREE, FOUR, deletions=[FIRST + 9])
    cli("grade", ONE.pmid, TWO.doi, "--each", "--offline")
    cli("mirror", "set", FOLDER, "--keep", "cited")
    assert "Regraded 2 items" in cli("mirror", "sync").out
    assert stored(cli).keys() == {0, 1}
    cli("grade", THREE.pmid, "--offline")
    cli("mirror", "sync", "--again")
    assert stored(cli).keys() == {0, 1, 2}
    assert "read again" in cli("mirror", "set", FOLDER, "--keep", "all").err
    cli("mirror", "sync")
    assert stored(cli).keys() == {0, 1, 2, 3, 9}


def test_updates_alone_need_a_start(cli):
    publish(7, ONE)
    assert "stop at pubmed26n0001" in cli("mirror", "set", FOLDER).err
    cli("mirror", "sync", code=1)
    assert "does not hold pubmed26n0006" in cli("mirror", "set", FOLDER, "--start", 6, code=2).err
    cli("mirror", "set", FOLDER, "--start", 7)
    cli("mirror", "sync")
    assert applied(cli) == ["26n0007"]


def test_the_night_brings_a_retraction_without_ncbi(cli, mirrored, entrez, monkeypatch):
    monkeypatch.setenv("EVGRADE_REFRESH_REQUESTS", "0")
    cli("mirror", "sync")
    cli("grade", write("items.csv", f"id,pmids\ngout,{ONE.pmid}\n"))
    publish(2, replace(ONE, publication_types=("Retracted Publication",)), THREE)
    said = cli("nightly").out
    assert "1 file of the mirror" in said
    assert "Regraded 1 item" in said
    assert cli.sql("SELECT status FROM reporting.item_publications") == [("retracted",)]
    assert entrez.requests == []
    assert cli.sql("SELECT count(*) FROM findings") == [(1,)]


@pytest.mark.parametrize("keep", ["all", "cited"])
def test_the_night_brings_news_from_updates_alone(cli, entrez, monkeypatch, keep):
    monkeypatch.setenv("EVGRADE_REFRESH_REQUESTS", "0")
    cli.store(CITED)
    cli("grade", write("items.csv", f"id,pmids\ngout,{CITED.pmid}\n"))
    cli("watch", "add", "gout")
    publish(1, CITED, ANOTHER_CASE)
    publish(2, TRIAL, UNRELATED)
    cli("mirror", "set", FOLDER, "--keep", keep)
    assert "1 alert, 0 quiet" in cli("nightly").out
    assert [row["pmid"] for row in cli.rows("watch", "news")] == [TRIAL.pmid]
    assert (UNRELATED.pmid - FIRST in stored(cli), entrez.requests) == (keep == "all", [])


def test_a_lost_folder_fails_the_night_but_not_its_other_steps(cli, mirrored):
    shutil.rmtree(FOLDER)
    said = cli("nightly", code=1).err
    assert "Cannot read the folder" in said
    assert "Checked 0 records" in said


def test_an_emptied_folder_stops_the_sync(cli, mirrored):
    cli("mirror", "sync")
    shutil.rmtree(FOLDER / "baseline")
    assert "holds none of NLM's files" in cli("mirror", "sync", code=1).err
    assert "mounted" in cli("mirror", "status", code=1).out
    publish(2, THREE)
    cli("mirror", "sync")
    cli("mirror", "status")


def test_a_later_file_does_not_lift_an_undated_retraction_from_elsewhere(
    workspace, mirrored, states
):
    mirrored()
    import_file(workspace, replace(ONE, title="RETRACTED: A trial.", revised=None))
    publish(2, replace(ONE, title="Indexed anew."))
    mirrored()
    assert states()[0] == "retracted"


def test_the_notice_of_a_cited_record_is_kept_with_it(cli):
    publish(1, ONE, THREE, replace(TWO, corrections=(RecordLink("RetractionOf", ONE.pmid),)))
    cli("grade", ONE.pmid, "--offline")
    cli("mirror", "set", FOLDER, "--keep", "cited")
    cli("mirror", "sync")
    assert stored(cli) == {0: "retracted", 1: "present"}


def test_mistakes_are_named(cli, workspace):
    for command in ("sync", "status", "unset"):
        assert "evgrade mirror set" in cli("mirror", command, code=2).err
    assert "no folder" in cli("mirror", "set", FOLDER, code=2).err
    assert "pubmed26n0001" in cli("mirror", "set", ".", code=2).err
    publish(1, ONE)
    cli("mirror", "set", FOLDER)
    with try_lock(workspace.engine, Lock.MIRROR):
        assert "another process" in cli("mirror", "sync", code=2).err
    cli("mirror", "unset")
    cli("mirror", "status", code=2)
