"""The SORT corpus as examples, read straight from its folder, with no database."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Study
from evgrade.graders.studies import analyse
from evgrade.pubmed.parsing.files import read_records
from evgrade.pubmed.publication import Publication


@dataclass(frozen=True, slots=True)
class CorpusItem(Example):
    """An example with the journal's wording, which no grader reads."""

    question: str | None
    recommendation: str | None
    rationale: str | None


class Corpus(NamedTuple):
    examples: list[CorpusItem]  # in file order; an item with no usable study is left out
    assignments: list[list[int]]  # the given ones: each has a fold per example


def load_corpus(
    folder: Path, feature_sets: Sequence[str], adjust: Callable[[Study], Study] = lambda same: same
) -> Corpus:
    """`folder` holds evidence.csv, rationales.csv and pubmed.xml.gz."""
    rows = read_rows(folder / "evidence.csv")
    rationales = {row["id"]: row["rationale"] for row in read_rows(folder / "rationales.csv")}
    cited = {int(pmid) for row in rows for pmid in row["pmids"].split()}
    publications = [
        record
        for record in read_records(folder / "pubmed.xml.gz")
        if isinstance(record, Publication) and record.pmid in cited and not record.retracted
    ]
    usable = {
        study.appraisal.pmid: study
        for study in map(adjust, analyse(publications, feature_sets))
        if not study.appraisal.excluded
    }
    examples, folds = [], []
    for row in rows:
        pmids = dict.fromkeys(map(int, row["pmids"].split()))
        if studies := tuple(usable[pmid] for pmid in pmids if pmid in usable):
            examples.append(
                CorpusItem(
                    id=row["id"],
                    studies=studies,
                    grade=GRADES.index(row["grade"]),
                    group=row["group"],
                    question=row["question"] or None,
                    recommendation=row["recommendation"] or None,
                    rationale=rationales.get(row["id"]) or None,
                )
            )
            folds.append([int(fold) for name, fold in row.items() if name.startswith("fold_")])
    return Corpus(examples, [list(assignment) for assignment in zip(*folds, strict=True)])


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
