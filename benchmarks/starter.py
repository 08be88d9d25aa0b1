"""Measure and train the packaged graders: `python -m benchmarks.starter DATA`.

The finders learnt from the corpus's own records. So the graders get each record's findings from
finders that never saw it, or they would trust findings more than they can in use.
"""

import argparse
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.finder_folds import appraise_unseen, trained_folds
from benchmarks.corpus import Corpus, load_corpus, read_rows
from benchmarks.fold_grades import fold_grades
from evgrade import graders
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example, Grader, Recipe, Study, TrainingOptions
from evgrade.graders.evaluation import cross_validate
from evgrade.graders.registry import get_recipe
from evgrade.graders.stack.grader import StackGrader
from evgrade.learning.metrics import bootstrap_interval
from evgrade.readers.builtin.training.corpora import Corpora
from evgrade.readers.registry import get_reader
from evgrade.reports.evaluation import evaluation_lines, measure_lines
from evgrade.services.models.registry import CARD, STARTER

PACKAGED = Path(graders.__file__).with_name("packaged")
RECIPES = {STARTER: "stack", "sort-rules": "sort-rules"}
RIVAL = "guo2021-svm"


def out_of_fold_corpus(
    data: Path, cache: Path | None = None, feature_sets: Sequence[str] = ()
) -> Corpus:
    """With the stack's feature sets, unless others are named."""
    corpora = Corpora(data)
    records, folds = corpora.model_labelled, trained_folds(corpora, cache)
    both = appraise_unseen(records, folds), appraise_unseen(records, folds, tags=False)
    unseen = {tagged.pmid: (tagged, untagged) for tagged, untagged in zip(*both, strict=True)}

    def as_unseen(study: Study) -> Study:
        tagged, untagged = unseen[study.appraisal.pmid]
        return replace(study, appraisal=tagged, untagged=untagged)

    return load_corpus(data / "sort", feature_sets or get_recipe("stack").feature_sets, as_unseen)


def compare(corpus: Corpus, rows: Sequence[Mapping[str, str]], earlier: Path) -> None:
    """Paired, on every item. One that a version finds ungradable counts as a miss for it."""
    truth = np.array([[GRADES.index(row["grade"])] for row in rows])
    ungraded = [-1] * len(corpus.assignments)
    ours = fold_grades(get_recipe("stack"), corpus)
    new, old = (
        np.array([grades.get(row["id"], ungraded) for row in rows]) == truth
        for grades in (ours, json.loads(earlier.read_text(encoding="utf-8")))
    )
    gains = new.mean(axis=1) - old.mean(axis=1)
    low, high = bootstrap_interval(gains, [row["group"] for row in rows])
    print(f"{new.mean():.3f} against {old.mean():.3f} on {len(rows)} items")
    print(f"Paired difference {gains.mean():+.3f} ({low:+.3f} to {high:+.3f})")


def measure(data: Path, cache: Path | None) -> None:
    recipes = [get_recipe(name) for name in (*RECIPES.values(), RIVAL)]
    feature_sets = sorted({name for recipe in recipes for name in recipe.feature_sets})
    corpus = out_of_fold_corpus(data, cache, feature_sets)
    for hidden in (False, True):
        evaluation = cross_validate(recipes, *corpus, TrainingOptions(), hide_tags=hidden)
        print(*evaluation_lines(1 + hidden, evaluation), "", sep="\n")


def fit_packaged(recipe: Recipe, examples: Sequence[Example]) -> Grader:
    """Train a grader whose reasons credit the corpus's authors."""
    grader = recipe.fit(examples, TrainingOptions())
    if isinstance(grader, StackGrader):
        grader.teachers = "journals' authors"
    return grader


def package(corpus: Corpus) -> None:
    recipes = [get_recipe(name) for name in RECIPES.values()]
    evaluation = cross_validate(recipes, *corpus, TrainingOptions())
    for name, recipe in zip(RECIPES, recipes, strict=True):
        metrics = evaluation.recipes[recipe.name]
        shutil.rmtree(PACKAGED / name)
        fit_packaged(recipe, corpus.examples).save(PACKAGED / name)
        card = {
            "recipe": recipe.name,
            "recipe_version": recipe.version,
            "appraiser": get_reader().version,
            "trained_on": len(corpus.examples),
            "metrics": metrics.to_json(),
        }
        (PACKAGED / name / CARD).write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")
    print(*measure_lines(evaluation.recipes), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--against", type=Path, help="only compare: see benchmarks.fold_grades")
    instead.add_argument("--measure", action="store_true", help="only measure, also without tags")
    arguments = parser.parse_args()
    data, cache = arguments.data, arguments.cache
    if arguments.measure:
        measure(data, cache)
    elif arguments.against:
        rows = read_rows(data / "sort" / "evidence.csv")
        compare(out_of_fold_corpus(data, cache), rows, arguments.against)
    else:
        package(out_of_fold_corpus(data, cache))


if __name__ == "__main__":
    main()
