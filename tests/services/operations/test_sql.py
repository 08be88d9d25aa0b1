"""On the private cluster, a user's query may read evgrade's data and do nothing more."""

import psycopg
import pytest

import evgrade
from evgrade.domain.errors import InputError


@pytest.fixture
def private(cli, server, monkeypatch):
    """The owner's connection to a private cluster that has the template's tables."""
    monkeypatch.delenv("EVGRADE_DATABASE_URL")
    monkeypatch.setenv("EVGRADE_HOME", str(server.home))
    with psycopg.connect(server.url, autocommit=True) as owner:
        yield owner


def test_a_query_reads_no_file_and_cannot_become_the_owner(cli, private):
    for statement in (
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT pg_ls_dir('.')",
        "SELECT rolpassword FROM pg_authid",
        "SELECT set_config('role', 'evgrade', false)",
        "SELECT set_config('session_authorization', 'evgrade', false)",
        f"SELECT pg_terminate_backend({private.info.backend_pid})",
    ):
        cli("sql", statement, code=2)
    with pytest.raises(InputError, match="permission denied"):
        evgrade.query("SELECT set_config('role', 'none', false), pg_read_file('PG_VERSION')")
    assert cli.sql("SELECT rolsuper FROM pg_roles WHERE rolname = session_user") == [(False,)]


def test_a_query_reads_every_table_now_and_later_but_the_accounts(cli, private):
    names = private.execute("""SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'v')
        AND relnamespace::regnamespace::text IN ('public', 'reporting')""").fetchall()
    assert len(names) > 20
    evgrade.query(" UNION ALL ".join(f"SELECT 1 FROM {name}" for (name,) in names))
    (had_accounts,) = private.execute("SELECT to_regnamespace('accounts')").fetchone()
    private.execute("""CREATE TABLE later AS SELECT 7 AS n;
        CREATE SCHEMA IF NOT EXISTS accounts; CREATE TABLE accounts.hidden AS SELECT 'hash'""")
    try:
        assert cli.sql("SELECT n FROM later") == [(7,)]
        assert "permission denied" in cli("sql", "SELECT * FROM accounts.hidden", code=2).err
    finally:
        private.execute("DROP TABLE later, accounts.hidden")
        if not had_accounts:
            private.execute("DROP SCHEMA accounts")
    assert "Choose another name" in cli("db", "add-reader", "evgrade_query", code=2).err
