"""Ranges, wording, floor, doubt and reasons: `python -m benchmarks.accuracy.explanations DATA`.

DATA holds sort/ and, for the modern records, appraisal/ and pubmed/.
"""

import argparse
import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy.finder_folds import appraise_unseen, load_folds
from benchmarks.corpus import Corpus
from benchmarks.starter import PACKAGED, fit_packaged, out_of_fold_corpus
from evgrade.domain.grades import GRADES
from evgrade.graders.base import EncodedItems, Example, Grader, Study
from evgrade.graders.explanations import GradedItem, grade_items
from evgrade.graders.registry import get_recipe, load_grader
from evgrade.graders.stack.factors import FACTORS, FLOOR, WORDING
from evgrade.graders.stack.grader import StackGrader
from evgrade.graders.studies import analyse
from evgrade.graders.study_table import prepare_studies
from evgrade.learning.calibration import Array
from evgrade.learning.folds import number_groups
from evgrade.learning.metrics import RESAMPLES, bootstrap_interval, expected_calibration_error
from evgrade.readers.builtin.linear_model import Models
from evgrade.readers.builtin.training.corpora import SORT_RECORDS, Corpora
from evgrade.services.grading.review_causes import DOUBT_LIMIT

STACK = get_recipe("stack")
REASONS = 40


class Judged(NamedTuple):
    example: Example
    found: GradedItem
    barred: bool  # without the floor, it would have had an A
    without_wording: str  # its grade when the text member is set to zero


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    parser.add_argument("--reasons", type=Path, help="a Markdown file for 40 drawn at random")
    parser.add_argument("--seed", type=int, default=0, help="of that draw")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache = arguments.cache or Path(scratch)
        corpus = out_of_fold_corpus(arguments.data, cache)
        judged = cross_judge(corpus)
        report(judged)
        report_modern(Corpora(arguments.data), load_folds(cache))
    if arguments.reasons:
        write_reasons(judged[: len(corpus.examples)], arguments.seed, arguments.reasons)


def write_reasons(judged: list[Judged], seed: int, out: Path) -> None:
    """Write reasons that are drawn at random, each with all its item's abstracts."""
    parts = [f"# {REASONS} reasons, drawn with seed {seed}"]
    for number, each in enumerate(random.Random(seed).sample(judged, REASONS), start=1):
        parts += [f"## {number}. Item {each.example.id}, grade {each.found.grade}"]
        parts += [f"**Reason.** {each.found.reason}"]
        for record in filter(None, (study.publication for study in each.example.studies)):
            name = f"{record.author_year}, PMID {record.pmid} ({record.journal})"
            parts += [f"- **{name}.** {record.title} {record.abstract}"]
    out.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def cross_judge(corpus: Corpus) -> list[Judged]:
    """Each item once for each assignment, judged by a model that has not seen its group."""
    judged: list[Judged] = []
    for folds in corpus.assignments:
        for fold in sorted(set(folds)):
            train = [each for each, at in zip(corpus.examples, folds, strict=True) if at != fold]
            test = [each for each, at in zip(corpus.examples, folds, strict=True) if at == fold]
            grader, items = fit_packaged(STACK, train), [each.studies for each in test]
            found, barred = _judge(grader, items), _barred(grader, items)
            assert isinstance(grader, StackGrader)
            text = grader.linear["text"]
            text.weights[:], text.centre[:] = 0, 0
            judged += map(Judged, test, found, barred, [x.grade for x in _judge(grader, items)])
    return judged


def report(judged: list[Judged]) -> None:
    groups = [each.example.group for each in judged]
    truth = np.array([GRADES[each.example.grade] for each in judged])
    found = [each.found for each in judged]
    grades = np.array([each.grade for each in found])
    rules = np.array([each.verdict.grade for each in found])
    barred = np.array([each.barred for each in judged])
    flagged = np.array([each.doubt >= DOUBT_LIMIT for each in found])
    confidence = np.array([max(each.probabilities) for each in found])
    named = np.array([each.without_wording for each in judged])
    best, worst = (np.array([each.grade_range[end] for each in found]) for end in (0, -1))
    right = grades == truth
    for name, values in {
        "Accuracy": right,
        "Always B": truth == "B",
        "The rules": rules == truth,
        "Not the rules' grade": grades != rules,
        "A on level 3 alone": (grades == "A") & (rules == "C"),
        "Barred from A": barred,
        "Accuracy that the floor costs": (np.where(barred, "A", grades) == truth) * 1.0 - right,
        "Flagged": flagged,
        "The journal's grade is disputed": truth < best,
        "The journal's grade is below the range": truth > worst,
        "The range has all three letters": (best == "A") & (worst == "C"),
        "The wording changes the letter": grades != named,
        "Accuracy that the wording adds": right * 1.0 - (named == truth),
        "The wording is the top driver": np.array(
            [x.drivers[0].text == WORDING.text for x in found]
        ),
    }.items():
        low, high = bootstrap_interval(values, groups)
        print(f"{name}: {values.mean():.3f} ({low:.3f} to {high:.3f})")
    caught = (best != "A")[truth == "C"]
    low, high = bootstrap_interval(caught, np.array(groups)[truth == "C"])
    print(f"Its Cs are disputed if claimed as A: {caught.mean():.3f} ({low:.3f} to {high:.3f})")
    print(f"Calibration error: {expected_calibration_error(confidence, right):.3f}")
    sure, doubted = right[~flagged].mean(), right[flagged].mean()
    low, high = _gap_interval(right, flagged, groups)
    print(
        f"Accuracy: {doubted:.3f} if flagged, else {sure:.3f}; "
        f"the gap is {sure - doubted:.3f} ({low:.3f} to {high:.3f})"
    )


def _gap_interval(right: Array, flagged: Array, groups: Sequence[str]) -> Array:
    group_of, generator = number_groups(groups), np.random.default_rng(0)
    size, gaps = group_of.max() + 1, []
    for _ in range(RESAMPLES):
        weights = np.bincount(generator.integers(size, size=size), minlength=size)[group_of]
        sure, doubted = (np.average(right, weights=weights * side) for side in (~flagged, flagged))
        gaps.append(sure - doubted)
    return np.quantile(gaps, (0.025, 0.975))


def report_modern(corpora: Corpora, folds: Sequence[Models]) -> None:
    """By the packaged starter, on findings by finders that never saw the record."""
    records = [each for each in corpora.model_labelled if each.truth["file"] != SORT_RECORDS]
    levels = {each.publication.pmid: each.truth["level"] for each in records}
    analysed = analyse([each.publication for each in records], STACK.feature_sets)
    studies = [
        replace(study, appraisal=unseen)
        for study, unseen in zip(analysed, appraise_unseen(records, folds), strict=True)
        if unseen.level
    ]
    found = _judge(load_grader(PACKAGED / "starter"), [[study] for study in studies])
    given_a = [s.appraisal for s, each in zip(studies, found, strict=True) if each.grade == "A"]
    print(
        f"Of {len(studies):,} modern records graded singly, {len(given_a)} get an A: "
        f"{sum(each.level == 3 for each in given_a)} of level 3 as appraised, "
        f"{sum(levels[each.pmid] == 3 for each in given_a)} of level 3 as model-labelled"
    )


def _judge(grader: Grader, items: Sequence[Sequence[Study]]) -> list[GradedItem]:
    records = (study.publication for studies in items for study in studies)
    names = {each.pmid: each.author_year for each in records if each and each.author_year}
    return grade_items(grader, [(prepare_studies(grader, studies, names)) for studies in items])


def _barred(grader: Grader, items: Sequence[Sequence[Study]]) -> list[bool]:
    encoded = grader.encode([study for studies in items for study in studies])
    effects = grader.predict(EncodedItems.of(items, encoded)).effects
    assert effects, "the stack accounts for its grades"
    return [bool(each.any()) for each in effects.logits[:, FACTORS.index(FLOOR)]]


if __name__ == "__main__":
    main()
