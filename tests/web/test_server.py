"""The web app as a process of its own: how it starts, and that it refuses what is too much."""

import gzip
import re
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from evgrade.progress import Progress
from evgrade.settings import load_settings
from evgrade.web import server
from evgrade.web.safety.limits import MEGABYTE
from tests.support.api import answer, refusal
from tests.support.processes import EVGRADE

SPARE_MEMORY = 400 * MEGABYTE


class Notes(Progress):
    text = ""

    def note(self, message):
        self.text += message + "\n"


@pytest.fixture
def web(cli):
    """`evgrade web` on a free port. Gives the process, its address and its link."""
    command = [*EVGRADE, "web", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = "".join(process.stderr.readline() for _ in range(3))
            yield process, *re.findall(r"http://\S+", said)
        finally:
            process.kill()


def blocks(megabytes, start=b"", filling=b"1", end=b""):
    """A body that does not state its length."""
    yield start
    yield from (filling * (MEGABYTE // len(filling)) for _ in range(megabytes))
    yield end


def private_memory(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmData:\s*(\d+)", status)[1]) * 1024


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it caps memory as Linux does")
def test_it_starts_refuses_floods_under_a_cap_on_memory_and_stops(cli, web, site):
    process, address, link = web
    assert cli("users", "add", "script", "--role", "editor").out.startswith(f"{address}/invitation")
    token = cli("tokens", "create", "script").out
    assert re.fullmatch(r"\S{30,}\n", token)
    headers = {"Authorization": f"Bearer {token.strip()}"}
    with httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client:
        assert "first administrator" in client.get(link).text
        job = answer(client.post("/api/v1/jobs", json={"items": [{"id": "a", "pmids": [1]}]}), 202)
        assert answer(site.api("viewer").get("jobs"))["jobs"][0]["id"] == job["id"]
        cap = private_memory(process) + SPARE_MEMORY
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (cap, cap))

        def post(path, content, kind="application/json"):
            return client.post(f"/api/v1/{path}", content=content, headers={"Content-Type": kind})

        form = "multipart/form-data; boundary=x"
        part = b'--x\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'
        assert "100 MB" in refusal(post("jobs", blocks(110, part), form), 413)
        assert "16 MB" in refusal(post("jobs", blocks(40)), 413)
        assert "1 MB" in refusal(post("items/1/labels", blocks(20)), 413)
        assert refusal(post("jobs", blocks(15, b'{"items": [', b"{},", b"{}]}")), 413)
        assert refusal(post("jobs", b'{"items": [' + b"[]," * 490_000 + b"[]]}"), 422)
        assert refusal(post("jobs", b'{"items": [' + b"{}," * 490_000 + b"{}]}"), 422)
        assert refusal(post("items/1/labels", b"[" * 500_000), 400)
        assert "files" in refusal(post("jobs", (part + b"1\r\n") * 5000 + b"--x--", form), 400)
        packed = gzip.compress(b"1" * 10 * MEGABYTE) * 300
        assert "limit" in refusal(client.post("/api/v1/jobs", files={"file": packed}), 422)
        assert refusal(client.get("/api/v1/items", params={"search": "a" * 9000}), 414)
        assert client.post("/sign-in", data={"name": "a" * 2 * MEGABYTE}).status_code == 413
        assert answer(client.get("/healthz")) == {"status": "ok"}
    process.send_signal(signal.SIGTERM)
    assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_busy_port_stops_web_but_only_warns_serve(cli, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "DEFAULT_PORT", port := taken.getsockname()[1])
        assert f"Port {port} is busy" in cli("serve", "--port", port, code=1).err
        with server.listen_where_free("127.0.0.1", notes := Notes()) as listener:
            assert listener.getsockname()[1] != port
    assert f"port {port} is busy" in notes.text


@pytest.mark.usefixtures("cli")
def test_threads_take_shorter_turns_while_pages_are_served():
    usual = sys.getswitchinterval()
    with (
        server.listen("127.0.0.1", 0) as listener,
        server.running(load_settings(), listener, "127.0.0.1", Notes()),
    ):
        assert sys.getswitchinterval() < usual / 10
    assert sys.getswitchinterval() == usual


@pytest.mark.parametrize(("public", "warns"), [("", True), ("https://evgrade.example", False)])
def test_listening_beyond_loopback_without_tls_is_warned_of(monkeypatch, public, warns):
    monkeypatch.setenv("EVGRADE_WEB_URL", public)
    settings = load_settings()
    assert bool(server.warning_about(settings, "0.0.0.0")) == warns
    assert not server.warning_about(settings, "127.0.0.1")


def test_only_our_own_host_names_are_answered_and_tls_makes_the_cookie_secure(site, monkeypatch):
    monkeypatch.setenv("EVGRADE_WEB_URL", "https://evgrade.example")
    client = site.client()
    assert client.get("/sign-in", headers={"Host": "other.example"}).status_code == 400
    assert client.get("/sign-in", headers={"Host": "localhost:1"}).status_code == 200
    proxied = {"Host": "evgrade.example", "Origin": "https://evgrade.example"}
    reply = client.post("/sign-out", headers=proxied)
    assert "strict-transport-security" in reply.headers
    assert re.search(r"__Host-evgrade=.*Secure", reply.headers["set-cookie"])


def test_a_caller_past_the_rate_waits_and_others_do_not(site, monkeypatch):
    monkeypatch.setenv("EVGRADE_REQUESTS_PER_MINUTE", "3")
    eager = site.api("viewer")
    assert [eager.get("me").status_code for _ in range(3)] == [200] * 3
    assert "3 requests a minute" in refusal(refused := eager.get("me"), 429)
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert answer(site.api("editor").get("me"))


def test_tokens_are_listed_and_revoked_by_command(cli, site):
    cli("users", "add", "Script", "--role", "EDITOR")
    api = site.api()
    for revoked_by in (lambda token: token, lambda _: cli.rows("tokens", "list")[0]["id"]):
        token = cli("tokens", "create", "script", "--purpose", "nightly audit").out.strip()
        api.headers["Authorization"] = f"Bearer {token}"
        assert answer(api.get("me")) == {"name": "Script", "role": "editor"}
        assert token not in cli("tokens", "list").out
        cli("tokens", "revoke", revoked_by(token))
        assert refusal(api.get("me"), 401)
    assert [(row["name"], row["has_password"]) for row in cli.rows("users", "list")] == [
        ("Script", False)
    ]
