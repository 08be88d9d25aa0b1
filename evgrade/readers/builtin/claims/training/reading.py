"""Reads the training corpus from the data folder."""

import csv
import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors

from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.encoding import DIFFERENCES, StudyText, plain_claim
from evgrade.readers.builtin.claims.study_text import study_text
from evgrade.readers.builtin.claims.training.corpus import (
    Citation,
    Corpus,
    Published,
    Reversible,
    Written,
)
from evgrade.readers.builtin.training.corpora import SORT_RECORDS, is_withheld

_RECORDS = (
    SORT_RECORDS,
    "appraisal/records_2021.xml.gz",
    "pubmed/clinical.nbib.gz",
    "pubmed/mixed.xml.gz",
)
_NEIGHBOURS = 12
_OWN_CLAIMS = Path(__file__).parent / "model_written_claims.txt"
_CHOICE = re.compile(r"\[(.*?)\|(.*?)\]")
_SIDES = re.compile(r"<(.*?)>(.*?)<(.*?)>")


def read_rows(folder: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_corpus(folder: Path) -> Corpus:
    """Items keep the first fold assignment of sort/evidence.csv. Other studies go by PMID."""
    with (folder / "sort" / "evidence.csv").open(encoding="utf-8", newline="") as file:
        items = {row["id"]: row for row in csv.DictReader(file)}
    cited = {key: [int(each) for each in row["pmids"].split()] for key, row in items.items()}
    fold_of = {key: int(row["fold_1"]) % 5 for key, row in items.items()}
    folds = {pmid: fold_of[key] for key, pmids in cited.items() for pmid in pmids}
    labelled = read_rows(folder, "appraisal/model_labelled")
    directions = {row["pmid"]: row["direction"] for row in labelled if row["direction"]}
    written = [
        Written(
            row["pmid"],
            folds.setdefault(row["pmid"], row["pmid"] % 5),
            row["true"],
            row["reversed"],
            row["shifted"],
            row["shift"],
            {kind: row[kind] for kind in DIFFERENCES if kind and row[kind]},
            tuple(each for each in cited.get(row["item"], ()) if each != row["pmid"]),
        )
        for row in read_rows(folder, "claims/written")
    ]
    published = [
        Published(
            plain_claim(items[row["id"]]["recommendation"]),
            fold_of[row["id"]],
            row["verdict"],
            tuple(Citation(**each) for each in row["studies"]),
        )
        for row in read_rows(folder, "claims/published")
    ]
    questions = read_rows(folder, "claims/questions")
    scoring_only = {int(study["pmid"]) for row in questions for study in row["studies"]}
    studies: dict[int, StudyText] = {}
    for record in _records(folder):
        usable = record.pmid in folds or (record.sections and record.pmid not in scoring_only)
        if usable and record.pmid not in studies:
            studies[record.pmid] = study_text(record)
    reversible = [each for each in own_claims() if each.pmid in studies]
    return Corpus(studies, _neighbours(studies), folds, written, published, reversible, directions)


def own_claims() -> Iterator[Reversible]:
    for line in _OWN_CLAIMS.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            pmid, _, text = line.partition(" ")
            true = re.sub(r"[<>]", "", _CHOICE.sub(r"\1", text))
            yield Reversible(int(pmid), true, _SIDES.sub(_swapped, _CHOICE.sub(r"\2", text)))


def _swapped(sides: re.Match[str]) -> str:
    first, between, second = sides.groups()
    if sides.start() == 0:
        second = second[0].upper() + second[1:]
        first = first if first[:3].isupper() else first[0].lower() + first[1:]
    return second + between + first


def _records(folder: Path) -> Iterator[Publication]:
    for file in _RECORDS:
        yield from (r for r in read_publications(folder / file) if not is_withheld(file, r.pmid))
    for row in read_rows(folder, "living/reviews"):
        if row["abstract"] and int(row["pmid"]) % 4:
            yield Publication(int(row["pmid"]), row["title"], split_sections(row["abstract"]))
    for name, title_end in (("trial_spans", ". "), ("comet_outcomes", "\n")):
        for row in read_rows(folder, f"appraisal/{name}"):
            title, _, abstract = row["text"].partition(title_end)
            yield Publication(int(row["pmid"]), title, split_sections(abstract.strip()))


def _neighbours(studies: dict[int, StudyText]) -> dict[int, list[int]]:
    pmids = list(studies)
    vectorizer = TfidfVectorizer(sublinear_tf=True, min_df=2, max_df=0.03)
    vectors = vectorizer.fit_transform(each.text for each in studies.values())
    nearest = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(pmids) - 1), metric="cosine")
    found = nearest.fit(vectors).kneighbors(return_distance=False)
    return {pmid: [pmids[each] for each in row] for pmid, row in zip(pmids, found, strict=True)}
