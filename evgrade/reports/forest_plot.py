"""The geometry of a forest plot of studies' own ratios. Nothing is pooled."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.ratings import StudyEffect

_ENDS = (2, 5, 10, 100)  # the axis runs from the reciprocal of one of these to itself
_MARGIN = 0.08  # of the width, for the ticks' labels


class PlottedRatio(NamedTuple):
    """A study's interval and estimate, as shares of the plot's width."""

    study: StudyEffect
    low: float
    estimate: float
    high: float


class ForestPlot(NamedTuple):
    rows: list[PlottedRatio]
    ticks: dict[str, float]  # each label's place


def forest_plot(effects: Sequence[StudyEffect]) -> ForestPlot:
    """Lay ratios out on a logarithmic axis with 1 in the middle. A longer interval runs off it."""
    figures = [
        (e.low or e.estimate, e.estimate, e.high or e.estimate)
        for e in (each.effect for each in effects)
    ]
    reach = max((max(high, 1 / low) for low, _, high in figures), default=1)
    end = next((each for each in _ENDS if each >= reach), _ENDS[-1])

    def place(ratio: float) -> float:
        return min(max(0.5 + (0.5 - _MARGIN) * math.log(ratio) / math.log(end), 0), 1)

    rows = [
        PlottedRatio(each, *map(place, own)) for each, own in zip(effects, figures, strict=True)
    ]
    return ForestPlot(rows, {f"{tick:g}": place(tick) for tick in (1 / end, 1, end)})
