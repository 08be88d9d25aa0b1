"""How well `evgrade suggest` ranks, and how it scales: `python -m benchmarks.suggestions`."""

import argparse
import gzip
import json
import os
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import evgrade
from benchmarks.harness import many_records
from benchmarks.harness.timing import EVGRADE, announce, measure
from evgrade.cli.main import app
from evgrade.graders.studies import analyse
from evgrade.learning.metrics import bootstrap_interval
from evgrade.matching.similarity import ranking
from evgrade.matching.similarity.subject import Subject
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.services.workspace import open_workspace
from evgrade.store.records import publications

NEAREST_SHARES = (0, 1 / 3, 2 / 3, 1)
WEIGHTS = np.array(list(product((0, 0.1, 0.2, 0.4), repeat=len(ranking.Merits._fields))))
GRID = np.array([(share, *weights) for share in NEAREST_SHARES for weights in WEIGHTS])
BEST_SHARE = 0.2  # of the grid, whose weights are averaged: the very best would be luck
FIRST = 20
SIZES = (50_000, 500_000)


class Review(NamedTuple):
    name: str
    records: list[Publication]
    cited: list[Publication]
    later: list[Publication]
    wanted: set[int]  # the later records that the reviewers included


def read_reviews(path: Path) -> list[Review]:
    reviews: dict[str, Review] = {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            review = reviews.setdefault(row["review"], Review(row["review"], [], [], [], set()))
            sections = split_sections(row["abstract"] or "")
            record = Publication(row["pmid"], row["title"] or "", sections, row["year"])
            review.records.append(record)
            if row["later"]:
                review.later.append(record)
                review.wanted.update([record.pmid] if row["included"] else [])
            elif row["included"]:
                review.cited.append(record)
    return list(reviews.values())


def average_precision(ranked: Sequence[int] | NDArray[np.int_], wanted: set[int]) -> float:
    places = np.flatnonzero(np.isin(ranked, list(wanted))) + 1
    return float((np.arange(1, len(places) + 1) / places).sum() / len(wanted))


def over_grid(review: Review) -> list[float]:
    """The average precision with each of the grid's weights."""
    cited = [study.appraisal for study in analyse(review.cited, ())]
    merits = np.array(ranking.merits([s.appraisal for s in analyse(review.later, ())], cited))
    precisions = []
    for share in NEAREST_SHARES:
        ranking.NEAREST_SHARE = share
        likeness = ranking.similarities(Subject(review.cited), review.later)
        pmids, like = np.array(list(likeness)), np.array(list(likeness.values()))
        orders = (np.argsort(-like * (1 + merits @ weights)) for weights in WEIGHTS)
        precisions += [average_precision(pmids[order], review.wanted) for order in orders]
    return precisions


def fit(precisions: NDArray[np.float64]) -> tuple[float, ranking.Merits]:
    best = np.argsort(-precisions.mean(axis=0))[: int(BEST_SHARE * len(GRID))]
    share, *weights = GRID[best].mean(axis=0).round(2).tolist()
    return share, ranking.Merits(*weights)


@contextmanager
def new_database() -> Iterator[Path]:
    for name in [name for name in os.environ if name.startswith("EVGRADE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EVGRADE_HOME"] = folder
        try:
            yield Path(folder)
        finally:
            measure(*EVGRADE, "db", "stop")


def store(review: Review) -> None:
    with open_workspace() as workspace, workspace.transaction() as connection:
        publications.save(connection, review.records)
    evgrade.grade(_item(review), offline=True)


def suggested(review: Review, folder: Path) -> list[int]:
    """Through the command, in this process, so that it ranks with the weights that were set."""
    since, out = min(each.year or 0 for each in review.later), folder / "suggestions.jsonl"
    options = ("--offline", "--since", since, "--limit", 2000, "-o", out)
    app(["suggest", review.name, *map(str, options)], standalone_mode=False)
    return [json.loads(line)["pmid"] for line in out.read_text(encoding="utf-8").splitlines()]


def accuracy(reviews: Sequence[Review]) -> None:
    precisions = np.array([over_grid(review) for review in reviews])
    figures = []
    print(f"| Review | Average precision | Recall in the first {FIRST} | By chance |")
    print("|---|---|---|---|")
    for index, review in enumerate(reviews):
        ranking.NEAREST_SHARE, ranking.WEIGHTS = fit(np.delete(precisions, index, axis=0))
        with new_database() as folder:
            store(review)
            ranked = suggested(review, folder)
        recall = len(review.wanted.intersection(ranked[:FIRST])) / len(review.wanted)
        chance = len(review.wanted) / len(review.later)
        figures.append((average_precision(ranked, review.wanted), recall, chance))
        print(f"| {review.name} |", *(f"{figure:.3f} |" for figure in figures[-1]), flush=True)
    means = []
    for column in np.array(figures).T:
        low, high = bootstrap_interval(column, range(len(column)))
        means.append(f"{column.mean():.3f} ({low:.2f} to {high:.2f}) |")
    print("| Mean |", *means)
    print(f"\nFitted on all reviews, NEAREST_SHARE and WEIGHTS: {fit(precisions)}")


def scale(reviews: Sequence[Review], nlm: Path) -> None:
    """The reviews' records are among the sources, so their subjects grow tenfold too."""
    own = list({record.pmid: record for review in reviews for record in review.records}.values())
    real = [*own, *many_records.real_records(nlm / name for name in many_records.NLM_FILES)]
    real = list({record.pmid: record for record in real}.values())[: SIZES[0]]
    added = (real, many_records.recombined(real, SIZES[1] - SIZES[0]))
    times = []
    with new_database():
        for size, records in zip(SIZES, added, strict=True):
            announce(f"Storing records up to {size:,}")
            with open_workspace() as workspace:
                many_records.store(workspace, records)
            evgrade.grade([_item(review) for review in reviews], offline=True)
            times.append([statistics.median(map(_seconds, reviews)) for _ in range(2)])
            print(f"{size:,} records: {times[-1][0]:.2f} s at first, then {times[-1][1]:.2f} s")
    first, later = (large / small for small, large in zip(*times, strict=True))
    print(f"The larger takes {first:.2f} times as long at first, and {later:.2f} times then")


def _item(review: Review) -> dict[str, object]:
    return {"id": review.name, "pmids": [each.pmid for each in review.cited]}


def _seconds(review: Review) -> float:
    """In this process, since the start of another would hide the growth."""
    started = time.perf_counter()
    evgrade.suggest(review.name, offline=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, default="../shared/data/living/reviews.jsonl.gz")
    parser.add_argument("--scale", type=Path, metavar="NLM", help="the folder with NLM's files")
    arguments = parser.parse_args()
    reviews = read_reviews(arguments.reviews)
    if arguments.scale:
        scale(reviews, arguments.scale)
    else:
        accuracy(reviews)


if __name__ == "__main__":
    main()
