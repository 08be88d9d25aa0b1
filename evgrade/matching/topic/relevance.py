"""Whether a study is about what an item's wording is about."""

import math

from evgrade.matching.words.text_vectors import TextVector

# A logistic regression on `signs`, and its cut-off. `benchmarks.accuracy.relevance` fits both.
WEIGHTS = (17.55, 9.82, -1.36)
LEAST_RELEVANCE = 5.44


def signs(wording: TextVector, study: TextVector) -> tuple[float, float, float]:
    """Shared words, related words, and the wording's length: a long one shares more by chance."""
    return (
        math.sqrt(wording.shared_words(study)),
        float(wording.meaning @ study.meaning),
        math.log1p(len(wording.weights)),
    )


def is_about(wording: TextVector, study: TextVector) -> bool:
    weighed = zip(WEIGHTS, signs(wording, study), strict=True)
    return sum(weight * sign for weight, sign in weighed) >= LEAST_RELEVANCE
