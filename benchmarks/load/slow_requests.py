"""Other people's pages during ten slow requests: `python -m benchmarks.load.slow_requests`.

Ten people keep asking `evgrade serve` for one slow thing, while another reads pages. Each page's
median time is compared with its median on the idle site, and the worst page is reported.
"""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Event

import httpx

from benchmarks.harness.installations import Installation
from benchmarks.harness.timing import announce
from benchmarks.harness.web_process import running, site_of, temporary_installation
from benchmarks.load.reviewers import STUDIES, item_table
from benchmarks.rows.bench import verdict
from benchmarks.rows.web import MOST_RATIO
from tests.support.entrez import EntrezStandIn
from tests.support.invented.records import to_xml
from tests.support.processes import until
from tests.support.web import Site

PEOPLE = 10
_ITEMS, _RESUBMITTED = 5000, 50_000
_SECONDS, _ENTREZ_SECONDS = 5, 2
_PAGES = ("/", "/items?collection=guide", "/items/4000", "/account")

Ask = Callable[[httpx.Client, int, Event], None]


def main() -> None:
    with temporary_installation() as (installation, folder), ExitStack() as cleanup:
        entrez = cleanup.enter_context(EntrezStandIn(STUDIES))
        entrez.delay = _ENTREZ_SECONDS
        environment = {**installation.environment, "EVGRADE_ENTREZ_URL": entrez.url}
        installation = replace(installation, environment=environment)
        _fill(installation, folder)
        site = cleanup.enter_context(site_of(installation))
        site.url = cleanup.enter_context(running(installation, "serve")).address
        cleanup.callback(setattr, entrez, "delay", 0)
        until(lambda: _sql(site, "SELECT FROM workers"))
        _compare(site)


def _compare(site: Site) -> None:
    reader, editor = site.client("viewer"), site.api("editor")
    browsers = [site.client("reviewer", f"person {number}") for number in range(PEOPLE)]
    programs = [site.api("reviewer", f"person {number}") for number in range(PEOPLE)]
    _time_pages(reader, _for_seconds(1))  # compiles the templates
    idle = _time_pages(reader, _for_seconds(_SECONDS))

    def report(work: str, busy: dict[str, float]) -> None:
        page = max(_PAGES, key=lambda page: busy[page] / idle[page])
        ratio = busy[page] / idle[page]
        print(
            f"The worst of {len(_PAGES)} pages during {work}",
            f"{1000 * busy[page]:.0f} ms",
            f"Idle: {1000 * idle[page]:.0f} ms",
            f"{ratio:.1f}× the time",
            verdict(f"≤ {MOST_RATIO}×", ratio <= MOST_RATIO),
            sep=" | ",
            flush=True,
        )

    for work, ask, clients in (
        ("requests for 200 suggestions", _suggest, programs),
        (f"xlsx downloads of {_ITEMS:,} items", _download, browsers),
        (f"searches of a PubMed that takes {_ENTREZ_SECONDS} s a call", _search, browsers),
    ):
        announce(f"Ten {work}")
        with _asking(site, ask, clients):
            report(f"{PEOPLE} {work}", _time_pages(reader, _for_seconds(_SECONDS)))

    announce("Ten decisions during a resubmission")
    files = {"file": ("guide.csv", item_table(_RESUBMITTED, seed=1))}
    with _asking(site, _decide, programs), ThreadPoolExecutor(1) as pool:
        sent = pool.submit(editor.post, "jobs", files=files, data={"offline": "true"}, timeout=600)
        busy = _time_pages(reader, sent.done)
        editor.post(f"jobs/{sent.result().raise_for_status().json()['id']}/cancel")
    report(f"{PEOPLE} decisions about items that a file of {_RESUBMITTED:,} is changing", busy)


@contextmanager
def _asking(site: Site, ask: Ask, clients: list[httpx.Client]) -> Iterator[None]:
    """Have each person ask again and again during the block, and then drop what is not begun."""
    over = Event()

    def repeat(client: httpx.Client, number: int) -> None:
        while not over.is_set():
            ask(client, number, over)

    with ThreadPoolExecutor(len(clients)) as pool:
        busy = [pool.submit(repeat, client, number) for number, client in enumerate(clients, 1)]
        try:
            time.sleep(1)
            yield
        finally:
            over.set()
            _sql(site, "DELETE FROM deferred_requests WHERE attempts = 0 RETURNING id")
    for each in busy:
        each.result()
    until(lambda: not _sql(site, "SELECT FROM deferred_requests WHERE finished_at IS NULL"))
    if failures := _sql(site, "SELECT failure FROM deferred_requests WHERE failure IS NOT NULL"):
        raise SystemExit(f"A request failed: {failures[0]}")


def _suggest(api: httpx.Client, item_id: int, over: Event) -> None:
    reply = api.get(f"items/{item_id}/suggestions?limit=200")
    if not over.is_set():
        reply.raise_for_status()


def _download(browser: httpx.Client, _: int, over: Event) -> None:
    asked = browser.get("/collections/downloads/results.xlsx?collection=guide")
    if page := _follow(browser, asked, over):
        browser.get(f"{page}/file").raise_for_status()


def _search(browser: httpx.Client, item_id: int, over: Event) -> None:
    if page := _follow(browser, browser.post(f"/items/{item_id}/suggestions"), over):
        browser.get(page).raise_for_status()


def _follow(browser: httpx.Client, asked: httpx.Response, over: Event) -> str | None:
    """Watch a request's progress as often as its page does at first, and give that page."""
    page = asked.headers["location"]
    while not over.wait(0.5):
        if browser.get(f"{page}/progress").status_code == 204:
            return page
    return None


def _decide(api: httpx.Client, item_id: int, over: Event) -> None:
    seen = api.get(f"items/{item_id}").raise_for_status().json()["seen"]
    over.wait(random.uniform(0, 2))  # reading
    reply = api.post(f"items/{item_id}/labels", json={"grade": "B", "seen": seen}, timeout=600)
    if reply.status_code != 409:
        reply.raise_for_status()


def _time_pages(reader: httpx.Client, is_over: Callable[[], bool]) -> dict[str, float]:
    seconds: dict[str, list[float]] = {page: [] for page in _PAGES}
    while True:
        for page in _PAGES:
            began = time.perf_counter()
            reader.get(page).raise_for_status()
            seconds[page].append(time.perf_counter() - began)
            time.sleep(0.05)
        if is_over():
            return {page: statistics.median(times) for page, times in seconds.items()}


def _for_seconds(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def _sql(site: Site, query: str) -> list[object]:
    with site.workspace.transaction() as connection:
        return list(connection.exec_driver_sql(query))


def _fill(installation: Installation, folder: Path) -> None:
    announce("Grading the items")
    (cited := folder / "records.xml").write_bytes(to_xml(STUDIES))
    (items := folder / "guide.csv").write_bytes(item_table(_ITEMS))
    installation.evgrade("grade", items, "--records", cited, "--offline", "-o", folder / "o.csv")


if __name__ == "__main__":
    main()
