import ipaddress
import os
import shutil
import socket
import tempfile
import uuid
from functools import cache, partial
from pathlib import Path

import psycopg
import pytest
from argon2 import PasswordHasher
from hypothesis import settings

from evgrade.readers.builtin.reader import BuiltinReader
from evgrade.runtime.cluster import Cluster
from evgrade.services.accounts import passwords
from evgrade.services.workspace import open_workspace
from evgrade.settings import Settings
from tests.released import stored
from tests.support.browser import launched_browser
from tests.support.chat import chat  # noqa: F401 (a fixture)
from tests.support.commands import Command
from tests.support.entrez import EntrezStandIn
from tests.support.ncbi import ncbi  # noqa: F401 (a fixture)
from tests.support.processes import Service

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

# A test that needs one of these, itself or through another fixture, starts a server or a browser.
_SLOW_FIXTURES = {"server_home", "home", "browser"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


def pytest_make_parametrize_id(val, argname):
    """Parallel processes must agree on tests' names, and gzip and zip put the time in bytes."""
    return argname if isinstance(val, bytes) else None


def pytest_addoption(parser):
    parser.addoption("--renew", action="store_true", help="rewrite snapshots in tests/released")
    parser.addoption("--sequences", type=int, default=3, help="of steps that mix all decisions")


@pytest.fixture(scope="session", autouse=True)
def own_settings():
    """No test sees the developer's database, key or terminal width, or NCBI's address."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("EVGRADE_", "NCBI_", "PG", "COLUMNS")):
                patch.delenv(name)
        patch.setenv("EVGRADE_ENTREZ_URL", "http://127.0.0.1:9/closed")
        patch.setenv("EVGRADE_ENTREZ_PATIENCE_SECONDS", "2")
        # Or each process that a test starts would compile evgrade anew.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        patch.setattr(passwords, "_HASHER", PasswordHasher(time_cost=1, memory_cost=64))
        yield


@pytest.fixture(scope="session", autouse=True)
def remembered_judgements():
    """The real claim checker, which a process asks only once about the same claim and record."""
    judge = cache(partial(BuiltinReader.judge_claim, BuiltinReader()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BuiltinReader, "judge_claim", staticmethod(judge))
        yield


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host not in (None, "localhost") and not ipaddress.ip_address(host).is_loopback:
            raise AssertionError(f"A test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def home(monkeypatch):
    """Not under pytest's own folder, which PostgreSQL's account cannot enter."""
    folder = Path(tempfile.mkdtemp(prefix="evgrade-"))
    monkeypatch.setenv("EVGRADE_HOME", str(folder))
    yield folder
    Cluster(folder).stop()
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def server_home():
    with tempfile.TemporaryDirectory(prefix="evgrade-") as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def server(own_settings, server_home):
    """One PostgreSQL for a process's tests. Its database `evgrade` is the migrated template."""
    cluster = Cluster(server_home)
    try:
        cluster.start()
        with psycopg.connect(cluster.url, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET fsync = off")
            connection.execute("SELECT pg_reload_conf()")
        with open_workspace(Settings(home=server_home)):
            pass
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def new_database(server):
    """Makes databases, and gives their URLs."""
    maintenance, names = server.url.replace("/evgrade?", "/postgres?"), []

    def create(template="evgrade"):
        names.append(f"test_{uuid.uuid4().hex}")
        with psycopg.connect(maintenance, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {names[-1]} TEMPLATE {template}")
        return server.url.replace("/evgrade?", f"/{names[-1]}?")

    yield create
    with psycopg.connect(maintenance, autocommit=True) as connection:
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def database(new_database, home, monkeypatch):
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url := new_database())
    return url


@pytest.fixture
def workspace(database):
    with open_workspace() as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    with launched_browser() as chromium:
        yield chromium


@pytest.fixture
def entrez(monkeypatch):
    with EntrezStandIn() as stand_in:
        monkeypatch.setenv("EVGRADE_ENTREZ_URL", stand_in.url)
        yield stand_in


@pytest.fixture
def cli(database, entrez, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Command(monkeypatch, capsys)


@pytest.fixture
def service(cli, monkeypatch, tmp_path):
    """A real Redis. Workers and schedulers are started on request."""
    with Service(tmp_path) as running:
        monkeypatch.setenv("EVGRADE_BROKER_URL", running.broker_url)
        monkeypatch.setenv("EVGRADE_LEASE_SECONDS", "2")
        running.start_redis()
        yield running


@pytest.fixture(scope="session")
def upgraded_template(server):
    """Gives the name of the database that a release stored, restored and upgraded once."""

    @cache
    def upgrade(release):
        name = f"upgraded_{release.replace('.', '_')}"
        with psycopg.connect(server.url.replace("/evgrade?", "/postgres?"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name} TEMPLATE template0")
        stored.restore(url := server.url.replace("/evgrade?", f"/{name}?"), release)
        with open_workspace(Settings(home=server.home, database_url=url), migrate=True):
            pass
        return name

    return upgrade


@pytest.fixture
def release():
    """The release whose database `released` opens. Parametrize it to choose another."""
    return stored.RELEASES[0]


@pytest.fixture
def released(cli, release, upgraded_template, new_database, monkeypatch):
    """The command, on its own copy of that database. See tests/released/make_database.py."""
    monkeypatch.setenv("EVGRADE_DATABASE_URL", new_database(upgraded_template(release)))
    return cli
