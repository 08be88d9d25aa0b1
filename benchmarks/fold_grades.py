"""A recipe's out-of-fold grades, using only what release 0.2.0 has too.

In a checkout of that release, `python - DATA/sort < THIS_FILE` prints its stack's as JSON, for
`python -m benchmarks.starter DATA --against FILE`.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.corpus import Corpus, load_corpus
from evgrade.graders.base import Recipe, TrainingOptions
from evgrade.graders.registry import get_recipe
from evgrade.graders.studies import grade_examples


def fold_grades(recipe: Recipe, corpus: Corpus) -> dict[str, list[int]]:
    """Give each item's out-of-fold grade under each of the corpus's fold assignments."""
    grades = defaultdict(list)
    for folds in corpus.assignments:
        for fold in sorted(set(folds)):
            train = [each for each, at in zip(corpus.examples, folds, strict=True) if at != fold]
            test = [each for each, at in zip(corpus.examples, folds, strict=True) if at == fold]
            grading = grade_examples(recipe.fit(train, TrainingOptions()), test)
            for example, grade in zip(test, grading.grades, strict=True):
                grades[example.id].append(int(grade))
    return grades


if __name__ == "__main__":
    stack = get_recipe("stack")
    print(json.dumps(fold_grades(stack, load_corpus(Path(sys.argv[1]), stack.feature_sets))))
