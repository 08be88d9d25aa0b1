import stat
import sys
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest

import evgrade
from evgrade.domain.accounts import Role
from evgrade.domain.errors import InputError
from evgrade.services.accounts import links, login, people, tokens
from evgrade.services.errors import DatabaseReplaced
from evgrade.services.workspace import connect
from evgrade.settings import load_settings
from evgrade.store.operations import restoring
from tests.released import stored
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, evidence_file, outcomes, records, teachable
from tests.support.invented.records import invented
from tests.support.processes import until


def reporting(cli):
    with psycopg.connect(cli("db", "url").out.strip()) as connection:
        connection.execute("SET TIME ZONE UTC")
        views = connection.execute("SELECT viewname FROM pg_views WHERE schemaname = 'reporting'")
        return {
            view: sorted(connection.execute(f"SELECT v::text FROM reporting.{view} v"))
            for (view,) in views.fetchall()
        }


def run(url, statements):
    with psycopg.connect(url) as connection:
        connection.execute(statements)


@pytest.fixture
def changed(cli):
    """A backup in old.dump, and the views' rows after a change that it lacks."""
    cli("grade", write("items.txt", f"one {FIRST}"), "--offline")
    cli("db", "backup", "old.dump")
    cli("labels", "set", "one", "A")
    return reporting(cli)


def test_a_backup_taken_during_a_job_restores_into_a_new_home_and_over_an_old_one(
    cli, service, monkeypatch
):
    cli.store(*(cited := records(5)))
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "5")
    cli("db", "add-reader", "auditor")
    worker = service.faulty_worker(HOLD_AT="12")
    job = evgrade.submit(evidence_file("items.txt", 20, cited))
    until(lambda: Path("held").exists() and cli.rows("jobs", "show", job)[0]["graded"] == 15)
    cli("labels", "set", "00000", "C")
    Path("job.dump").touch(0o644)
    cli("db", "backup", "job.dump")
    assert stat.S_IMODE(Path("job.dump").stat().st_mode) == 0o600
    expected = reporting(cli)
    assert len(expected["grade_history"]) == 15

    with monkeypatch.context() as new_home:
        new_home.delenv("EVGRADE_DATABASE_URL")
        cli("db", "start")
        said = cli("db", "restore", "-", stdin=Path("job.dump").read_bytes()).err
        assert "evgrade db add-reader auditor" in said
        assert reporting(cli) == expected
        assert cli.sql("SELECT count(*) FROM predictions") == [(15,)]

    cli("labels", "set", "00001", "A")
    service.kill(worker)  # or it would grade on while the views are compared
    cli("db", "restore", "job.dump", "--yes")
    assert reporting(cli) == expected
    service.worker()
    assert evgrade.wait(job, timeout=90)["graded"] == 20
    assert cli.sql("SELECT count(*) FROM reporting.grade_history") == [(20,)]


def test_a_running_worker_uses_nothing_from_before_a_restore(cli, service):
    def grade_by_worker(model):
        evgrade.wait(job := evgrade.submit([FIRST], model=model, offline=True), timeout=90)
        ids = cli.sql(f"SELECT revision_id, model_id FROM publications, jobs WHERE pmid = {FIRST}")
        return outcomes(evgrade.results(job)), ids

    cli("models", "promote", "starter")
    cli("db", "backup", "empty.dump")
    service.worker("--concurrency", 1)
    cli.store(invented(FIRST, "systematic_review"))
    before, ids = grade_by_worker("sort-rules")
    cli("db", "restore", "empty.dump", "--yes")
    cited, labels = teachable(30)
    cli.store(*cited)
    cli("labels", "import", write("labels.txt", labels))
    cli("train", "sort-rules", "--name", "mine", "--offline")
    after, ids_again = grade_by_worker("mine")
    assert ids == ids_again
    assert after == outcomes(cli.rows("grade", FIRST, "--model", "mine", "--offline")) != before


def test_work_that_began_before_a_restore_cannot_go_on(cli, changed, workspace):
    cli("db", "restore", "old.dump", "--yes")
    with pytest.raises(DatabaseReplaced), workspace.transaction():
        pass


def test_a_restore_asks_first(cli, changed, monkeypatch):
    assert "--yes" in cli("db", "restore", "old.dump", code=2).err
    terminal = type("Terminal", (sys.stdin.__class__,), {"isatty": lambda _: True})
    monkeypatch.setattr("io.TextIOWrapper", terminal)
    assert "Replace everything" in cli("db", "restore", "old.dump", stdin=b"n\n", code=1).err
    assert reporting(cli) == changed
    cli("db", "restore", "old.dump", stdin=b"y\n")
    assert reporting(cli)["label_history"] == []


def test_readers_and_grants_outlast_a_restore_and_own_tables_are_not_lost_in_silence(
    cli, database, changed
):
    url = cli("db", "add-reader", "keeper").out.strip()
    run(database, "GRANT SELECT ON items TO keeper; CREATE VIEW mine AS TABLE reporting.jobs")
    refusal = cli("db", "restore", "old.dump", "--yes", code=2).err
    assert "public.mine" in refusal
    assert reporting(cli) == changed
    assert "keeper" in cli("db", "restore", "old.dump", "--yes", "--drop-others").err
    run(url, "TABLE current_grades; TABLE public.items")


def test_a_restore_that_fails_changes_nothing(cli, database, new_database, changed, monkeypatch):
    whole = Path("old.dump").read_bytes()
    Path("cut.dump").write_bytes(whole[: len(whole) * 9 // 10])
    Path("empty.dump").touch()
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("EVGRADE_DATABASE_URL", other := new_database())
        # Its upgrade fails, when everything has been dropped and loaded.
        run(other, "UPDATE evgrade_schema SET version_num = '0002'")
        cli("db", "backup", "odd.dump")
        elsewhere.setattr("evgrade.store.schema.LATEST_MIGRATION", "9999")
        run(other, "UPDATE evgrade_schema SET version_num = '9999'")
        cli("db", "backup", "newer.dump")
        run(other, "DROP TABLE evgrade_schema")
        assert "nothing to keep" in cli("db", "backup", "old.dump", code=2).err
        assert Path("old.dump").read_bytes() == whole
    for name, code, cause in (
        ("items.txt", 2, "not a backup"),
        ("empty.dump", 2, "not a backup"),
        ("absent.dump", 2, "No such file"),
        ("cut.dump", 2, "damaged"),
        ("newer.dump", 1, "newer than this evgrade's"),
        ("odd.dump", 1, "already exists"),
    ):
        assert cause in cli("db", "restore", name, "--yes", code=code).err
    monkeypatch.setattr(restoring, "PATIENCE_SECONDS", 0)
    with psycopg.connect(database) as analyst:
        analyst.execute("TABLE reporting.jobs")
        assert "transaction open" in cli("db", "restore", "old.dump", "--yes", code=1).err
    assert reporting(cli) == changed


def test_a_backup_of_the_released_schema_is_restored_and_upgraded(
    released, new_database, monkeypatch
):
    expected = reporting(released)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("EVGRADE_DATABASE_URL", old := new_database("template0"))
        stored.restore(old)
        released("db", "backup", "released.dump")
    assert "upgraded" in released("db", "restore", "released.dump", "--yes").err
    assert reporting(released) == expected


OLD, NEW = "the old pass phrase", "the new pass phrase"


class Accounts:
    """Makes secrets of every kind, and tells which of them work."""

    def __init__(self):
        self.workspace = connect(load_settings())
        self.secrets = {}

    def __call__(self, function, *arguments):
        with self.workspace.transaction() as connection:
            return function(connection, *arguments)

    def add(self, name):
        self(people.add, name, Role.EDITOR)
        self.secrets[f"{name} sign-in"] = self(links.accept, self(links.invite, name), OLD)
        self.secrets[f"{name} token"] = self(tokens.create, name)

    def working(self):
        checks = {
            "sign-in": lambda _, secret: self(login.signed_in, secret),
            "token": lambda _, secret: self(tokens.owner_of, secret),
            "link": lambda _, secret: self(links.invited, secret),
            "set-up": lambda _, secret: self(links.check_setup, secret) is None,
            "password": lambda name, secret: login.sign_in(self.workspace, name, secret, "::1"),
        }
        found = set()
        for label, secret in self.secrets.items():
            with suppress(InputError):
                if checks[label.split()[-1]](label.split()[0], secret):
                    found.add(label)
        return found


@pytest.fixture
def accounts(cli):
    """With a backup in old.dump, from before there was an administrator."""
    made = Accounts()
    for name in ("Ann", "Bo", "Cy"):
        made.add(name)
    made(people.add, "Di", Role.VIEWER)
    made.secrets |= {"Di link": made(links.invite, "Di"), "set-up": made(links.offer_setup)}
    made.secrets |= {"Ann password": OLD, "Bo password": OLD}
    cli("db", "backup", "old.dump")
    yield made
    made.workspace.engine.dispose()


def test_a_restore_revives_no_access_that_has_ended_and_keeps_what_is_new(cli, accounts):
    accounts(links.set_up, accounts.secrets["set-up"], "Ada", NEW)
    accounts(people.disable, "Ann")
    accounts(links.accept, accounts(links.invite, "Bo"), NEW)
    accounts(tokens.revoke_by_value, accounts.secrets["Cy token"])
    accounts(people.set_role, "Cy", Role.VIEWER)
    accounts(links.accept, accounts.secrets["Di link"], NEW)
    accounts.secrets |= {"Bo new password": NEW, "Ada token": accounts(tokens.create, "Ada")}
    listed = [cli.rows(noun, "list") for noun in ("users", "tokens")]

    said = cli("db", "restore", "old.dump", "--yes").err
    relisted = [cli.rows(noun, "list") for noun in ("users", "tokens")]
    assert accounts.working() == {"Bo new password", "Bo token", "Cy sign-in", "Ada token"}
    assert relisted == listed and "from the backup" not in said


@pytest.mark.parametrize("others", [(), ("Eve",)], ids=["empty", "another installation"])
def test_a_restore_elsewhere_ends_sign_ins_and_links_and_lists_what_works(
    cli, accounts, new_database, monkeypatch, others
):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", new_database())
    accounts.workspace.engine.dispose()
    accounts.workspace = connect(load_settings())
    for name in others:
        accounts.add(name)
    said = cli("db", "restore", "old.dump", "--yes").err
    assert accounts.working() == {
        *("Ann password", "Bo password", "Ann token", "Bo token", "Cy token"),
        *(f"{name} {kind}" for name in others for kind in ("token", "sign-in")),
    }
    assert "Ann (editor, its password works)" in said and "Di (viewer, no password)" in said
    for token in cli.rows("tokens", "list"):
        assert (f"Token {token['id']} of" in said) == (token["user"] not in others)
