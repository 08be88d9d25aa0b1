"""Twenty people review at once while workers grade: `python -m benchmarks.load.reviewers`.

`evgrade serve` and a second web process share the database. All the reviewers pick from the same
few items, so that they collide, and the bulk job regrades those very items. Afterwards, the
decisions that the API acknowledged are compared with those that are stored.
"""

import argparse
import random
import statistics
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

import httpx

from benchmarks.harness.installations import Installation
from benchmarks.harness.timing import announce
from benchmarks.harness.web_process import running, site_of, temporary_installation
from benchmarks.rows.bench import verdict
from evgrade.services.review import two_reviewers
from evgrade.services.workspace import Workspace
from tests.support.invented.evidence import records
from tests.support.invented.records import to_xml

REVIEWERS = 20
_CONTESTED, _PAIRED = 200, 300
STUDIES = records(500)


@dataclass
class Tally:
    acknowledged: list[tuple[str, str, str]] = field(default_factory=list)  # who, grade, why
    statuses: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, help="in the bulk job")
    size = parser.parse_args().items
    with temporary_installation() as (installation, folder), ExitStack() as cleanup:
        _fill(installation, folder)
        site = cleanup.enter_context(site_of(installation))
        with site.workspace.transaction() as connection:
            two_reviewers.set_two_reviewers(connection, "paired", True)
        started = [cleanup.enter_context(running(installation, c)) for c in ("serve", "web")]

        def client(role: str, number: int) -> httpx.Client:
            api = site.api(role, f"{role} {number}")
            api.base_url = f"{started[number % 2].address}/api/v1/"
            return api

        reviewers = [client("reviewer", number) for number in range(REVIEWERS)]
        tally, job = _review_during_a_job(client("editor", 0), reviewers, size)
        stored, overwritten = _stored(site.workspace)

    sent = Counter(tally.acknowledged)
    lost, invented = (sent - stored).total(), (stored - sent).total()
    replies = Counter(tally.statuses)
    failed = replies.total() - replies[200] - replies[409]
    slow = statistics.quantiles(tally.seconds, n=20)[-1]
    sound = sent and job == "done" and not (lost or invented or overwritten or failed)
    print(
        f"{REVIEWERS} people review during a job of {size:,} items ({job})",
        f"{sent.total():,} decisions acknowledged, {replies[409]:,} refused as out of date or "
        f"disputed, {failed} failed; median {statistics.median(tally.seconds):.2f} s, 95th "
        f"percentile {slow:.2f} s",
        f"{stored.total():,} stored",
        f"{lost} lost, {invented} unacknowledged, {overwritten} replaced unseen",
        verdict("none lost, 95% under 1 s", bool(sound) and slow < 1),
        sep=" | ",
    )


def item_table(count: int, seed: int = 0) -> bytes:
    chance, pmids = random.Random(seed), [str(each.pmid) for each in STUDIES]
    rows = (f"item-{number},{' '.join(chance.sample(pmids, 3))}\n" for number in range(count))
    return "".join(["id,pmids\n", *rows]).encode()


def _fill(installation: Installation, folder: Path) -> None:
    announce("Grading the items to review")
    (cited := folder / "records.xml").write_bytes(to_xml(STUDIES))
    for name, count in (("bulk", _CONTESTED), ("paired", _PAIRED)):
        (items := folder / f"{name}.csv").write_bytes(item_table(count))
        installation.evgrade(
            "grade", items, "--records", cited, "--offline", "-o", folder / "o.csv"
        )


def _review_during_a_job(
    editor: httpx.Client, reviewers: list[httpx.Client], size: int
) -> tuple[Tally, str]:
    announce("Reviewing")
    tally, over = Tally(), Event()
    item_ids = [each["item_id"] for each in editor.get("items?limit=1000").json()["items"]]
    with ThreadPoolExecutor(len(reviewers)) as pool:
        busy = [pool.submit(_review, api, item_ids, tally, over) for api in reviewers]
        try:
            files = {"file": ("bulk.csv", item_table(size))}
            reply = editor.post("jobs", files=files, data={"offline": "true"}, timeout=600)
            while (job := reply.raise_for_status().json())["status"] in ("queued", "running"):
                time.sleep(1)
                reply = editor.get(f"jobs/{job['id']}")
        finally:
            over.set()
    for each in busy:
        each.result()
    return tally, job["status"]


def _review(api: httpx.Client, item_ids: list[int], tally: Tally, over: Event) -> None:
    name = api.get("me").json()["name"]
    chance = random.Random(name)
    while not over.is_set():
        address = f"items/{chance.choice(item_ids)}"
        seen = api.get(address).raise_for_status().json()["seen"]
        time.sleep(chance.uniform(0, 2))  # reading, while others decide
        grade, why = chance.choice("ABC"), f"{seen} {chance.random()}"
        began = time.perf_counter()
        reply = api.post(f"{address}/labels", json={"grade": grade, "why": why, "seen": seen})
        tally.seconds.append(time.perf_counter() - began)
        tally.statuses.append(reply.status_code)
        if reply.is_success:
            tally.acknowledged.append((name, grade, why))


def _stored(workspace: Workspace) -> tuple[Counter[tuple[str, str, str]], int]:
    """The decisions, and the labels made without sight of the one before, which `why` tells."""
    with workspace.transaction() as connection:
        decisions = connection.exec_driver_sql(
            """SELECT labelled_by, grade, why FROM labels
            UNION SELECT labelled_by, grade, why FROM blind_decisions"""
        ).all()
        unseen = connection.exec_driver_sql(
            """SELECT count(*) FROM (
                SELECT why, lag(l.id, 1, 0::bigint) OVER (PARTITION BY item_id ORDER BY l.id) AS was
                FROM labels l JOIN items i ON i.id = item_id
                JOIN collections c ON c.id = i.collection_id WHERE NOT two_reviewers
            ) made WHERE substring(split_part(why, '-', 4) FROM '^[0-9]+')::bigint <> was"""
        ).scalar_one()
    return Counter((by, grade, why) for by, grade, why in decisions), unseen


if __name__ == "__main__":
    main()
