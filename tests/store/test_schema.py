import psycopg
from alembic import command
from alembic.script import ScriptDirectory

from evgrade.store import schema
from evgrade.store.database import make_engine, parse_url
from evgrade.store.tables import all_tables

CONSTRAINTS = """SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = 'public'::regnamespace AND conname NOT LIKE 'evgrade_schema%'
    UNION SELECT indexname, indexdef FROM pg_indexes
    WHERE schemaname = 'public' AND tablename <> 'evgrade_schema'"""


def test_tables_and_migrations_agree(workspace, database, new_database):
    with workspace.engine.begin() as connection:
        config = schema.alembic_config(connection)
        command.check(config)
        assert ScriptDirectory.from_config(config).get_current_head() == schema.LATEST_MIGRATION
    # Alembic does not compare check constraints.
    engine = make_engine(parse_url(direct := new_database("template0")))
    with psycopg.connect(database) as migrated, psycopg.connect(direct) as declared:
        for indexed in ("search_words", "block_words"):
            definition = migrated.execute(f"SELECT pg_get_functiondef('{indexed}'::regproc)")
            declared.execute(definition.fetchone()[0])
    all_tables().create_all(engine)
    engine.dispose()
    with psycopg.connect(database) as migrated, psycopg.connect(direct) as declared:
        assert set(migrated.execute(CONSTRAINTS)) == set(declared.execute(CONSTRAINTS))


def test_a_users_server_is_migrated_only_when_told(cli, new_database, monkeypatch):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url := new_database("template0"))
    assert "evgrade db upgrade" in cli("jobs", "list", code=1).err
    engine = make_engine(parse_url(url))
    with engine.begin() as connection:
        command.upgrade(schema.alembic_config(connection), "0001")
    engine.dispose()
    assert "older schema (0001). Run `evgrade db upgrade`" in cli("jobs", "list", code=1).err
    cli("db", "upgrade")
    assert cli.rows("jobs", "list") == []


def test_a_newer_schema_is_refused(cli, database):
    with psycopg.connect(database) as connection:
        connection.execute("UPDATE evgrade_schema SET version_num = '9999'")
    for arguments in (("jobs", "list"), ("db", "upgrade")):
        refusal = cli(*arguments, code=1).err
        assert "newer" in refusal
        assert "evgrade db upgrade" in refusal


def test_every_reporting_view_states_its_grain(cli):
    comments = cli.sql("""SELECT obj_description(oid) FROM pg_class
        WHERE relnamespace = 'reporting'::regnamespace""")
    assert len(comments) >= 10
    assert all(comment.startswith("One row per") for (comment,) in comments)
