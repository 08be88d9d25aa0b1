"""The processes of the service: how they start, and that they end."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import redis

import evgrade
from evgrade.runtime import private_redis
from tests.support.invented.evidence import FIRST, records
from tests.support.processes import EVGRADE, until


def living():
    """Each process's parent. A container may never reap its zombies."""
    listed = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listed.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid, parents):
    children = [child for child, parent in parents.items() if parent == pid]
    return children + [each for child in children for each in descendants(child, parents)]


def test_the_children_of_serve_end_with_it_and_it_starts_again(cli, service, home, monkeypatch):
    monkeypatch.delenv("EVGRADE_BROKER_URL")
    for started, (ending, code) in enumerate([(signal.SIGKILL, -9), (signal.SIGHUP, 0)], 1):
        command = (*EVGRADE, "serve", "--concurrency", 1)
        serving = service.start(*command, EVGRADE_HOME=str(home), EVGRADE_REFRESH_REQUESTS="0")
        until(lambda started=started: service.logs().count(" ready.") == started)
        family = set(descendants(serving.pid, living()))
        assert len(family) >= 4
        try:
            serving.send_signal(ending)
            assert serving.wait() == code
            until(lambda family=family: not family & living().keys(), seconds=15)
        finally:
            for pid in family & living().keys():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        assert "evgrade serve" in cli("worker", code=2).err


def test_redis_keeps_out_of_the_terminal_and_its_log_is_named_if_it_stops(
    cli, service, home, monkeypatch
):
    monkeypatch.delenv("EVGRADE_BROKER_URL")
    command = (*EVGRADE, "serve", "--concurrency", 1, "--port", 0)
    serving = service.start(*command, EVGRADE_HOME=str(home), EVGRADE_REFRESH_REQUESTS="0")
    until(lambda: "Serving." in service.logs())
    redis.Redis(unix_socket_path=str(private_redis.address(home))).shutdown()
    assert serving.wait() == 1
    log = home / "redis" / "redis.log"
    assert "User requested shutdown" not in service.logs()
    assert "User requested shutdown" in log.read_text()
    assert str(log) in service.logs()


def test_a_worker_does_not_import_a_script_named_evgrade_from_its_folder(cli, service, tmp_path):
    (tmp_path / "evgrade.py").write_text("raise SystemExit('The script ran.')")
    worker = service.start(sys.executable, "-P", "-m", "evgrade", "worker", "--concurrency", 1)
    until(lambda: " ready." in service.logs() or worker.poll() is not None)
    assert " ready." in service.logs()


def test_a_worker_whose_processes_are_spawned_fetches_and_grades(cli, service, entrez):
    entrez.put(*records(1))
    celery = (sys.executable, "-m", "celery", "--quiet", "-A", "tests.support.faults.spawning_app")
    worker = service.start(*celery, "worker", "-c", 1, "--without-mingle", "--loglevel", "INFO")
    job = evgrade.submit([FIRST])
    until(lambda: '"items": 1' in service.logs() or "Traceback" in service.logs())
    assert "Traceback" not in service.logs()
    assert evgrade.wait(job, timeout=60)["graded"] == 1
    step = next(line for line in service.logs().splitlines() if "Step done" in line)
    child = json.loads(step)["pid"]
    assert child != worker.pid
    assert b"spawn_main" in subprocess.check_output(["ps", "-wwf", "-p", str(child)])


@pytest.fixture
def tls_url(service):
    """A Redis whose certificate, in redis.crt, is for 127.0.0.1 and signed by itself."""
    key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout redis.key"
    name = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = f"openssl req -x509 {key} {name} -out redis.crt"
    subprocess.run(command.split(), check=True, capture_output=True)
    service.kill(service.redis)
    files = "--tls-cert-file redis.crt --tls-key-file redis.key --tls-auth-clients no"
    ports = f"--bind 127.0.0.1 --port 0 --tls-port {service.port}"
    service.start("redis-server", *f"{ports} {files} --requirepass hunter2".split())
    until(lambda: service.logs().count("Ready to accept") == 2)
    return f"rediss://:hunter2@127.0.0.1:{service.port}/0"


def test_rediss_checks_the_certificate_unless_the_url_says_otherwise(cli, tls_url, monkeypatch):
    def complaint(url):
        monkeypatch.setenv("EVGRADE_BROKER_URL", url)
        said = cli("submit", FIRST).err
        assert "hunter2" not in said
        return said if "The job is kept" in said else ""

    trusted = f"?ssl_ca_certs={Path('redis.crt').resolve()}"
    assert "Redis's certificate is not trusted" in complaint(tls_url)
    assert "Redis's certificate is not trusted" in cli("worker", code=1).err
    assert "certificate" in complaint(tls_url.replace("127.0.0.1", "localhost") + trusted)
    assert "required, optional or none" in complaint(f"{tls_url}?ssl_cert_reqs=yes")
    assert "refused the password" in complaint(tls_url.replace("hunter2", "hunter22") + trusted)
    assert not complaint(tls_url + trusted)
    assert not complaint(f"{tls_url}?ssl_cert_reqs=none")
