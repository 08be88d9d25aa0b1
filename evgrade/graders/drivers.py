"""What moved each grade, read off the model's own sums."""

from itertools import pairwise

import numpy as np

from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import Driver
from evgrade.graders.base import Grading
from evgrade.learning.calibration import Array
from evgrade.scales.sort.reason import Departure

MOST_DRIVERS = 4
_LEAST_EFFECT = 0.05  # changes the odds by 5%
_MOST_CAUSES = 3


def top_drivers(grading: Grading) -> list[tuple[Driver, ...]]:
    """Pick each item's weightiest factors. An effect is what one adds to log(P(A) / P(C))."""
    if grading.effects is None:
        return [()] * len(grading.grades)
    texts, _, logits, _ = grading.effects
    # Rounded before they are ranked, so that the batch cannot show in their order.
    effects = (logits[:, :, 0] - logits[:, :, -1]).round(2)
    ranked = np.argsort(-abs(effects), axis=1, kind="stable")[:, :MOST_DRIVERS]
    effects = np.take_along_axis(effects, ranked, axis=1)
    kept = abs(effects) >= _LEAST_EFFECT
    kept[:, 0] = True
    drivers = tuple(map(Driver, np.array(texts, object)[ranked[kept]], effects[kept].tolist()))
    ends = kept.sum(axis=1).cumsum().tolist()
    return [drivers[start:end] for start, end in pairwise([0, *ends])]


def departures(grading: Grading, rules_grades: Array) -> dict[int, Departure]:
    """Find the items whose grade is not the rules', and the findings that moved each.

    They are named only if, without them, the model would prefer the rules' grade. If there are
    none such, what speaks for the rules' grade weighed too little.
    """
    items = np.flatnonzero(grading.grades != rules_grades)
    if grading.effects is None:
        return {item: Departure(GRADES[grading.grades[item]], None) for item in items.tolist()}
    texts, is_finding, logits, barred = grading.effects
    given, ruled = grading.grades[items], rules_grades[items]
    lead = np.log(grading.probabilities[items, given] / grading.probabilities[items, ruled])
    pushes = (logits[items, :, given] - logits[items, :, ruled]).round(3)
    # A factor that makes B likelier at both ends' cost must not be said to raise or lower.
    leaning = (logits[items, :, 0] - logits[items, :, -1]) * (ruled - given)[:, None] > 0
    pushes *= leaning & np.array(is_finding) & (pushes >= _LEAST_EFFECT)
    ranked = np.argsort(-pushes, axis=1, kind="stable")[:, :_MOST_CAUSES]
    pushes = np.take_along_axis(pushes, ranked, axis=1)
    needed = (pushes.cumsum(axis=1) < lead[:, None]).sum(axis=1) + 1
    weighty = (pushes > pushes[:, :1] / 2).sum(axis=1)
    # Upwards there is always something to name, though it may take more than these to explain all.
    suffice = (needed <= _MOST_CAUSES) | (given < ruled)
    counts = np.minimum(np.maximum(needed, weighty), (pushes > 0).sum(axis=1)) * suffice
    rows = (each.tolist() for each in (items, given, ranked, counts, barred[items]))
    return {
        item: Departure(GRADES[grade], [texts[at] for at in sorted(factors[:count])], floored)
        for item, grade, factors, count, floored in zip(*rows, strict=True)
    }
