"""What moved each grade, read off the model's own sums."""

from collections.abc import Sequence

import numpy as np

from evgrade.domain.grading.results import Driver
from evgrade.graders.base import Grading
from evgrade.groups import Groups, objects
from evgrade.learning.calibration import Array

MOST_DRIVERS = 4
_LEAST_EFFECT = 0.05  # changes the odds by 5%
_LEAST_CAUSE = 0.1
_MOST_CAUSES = 2
_WORDING = "the abstracts' overall wording"


def top_drivers(grading: Grading) -> list[Sequence[Driver]]:
    """Pick each item's weightiest factors. An effect is what one adds to log(P(A) / P(C))."""
    if grading.effects is None:
        return [()] * len(grading.grades)
    texts, _, logits, _ = grading.effects
    # Rounded before they are ranked, so that the batch cannot show in their order.
    effects = (logits[:, :, 0] - logits[:, :, -1]).round(2)
    ranked = _largest(abs(effects), MOST_DRIVERS)
    effects = np.take_along_axis(effects, ranked, axis=1)
    kept = abs(effects) >= _LEAST_EFFECT
    kept[:, 0] = True
    # Many items share each driver, so it is made once.
    keys = np.rint(100 * effects[kept]).astype(int) * len(texts) + ranked[kept]
    distinct, which = np.unique(keys, return_inverse=True)
    hundredths, factors = np.divmod(distinct, len(texts))
    drivers = objects(list(map(Driver, objects(texts)[factors], (hundredths / 100).tolist())))
    return Groups(kept.sum(axis=1)).split(tuple(drivers[which].tolist()))


def _largest(values: Array, count: int) -> Array:
    """Find the columns of each row's largest values, the earlier of equals first."""
    values, found = values.copy("C"), []
    for _ in range(min(count, values.shape[1])):
        found.append(values.argmax(axis=1))
        values[np.arange(len(values)), found[-1]] = -np.inf
    return np.column_stack(found)


def departure_causes(grading: Grading, rules_grades: Array) -> dict[int, list[str]]:
    """Find the items whose grade is not the rules', and the sure findings that moved each."""
    items = np.flatnonzero(grading.grades != rules_grades)
    if grading.effects is None:
        return {item: [] for item in items.tolist()}
    _, causes, logits, by_wording = grading.effects
    given, ruled = grading.grades[items], rules_grades[items]
    pushes = (logits[items, :, given] - logits[items, :, ruled]).round(3)
    # A factor that makes B likelier at both ends' cost must not be said to raise or lower.
    leaning = (logits[items, :, 0] - logits[items, :, -1]) * (ruled - given)[:, None] > 0
    pushes *= leaning & np.array(causes, dtype=bool)
    ranked = _largest(pushes, _MOST_CAUSES)
    counts = (np.take_along_axis(pushes, ranked, axis=1) >= _LEAST_CAUSE).sum(axis=1)
    named = np.array(causes, object)[ranked]
    rows = (each.tolist() for each in (items, named, counts, by_wording[items]))
    return {
        item: [*dict.fromkeys(texts[:count]), *[_WORDING] * worded]
        for item, texts, count, worded in zip(*rows, strict=True)
    }
