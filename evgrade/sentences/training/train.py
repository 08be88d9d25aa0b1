"""Trains a tagger on annotated abstracts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evgrade.domain.errors import InputError
from evgrade.learning.stacking import PerLabel
from evgrade.sentences.abstracts import SplitDocument
from evgrade.sentences.batch import Array, Batch
from evgrade.sentences.feature_sets import FAST_SETS, PAPER_SETS, parse_feature_set
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.tagger import Tagger, role_evidence
from evgrade.sentences.training.fitting import DesignMatrix, logistic
from evgrade.sentences.training.network import Network
from evgrade.sentences.training.pretraining import Pretrained

MIN_ABSTRACTS = 10
_STRUCTURE = PAPER_SETS[-4:]


@dataclass(frozen=True)
class TaggerRecipe:
    feature_sets: tuple[str, ...]
    network: bool  # or else the paper's second level, a logistic regression


RECIPES = {"fast": TaggerRecipe(FAST_SETS, True), "lui2012": TaggerRecipe(PAPER_SETS, False)}


def get_recipe(name: str, feature_sets: Sequence[str] = ()) -> TaggerRecipe:
    if name not in RECIPES:
        raise InputError(f"There is no tagger recipe {name!r}. Choose from: {', '.join(RECIPES)}.")
    chosen = tuple(parse_feature_set(one).name for one in feature_sets)
    return TaggerRecipe(chosen or RECIPES[name].feature_sets, RECIPES[name].network)


def category_matrix(categories: Sequence[Sequence[str]]) -> Array:
    return np.array([[name in given for name in LABELS] for given in categories], dtype=bool)


class TaggerTrainer:
    """Labelled documents, prepared once for fitting a tagger or its baseline."""

    def __init__(
        self,
        documents: Sequence[SplitDocument],
        recipe: TaggerRecipe,
        pretrained: Pretrained | None,
    ) -> None:
        documents = [document for document in documents if document.parsed[1]]
        if len(documents) < MIN_ABSTRACTS:
            raise InputError(
                f"Training needs at least {MIN_ABSTRACTS} abstracts, and has {len(documents)}. "
                "A useful tagger takes hundreds."
            )
        self._recipe = recipe
        self._batch = Batch([document.parsed[0] for document in documents])
        self._targets = category_matrix(
            [one.labels[at] for one in documents for at in one.parsed[1]]
        )
        self._roles = pretrained.roles if pretrained and recipe.network else None
        self._vectors = pretrained.vectors if pretrained else None

    def fit_tagger(self) -> Tagger:
        """Fit the feature stack."""
        design = DesignMatrix(self._batch, self._recipe.feature_sets, self._vectors)
        classifier = design.classifier(Network() if self._recipe.network else None, len(LABELS))
        matrix = design.matrix(self._batch, *role_evidence(self._roles, self._batch))
        classifier.fit(matrix, self._targets, self._batch.groups)
        return Tagger(design.export(classifier), self._roles)

    def concatenated_probabilities(self, batch: Batch) -> Array:
        """Fit the baseline, one logistic regression over all inputs, and predict `batch`."""
        # The network reads structure directly, so its rival gets the paper's sets for that.
        names = self._recipe.feature_sets + (_STRUCTURE if self._recipe.network else ())
        design = DesignMatrix(self._batch, names, self._vectors)
        fitted, scored = (
            design.concatenated(design.matrix(one, *role_evidence(self._roles, one)))
            for one in (self._batch, batch)
        )
        return PerLabel(logistic(0.3)).fit(fitted, self._targets).predict_proba(scored)
