"""Reading is leased, and holds no transaction or lock while the reader works."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from evgrade.services.findings import analysis
from evgrade.services.workspace import open_workspace
from evgrade.store.database import run
from tests.readers.toy_reader import ToyReader
from tests.support.invented.evidence import records

CONTENTS = [1, 2]
PATIENCE = 30  # only keeps a broken test from hanging


class SlowReader(ToyReader):
    def __init__(self):
        self.began, self.may_end, self.calls = threading.Event(), threading.Event(), 0

    def read(self, publications, sentences):
        self.calls += bool(publications)
        self.began.set()
        assert self.may_end.wait(PATIENCE)
        return super().read(publications, sentences)


@pytest.fixture
def workspace(cli):
    cli.store(*records(2))
    with open_workspace() as opened:
        yield opened


def query(workspace, sql):
    with workspace.transaction() as connection:
        return run(connection, sql).scalar()


def test_a_slow_reader_holds_nothing_and_nobody_reads_its_records_again(workspace):
    hasty = replace(workspace, settings=workspace.settings.model_copy(update={"lease_seconds": 1}))
    reader = SlowReader()
    with ThreadPoolExecutor() as threads:
        first = threads.submit(analysis.complete, hasty, CONTENTS, (), reader=reader)
        assert reader.began.wait(PATIENCE)
        waiting = """SELECT count(*) FROM pg_stat_activity
            WHERE datname = current_database() AND state = 'idle in transaction'
                AND query NOT LIKE 'UPDATE reading_leases%' AND query LIKE '%revision%'"""
        assert query(workspace, waiting) == 0
        assert query(workspace, "SELECT id FROM publication_revisions FOR UPDATE NOWAIT")
        assert analysis.complete(workspace, CONTENTS, ())  # another reader is not held up
        past_the_lease = time.monotonic() + 1.5
        assert not analysis.complete(hasty, CONTENTS, (), reader=reader, deadline=past_the_lease)
        reader.may_end.set()
        assert first.result(PATIENCE)
    assert analysis.complete(workspace, CONTENTS, (), reader=reader)
    assert (reader.calls, query(workspace, "SELECT count(*) FROM findings")) == (1, 4)


@pytest.mark.parametrize(
    "lease",
    ["'a killed process', now() + '1 hour'", "current_setting('application_name'), now()"],
)
def test_a_lease_that_ran_out_or_whose_process_died_is_taken_over(workspace, lease):
    query(workspace, f"INSERT INTO reading_leases VALUES (1, 'toy', 'old', {lease}) RETURNING 1")
    assert analysis.complete(workspace, CONTENTS, (), reader=ToyReader(), deadline=0)


def test_a_reader_that_fails_gives_its_lease_back(workspace):
    class Failing(ToyReader):
        def read(self, publications, sentences):
            raise ConnectionError

    with pytest.raises(ConnectionError):
        analysis.complete(workspace, CONTENTS, (), reader=Failing())
    assert query(workspace, "SELECT count(*) FROM reading_leases") == 0


def test_free_records_are_found_behind_many_that_another_process_holds(cli):
    class OneByOne(ToyReader):
        batch_size = 1

    cli.store(*records(12))
    with open_workspace() as workspace:
        held = """INSERT INTO reading_leases SELECT id, 'toy', 'other',
            current_setting('application_name'), now() + '1 hour'
            FROM generate_series(1, 11) AS id RETURNING 1"""
        query(workspace, held)
        assert not analysis.complete(workspace, range(1, 13), (), reader=OneByOne(), deadline=0)
        assert query(workspace, "SELECT array_agg(revision_id) FROM findings") == [12]
