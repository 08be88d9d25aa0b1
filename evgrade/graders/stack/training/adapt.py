"""Retraining on a user's labels, which are usually too few to start from nothing."""

from collections.abc import Sequence

import numpy as np

from evgrade.graders.base import Example, Grader, TrainingOptions
from evgrade.graders.stack.adapted import AdaptedGrader, base_scores
from evgrade.graders.stack.training.fitting import EFFECTS, fit_from_prior
from evgrade.graders.stack.training.members import TrainingSet, fit_stack
from evgrade.graders.stack.training.recipes import FEATURE_SETS, TRAINERS
from evgrade.graders.studies import grade_examples

ADAPT_FEATURE_SETS = FEATURE_SETS
_BASE_PENALTIES = (4.0, 4.0)
_OWN_PENALTIES = (2.0, 1.0)
_INTERCEPT_PENALTY = 3.0


def adapt(base: Grader, examples: Sequence[Example], options: TrainingOptions) -> Grader:
    """Start from the base's probabilities, and leave them as far as held-out labels warrant.

    The examples need the vectors of both `base.feature_sets` and ADAPT_FEATURE_SETS.
    """
    own, held_out = fit_stack(TrainingSet(examples, options), TRAINERS)
    members = len(own.linear)
    second_level = fit_from_prior(
        np.hstack([base_scores(grade_examples(base, examples)), held_out]),
        np.array([example.grade for example in examples]),
        prior=np.vstack([EFFECTS, *[np.zeros_like(EFFECTS)] * members]),
        penalties=np.array(_BASE_PENALTIES + _OWN_PENALTIES * members),
        intercept_penalty=_INTERCEPT_PENALTY,
    )
    return AdaptedGrader(base, own, second_level)
