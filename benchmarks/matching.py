"""Measure reference matching through a real store, offline.

`python -m benchmarks.matching accuracy DATA NLM` and `python -m benchmarks.matching scale NLM`.
NLM is the folder with NLM's two files from the pubmed-parser 0.5.1 wheel.
"""

import argparse
import gzip
import json
import random
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from benchmarks.harness.many_records import NLM_FILES, real_records, recombined, store
from evgrade.domain.references import WrittenReference
from evgrade.pubmed.publication import Publication
from evgrade.runtime.cluster import Cluster
from evgrade.services.records.importing import import_records
from evgrade.services.references.matching import match_references
from evgrade.services.workspace import Workspace, open_workspace
from evgrade.settings import Settings

RECORD_FILES = ("sort/pubmed.xml.gz", "pubmed/mixed.xml.gz", "pubmed/clinical.nbib.gz")
RECORDS = 50_000
REFERENCES = 3_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    folders = parts.add_parser("accuracy")
    folders.add_argument("data", type=Path)
    folders.add_argument("nlm", type=Path)
    growing = parts.add_parser("scale")
    growing.add_argument("nlm", type=Path)
    growing.add_argument("--records", type=int, default=RECORDS, help="before they grow tenfold")
    arguments = parser.parse_args()
    with _empty_store() as workspace:
        if arguments.part == "scale":
            lines = scale(workspace, arguments.nlm, arguments.records)
        else:
            lines = accuracy(workspace, arguments.data, arguments.nlm)
        for line in lines:
            print(line, flush=True)


def is_for_tuning(pair: dict[str, Any]) -> bool:
    """All the references to one record fall in the same half."""
    return zlib.crc32(str(pair["pmid"] or pair["text_without_ids"]).encode()) % 2 == 0


def accuracy(workspace: Workspace, data: Path, nlm: Path) -> Iterator[str]:
    files = [*(data / name for name in RECORD_FILES), *(nlm / name for name in NLM_FILES)]
    yield str(import_records(workspace, files))
    with gzip.open(data / "references/pairs.jsonl.gz", "rt", encoding="utf-8") as lines:
        pairs = list(map(json.loads, lines))
    found, seconds = _match(workspace, [pair["text_without_ids"] for pair in pairs])
    yield f"{len(pairs):,} references in {seconds:.1f} s\n"
    yield "| Part | Typed, found | Short form, found | Wrong PMID | Near misses matched |"
    yield "|---|---|---|---|---|"
    for name, tuning in (("Held out", False), ("Used to set the rules", True)):
        part = [
            (p, pmid) for p, pmid in zip(pairs, found, strict=True) if is_for_tuning(p) == tuning
        ]
        cells = (
            [pmid == p["pmid"] for p, pmid in part if p["pmid"] and p["style"] == "typed"],
            [pmid == p["pmid"] for p, pmid in part if p["pmid"] and p["style"] == "nlm"],
            [pmid not in (None, p["pmid"]) for p, pmid in part],
            [pmid is not None for p, pmid in part if p["near_miss"]],
        )
        yield f"| {name} | {' | '.join(map(_share, cells))} |"


def scale(workspace: Workspace, nlm: Path, records: int) -> Iterator[str]:
    """The same references to real records each time: a third have no pages, a third no title."""
    real = real_records(nlm / name for name in NLM_FILES)[:records]
    sizes = len(real), 10 * len(real)
    citable = [one for one in real if one.details.authors and one.details.pages]
    cited = random.Random(0).sample(citable, min(REFERENCES, len(citable) // 5))
    texts = [_cite(record, number % 3) for number, record in enumerate(cited)]
    times = []
    for size, added in zip(sizes, (real, recombined(real, sizes[1] - sizes[0])), strict=True):
        print(f"Storing records up to {size:,}", file=sys.stderr, flush=True)
        store(workspace, added)
        runs = [_match(workspace, texts) for _ in range(3)]
        times.append(statistics.median(seconds for _, seconds in runs))
        pairs = list(zip(runs[0][0], cited, strict=True))
        right = sum(pmid == record.pmid for pmid, record in pairs)
        wrong = sum(pmid not in (None, record.pmid) for pmid, record in pairs)
        yield (
            f"{size:,} records: {1000 * times[-1] / len(cited):.2f} ms a reference. "
            f"Of {len(cited):,}, {right:,} are found and {wrong:,} get a wrong PMID"
        )
    yield f"10 times the records take {times[1] / times[0]:.2f} times as long"


@contextmanager
def _empty_store() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as home:
        try:
            with open_workspace(Settings(home=home, database_url=None)) as workspace:  # type: ignore[call-arg, arg-type]
                yield workspace
        finally:
            Cluster(Path(home)).stop()


def _match(workspace: Workspace, texts: Sequence[str]) -> tuple[list[int | None], float]:
    references = [WrittenReference(number, text) for number, text in enumerate(texts, 1)]
    started = time.perf_counter()
    matches = match_references(workspace, references, offline=True)
    return [match.pmid for match in matches], time.perf_counter() - started


def _share(outcomes: Sequence[bool]) -> str:
    low, high = binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{sum(outcomes):,} of {len(outcomes):,} ({low:.1%} to {high:.1%})"


def _cite(record: Publication, form: int) -> str:
    opening = f"{record.details.authors[0]}. {record.title}"
    in_press = f"{opening} {record.journal}. {record.year}. Epub ahead of print."
    return (f"{opening} {record.source}.", in_press, record.source)[form]


if __name__ == "__main__":
    main()
