import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest
import yaml

import evgrade
from evgrade.runtime.cluster import Cluster
from evgrade.settings import Settings
from tests.released import stored
from tests.support.commands import EXAMPLE
from tests.support.processes import EVGRADE, free_port, until
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow

SECRETS = {"POSTGRES_PASSWORD": "first-secret", "REDIS_PASSWORD": "second-secret"}
PROFILES = ("--profile", "torch", "--profile", "backup")


def compose(**environment):
    """With an empty env file, so that the developer's own passwords are not read."""
    with tempfile.NamedTemporaryFile() as empty:
        command = ["docker-compose", "--env-file", empty.name, *PROFILES, "config"]
        environment = {"PATH": os.environ["PATH"], **environment}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    checked = compose(**SECRETS)
    assert checked.returncode == 0, checked.stderr
    return yaml.safe_load(checked.stdout)["services"]


def test_compose_has_no_built_in_password():
    for missing in SECRETS:
        refused = compose(**{name: value for name, value in SECRETS.items() if name != missing})
        assert refused.returncode != 0
        assert missing in refused.stderr


def test_compose_opens_ports_on_loopback_only_and_checks_health(services):
    ports = [port for each in services.values() for port in each.get("ports", ())]
    assert len(ports) == 3
    assert all("127.0.0.1" in str(port) for port in ports)
    assert [name for name, each in services.items() if "healthcheck" not in each] == [
        "backup",
        "migrate",
    ]


def test_compose_passes_every_setting_and_keeps_the_home(services):
    names = {
        field.validation_alias or f"EVGRADE_{name.upper()}"
        for name, field in Settings.model_fields.items()
    }
    own = {"EVGRADE_HOME", "EVGRADE_DATABASE_URL", "EVGRADE_BROKER_URL"}
    given = {name: f"the value of {name}" for name in names - own}
    for name, each in yaml.safe_load(compose(**SECRETS, **given).stdout)["services"].items():
        if "build" in each:
            assert given.items() <= each["environment"].items(), name
            assert own <= each["environment"].keys()
            assert each["environment"]["EVGRADE_HOME"] in str(each["volumes"])


def test_no_password_is_on_a_command_line(services):
    lines = str([(each.get("command"), each.get("healthcheck")) for each in services.values()])
    assert [secret for secret in SECRETS.values() if secret in lines] == []


@pytest.fixture
def postgres(cli, services, home, monkeypatch):
    """A server as the image makes it, but for its init scripts, and with no login on trust."""
    given, cluster = services["postgres"]["environment"], Cluster(home)
    cluster.start()
    with psycopg.connect(cluster.url, autocommit=True) as first:
        first.execute("ALTER ROLE {POSTGRES_USER} PASSWORD '{POSTGRES_PASSWORD}'".format(**given))
        first.execute("ALTER SYSTEM SET fsync = off")
        (home / "postgres/data/pg_hba.conf").write_text("local all all scram-sha-256\n")
        first.execute("SELECT pg_reload_conf()")
    monkeypatch.setenv("EVGRADE_DATABASE_URL", cluster.url)
    monkeypatch.setenv("PGPASSWORD", services["worker"]["environment"]["PGPASSWORD"])
    return cluster.url


def run_init_scripts(services, url):
    for volume in services["postgres"]["volumes"]:
        if "/docker-entrypoint-initdb.d/" in volume:
            script = volume.partition(":")[0]
            subprocess.run(["psql", "-qv", "ON_ERROR_STOP=1", "-f", script, url], check=True)


def assert_no_superuser_is_reachable(cli, url):
    for statement in ("SELECT pg_read_file('PG_VERSION')", "TABLE accounts.people"):
        assert "permission denied" in cli("sql", statement, code=2).err
    with psycopg.connect(url) as owner:
        assert owner.execute("SHOW is_superuser").fetchone() == ("off",)
    with pytest.raises(psycopg.OperationalError, match="authentication failed"):
        psycopg.connect(url.replace("evgrade@", "postgres@"))


def test_the_upgrade_step_gives_an_existing_volume_an_ordinary_owner(cli, services, postgres, home):
    stored.restore(postgres, "0.2.0")
    with psycopg.connect(postgres) as superuser:  # a reader, as that release made one
        superuser.execute("""CREATE ROLE analyst LOGIN PASSWORD 'first-secret';
            COMMENT ON ROLE analyst IS 'evgrade reader';
            GRANT USAGE ON SCHEMA reporting TO analyst;
            GRANT SELECT ON ALL TABLES IN SCHEMA reporting TO analyst;
            ALTER DEFAULT PRIVILEGES IN SCHEMA reporting GRANT SELECT ON TABLES TO analyst""")
    run_init_scripts(services, postgres)
    run_init_scripts(services, postgres)
    cli("db", "upgrade")
    assert_no_superuser_is_reachable(cli, postgres)
    with psycopg.connect(postgres) as owner:
        owner.execute("CREATE VIEW reporting.later AS SELECT 1")
    with psycopg.connect(postgres.replace("evgrade@", "analyst@")) as analyst:
        assert analyst.execute("SELECT FROM reporting.later, reporting.jobs").rowcount > 0
    cli("db", "backup", "whole.dump")
    assert "analyst" in cli("db", "restore", "whole.dump", "--yes").err
    cli("db", "add-reader", "analyst")
    with ThreadPoolExecutor(4) as pool:  # each sets a new password for the same role
        assert all(pool.map(evgrade.query, ["TABLE reporting.jobs"] * 8))
    (home / "postgres/data/pg_hba.conf").write_text("local all evgrade scram-sha-256\n")
    Cluster(home).stop()
    Cluster(home).start()
    assert "evgrade_query, which could not log in" in cli("sql", "SELECT 1", code=1).err


def test_the_compose_commands_grade_a_job(cli, service, services, postgres, monkeypatch):
    run_init_scripts(services, postgres)
    given = services["worker"]["environment"]["EVGRADE_BROKER_URL"]
    monkeypatch.setenv(
        "EVGRADE_BROKER_URL", given.replace("redis:6379", f"127.0.0.1:{service.port}")
    )
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    service.kill(service.redis)
    redis = [part.replace("$$", "$") for part in services["redis"]["command"]]
    loopback = ("--bind", "127.0.0.1", "--port", service.port)
    service.start(*redis, *loopback, **services["redis"].get("environment", {}))
    until(lambda: service.redis_answers("second-secret"))
    assert not service.redis_answers()
    assert service.start(*services["migrate"]["command"]).wait() == 0
    assert_no_superuser_is_reachable(cli, postgres)
    home = {"EVGRADE_HOME": str(Path("scheduler").resolve()), "EVGRADE_REFRESH_REQUESTS": "0"}
    for name in ("worker", "scheduler"):
        service.start(*services[name]["command"], **home)
    cli("jobs", "wait", cli("submit", *EXAMPLE).out.strip(), "--timeout", 90)
    for name in ("worker", "scheduler"):
        check = services[name]["healthcheck"]["test"][1].replace("$$", "$")
        until(lambda check=check: service.start("sh", "-c", check, **home).wait() == 0)
    port = str(free_port())
    service.start(*services["web"]["command"], "--host", "127.0.0.1", "--port", port)
    check = [part.replace("8642", port) for part in services["web"]["healthcheck"]["test"][1:]]
    until(lambda: service.start(*check).wait() == 0)
    assert "/setup/" in service.logs()
    locked_out = os.environ["EVGRADE_DATABASE_URL"].replace("evgrade@", "stranger:wrong@")
    check = services["worker"]["healthcheck"]["test"][1].replace("$$", "$")
    assert service.start("sh", "-c", check, **home, EVGRADE_DATABASE_URL=locked_out).wait() != 0
    assert "second-secret" not in service.logs()
    assert subprocess.check_output(services["backup"]["command"]).startswith(b"PGDMP")


def test_one_command_serves_without_docker(cli, service, home, monkeypatch):
    monkeypatch.delenv("EVGRADE_BROKER_URL")
    assert "evgrade serve" in cli("worker", code=2).err
    serving = service.start(*EVGRADE, "serve", EVGRADE_HOME=str(home), EVGRADE_REFRESH_REQUESTS="0")
    try:
        cli("jobs", "wait", cli("submit", *EXAMPLE).out.strip(), "--timeout", 90)
        second = service.start(*EVGRADE, "serve", EVGRADE_HOME=str(home))
        assert second.wait() == 1
        assert "already" in service.logs()
    finally:
        serving.send_signal(signal.SIGTERM)
        assert serving.wait() == 0
    assert not (home / "redis/redis.sock").exists()
