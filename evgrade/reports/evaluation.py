"""An evaluation, as text for people and as rows for programs."""

from collections.abc import Iterator, Mapping
from typing import Any

from evgrade.domain.grades import GRADES
from evgrade.domain.models import BASELINE, Evaluation, Metrics

_MEASURES = {
    "macro_f1": "macro-F1",
    "kappa": "kappa",
    "ece": "ECE",
    "confident_third_accuracy": "top third",
    "a_c_confusion": "A/C mixed",
}


def evaluation_rows(evaluation_id: int, evaluation: Evaluation) -> list[dict[str, Any]]:
    """Make a row of measures for each recipe of an evaluation."""
    return [
        {
            "evaluation": evaluation_id,
            "recipe": name,
            **dict(sorted(metrics.to_json().items())),
            "differences": [each._asdict() for each in evaluation.differences if each.a == name],
        }
        for name, metrics in _best_first(evaluation).items()
    ]


def evaluation_lines(evaluation_id: int, evaluation: Evaluation) -> Iterator[str]:
    """Yield an evaluation as lines for the terminal."""
    recipes = _best_first(evaluation)
    yield f"Evaluation {evaluation_id}: {evaluation.items:,} items, {evaluation.protocol}"
    yield ""
    yield from measure_lines(recipes)
    yield from ("", "Paired differences in accuracy (95% interval)")
    for a, b, accuracy, low, high in evaluation.differences:
        yield f"  {a} − {b}: {accuracy:+.3f} ({low:+.3f} to {high:+.3f})"
    for name, metrics in recipes.items():
        if name != BASELINE:
            yield from ("", name, *detail_lines(metrics))


def measure_lines(named: Mapping[str, Metrics]) -> Iterator[str]:
    """Yield a table of accuracy and the other measures, with a line for each recipe."""
    width = max(map(len, named))
    yield f"{'':{width}}  accuracy (95%)    " + "".join(f"{t:>11}" for t in _MEASURES.values())
    for name, each in named.items():
        accuracy = f"{each.accuracy:.3f} ({each.accuracy_low:.3f}–{each.accuracy_high:.3f})"
        others = "".join(f"{getattr(each, measure):11.3f}" for measure in _MEASURES)
        yield f"{name:{width}}  {accuracy}{others[1:]}"


def detail_lines(metrics: Metrics) -> Iterator[str]:
    """Yield the confusion matrix, with each grade's precision and recall."""
    yield "  label" + "".join(f"{'said ' + grade:>8}" for grade in GRADES) + "  precision  recall"
    for grade, row in zip(GRADES, metrics.confusion, strict=True):
        precision, recall = metrics.per_grade[grade]
        counts = "".join(f"{count:8,}" for count in row)
        yield f"  {grade:5}{counts}{precision:11.3f}{recall:8.3f}"
    yield "  confidence   right   items"
    for confidence, accuracy, items in metrics.calibration:
        yield f"  {confidence:10.3f}{accuracy:8.3f}{items:8,}"


def _best_first(evaluation: Evaluation) -> dict[str, Metrics]:
    return dict(sorted(evaluation.recipes.items(), key=lambda each: (-each[1].accuracy, each[0])))
