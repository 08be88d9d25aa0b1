"""How well `evgrade suggest` ranks, and how it scales: `python -m benchmarks.suggestions`."""

import argparse
import gzip
import json
import os
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import evgrade
from benchmarks.timing import EVGRADE, measure
from evgrade.cli.main import app
from evgrade.graders.studies import analyse
from evgrade.learning.metrics import bootstrap_interval
from evgrade.matching.likeness import ranking
from evgrade.matching.likeness.subject import Subject
from evgrade.pubmed.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.services.workspace import open_workspace
from evgrade.store.database import run
from evgrade.store.records import publications

GRID = np.array(list(product((0, 0.1, 0.2, 0.4), repeat=len(ranking.Merits._fields))))
BEST_SHARE = 0.2  # of the grid, whose weights are averaged: the very best would be luck
FIRST = 20
COPIES = 10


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
    merits = np.array([ranking.merits(s.appraisal, cited) for s in analyse(review.later, ())])
    likeness = ranking.likeness(Subject(review.cited), review.later)
    pmids, like = np.array(list(likeness)), np.array(list(likeness.values()))
    orders = (np.argsort(-like * (1 + merits @ weights)) for weights in GRID)
    return [average_precision(pmids[order], review.wanted) for order in orders]


def fit(precisions: NDArray[np.float64]) -> ranking.Merits:
    best = np.argsort(-precisions.mean(axis=0))[: int(BEST_SHARE * len(GRID))]
    return ranking.Merits(*GRID[best].mean(axis=0).round(2).tolist())


@contextmanager
def new_database() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["EVGRADE_HOME"] = folder
        try:
            yield Path(folder)
        finally:
            measure(*EVGRADE, "db", "stop")


def store(review: Review) -> None:
    with open_workspace() as workspace, workspace.transaction() as connection:
        publications.save(connection, review.records)
    evgrade.grade({"id": review.name, "pmids": [each.pmid for each in review.cited]}, offline=True)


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
        ranking.WEIGHTS = fit(np.delete(precisions, index, axis=0))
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
    print(f"\nFitted on all reviews: {fit(precisions)}")


def scale(review: Review, nlm_files: Sequence[Path]) -> None:
    """The copies keep their titles, so each word is in ten times as many."""
    with new_database():
        evgrade.import_records(*nlm_files)
        store(review)
        small = _timed(review)
        with open_workspace() as workspace, workspace.transaction() as connection:
            run(
                connection,
                """WITH copies AS (
                    INSERT INTO publication_revisions (pmid, content_hash, title, sections, year,
                        journal, journal_id, publication_types, mesh, corrections, registry_ids,
                        is_book, version, retracted)
                    SELECT pmid + 100000000 * n, content_hash || int4send(n), title, sections, year,
                        journal, journal_id, publication_types, mesh, corrections, registry_ids,
                        is_book, version, retracted
                    FROM generate_series(1, :copies - 1) n, publication_revisions
                    RETURNING id, pmid)
                INSERT INTO publications (pmid, state, revision_id)
                SELECT pmid, 'present', id FROM copies ON CONFLICT DO NOTHING""",
                copies=COPIES,
            )
        large = _timed(review)
    print(f"{large / small:.2f} times as long among {COPIES} times as many records")


def _timed(review: Review) -> float:
    seconds = [measure(*EVGRADE, "suggest", review.name, "--offline").seconds for _ in range(4)]
    [stored] = evgrade.query("SELECT count(*) FROM reporting.publications")
    later = statistics.median(seconds[1:])
    print(f"{stored['count']:,} records: {seconds[0]:.1f} s at first, then {later:.1f} s")
    return later


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=Path, default="../shared/data/living/reviews.jsonl.gz")
    parser.add_argument("--scale", type=Path, nargs="+", help="time it among these NLM files")
    arguments = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("EVGRADE_")]:
        del os.environ[name]
    reviews = read_reviews(arguments.reviews)
    if arguments.scale:
        scale(max(reviews, key=lambda review: len(review.records)), arguments.scale)
    else:
        accuracy(reviews)


if __name__ == "__main__":
    main()
