"""The four ways in, and the stored collections that the features work on."""

import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import httpx

import evgrade
from benchmarks.features.inputs import Inputs
from benchmarks.harness.installations import Installation
from tests.support.invented.evidence import records as invented_records
from tests.support.web import field

LARGE_ITEMS = 2_000
LONG_ITEM = 200  # citations
GUIDELINE_ROWS = 200
_READ_RECORDS = 600
_SET_ASIDE = 50  # of those, one to be the most cited in each collection
_POLL_SECONDS = 0.02


class Stored(NamedTuple):
    """A graded collection. Its first item is the one that people look at and decide about."""

    name: str
    job: int
    item_id: int
    cited: Iterator[int]  # that item's PMIDs, each to be used once
    common_pmid: int  # cited by a tenth of the items

    @property
    def option(self) -> tuple[str, str]:
        return "--collection", self.name


class Interfaces:
    """An installation's command, API and pages. Python's functions use the same database."""

    def __init__(
        self, installation: Installation, api: httpx.Client, pages: httpx.Client, inputs: Inputs
    ) -> None:
        self.command, self.api, self.pages, self.inputs = installation.evgrade, api, pages, inputs
        for client in (api, pages):
            client.follow_redirects = True
            client.event_hooks["response"] = [_stop_at_failure]
        self.records = inputs.new_records(_READ_RECORDS)
        self.pmids = [each.pmid for each in self.records]
        self._uncited = cycle(self.pmids[-_SET_ASIDE:])
        known = [*self.records, *invented_records(GUIDELINE_ROWS)]
        evgrade.import_records(inputs.records_file(known))
        evgrade.grade([each.pmid for each in known], each=True, offline=True, collection="all")

    def citations(self, items: int) -> list[list[int]]:
        return self.inputs.citations(self.pmids[:-_SET_ASIDE], items)

    def collection(self, items: int, citations: int, scale: str | None = None) -> Stored:
        """Grade a new collection whose first item has so many citations."""
        first, common = self.pmids[:citations], next(self._uncited)
        others = self.citations(items - 1)
        for cited in others[::10]:
            cited.append(common)
        file = self.inputs.items_file([first, *others])
        evgrade.grade(file, offline=True, collection=file.stem, scale=scale)
        job = evgrade.query("SELECT max(id) FROM jobs")[0]["max"]
        found = self.api.get("items/lookup", params={"id": "item-0", "collection": file.stem})
        return Stored(file.stem, job, found.json()["item_id"], iter(first), common)

    def seen(self, address: str) -> str:
        """Fetch an item or a study from the API, as a program must before it decides."""
        return self.api.get(address).json()["seen"]

    def awaited(self, address: str) -> None:
        """Open a page or a download that the workers may be asked to make, and wait for it."""
        page = self.pages.get(address)
        if (request := page.url.path).startswith("/requests/"):
            while self.pages.get(f"{request}/progress").status_code == httpx.codes.OK:
                time.sleep(_POLL_SECONDS)
            page = self.pages.get(request)
        if "/downloads/" in address and "Content-Disposition" not in page.headers:
            self.pages.get(page.headers["Refresh"].partition("url=")[2])

    def post_form(self, page: str, action: str, **values: Any) -> None:
        """Open a page, send one of its forms, and load the page that follows."""
        self.pages.post(action, data={"seen": field(self.pages.get(page), "seen"), **values})

    def all_pages(self, address: str, **query: str) -> None:
        """Fetch the whole of one of the API's lists."""
        while cursor := self.api.get(address, params=query | {"limit": 1000}).json()["next"]:
            query["cursor"] = cursor

    def submit(self, files: dict[str, Path], **options: Any) -> None:
        """Send a file to the API, and wait for the workers."""
        sent = self.api.post("jobs", files=_parts(files), data={"offline": True, **options})
        self.wait(sent.json()["id"])

    def preview(self, files: dict[str, Path]) -> str:
        """Upload a file, and give the address of its preview."""
        return self.pages.post("/submit", files=_parts(files), data={"offline": "on"}).url.path

    def upload(self, files: dict[str, Path], scale: str = "") -> None:
        """Go from the upload form through the preview to the finished job's page."""
        job = self.pages.post(f"{self.preview(files)}/grade", data={"scale": scale}).url.path
        self.wait(int(job.rpartition("/")[2]))
        self.pages.get(job)

    def wait(self, job_id: int) -> None:
        while (job := self.api.get(f"jobs/{job_id}").json())["status"] in ("queued", "running"):
            time.sleep(_POLL_SECONDS)
        if job["status"] != "done":
            raise SystemExit(f"A job did not end well: {job}")


def _parts(files: dict[str, Path]) -> dict[str, tuple[str, bytes]]:
    return {part: (path.name, path.read_bytes()) for part, path in files.items()}


def _stop_at_failure(reply: httpx.Response) -> None:
    if reply.is_error:
        raise SystemExit(f"{reply.url} answered {reply.status_code}: {reply.read()[-2000:]!r}")
