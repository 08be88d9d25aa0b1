"""A fault of the database or the home is headed by its cause, and retried only if it can pass."""

import errno
import os
import pwd
import shutil
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

import evgrade
from evgrade.domain.jobs import Queue
from evgrade.services.grading.runner import Runner
from evgrade.services.jobs import leases
from tests.support.invented.evidence import FIRST, records


def fail_writes(database, table, condition):
    with psycopg.connect(database) as connection:
        connection.execute(
            f"""CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN RAISE {condition}; END';
            CREATE TRIGGER fail BEFORE INSERT ON {table} EXECUTE FUNCTION fail()"""
        )


@pytest.fixture
def no_exec(monkeypatch):
    monkeypatch.setenv("EVGRADE_BROKER_URL", "redis://127.0.0.1:9/0")
    monkeypatch.setattr(os, "execv", lambda *_: pytest.fail("The worker would have waited"))


@pytest.mark.parametrize(
    ("condition", "heading", "advice"),
    [
        ("disk_full", "PostgreSQL's disk is full", "Free some space"),
        ("query_canceled", "PostgreSQL cancelled a statement", "statement_timeout"),
        ("read_only_sql_transaction", "The database is read-only", "standby"),
        ("admin_shutdown", "PostgreSQL is not available", "Check the server"),
    ],
)
def test_a_failed_write_stops_grading_and_names_its_cause(
    cli, database, condition, heading, advice
):
    fail_writes(database, "predictions", condition)
    said = cli("grade", FIRST, "--offline", code=1).err
    assert f"Error: {heading}" in said
    assert advice in said
    assert cli.sql("SELECT status FROM reporting.jobs") == [("interrupted",)]


def test_a_worker_records_the_true_cause_of_a_lasting_fault(cli, database, workspace):
    fail_writes(database, "predictions", "disk_full")
    job = evgrade.submit([FIRST], offline=True)
    with workspace.transaction() as connection:
        lease = leases.claim(connection, Queue.GRADE, "worker", 1, 60)
    Runner(workspace).step(lease)
    assert "PostgreSQL's disk is full" in cli("jobs", "show", job).out


def test_waiting_for_a_job_does_not_sit_out_a_lasting_fault(cli, database, monkeypatch):
    job = evgrade.submit([FIRST], offline=True)
    monkeypatch.setenv("PGOPTIONS", "-c statement_timeout=500")
    with psycopg.connect(database) as other:
        other.execute("LOCK TABLE jobs")
        assert "cancelled a statement" in cli("jobs", "wait", job, "--timeout", 3, code=1).err


def test_a_users_own_oversized_query_is_their_input(cli):
    said = cli("sql", "SELECT repeat('x', 2000000000)", code=2).err
    assert said.startswith("Error: The statement is too large")


def test_a_wrong_password_is_named_and_not_waited_out(cli, server, database, monkeypatch, no_exec):
    rules = server.home / "postgres/data/pg_hba.conf"
    rules.write_text("local all guarded scram-sha-256\n" + rules.read_text())
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute("CREATE ROLE guarded LOGIN PASSWORD 'right'")
        connection.execute("SELECT pg_reload_conf()")
    for login in ("guarded:hunter2", "guarded", "unknown"):
        monkeypatch.setenv("EVGRADE_DATABASE_URL", database.replace("evgrade@", f"{login}@"))
        for command in (["jobs", "list"], ["worker"]):
            said = cli(*command, code=1).err
            assert said.startswith("Error: PostgreSQL refused the login")
            assert "hunter2" not in said


def test_a_missing_database_is_named(cli, database, monkeypatch, no_exec):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", database.replace("/test_", "/absent_"))
    assert cli("worker", code=1).err.startswith("Error: The database does not exist")


@contextmanager
def read_only(folder):
    """Root may write anywhere, so it steps down meanwhile."""
    before = os.geteuid()
    folder.chmod(0o555)
    os.seteuid(before or pwd.getpwnam("nobody").pw_uid)
    try:
        yield
    finally:
        os.seteuid(before)
        folder.chmod(0o700)


def test_a_read_only_home_is_named(cli, home, monkeypatch):
    cli("jobs", "list")  # imports what it needs, while it can
    monkeypatch.delenv("EVGRADE_DATABASE_URL")
    with read_only(home):
        said = cli("jobs", "list", code=1).err
    assert said.startswith(f"Error: evgrade cannot write in its home, {home}")
    assert "EVGRADE_HOME" in said


def test_a_full_home_stops_grading_and_fails_no_item(cli, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    cli.store(*records(1))
    monkeypatch.setattr("evgrade.store.models.registry.copy_files", no_space)
    usage = shutil.disk_usage(Path())._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "Error: The disk of evgrade's home" in cli("grade", FIRST, "--offline", code=1).err
    assert cli.sql("SELECT status FROM reporting.jobs") == [("interrupted",)]
