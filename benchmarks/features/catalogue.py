"""The features to time. A new feature gets an entry here."""

from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import evgrade
from benchmarks.features.interfaces import (
    GUIDELINE_ROWS,
    LARGE_ITEMS,
    LONG_ITEM,
    Interfaces,
    Stored,
)

Call = Callable[[Any], object]
Sizing = tuple[str, tuple[int, int], Callable[[int], Any]]  # the unit, the sizes and `prepare`
_ITEM = "item-0"
_SHORT_ITEM = 10  # citations


class Feature(NamedTuple):
    """`prepare` makes the input for a size, untimed. An interface without the feature has None."""

    name: str
    unit: str
    sizes: tuple[int, int]
    prepare: Callable[[int], Any]
    command: Call | None = None
    python: Call | None = None
    api: Call | None = None
    pages: Call | None = None


def features(via: Interfaces) -> Iterator[Feature]:
    yield from _submitting(via)
    small, large = via.collection(10, _SHORT_ITEM), via.collection(LARGE_ITEMS, LONG_ITEM)
    by_items = "items", (10, LARGE_ITEMS), {10: small, LARGE_ITEMS: large}.__getitem__
    by_length = {_SHORT_ITEM: small, LONG_ITEM: large}
    by_citations = "citations", (_SHORT_ITEM, LONG_ITEM), by_length.__getitem__
    yield from _reading(via, by_items)
    yield from _one_item(via, by_citations)
    yield from _changing(via, by_items)


def _submitting(via: Interfaces) -> Iterator[Feature]:
    inputs = via.inputs

    def grading(
        name: str, unit: str, sizes: tuple[int, int], make: Callable[[int], Path], scale: str = ""
    ) -> Feature:
        chosen = {"scale": scale} if scale else {}
        options = ("--scale", scale) if scale else ()
        return Feature(
            name, unit, sizes, make,
            lambda file: via.command("grade", file, "--offline", *options, "--format", "jsonl"),
            lambda file: evgrade.grade(file, offline=True, scale=scale or None),
            lambda file: via.submit({"file": file}, **chosen),
            lambda file: via.upload({"file": file}, scale),
        )  # fmt: skip

    def document(kind: str, make: Callable[[int], Path]) -> Feature:
        return Feature(
            f"A guideline as {kind}*", "rows", (10, GUIDELINE_ROWS), make,
            lambda file: via.command("grade", file, "--offline", "--no-claim-check"),
            lambda file: evgrade.grade(file, offline=True, claim_check=False),
            lambda file: via.submit({"file": file}, claim_check=False),
            lambda file: via.preview({"file": file}),
        )  # fmt: skip

    def items(size: int) -> Path:
        return inputs.items_file(via.citations(size))

    def unread(size: int) -> Path:
        evgrade.import_records(inputs.records_file(records := inputs.new_records(size)))
        return inputs.items_file([each.pmid] for each in records)

    yield Feature(
        "Import*", "records", (10, 500), lambda size: inputs.records_file(inputs.new_records(size)),
        lambda file: via.command("import", file),
        evgrade.import_records,
        lambda file: via.submit({"file": items(1), "records": file}),
        lambda file: via.preview({"file": items(1), "records": file}),
    )  # fmt: skip
    yield grading("Grade", "items", (1, LARGE_ITEMS), items)
    yield grading("Read and grade", "new records", (1, 100), unread)
    yield grading("Check claims", "claims", (1, 8), lambda size: inputs.claims(via.records, size))
    yield grading("Rate on ESC's scale", "items", (1, 500), items, "esc")
    yield grading("Rate on GRADE", "items", (1, 500), items, "grade")
    yield document("Word", inputs.word)
    yield document("PDF", inputs.pdf)
    yield document("JATS", inputs.jats)
    yield Feature(
        "Match*", "references", (2, 200), lambda size: inputs.references(via.records, size),
        lambda file: via.command("match", file, "--offline"),
        lambda file: evgrade.match(file, offline=True),
        lambda file: via.submit({"file": file}),
        lambda file: via.preview({"file": file}),
    )  # fmt: skip


def _reading(via: Interfaces, sized: Sizing) -> Iterator[Feature]:
    def written(name: str, command: str, download: str, python: Call | None = None) -> Feature:
        return Feature(
            name, *sized,
            command=lambda c: via.command(command, c.job, "-o", via.inputs.path(download)),
            python=python,
            pages=lambda c: via.awaited(f"/jobs/{c.job}/downloads/{download}"),
        )  # fmt: skip

    def report(suffix: str) -> Call:
        return lambda c: evgrade.report(c.job, via.inputs.path(suffix))

    results = written("Results", "results", "results.jsonl", lambda c: list(evgrade.results(c.job)))
    yield results._replace(api=lambda c: via.all_pages(f"jobs/{c.job}/results"))
    yield written("Results as xlsx", "results", "results.xlsx")
    yield written(
        "Evidence table", "studies", "studies.csv", lambda c: list(evgrade.studies(c.job))
    )
    yield written("Report", "report", "report.html", report(".html"))
    yield written("Audit", "report", "audit.docx", report(".docx"))
    yield Feature(
        "What needs review", *sized,
        command=lambda c: via.command("review", *c.option),
        api=lambda c: via.all_pages("items", collection=c.name, needs_review="true"),
        pages=lambda c: via.pages.get("/review", params={"collection": c.name}),
    )  # fmt: skip
    yield Feature(
        "Search items", *sized,
        api=lambda c: via.api.get("items", params={"collection": c.name, "search": c.common_pmid}),
        pages=lambda c: via.pages.get("/items", params={"collection": c.name, "q": c.common_pmid}),
    )  # fmt: skip
    yield Feature(
        "Show a study", *sized,
        command=lambda c: via.command("show", c.common_pmid),
        api=lambda c: via.api.get(f"studies/{c.common_pmid}"),
        pages=lambda c: via.pages.get(f"/studies/{c.common_pmid}"),
    )  # fmt: skip
    query = "SELECT * FROM reporting.current_grades WHERE collection = '{0.name}'".format
    yield Feature(
        "SQL", *sized,
        command=lambda c: via.command("sql", query(c), "--format", "csv"),
        python=lambda c: evgrade.query(query(c)),
    )  # fmt: skip


def _one_item(via: Interfaces, sized: Sizing) -> Iterator[Feature]:
    def post(c: Stored, route: str, **body: Any) -> None:
        address = f"items/{c.item_id}"
        via.api.post(f"{address}/{route}", json={"seen": via.seen(address), **body})

    def form(c: Stored, route: str, **values: Any) -> None:
        via.post_form(f"/items/{c.item_id}", f"/items/{c.item_id}/{route}", **values)

    yield Feature(
        "Show an item", *sized,
        api=lambda c: via.api.get(f"items/{c.item_id}"),
        pages=lambda c: via.pages.get(f"/items/{c.item_id}"),
    )  # fmt: skip
    yield Feature(
        "Suggest studies", *sized,
        command=lambda c: via.command("suggest", _ITEM, *c.option, "--offline"),
        python=lambda c: evgrade.suggest(_ITEM, collection=c.name, offline=True),
        api=lambda c: via.api.get(f"items/{c.item_id}/suggestions"),
        pages=lambda c: via.awaited(f"/items/{c.item_id}/suggestions"),
    )  # fmt: skip
    yield Feature(
        "Exclude a citation", *sized,
        command=lambda c: via.command("citations", "exclude", _ITEM, next(c.cited), *c.option),
        python=lambda c: evgrade.exclude_citation(_ITEM, next(c.cited), collection=c.name),
        api=lambda c: post(c, "exclusions", pmid=next(c.cited)),
        pages=lambda c: form(c, "exclusions", pmid=next(c.cited)),
    )  # fmt: skip
    grade, by = cycle("ABC").__next__, "editor"
    yield Feature(
        "Label an item", *sized,
        command=lambda c: via.command("labels", "set", _ITEM, grade(), *c.option, "--by", by),
        python=lambda c: evgrade.set_label(_ITEM, grade(), collection=c.name, by=by),
        api=lambda c: post(c, "labels", grade=grade(), why="Timing"),
        pages=lambda c: via.post_form(*[f"/review/{c.item_id}"] * 2, grade=grade(), why="Timing"),
    )  # fmt: skip
    domain, judged = "risk_of_bias", "serious"
    yield Feature(
        "Judge certainty", sized[0], sized[1], lambda size: via.collection(1, size, "grade"),
        lambda c: via.command("certainty", "set", _ITEM, domain, judged, *c.option, "--why", "So"),
        lambda c: evgrade.set_certainty(_ITEM, domain, judged, collection=c.name, why="So"),
        lambda c: post(c, "certainty", domain=domain, judgement=judged, why="So"),
        lambda c: form(c, "certainty", domain=domain, judgement=judged, why="So"),
    )  # fmt: skip


def _changing(via: Interfaces, sized: Sizing) -> Iterator[Feature]:
    name, value = "sample_size", via.inputs.number

    def correct_by_api(c: Stored) -> None:
        study = f"studies/{c.common_pmid}"
        via.api.put(f"{study}/findings/{name}", json={"seen": via.seen(study), "value": value()})

    def correct_by_page(c: Stored) -> None:
        page = f"/studies/{c.common_pmid}/correction"
        via.post_form(f"{page}?name={name}", page, name=name, value=value(), why="Timing")

    def labels(size: int) -> tuple[Path, Stored]:
        lines = (f"item-{at},{'ABC'[at % 3]}\n" for at in range(1, size))
        return via.inputs.file(".csv", "id,decision\n" + "".join(lines)), sized[2](size)

    yield Feature(
        "Correct a study that a tenth cite", *sized,
        command=lambda c: via.command("findings", "set", c.common_pmid, name, value()),
        python=lambda c: evgrade.set_finding(c.common_pmid, name, value()),
        api=correct_by_api,
        pages=correct_by_page,
    )  # fmt: skip
    yield Feature(
        "Regrade", *sized, command=lambda c: via.command("regrade", *c.option, "--offline")
    )

    def regraded(size: int) -> int:
        stored = via.collection(size, _SHORT_ITEM)
        via.command("models", "promote", "sort-rules")
        job = int(via.command("regrade", *stored.option, "--offline").out)
        via.command("models", "promote", "starter")
        return job

    yield Feature(
        "What a regrade changed", sized[0], sized[1], regraded,
        lambda job: via.command("changes", job),
        lambda job: list(evgrade.changes(job)),
        lambda job: via.all_pages(f"jobs/{job}/changes"),
        lambda job: via.pages.get(f"/jobs/{job}/changes"),
    )  # fmt: skip
    yield Feature(
        "Import labels", sized[0], sized[1], labels,
        lambda given: via.command("labels", "import", given[0], *given[1].option),
    )  # fmt: skip

    def watched(size: int) -> None:
        for watch in evgrade.list_watches():
            evgrade.remove_watch(watch["id"])
        evgrade.add_watch(collection=sized[2](size).name)
        evgrade.import_records(via.inputs.records_file(via.inputs.new_records(100)))

    yield Feature(
        "Screen 100 new records for watches", sized[0], sized[1], watched,
        lambda _: via.command("watch", "run", "--offline"),
        lambda _: evgrade.run_watches(offline=True),
    )  # fmt: skip
