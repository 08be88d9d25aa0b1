"""The grading scales, by name."""

import re

from evgrade.domain.errors import InputError
from evgrade.scales import acc_aha, esc, oxford
from evgrade.scales.base import Scale
from evgrade.scales.grade import scale as grade
from evgrade.scales.sort import scale as sort

SCALES: list[Scale] = [sort.SCALE, esc.SCALE, acc_aha.SCALE, oxford.SCALE, grade.SCALE]


def scale_names() -> list[str]:
    return [scale.terms.name for scale in SCALES]


def get_scale(name: str) -> Scale:
    """Look up a scale by its name as a person typed it, or raise InputError with the choices."""
    wanted = re.sub(r"[\s/_]", "-", name.strip().lower())
    for scale in SCALES:
        if scale.terms.name == wanted:
            return scale
    raise InputError(f"There is no scale {name[:80]!r}. Choose from: {', '.join(scale_names())}.")
