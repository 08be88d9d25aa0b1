"""The stack with one thing taken away or added."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.accuracy.trial_grader import Fit, TrialGrader
from evgrade.graders.base import EncodedItems, Example, Grader, Study, TrainingOptions
from evgrade.graders.features.counts import count_ngrams
from evgrade.graders.features.sets import split_stems
from evgrade.graders.stack.grader import Pooling, StackGrader
from evgrade.graders.stack.training.members import (
    MemberTrainer,
    TrainingSet,
    fit_stack,
    term_trainer,
)
from evgrade.graders.stack.training.recipes import TRAINERS
from evgrade.learning.calibration import Array
from evgrade.learning.regression import fit_calibration
from evgrade.sentences.sentence import LABELS

INDEXING = ("pubtype@1", "mesh@1", "journal@1")
FEATURE_SETS = ("stems@1", *INDEXING)
_RATIONALE_CUES = (
    "systematic|meta|cochrane",
    r"\brcts?\b|random",
    "cohort|case.control|observational",
    "opinion|consensus|guideline",
    "case series|case report",
    "small|limited|inconsistent|low.quality|poor",
    "disease.oriented|extrapolat",
)


def with_category_vectors(examples: Sequence[Example]) -> list[Example]:
    """Give each study a vector of stems for the sentences of each PIBOSO label."""

    def extended(study: Study) -> Study:
        texts = {
            label: " ".join(each.text for each in study.sentences if label in each.labels)
            for label in LABELS
        }
        vectors = {label: count_ngrams([split_stems(text)], 2) for label, text in texts.items()}
        return replace(study, vectors={**study.vectors, **vectors})

    return [replace(each, studies=tuple(map(extended, each.studies))) for each in examples]


def _stack(trainers: Mapping[str, MemberTrainer], pooling: Pooling | None = None) -> Fit:
    return lambda examples, options: fit_stack(TrainingSet(examples, options, pooling), trainers)[0]


def _scores(stack: StackGrader, cases: EncodedItems) -> Array:
    encoded = replace(cases, encoded=stack.encode(cases.encoded))
    return stack.scores_and_logits(encoded, stack.second_level.weights)[0]


def _unordered(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    data = TrainingSet(examples, options)
    stack, held_out = fit_stack(data, TRAINERS)
    second_level = fit_calibration(held_out, data.grades)
    return TrialGrader(lambda cases: second_level.probabilities(_scores(stack, cases)))


def _with_rationales(examples: Sequence[Any], options: TrainingOptions) -> Grader:
    """The members aim halfway between an item's grade and what its rationale's words imply."""
    data = TrainingSet(examples, options)
    cues = np.array(
        [
            [bool(re.search(cue, each.rationale or "", re.IGNORECASE)) for cue in _RATIONALE_CUES]
            for each in examples
        ]
    )
    told = cues.any(axis=1)
    inputs = np.column_stack([cues[told], np.ones(told.sum())])
    implied = inputs @ np.linalg.lstsq(inputs, data.targets[told])[0]
    data.targets[told] = (data.targets[told] + implied) / 2
    return fit_stack(data, TRAINERS)[0]


VARIANTS: dict[str, Fit] = {
    "Without the text": _stack({}),
    "Without the order of the grades in the second level": _unordered,
    "Without more weight for the best evidence's text": _stack(TRAINERS, Pooling(emphasis={})),
    "With rationales as targets": _with_rationales,
    "With a feature set for each PIBOSO label": _stack(
        TRAINERS | {label: term_trainer(label, 0.02, 20) for label in LABELS}
    ),
    "With types, MeSH and journal": _stack(
        TRAINERS | {name: term_trainer(name, 0.01, 20) for name in INDEXING}
    ),
}
