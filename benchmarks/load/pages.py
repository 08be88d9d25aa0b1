"""The web pages at a thousand items and at a million: `python -m benchmarks.load.pages`.

Both installations hold the same invented studies, and their items go through the product's own
grading. The two are asked for each page in turn, over HTTP, so that other load falls on both alike.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from html import unescape
from pathlib import Path

import httpx

from benchmarks.harness.installations import Installation, checkout
from benchmarks.harness.timing import announce
from benchmarks.rows.bench import verdict
from benchmarks.rows.web import LARGE, MOST_RATIO, SMALL, Timing
from evgrade.pubmed.publication import Details
from evgrade.settings import Settings
from tests.support.invented.evidence import records
from tests.support.invented.records import invented, to_xml
from tests.support.web import Site

_RUNS = 15
_SURNAMES = ("Aldermoor", "Brightwen", "Corvani", "Dunmarsh", "Elkwright", "Farrowby", "Greyholt")
_STUDIES = [
    replace(each, details=Details(authors=("Ostrevik A", f"{_SURNAMES[number % 7]} B")))
    for number, each in enumerate(records(2000))
]
_RARE_STUDY = invented(900_100_001, details=Details(authors=("Ostrevik A", "Quillfeather C")))
_RARE_WORD, _RARE_ITEMS = "zorvastin", 30
_COMMON_STUDY = _STUDIES[0].pmid  # one item in twenty cites it
_RETRACTED_STUDY = invented(900_100_002, publication_types=("Retracted Publication",))  # one in 25
_ABSENT_STUDY = 900_200_001
_DRUGS = [
    f"{a}{b}" for a in ("vel", "tos", "quen", "dor", "amb") for b in ("marin", "piride", "ol")
]
_CONDITIONS = ("migraine", "heart failure", "asthma", "back pain", "gout", "depression")

# One collection holds nearly all, so that a list within it is as long as can be.
_MAIN = "collection=main"
_LISTS = {
    "Collections": "/",
    "All items": "/items",
    "A collection's items": f"/items?{_MAIN}",
    "Its second page": f"/items?{_MAIN} then Next page",
    "Its middle": f"/items?{_MAIN}&after=0_{{middle}}",
    "A small collection beside it": "/items?collection=other",
    "Newest first": f"/items?{_MAIN}&order=newest",
    "Most doubtful first": f"/items?{_MAIN}&order=doubt",
    "C first, in all collections": "/items?order=weakest",
    "Grade A, needing review": f"/items?{_MAIN}&grade=A&show=review",
    "Decided by a person (rare)": f"/items?{_MAIN}&show=decided",
    "A common cause for review": f"/items?{_MAIN}&show=claimed+grade+disputed",
    "A rare cause": f"/items?{_MAIN}&show=missing+citation",
    "Reviewers": f"/collections/reviewers?{_MAIN}",
    "News": f"/news?{_MAIN}",
    "Jobs": "/jobs",
    "A job": "/jobs/1",
    "A job that regraded": "/jobs/3",
    "What it changed": "/jobs/3/changes?first={middle}",
    "What it changed from B to C": "/jobs/3/changes?before=B&after=C",
    "Retractions": "/retractions",
    "Their middle": "/retractions?after=0_{middle}",
}
_SEARCHES = {
    "Search for a common word": f"/items?{_MAIN}&q=asthma",
    "Search for two common words": "/items?q=velmarin+asthma",
    "Search for two that never meet": "/items?q=gout+asthma",
    "Search for a rare word": f"/items?q={_RARE_WORD}",
    "Search for a word that none has": "/items?q=unheard",
    "Search for an id": "/items?q=item-{middle:07}",
    "Search for a PMID": f"/items?q={_RARE_STUDY.pmid}",
    "Search for a PMID that many cite": f"/items?q={_COMMON_STUDY}",
    "Search for a common word's start": "/items?q=asth",
    "Search for a rare word and a common one": f"/items?q={_RARE_WORD}+adults",
    "Search for a common word among the decided": "/items?q=adults&show=decided",
    "Search for a common author": f"/items?q={_SURNAMES[0]}",
    "Search for a rare author": "/items?q=Quillfeather",
}
_DETAILS = {
    "An item": "/items/{middle}",
    "A study that few cite": f"/studies/{_RARE_STUDY.pmid}",
    "A study that many cite": f"/studies/{_COMMON_STUDY}",
}
_REVIEW = {
    "The next item to review": f"/review?{_MAIN}",
    "The next of all collections": "/review",
    "Reviewing one item": f"/review/{{middle}}?{_MAIN}",
}
PAGES = {"list": _LISTS, "search": _SEARCHES, "item or study": _DETAILS, "review": _REVIEW}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=LARGE, help="in the larger installation")
    parser.add_argument("--json", action="store_true", help="instead of the table")
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="build the databases here, or use them again"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as cleanup:
        (folder := (arguments.keep or Path(temporary)).absolute()).mkdir(exist_ok=True)
        folder.chmod(folder.stat().st_mode | 0o011)  # under root, PostgreSQL has its own account
        sizes = (SMALL, arguments.items)
        clients = {size: _opened(folder / str(size), size, cleanup) for size in sizes}
        timings = list(timed(clients))
    print(json.dumps(timings) if arguments.json else "\n".join(table(timings, arguments.items)))


def timed(clients: dict[int, httpx.Client]) -> Iterator[Timing]:
    """Time each page on the small and on the large collection."""
    announce("Asking for the pages")
    for kind, pages in PAGES.items():
        for name, pattern in pages.items():
            asked = [(client, _address(client, pattern, size)) for size, client in clients.items()]
            runs = [[_milliseconds(*each) for each in asked] for _ in range(_RUNS)]
            yield Timing(kind, name, *map(statistics.median, zip(*runs, strict=True)))


def table(timings: list[Timing], large: int) -> Iterator[str]:
    yield f"| Page | {SMALL:,} items | {large:,} items | Ratio |\n|---|---|---|---|"
    for each in timings:
        yield f"| {each.page} | {each.small:.0f} ms | {each.large:.0f} ms | {each.ratio:.1f}× |"
    highest = max(each.ratio for each in timings)
    met = verdict(f"At most {MOST_RATIO}×", highest <= MOST_RATIO)
    yield f"\n{met}. The highest is {highest:.1f}×. Each is the median of {_RUNS} requests."


def client_of(installation: Installation, cleanup: ExitStack) -> httpx.Client:
    given = installation.environment
    settings = Settings(  # type: ignore[call-arg]
        home=Path(given["EVGRADE_HOME"]),
        entrez_url=given["EVGRADE_ENTREZ_URL"],
        requests_per_minute=100_000,
    )
    return cleanup.enter_context(Site(settings)).client("editor")


def fill(installation: Installation, folder: Path, size: int) -> None:
    """Grade a collection of invented items of this size."""
    announce(f"Grading {size:,} items")
    (cited := folder / "records.xml").write_bytes(
        to_xml([*_STUDIES, _RARE_STUDY, _RETRACTED_STUDY])
    )
    installation.evgrade("import", cited)
    for name, count in (("main", size - 100), ("other", 100)):
        with (items := folder / f"{name}.csv").open("w") as file:
            file.writelines(_rows(count))
        installation.evgrade(
            "grade", items, "--offline", "--no-claim-check", "-o", folder / "results.jsonl"
        )
    decided = [row for row in _rows(size - 100) if _RARE_WORD in row]
    (labels := folder / "labels.csv").write_text("".join([next(_rows(0)), *decided[::2]]))
    installation.evgrade("labels", "import", labels, "--collection", "main", "--by", "Ann")


def _opened(folder: Path, size: int, cleanup: ExitStack) -> httpx.Client:
    folder.mkdir(exist_ok=True)
    installation = checkout(folder)
    cleanup.callback(installation.evgrade, "db", "stop")
    if not (built := folder / "built").exists():
        fill(installation, folder, size)
        announce("Regrading them")
        installation.evgrade("models", "promote", "sort-rules")
        installation.evgrade("regrade", "--collection", "main", "--offline", "--no-claim-check")
        built.touch()
    return client_of(installation, cleanup)


def _rows(count: int) -> Iterator[str]:
    """Give the items' CSV lines. What is rare is spread evenly, and as many at either size."""
    yield "id,pmids,grade,recommendation\n"
    chance, pmids = random.Random(0), [each.pmid for each in _STUDIES[1:]]
    for number in range(1, count + 1):
        rare = number % max(count // _RARE_ITEMS, 1) == 1
        cited = chance.sample(pmids, chance.randint(1, 4))
        cited += [_RARE_STUDY.pmid, _ABSENT_STUDY] * rare + [_COMMON_STUDY] * (number % 20 == 5)
        cited += [_RETRACTED_STUDY.pmid] * (number % 25 == 7)
        drug = _RARE_WORD if rare else chance.choice(_DRUGS)
        claim = chance.choice(["A", "B", "C", *[""] * (0 if rare else 7)])
        advice = f"Offer {drug} to adults with {chance.choice(_CONDITIONS)}."
        yield f"item-{number:07},{' '.join(map(str, cited))},{claim},{advice}\n"


def _address(client: httpx.Client, pattern: str, size: int) -> str:
    """Fill in a page's address, and request it once to warm the caches."""
    address, _, link = pattern.format(middle=size // 2).partition(" then ")
    text = client.get(address, follow_redirects=True).raise_for_status().text
    return unescape(re.findall(rf'href="([^"]*)">{link}', text)[0]) if link else address


def _milliseconds(client: httpx.Client, address: str) -> float:
    started = time.perf_counter()
    client.get(address, follow_redirects=True).raise_for_status()
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    main()
