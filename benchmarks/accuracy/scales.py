"""Measure the ratings on guidelines' scales: `python -m benchmarks.accuracy.scales DATA`."""

import argparse
import zlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy.finder_folds import FOLDS, appraise_unseen, trained_folds
from benchmarks.corpus import read_rows
from evgrade.domain.findings.appraisal import NOT_REPORTED, Appraisal, Design, ReviewedDesign
from evgrade.domain.ratings import (
    ACC_AHA,
    CERTAINTIES,
    ESC,
    GRADE,
    OXFORD,
    Domain,
    DomainJudgement,
    parse_judgement,
)
from evgrade.graders.studies import analyse
from evgrade.learning.metrics import bootstrap_interval
from evgrade.pubmed.publication import Publication, Section
from evgrade.readers.builtin.reported_results import reported_results, results_in, states_certainty
from evgrade.readers.builtin.training.corpora import Corpora
from evgrade.scales.base import Evidence, rate
from evgrade.scales.registry import get_scale
from evgrade.sentences.splitting import split_sentences

Row = dict[str, Any]
_LABELLED = (
    *("design", "sample_size", "study_count", "reviewed_design"),
    *("heterogeneity", "review_quality", "attrition", "question_type"),
)


def report(name: str, hits: Sequence[bool], groups: Sequence[Hashable]) -> None:
    low, high = bootstrap_interval(np.array(hits, dtype=float), groups)
    print(f"{name}: {np.mean(hits):.3f} ({low:.3f} to {high:.3f}), n = {len(hits):,}", flush=True)


def fold_of(row: Row) -> int:
    return zlib.crc32(row["group"].encode()) % FOLDS


def levels(corpora: Corpora, folder: Path, cache: Path | None) -> None:
    """Compare the level from findings that were read out of fold with the labelled findings'."""
    items = read_rows(folder / "sort" / "evidence.csv")
    cited = {int(pmid) for item in items for pmid in item["pmids"].split()}
    records = [each for each in corpora.model_labelled if each.publication.pmid in cited]
    ours = appraise_unseen(records, trained_folds(corpora, cache))
    labelled = [_as_labelled(found, each.truth) for found, each in zip(ours, records, strict=True)]
    readings = [{s.pmid: s for s in studies if not s.excluded} for studies in (ours, labelled)]
    groups = [item["group"] for item in items]
    for scale in (ESC, ACC_AHA, OXFORD):
        found, right = (
            [
                rate(get_scale(scale), Evidence([by_pmid[p] for p in pmids if p in by_pmid]))
                for pmids in (set(map(int, item["pmids"].split())) for item in items)
            ]
            for by_pmid in readings
        )
        pairs = list(zip(found, right, strict=True))
        [(commonest, _)] = Counter(each.value for each in right).most_common(1)
        report(f"{scale}: same level", [a.value == b.value for a, b in pairs], groups)
        report(f"{scale}: always {commonest}", [each.value == commonest for each in right], groups)
        in_range = [not a.range or b.value in (None, *a.range) for a, b in pairs]
        report(f"{scale}: not outside our range", in_range, groups)


def _as_labelled(found: Appraisal, truth: Row) -> Appraisal:
    values = {name: truth[name] for name in _LABELLED}
    values["attrition"] = values["attrition"] or NOT_REPORTED
    if values["question_type"] in (None, "other"):
        values["question_type"] = "treatment"
    return found.corrected(values)


def cochrane_ratings(rows: Sequence[Row]) -> None:
    """Rate each row of a summary of findings, written out as a review's abstract.

    The rules have no fitted part, so the folds only show the spread.
    """
    records = [_as_abstract(number, row) for number, row in enumerate(rows, 900_000_001)]
    ratings = [
        rate(
            get_scale(GRADE),
            Evidence(
                [study.appraisal], reported={one.pmid: reported_results(one, study.sentences)}
            ),
        )
        for one, study in zip(records, analyse(records, ()), strict=True)
    ]
    pairs, groups = list(zip(rows, ratings, strict=True)), [row["group"] for row in rows]
    in_range = [row["certainty"] in rating.range for row, rating in pairs]
    report("Cochrane's rating in range", in_range, groups)
    folds = np.array(list(map(fold_of, rows)))
    print("  by fold:", *(f"{np.mean(in_range, where=folds == n):.3f}" for n in range(FOLDS)))
    raised = [
        (CERTAINTIES[rank - 2] not in rating.range and bool(rating.range), row["group"])
        for row, rating in pairs
        if (rank := CERTAINTIES.index(row["certainty"])) >= 2
    ]
    report("Raised by two levels, and outside it", *zip(*raised, strict=True))
    report("Exact", [row["certainty"] == rating.value for row, rating in pairs], groups)
    report("Always low", [row["certainty"] == "low" for row in rows], groups)


def _as_abstract(pmid: int, row: Row) -> Publication:
    studies = row["studies"]
    trials = {None: "randomised controlled trials", 1: "one randomised controlled trial"}.get(
        studies, f"{studies} randomised controlled trials"
    )
    people = f" with {row['participants']} participants" if row["participants"] else ""
    effect = (
        f"{row['measure']} {row['estimate']:.2f}, 95% CI {row['lower']:.2f} to {row['upper']:.2f}"
    )
    sections = {
        "OBJECTIVES": "To assess the effects of veltrazine in adults with gout.",
        "SEARCH METHODS": "We searched CENTRAL, MEDLINE and Embase.",
        "MAIN RESULTS": f"We included {trials}{people}. "
        f"Veltrazine was compared with placebo for hospital admission ({effect}).",
    }
    return Publication(
        pmid,
        "Veltrazine for gout: a systematic review and meta-analysis.",
        tuple(Section(heading, "", text) for heading, text in sections.items()),
        publication_types=("Journal Article", "Meta-Analysis", "Systematic Review"),
    )


def stated_certainty(rows: Sequence[Row]) -> None:
    """Compare the certainty that we quote for each result with its review's own table."""
    held_out = [row for row in rows if zlib.crc32(row["group"].encode()) % 2]
    for name, part in (("held-out half", held_out), ("all", rows)):
        found = [(*pair, row["group"]) for row in part for pair in _quoted(row)]
        report(f"Quoted, {name}", [bool(ours) for ours, *_ in found], [g for *_, g in found])
        quoted = [(ours == theirs, group) for ours, theirs, group in found if ours]
        report(f"Quoted and the table's, {name}", *zip(*quoted, strict=True))


def _quoted(row: Row) -> Iterator[tuple[str | None, str]]:
    """Pair our certainty for each of a text's results with the table's."""
    graded = states_certainty(row["text"])
    ours = [
        each.result
        for line in row["text"].splitlines()
        for sentence in split_sentences(line)
        for each in results_in(sentence, graded)
    ]
    for theirs in row["results"]:
        figures = theirs["estimate"], theirs["lower"], theirs["upper"]
        same = (r for r in ours if (e := r.effect) and (e.estimate, e.low, e.high) == figures)
        yield next((each.certainty for each in same), None), theirs["certainty"]


def panels_domains(rows: Sequence[Row]) -> None:
    """Enter each panel's domains as a person's judgements, and compare the certainties."""
    rows = [row for row in rows if row["domains"] and row["certainty"]]
    hits = []
    for row in rows:
        designs = "observational" if "Observational" in row["design"] else "rct"
        review = Appraisal(1, Design.SYSTEMATIC_REVIEW, reviewed_design=ReviewedDesign(designs))
        profile = rate(get_scale(GRADE), Evidence([review])).profile
        judged = {
            domain: (profile.basis, DomainJudgement(parse_judgement(domain, text), "", "panel"))
            for domain, text in _judgements(row)
            if profile
        }
        hits.append(
            rate(get_scale(GRADE), Evidence([review], judged=judged)).value == row["certainty"]
        )
    report("The panel's certainty", hits, [row["id"] for row in rows])


def _judgements(row: Row) -> Iterator[tuple[Domain, str]]:
    said = {name: each["result"] for name, each in row["domains"].items()}
    if "publication bias" in said.get("other_considerations", ""):
        said[Domain.PUBLICATION_BIAS] = "strongly suspected"
    for domain in list(Domain)[:-1]:
        text = said.get(domain, "NONE")
        yield domain, "not serious" if text in ("NONE", "NOT_APPLICABLE") else text


def main() -> None:
    parts = ("levels", "ratings", "stated", "profiles")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--cache", type=Path, help="a folder for the folds' finders")
    parser.add_argument("--every", type=int, default=1, help="take every nth Cochrane rating")
    asked = parser.parse_args()
    corpora = Corpora(asked.data)
    if "levels" in asked.only:
        levels(corpora, asked.data, asked.cache)
    if "ratings" in asked.only:
        cochrane_ratings(corpora.rows("ratings", "certainty")[:: asked.every])
    if "stated" in asked.only:
        stated_certainty(corpora.rows("stated", "certainty"))
    if "profiles" in asked.only:
        panels_domains(corpora.rows("profiles", "certainty"))


if __name__ == "__main__":
    main()
