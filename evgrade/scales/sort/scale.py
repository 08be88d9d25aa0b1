"""SORT as a member of the `Scale` protocol."""

from evgrade.domain.grades import GRADES
from evgrade.scales.sort.descriptions import describe_study
from evgrade.scales.sort.reason import explain
from evgrade.scales.sort.rules import assess


class Sort:
    """The Strength of Recommendation Taxonomy, the only scale that has learned graders."""

    name = "sort"
    values: tuple[str, ...] = GRADES
    describe = staticmethod(describe_study)
    assess = staticmethod(assess)
    explain = staticmethod(explain)


SORT = Sort()
