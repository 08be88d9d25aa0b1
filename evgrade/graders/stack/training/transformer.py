"""Training the stack's two transformer members."""

import numpy as np

from evgrade.graders.stack.encoders import TextEncoder
from evgrade.graders.stack.training.fitting import EFFECTS
from evgrade.graders.stack.training.members import FittedMember, MemberTrainer, TrainingSet
from evgrade.graders.stack.transformer import EmbeddingEncoder, FineTunedEncoder, with_metadata
from evgrade.graders.transformer.network import Network
from evgrade.graders.transformer.training.settings import TransformerSettings
from evgrade.graders.transformer.training.tuning import FineTuner
from evgrade.graders.work_files import ArrayCache
from evgrade.learning.calibration import Array

_TUNING_FOLDS = 3  # each costs a round of fine-tuning
_TUNED_SHARE = 0.25  # it learns the grades themselves, so it repeats much of the other members
_EMBEDDING_SHRINKAGE = 20


def transformer_trainers(settings: TransformerSettings) -> dict[str, MemberTrainer]:
    """Make the trainers of the fine-tuned member and of the frozen embedding member."""

    def fine_tuned(data: TrainingSet, targets: Array) -> tuple[TextEncoder, FittedMember]:
        texts = [[with_metadata(data.studies[at]) for at in places] for places in data.counted]
        tuner = FineTuner(settings, texts, data.grades.tolist(), data.options, _TUNING_FOLDS)
        folds = data.folds % _TUNING_FOLDS
        scores = np.empty((len(texts), len(EFFECTS)))
        for fold in range(_TUNING_FOLDS):
            held_out = tuner.held_out(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
            scores[folds == fold] = held_out.mean(axis=1) @ EFFECTS.T
        centre = scores.mean(axis=0)
        fitted = data.fitted(EFFECTS.T, centre, scores - centre)
        return FineTunedEncoder(tuner.fit()), fitted._replace(share=_TUNED_SHARE)

    def embedding(data: TrainingSet, targets: Array) -> tuple[TextEncoder, FittedMember]:
        # With the top layer left off, these are the outputs that fine-tuning has cached.
        cache = ArrayCache(data.options.work_folder, "frozen-outputs")
        network = Network(settings.model, 1, settings.tokens, cache)
        fitted = data.fit_encoder(
            EmbeddingEncoder(network, data.options.progress), targets, _EMBEDDING_SHRINKAGE
        )
        return EmbeddingEncoder(network), fitted

    return {"fine-tuned": fine_tuned, "embedding": embedding}
