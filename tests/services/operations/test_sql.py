"""A user's query reads evgrade's data, changes nothing, and reaches no secret."""

import psycopg
import pytest

import evgrade
from evgrade.domain.errors import EvgradeError, InputError
from tests.support.commands import write


def execute(url, statements):
    with psycopg.connect(url) as connection:
        connection.execute(statements)


def assert_denied(*statements):
    for statement in statements:
        with pytest.raises(InputError, match=r"permission denied|must be"):
            evgrade.query(statement)


@pytest.fixture(params=["private cluster", "own server"])
def owner(request, cli, server, database, monkeypatch):
    """A superuser's connection to the database that evgrade uses."""
    if request.param == "private cluster":
        monkeypatch.delenv("EVGRADE_DATABASE_URL")
        monkeypatch.setenv("EVGRADE_HOME", str(server.home))
        database = server.url
    with psycopg.connect(database, autocommit=True) as connection:
        yield connection


def test_a_query_reads_no_file_or_account_and_cannot_become_the_owner(owner):
    assert_denied(
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT rolpassword FROM pg_authid",
        "SELECT password_hash FROM accounts.people",
        "SELECT set_config('role', 'evgrade', false)",
        "SELECT set_config('session_authorization', 'evgrade', false)",
        "SELECT set_config('role', 'none', false), pg_read_file('PG_VERSION')",
        f"SELECT pg_terminate_backend({owner.info.backend_pid})",
    )
    assert evgrade.query("SELECT count(*) AS n FROM reporting.jobs, publications") == [{"n": 0}]


def test_nothing_that_a_query_can_read_shows_a_held_decision(cli, database):
    cli("grade", write("items.txt", "one 900000001"), "--offline")
    cli("labels", "reviewers", "items", 2)
    cli("labels", "set", "one", "C", "--by", "Wilhelmina", "--why", "Held back")
    readable = evgrade.query("""SELECT oid::regclass::text AS name FROM pg_class
        WHERE oid > 16383 AND relkind IN ('r', 'v') AND has_table_privilege(oid, 'SELECT')""")
    assert len(readable) > 40
    everything = " UNION ALL ".join(f"SELECT r::text FROM {each['name']} r" for each in readable)
    shown = str(evgrade.query(everything))
    assert "900000001" in shown and "Wilhelmina" not in shown and "Held back" not in shown


def test_own_tables_can_be_read_and_rights_from_an_earlier_release_are_revoked(cli, database):
    ((role,),) = (row.values() for row in evgrade.query("SELECT current_user"))
    execute(database, f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    execute(database, "CREATE TABLE mine AS SELECT 7 AS n")
    assert evgrade.query("TABLE mine") == [{"n": 7}]
    assert_denied("TABLE blind_decisions", "TABLE upload_parts")
    execute(database, "GRANT SELECT ON blind_decisions TO PUBLIC")
    with pytest.raises(EvgradeError, match=r"access to public\.blind_decisions"):
        evgrade.query("SELECT 1")
    assert "Choose another name" in cli("db", "add-reader", role, code=2).err


def test_an_owner_that_may_not_create_the_role_is_refused_and_told_the_grant(
    cli, new_database, monkeypatch
):
    url = new_database("template0")
    with psycopg.connect(url) as admin:
        admin.execute("CREATE ROLE lodger LOGIN")
        admin.execute(f"GRANT CREATE ON DATABASE {admin.info.dbname} TO lodger")
        admin.execute("GRANT CREATE ON SCHEMA public TO lodger")
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url.replace("evgrade@", "lodger@"))
    assert "db upgrade" in cli("sql", "SELECT 1", code=1).err
    cli("db", "upgrade")
    execute(url, cli("sql", "TABLE accounts.people", code=1).err.split("`")[1])
    assert evgrade.query("TABLE reporting.jobs") == []
    assert_denied("TABLE accounts.people")


def test_a_reader_needs_no_other_role(cli, monkeypatch):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", cli("db", "add-reader", "asker").out.strip())
    assert evgrade.query("SELECT user, count(*) FROM jobs") == [{"user": "asker", "count": 0}]


def test_a_query_changes_nothing(cli, database):
    execute(database, "INSERT INTO collections (name) VALUES ('kept')")
    for statement in [
        "DELETE FROM collections",
        "WITH gone AS (DELETE FROM collections RETURNING 1) SELECT * FROM gone",
        "SELECT 1; COMMIT; DELETE FROM collections",
        "SHOW jit; COMMIT; DELETE FROM collections",
        "EXPLAIN ANALYZE DELETE FROM collections",
        "SELECT set_config('transaction_read_only', 'off', false)",
        "SELECT * INTO copied FROM collections",
        "COPY collections TO STDOUT",
        "SELEKT",
        "",
    ]:
        with pytest.raises(InputError, match="read-only query"):
            evgrade.query(statement)
    assert cli.sql("SELECT name FROM collections") == [("kept",)]


def test_sql_takes_queries_as_people_write_them(cli):
    (row,) = cli.rows("sql", "select 'a:b' like 'a%', 1::int, 2::int; ")
    assert list(row.values()) == [True, 1, 2]
    assert cli.rows("sql", "show jit") == [{"jit": "off"}]
    assert cli("sql", "SELECT 1 AS n WHERE false", "--format", "csv").out.split() == ["n"]
