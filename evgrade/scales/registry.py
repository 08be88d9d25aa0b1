"""The scales that give a rating, by name. SORT is not among them: it gives the grade."""

from evgrade.scales import acc_aha, esc, oxford
from evgrade.scales.base import Scale
from evgrade.scales.grade.scale import GradeScale

SCALES: dict[str, Scale] = {
    scale.name: scale for scale in (esc.SCALE, acc_aha.SCALE, oxford.SCALE, GradeScale())
}
