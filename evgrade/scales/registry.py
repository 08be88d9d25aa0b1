"""The grading scales, by name."""

from evgrade.domain.errors import InputError
from evgrade.scales.base import Scale
from evgrade.scales.sort.scale import SORT

SCALES: list[Scale] = [SORT]


def get_scale(name: str) -> Scale:
    """Look up a scale by its name, or raise an error that lists the known ones."""
    for scale in SCALES:
        if scale.name == name:
            return scale
    known = ", ".join(scale.name for scale in SCALES)
    raise InputError(f"There is no scale {name!r}. Choose from: {known}.")
