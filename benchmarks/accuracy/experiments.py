"""The stack beside its variants and rivals: `python -m benchmarks.accuracy.experiments DATA`."""

import argparse
from pathlib import Path

from benchmarks.accuracy.rivals import RIVALS
from benchmarks.accuracy.variants import FEATURE_SETS, VARIANTS, with_category_vectors
from benchmarks.starter import out_of_fold_corpus
from evgrade.graders.base import Recipe, TrainingOptions
from evgrade.graders.evaluation import cross_validate
from evgrade.graders.registry import get_recipe

HEADER = (
    "| Grader | Accuracy (95%) | Macro-F1 | Confident third | `stack` is ahead by (95%) |\n"
    "|---|---|---|---|---|"
)
MEASURES = (
    "{accuracy:.3f} ({accuracy_low:.3f}–{accuracy_high:.3f}) | {macro_f1:.3f} "
    "| {confident_third_accuracy:.3f}"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    arguments = parser.parse_args()
    corpus = out_of_fold_corpus(arguments.data, arguments.cache, FEATURE_SETS)
    recipes = [get_recipe("stack")]
    recipes += [Recipe(name, 1, name, (), fit) for name, fit in (VARIANTS | RIVALS).items()]
    examples = with_category_vectors(corpus.examples)
    result = cross_validate(recipes, examples, corpus.assignments, TrainingOptions())
    leads = {
        b: f"{accuracy:+.3f} ({low:+.3f} to {high:+.3f})"
        for a, b, accuracy, low, high in result.differences
        if a == "stack"
    }
    print(f"{result.protocol}, {result.items} items\n\n{HEADER}")
    for name, metrics in result.recipes.items():
        print(f"| {name} | {MEASURES.format_map(vars(metrics))} | {leads.get(name, '')} |")


if __name__ == "__main__":
    main()
