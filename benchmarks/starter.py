"""Measure and train the packaged graders: `python -m benchmarks.starter DATA`.

The finders learnt from the corpus's own records. So the graders get each record's findings from
finders that never saw it, or they would trust findings more than they can in use.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks.corpus import Corpus, load_corpus
from evgrade import graders
from evgrade.appraisal.training.corpora import Corpora
from evgrade.appraisal.training.folds import appraise_unseen, trained_folds
from evgrade.graders.base import Study, TrainingOptions
from evgrade.graders.evaluation import cross_validate
from evgrade.graders.registry import get_recipe
from evgrade.services.models.library import CARD, STARTER
from evgrade.services.records.analysis import APPRAISER

PACKAGED = Path(graders.__file__).with_name("packaged")
RECIPES = {STARTER: "stack", "sort-rules": "sort-rules"}


def out_of_fold_corpus(data: Path, cache: Path | None = None) -> Corpus:
    corpora = Corpora(data)
    records, folds = corpora.model_labelled, trained_folds(corpora, cache)
    both = appraise_unseen(records, folds), appraise_unseen(records, folds, tags=False)
    unseen = {tagged.pmid: (tagged, untagged) for tagged, untagged in zip(*both, strict=True)}

    def as_unseen(study: Study) -> Study:
        tagged, untagged = unseen[study.appraisal.pmid]
        return replace(study, appraisal=tagged, untagged=untagged)

    return load_corpus(data / "sort", get_recipe("stack").feature_sets, as_unseen)


def package(corpus: Corpus) -> None:
    recipes = [get_recipe(name) for name in RECIPES.values()]
    evaluation = cross_validate(recipes, *corpus, TrainingOptions())
    for name, recipe in zip(RECIPES, recipes, strict=True):
        metrics = evaluation.recipes[recipe.name]
        shutil.rmtree(PACKAGED / name)
        recipe.fit(corpus.examples, TrainingOptions()).save(PACKAGED / name)
        card = {
            "recipe": recipe.name,
            "recipe_version": recipe.version,
            "appraiser": APPRAISER,
            "trained_on": len(corpus.examples),
            "metrics": metrics.to_json(),
        }
        (PACKAGED / name / CARD).write_text(json.dumps(card, indent=1) + "\n", encoding="utf-8")
        interval = f"{metrics.accuracy_low:.3f} to {metrics.accuracy_high:.3f}"
        print(f"{name}: accuracy {metrics.accuracy:.3f} ({interval}), B {metrics.always_b:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    arguments = parser.parse_args()
    package(out_of_fold_corpus(arguments.data, arguments.cache))


if __name__ == "__main__":
    main()
