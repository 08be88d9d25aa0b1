import psycopg
import pytest

from tests.support.commands import EXAMPLE


def test_a_reader_reads_every_view_and_changes_nothing(cli):
    cli("grade", *EXAMPLE)
    cli("db", "add-reader", "analyst")
    url = cli("db", "add-reader", "analyst").out.strip()
    views = cli.sql("SELECT viewname FROM pg_views WHERE schemaname = 'reporting'")
    tables = cli.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    with psycopg.connect(url, autocommit=True) as reader:
        rows = {view: reader.execute(f"SELECT * FROM {view}").fetchall() for (view,) in views}
        assert len(rows["current_grades"]) == 9
        reader.execute("SET default_transaction_read_only = off")
        for statement in (
            *(f"SELECT FROM public.{table}" for (table,) in tables),
            *(f"DELETE FROM public.{table}" for (table,) in tables),
            "DELETE FROM nightly_runs",
            "DROP VIEW current_grades",
            "CREATE TABLE reporting.mine ()",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                reader.execute(statement)


def test_a_readers_address_is_not_taken_for_an_empty_database(cli, monkeypatch):
    cli("db", "backup", "whole.dump")
    monkeypatch.setenv("EVGRADE_DATABASE_URL", cli("db", "add-reader", "looker").out.strip())
    for command in ("jobs list", "db upgrade", "db backup part.dump", "db restore whole.dump -y"):
        said = cli(*command.split(), code=1).err
        assert said.startswith("Error: The user looker may not read evgrade's tables"), command


def test_add_reader_leaves_other_roles_alone(cli):
    assert "not an evgrade reader" in cli("db", "add-reader", "evgrade", code=2).err
    cli("db", "add-reader", 'x"; DROP ROLE evgrade', code=2)


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("postgresql://me:hunter2@127.0.0.1:9/db", 1),
        ("postgresql://me@127.0.0.1:9/db?password=hunter2", 1),
        ("postgresql://me:x@hunter2@127.0.0.1:9/db", 2),
        ("postgresql://me:hunter2/db", 2),
        ("sqlite:///hunter2", 2),
    ],
)
def test_a_password_reaches_no_message(cli, monkeypatch, url, code):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url)
    assert "hunter2" not in cli("jobs", "list", code=code).err
    assert "hunter2" not in str(cli("db", "url", code=0 if code == 1 else 2))


def open_public_to_all(database):
    """As it is by default on PostgreSQL 14, and in a database carried over from it."""
    with psycopg.connect(database) as owner:
        owner.execute("GRANT CREATE ON SCHEMA public TO PUBLIC")


@pytest.mark.parametrize("closing", [("add-reader", "maker"), ("upgrade",)])
def test_a_reader_creates_no_table_in_public(cli, database, closing):
    url = cli("db", "add-reader", "maker").out.strip()
    open_public_to_all(database)
    cli("db", *closing)
    with psycopg.connect(url, autocommit=True) as reader:
        reader.execute("SET default_transaction_read_only = off")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            reader.execute("CREATE TABLE public.mine ()")


def test_an_owner_that_cannot_close_public_is_told_who_can(cli, new_database, monkeypatch):
    open_public_to_all(url := new_database("template0"))
    with psycopg.connect(url) as admin:
        admin.execute("CREATE ROLE tenant LOGIN CREATEROLE")
        admin.execute(f"GRANT CREATE ON DATABASE {admin.info.dbname} TO tenant")
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url.replace("evgrade@", "tenant@"))
    cli("db", "upgrade")
    advice = cli("db", "add-reader", "guest", code=1).err
    assert cli.sql("SELECT FROM pg_roles WHERE rolname = 'guest'") == []
    with psycopg.connect(url) as admin:
        admin.execute(advice.split("`")[1])
    cli("db", "add-reader", "guest")
    assert cli.sql("SELECT has_schema_privilege('public', 'CREATE')") == [(True,)]
