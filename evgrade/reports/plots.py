"""An evaluation as one picture: accuracies with intervals, calibration and confusion matrices."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.domain.grades import GRADES
from evgrade.domain.models import BASELINE, Evaluation, Metrics

_FORMATS = (".png", ".svg", ".pdf")


def check_plot(out: Path) -> None:
    """Check that a plot can be written to `out`, before a long evaluation starts."""
    if out.suffix.lower() not in _FORMATS:
        raise InputError(f"A plot's file name must end in one of: {', '.join(_FORMATS)}.")
    if not out.parent.is_dir():
        raise InputError(f"Cannot write {out}: there is no folder {out.parent}.")
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise EvgradeError(
            "Plots need matplotlib. "
            "Install evgrade's extra `plots`: pip install '.[plots]' in its checkout."
        ) from error


def plot_evaluation(evaluation: Evaluation, out: Path) -> None:
    """Draw an evaluation's accuracy, calibration and confusion into an image file."""
    check_plot(out)
    from matplotlib.figure import Figure

    named = evaluation.recipes
    recipes = {name: metrics for name, metrics in named.items() if name != BASELINE}
    figure = Figure(figsize=(max(10, 2.8 * len(recipes)), 7.5), layout="constrained")
    figure.suptitle(f"{evaluation.items:,} items, {evaluation.protocol}", wrap=True)
    upper, lower = figure.subfigures(2, 1, squeeze=False, height_ratios=(4, 3)).flat
    accuracy, calibration = upper.subplots(1, 2)
    _draw_accuracy(accuracy, named)
    _draw_calibration(calibration, recipes)
    row = lower.subplots(1, len(recipes), squeeze=False)[0]
    for axes, (name, metrics) in zip(row, recipes.items(), strict=True):
        _draw_confusion(axes, name, metrics.confusion)
    try:
        figure.savefig(out, dpi=120)
    except OSError as error:
        raise EvgradeError(f"Cannot write {out}: {error.strerror}") from error


def _draw_accuracy(axes: Any, named: Mapping[str, Metrics]) -> None:
    for row, (name, metrics) in enumerate(named.items()):
        colour, accuracy = "grey" if name == BASELINE else f"C{row}", metrics.accuracy
        axes.hlines(row, metrics.accuracy_low, metrics.accuracy_high, color=colour)
        axes.plot(accuracy, row, "o", color=colour)
        axes.annotate(
            f"{accuracy:.3f}", (accuracy, row), (0, 7), textcoords="offset points", ha="center"
        )
    axes.axvline(named[BASELINE].accuracy, color="grey", linestyle=":")
    axes.set_yticks(range(len(named)), list(named))
    axes.set(title="Accuracy, with its 95% interval", ylim=(len(named) - 0.5, -0.7))


def _draw_calibration(axes: Any, named: Mapping[str, Metrics]) -> None:
    axes.axline((0, 0), (1, 1), color="grey", linestyle=":")
    for name, metrics in named.items():
        confidence, accuracy, items = zip(*metrics.calibration, strict=True)
        (line,) = axes.plot(confidence, accuracy, label=f"{name} (ECE {metrics.ece:.3f})")
        areas = [400 * count / sum(items) for count in items]
        axes.scatter(confidence, accuracy, areas, color=line.get_color(), alpha=0.6)
    axes.set(title="Calibration (area: share of items)", xlim=(0.2, 1), ylim=(0, 1.02))
    axes.set(xlabel="Probability of the grade given", ylabel="Share right")
    axes.legend(loc="lower right", fontsize="small")


def _draw_confusion(axes: Any, name: str, confusion: Sequence[Sequence[int]]) -> None:
    axes.imshow(confusion, cmap="Blues", vmin=0)
    most = max(map(max, confusion))
    for row, counts in enumerate(confusion):
        for column, count in enumerate(counts):
            colour = "white" if count > 0.6 * most else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(GRADES)), GRADES)
    axes.set_yticks(range(len(GRADES)), GRADES)
    axes.set(title=name, xlabel="Grade given", ylabel="Label")
