"""The limits of uploads and request bodies, as a part of `input_limits`. Linux only.

Each goes to a web process of its own with 1 GB of memory. It has 20 s of processor time to refuse
what is past a limit, and 120 s to take what is just within one. Then it must still answer.
"""

import gzip
import json
import os
import resource
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import httpx
import lxml.html

from benchmarks.harness.web_process import Listening, running, site_of, temporary_installation
from evgrade.inputs.limits import MEGABYTE

Sender = Callable[[httpx.Client], httpx.Response]

_SECONDS = {"past": 20, "within": 120}
_JOBS, _SUBMIT, _LABELS = "/api/v1/jobs", "/submit", "/api/v1/items/1/labels"
_FORM = "multipart/form-data; boundary=x"
_OFFLINE = b'--x\r\nContent-Disposition: form-data; name="offline"\r\n\r\ntrue\r\n'
_FILE = b'--x\r\nContent-Disposition: form-data; name="file"; filename="items.csv"\r\n\r\n'
_FIELD = b'--x\r\nContent-Disposition: form-data; name="pasted"\r\n\r\n'


def _post(path: str, body: Callable[[], Iterable[bytes]], kind: str = "application/json") -> Sender:
    """Make a request whose body does not state its length, so it cannot be refused unread."""
    return lambda client: client.post(path, content=iter(body()), headers={"Content-Type": kind})


def _upload(path: str, content: Callable[[], Iterable[bytes]], part: bytes = _FILE) -> Sender:
    def body() -> Iterator[bytes]:
        yield _OFFLINE + part
        yield from content()
        yield b"\r\n--x--\r\n"

    return _post(path, body, _FORM)


def _filling(megabytes: int, repeated: bytes = b"1") -> list[bytes]:
    return [repeated * (MEGABYTE // len(repeated))] * megabytes


def _bomb() -> list[bytes]:
    return [gzip.compress(b"1" * 4 * MEGABYTE) * 2500]


def _rows(megabytes: int) -> Iterator[bytes]:
    """Give CSV lines, 1,000 items to the megabyte."""
    yield b"id,pmids,recommendation\n"
    wording = "Offer velmarin to adults. " * 39
    for block in range(megabytes):
        yield "".join(f"{block}-{n},900000001 900000002,{wording}\n" for n in range(1000)).encode()


def _items(count: int) -> list[bytes]:
    items = [{"id": f"item-{n}", "pmids": [900_000_001 + n]} for n in range(count)]
    return [json.dumps({"offline": True, "items": items}).encode()]


PAST: dict[str, Sender] = {
    "API: an upload of 500 MB": _upload(_JOBS, lambda: _filling(500)),
    "API: a gzip bomb": _upload(_JOBS, _bomb),
    "API: 100,000 files": _post(_JOBS, lambda: [(_FILE + b"1\r\n") * 100_000], _FORM),
    "API: JSON of 500 MB": _post(_JOBS, lambda: _filling(500)),
    "API: JSON of 5 million objects": _post(
        _JOBS, lambda: [b'{"items": [', *_filling(15, b"{},"), b"{}]}"]
    ),
    "API: JSON of 490,000 faulty items": _post(
        _JOBS, lambda: [b'{"items": [' + b"[]," * 490_000 + b"[]]}"]
    ),
    "API: JSON nested 500,000 deep": _post(_JOBS, lambda: [b"[" * 500_000]),
    "API: a decision of 500 MB": _post(_LABELS, lambda: _filling(500)),
    "Page: an upload of 500 MB": _upload(_SUBMIT, lambda: _filling(500)),
    "Page: a gzip bomb": _upload(_SUBMIT, _bomb),
    "Page: 50 MB of pasted text": _upload(_SUBMIT, lambda: _filling(50), _FIELD),
    "Page: a million fields": _post(_SUBMIT, lambda: [(_FIELD + b"1\r\n") * 1_000_000], _FORM),
    "Page: a sign-in of 500 MB": _post(
        "/sign-in", lambda: _filling(500), "application/x-www-form-urlencoded"
    ),
}
WITHIN: dict[str, Sender] = {
    "API: an upload of 99 MB": _upload(_JOBS, lambda: _rows(99)),
    "API: JSON of 240,000 items": _post(_JOBS, lambda: _items(240_000)),
    "Page: an upload of 99 MB, previewed": _upload(_SUBMIT, lambda: _rows(99)),
    "Page: 230,000 pasted items, previewed": _upload(
        _SUBMIT, lambda: [b"".join(b"q%d 900000001\n" % n for n in range(230_000))], _FIELD
    ),
}


def trials(words: Sequence[str] = ()) -> Iterator[str]:
    """Send each request at or past a limit, and describe what it cost."""
    chosen = [
        (name, side, send)
        for side, senders in (("past", PAST), ("within", WITHIN))
        for name, send in senders.items()
        if all(word in name for word in words)
    ]
    if not chosen:
        return
    with temporary_installation() as (installation, _), site_of(installation) as site:
        for name, side, send in chosen:
            with running(installation, "web") as web:
                client = (site.api if name.startswith("API") else site.client)("editor")
                client.base_url, client.headers["Origin"] = web.address, web.address
                client.timeout, client.follow_redirects = httpx.Timeout(900), True
                yield f"| {name} | {side} | {_tried(web, client, send, side)} |"


def _tried(web: Listening, client: httpx.Client, send: Sender, side: str) -> str:
    before = _processor_seconds(web.pid)
    resource.prlimit(web.pid, resource.RLIMIT_DATA, (2**30, 2**30))
    resource.prlimit(web.pid, resource.RLIMIT_CPU, (round(before) + _SECONDS[side],) * 2)
    try:
        reply = send(client)
        client.get("/healthz").raise_for_status()
    except httpx.HTTPError as error:
        return f"FAILED ({error!r}) | | "
    fault = _fault(reply)
    outcome = f"refused ({reply.status_code}): {fault[:70]}" if fault else "taken"
    if reply.is_server_error or bool(fault) != (side == "past"):
        outcome = f"FAILED {outcome}"
    peak = Path(f"/proc/{web.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return f"{outcome} | {_processor_seconds(web.pid) - before:.1f} s | {int(peak) / 1024:.0f} MB"


def _fault(reply: httpx.Response) -> str:
    """Give a reply's error message. A preview reports its file's fault with the status 200."""
    if reply.headers["content-type"] == "application/json":
        return reply.json()["error"]["message"] if reply.is_error else ""
    page: Any = lxml.html.fromstring(reply.text)
    told = page.xpath("//main//*[contains(@class, 'faults') or contains(@class, 'message')]")
    refused = reply.is_error or page.find_class("faults")
    return " ".join(told[0].text_content().split()) if refused else ""


def _processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
