"""Named traits that weigh differently for each family of designs.

A confidence interval says one thing in a trial's abstract and another in a guideline's.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evgrade.graders.base import Study
from evgrade.graders.stack.statements import FEATURE_SET, STATEMENTS, find_statements
from evgrade.graders.stack.traits import STUDY_TRAITS
from evgrade.learning.calibration import Array


class DesignWeights(NamedTuple):
    """The weights of study traits and statements, for each family of designs."""

    names: Sequence[str]  # of study traits, then of statements
    families: Mapping[str, int]  # by design; any other design is of family 0
    weights: Array  # (families, names, 2): what each adds to strength and to middle

    def values(self, studies: Sequence[Study]) -> Array:
        """Read the traits and statements of each study, as (studies, names)."""
        traits = [STUDY_TRAITS[name] for name in self.names if name in STUDY_TRAITS]
        stated = find_statements(
            [study.vectors[FEATURE_SET] for study in studies],
            [name for name in self.names if name in STATEMENTS],
        )
        return np.hstack([[[trait(s.appraisal) for trait in traits] for s in studies], stated])

    def family_of(self, studies: Sequence[Study]) -> Array:
        """Number each study's family of designs."""
        return np.array([self.families.get(study.appraisal.design, 0) for study in studies])

    def scores(self, studies: Sequence[Study]) -> Array:
        """Compute a row for each study: what each name adds to strength, then the middle score."""
        added = self.values(studies)[:, :, None] * self.weights[self.family_of(studies)]
        return np.column_stack([added[:, :, 0], added[:, :, 1].sum(axis=1)])
