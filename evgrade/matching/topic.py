"""Whether a study is on the subject of an item's wording. The answer never changes a grade."""

import math

from evgrade.matching.words.terms import METHOD_TERMS
from evgrade.matching.words.text_vectors import TextVector, text_vector, wording_terms

# A logistic regression on `topic_features`, with its cut-off.
# `benchmarks.accuracy.relevance` fits it.
WEIGHTS = (17.55, 9.82, -1.36)
LEAST_RELEVANCE = 5.44


def topic_of(question: str | None, recommendation: str | None) -> TextVector | None:
    """The vector of an item's wording, or None if that names no subject."""
    wording = text_vector(wording_terms(question, recommendation))
    return None if wording.weights.keys() <= METHOD_TERMS else wording


def topic_features(wording: TextVector, study: TextVector) -> tuple[float, float, float]:
    """Shared words, related words, and the wording's length: a long one shares more by chance."""
    return (
        math.sqrt(wording.shared_words(study)),
        float(wording.meaning @ study.meaning),
        math.log1p(len(wording.weights)),
    )


def is_on_topic(wording: TextVector, study: TextVector) -> bool:
    weighted = zip(WEIGHTS, topic_features(wording, study), strict=True)
    return sum(weight * feature for weight, feature in weighted) >= LEAST_RELEVANCE
