"""Print the stack's out-of-fold grades as JSON, for `benchmarks.starter --against`.

It uses only what the first release has too. In any checkout: `python - DATA/sort < THIS_FILE`.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.corpus import Corpus, load_corpus
from evgrade.graders.base import TrainingOptions
from evgrade.graders.registry import get_recipe
from evgrade.graders.studies import grade_examples


def fold_grades(corpus: Corpus) -> dict[str, list[int]]:
    """By item, a grade for each of the given assignments."""
    grades = defaultdict(list)
    for folds in corpus.assignments:
        for fold in sorted(set(folds)):
            train = [each for each, at in zip(corpus.examples, folds, strict=True) if at != fold]
            test = [each for each, at in zip(corpus.examples, folds, strict=True) if at == fold]
            grading = grade_examples(get_recipe("stack").fit(train, TrainingOptions()), test)
            for example, grade in zip(test, grading.grades, strict=True):
                grades[example.id].append(int(grade))
    return grades


if __name__ == "__main__":
    print(json.dumps(fold_grades(load_corpus(Path(sys.argv[1]), get_recipe("stack").feature_sets))))
