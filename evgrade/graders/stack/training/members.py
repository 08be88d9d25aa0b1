"""Training a stack. The second level sees only scores for items that the members never saw.

The members are trained in turn, each on what the earlier ones leave unexplained.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.grades import GRADES
from evgrade.graders.base import EncodedItems, Example, Study, TrainingOptions
from evgrade.graders.ranges import fit_range_cutoff
from evgrade.graders.stack.by_design import DesignWeights
from evgrade.graders.stack.constraints import likeliest_allowed, wording_lead
from evgrade.graders.stack.encoders import TermEncoder, TextEncoder
from evgrade.graders.stack.grader import SCORES, Member, Pooling, StackGrader
from evgrade.graders.stack.statements import STATEMENTS
from evgrade.graders.stack.training.fitting import (
    EFFECTS,
    calibrate,
    fit_second_level,
    fit_svms,
    fit_vocabulary,
)
from evgrade.graders.stack.training.priors import fit_by_design, fit_traits
from evgrade.graders.studies import StoredAnalysis, analyse
from evgrade.learning.calibration import Array, with_grade_on_top
from evgrade.learning.folds import grouped_folds, number_groups
from evgrade.pubmed.publication import Publication
from evgrade.scales.sort.rules import Bodies, Verdicts
from evgrade.sentences.sentence import Sentence
from evgrade.wording import counted

FEWEST_EXAMPLES = 15
FEWEST_GROUPS = 3
INNER_FOLDS = 10
HIDDEN_SHARE = 0.5
TRAITS_SHARE = 0.5  # the terms by design make up the rest
MOST_CHANGED_BY_WORDING = 0.035  # of letters; under a twentieth, with room for new items
_LEAST_WORDING_MARGIN = 0.02
DESIGN_FAMILIES = {
    "rct": 1,
    "systematic_review": 2,
    **dict.fromkeys(("guideline", "narrative_review", "opinion"), 3),
}


class FittedMember(NamedTuple):
    """A trained member, with what the second level is fitted on."""

    member: Member
    held_out: Array  # its out-of-fold scores for the training items
    share: float = 1  # of those scores in the stack's sum


class TrainingSet:
    """The examples, laid out as the members need them."""

    def __init__(
        self, examples: Sequence[Example], options: TrainingOptions, pooling: Pooling | None = None
    ) -> None:
        self.options, self.pooling = options, pooling or Pooling()
        self.grades = np.array([example.grade for example in examples], dtype=int)
        self.targets = EFFECTS.T[self.grades]  # the ideal scores
        groups = number_groups(example.group for example in examples)
        n_groups = len(set(groups))
        if len(examples) < FEWEST_EXAMPLES or n_groups < FEWEST_GROUPS:
            raise InputError(
                f"Training needs at least {FEWEST_EXAMPLES} labelled items, in {FEWEST_GROUPS} or "
                f"more groups that share no question or PMID. It was given "
                f"{counted(len(examples), 'item')} in {counted(n_groups, 'group')}. Label more."
            )
        self.folds = grouped_folds(self.grades, groups, min(INNER_FOLDS, n_groups), options.seed)

        place_of: dict[int, int] = {}
        self.studies: list[Study] = []  # one for each PMID
        self.study_groups: list[int] = []
        for example, group in zip(examples, groups, strict=True):
            for study in example.studies:
                if place_of.setdefault(study.appraisal.pmid, len(place_of)) == len(self.studies):
                    self.studies.append(study)
                    self.study_groups.append(group)
        self.counted: list[list[int]] = []  # each item's places in `studies`
        verdicts = Verdicts(Bodies.of([[s.appraisal for s in each.studies] for each in examples]))
        for at, example in enumerate(examples):
            pmids = {study.appraisal.pmid for study in example.studies}
            pmids.difference_update(verdicts.set_aside.get(at, ()))
            self.counted.append(sorted(place_of[pmid] for pmid in pmids))
        self.rules_grades = verdicts.grades

    def fit_linear(
        self, inputs: Any, targets: Array, fit: Callable[[Any, Array], Array]
    ) -> FittedMember:
        """Fit a linear member and score each item out of fold. `inputs` has a row for each item,
        and then perhaps further views of all the items.
        """
        views = inputs.shape[0] // len(self.grades)

        def fit_on(items: Array) -> tuple[Array, Array]:
            rows = inputs[np.flatnonzero(np.tile(items, views))]
            weights = fit(rows, np.tile(targets[items], (views, 1)))
            return weights, (rows @ weights).mean(axis=0)

        scores = np.empty((len(self.grades), SCORES))
        for fold in np.unique(self.folds):
            weights, centre = fit_on(self.folds != fold)
            scores[self.folds == fold] = (
                inputs[np.flatnonzero(self.folds == fold)] @ weights - centre
            )
        return self.fitted(*fit_on(np.full(len(self.grades), True)), scores)

    def fit_encoder(self, encoder: TextEncoder, targets: Array, shrinkage: float) -> FittedMember:
        """Fit SVMs on the weighted mean of the encoder's vectors for each item's studies."""
        inputs = self.item_means(encoder.matrix(self.studies))
        return self.fit_linear(inputs, targets, partial(fit_svms, shrinkage=shrinkage))

    def item_means(self, rows: Any) -> Any:
        """Average a row for each study into a row for each item, weighted as in grading."""
        places = np.concatenate(self.counted)
        items = np.repeat(np.arange(len(self.counted)), [len(each) for each in self.counted])
        weights = np.array([self.pooling.weight(self.studies[at]) for at in places])
        averaging = sparse.csr_matrix(
            (weights / np.bincount(items, weights)[items], (items, places)),
            (len(self.counted), len(self.studies)),
        )
        return averaging @ rows

    def fitted(self, weights: Array, centre: Array, held_out: Array) -> FittedMember:
        """Bundle a member's weights with a voter that is calibrated on its held-out scores."""
        return FittedMember(Member(weights, centre, calibrate(held_out, self.grades)), held_out)


MemberTrainer = Callable[
    [TrainingSet, Array], tuple[TextEncoder, FittedMember]
]  # trains a member towards targets


def term_trainer(feature_set: str, share: float, shrinkage: float) -> MemberTrainer:
    """Make the trainer of a member that reads one feature set as TF-IDF vectors."""

    def train(data: TrainingSet, targets: Array) -> tuple[TextEncoder, FittedMember]:
        vectors = [study.vectors[feature_set] for study in data.studies]
        vocabulary = fit_vocabulary(vectors, data.study_groups, share)
        encoder = TermEncoder(feature_set, vocabulary, DESIGN_FAMILIES)
        return encoder, data.fit_encoder(encoder, targets, shrinkage)

    return train


def fit_stack(
    data: TrainingSet, trainers: Mapping[str, MemberTrainer]
) -> tuple[StackGrader, Array]:
    """Train a stack. Returns it with its members' out-of-fold scores for the examples."""
    task, steps, progress = "Training the stack", len(trainers) + 1, data.options.progress
    progress.step(task, 0, steps)
    appraisal, by_design = _fit_appraisal(data)
    fitted = {"appraisal": appraisal}
    encoders = {}
    for name, trainer in trainers.items():
        progress.step(task, len(fitted), steps)
        explained = sum(each.share * each.held_out for each in fitted.values())
        encoders[name], fitted[name] = trainer(data, data.targets - explained)
    progress.step(task, steps, steps)

    members = {name: each.member for name, each in fitted.items()}
    held_out = np.hstack([each.held_out for each in fitted.values()])
    second_level = fit_second_level(held_out, data.grades, [each.share for each in fitted.values()])
    grader = StackGrader(data.pooling, encoders, members, second_level, by_design)
    _choose_cutoffs(grader, data, held_out)
    return grader, held_out


def _choose_cutoffs(grader: StackGrader, data: TrainingSet, held_out: Array) -> None:
    """Set the wording's margin and the range's cut-off, from the out-of-fold scores."""
    without_text = held_out * (np.arange(held_out.shape[1]) < SCORES)
    probabilities, named = map(grader.second_level.probabilities, (held_out, without_text))
    level_3 = data.rules_grades == GRADES.index("C")
    leads = wording_lead(probabilities, named, level_3)
    margin = float(np.quantile(leads, 1 - MOST_CHANGED_BY_WORDING))
    grader.wording_margin = round(max(margin, _LEAST_WORDING_MARGIN), 4)
    grades = likeliest_allowed(probabilities, level_3)
    grader.range_cutoff = fit_range_cutoff(
        with_grade_on_top(grades, probabilities), grades, data.rules_grades, data.grades
    )


def _fit_appraisal(data: TrainingSet) -> tuple[FittedMember, DesignWeights]:
    """Fit the member that reads named findings: the traits, and then the terms by design."""
    traits = _fit_traits(data)
    names = (*data.pooling.study_traits, *STATEMENTS)
    by_design = DesignWeights(names, DESIGN_FAMILIES, np.empty(0))
    families = np.eye(1 + max(DESIGN_FAMILIES.values()))[by_design.family_of(data.studies)]
    rows = families[:, :, None] * by_design.values(data.studies)[:, None, :]
    terms = data.fit_linear(
        data.item_means(rows.reshape(len(rows), -1)),
        data.targets - TRAITS_SHARE * traits.held_out,
        partial(fit_by_design, names=names),
    )
    both = data.fitted(
        TRAITS_SHARE * traits.member.weights,
        TRAITS_SHARE * traits.member.centre + terms.member.centre,
        TRAITS_SHARE * traits.held_out + terms.held_out,
    )
    return both, by_design._replace(weights=terms.member.weights.reshape(-1, len(names), SCORES))


def _fit_traits(data: TrainingSet) -> FittedMember:
    """Fit the items' traits, read both with NLM's tags and partly without."""

    def traits_of(studies: Sequence[Study]) -> Array:
        rows = data.pooling.describe(studies)[np.concatenate(data.counted)]
        items = [[studies[at] for at in places] for places in data.counted]
        return data.pooling.pool(EncodedItems.of(items, list(rows)))[0]

    views = (data.studies, _hide_tags_at_random(data.studies, data.options.seed))
    fit = partial(fit_traits, names=data.pooling.columns, views=len(views))
    return data.fit_linear(np.vstack([traits_of(view) for view in views]), data.targets, fit)


def _hide_tags_at_random(studies: Sequence[Study], seed: int) -> list[Study]:
    """Appraise some of the studies anew as they were before indexing, as recent ones still are."""
    draws = np.random.default_rng(seed).random(len(studies))
    return [
        replace(
            study,
            appraisal=study.untagged or _appraise_without_tags(study.publication, study.sentences),
        )
        if study.publication and draw < HIDDEN_SHARE
        else study
        for study, draw in zip(studies, draws, strict=True)
    ]


@lru_cache(maxsize=4096)  # every fold of an evaluation asks again
def _appraise_without_tags(publication: Publication, sentences: tuple[Sentence, ...]) -> Appraisal:
    return analyse([publication.without_tags()], (), stored=[StoredAnalysis(sentences)])[
        0
    ].appraisal
