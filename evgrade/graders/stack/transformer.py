"""The stack's transformer members. Each reads the appraisal's findings ahead of the abstract."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from evgrade.graders.base import Study
from evgrade.graders.stack.encoders import TextEncoder
from evgrade.graders.transformer.network import Network, TransformerMember, device
from evgrade.learning.calibration import Array
from evgrade.progress import SILENT, Progress


def with_metadata(study: Study) -> str:
    """Write a transformer's input: the findings first, so that cutting never loses them."""
    found, publication = study.appraisal, study.publication
    assert publication, "a grader that needs text is given it"
    facts = (
        found.design,
        found.study_count and f"{found.study_count} studies",
        found.sample_size and f"{found.sample_size} participants",
        found.outcome_type,
        f"level {found.level}",
        publication.journal,
    )
    heading = ", ".join(str(fact) for fact in facts if fact).replace("_", " ")
    return f"{heading}. {publication.title} {publication.abstract}"


class EmbeddingEncoder(TextEncoder):
    """Encodes a study as the mean of the pretrained layers' outputs over its tokens."""

    needs_torch = True

    def __init__(self, network: Network, progress: Progress = SILENT) -> None:
        self.network, self.progress = network, progress

    def matrix(self, studies: Sequence[Study]) -> Array:
        rows = []
        for done, study in enumerate(studies, start=1):
            states = self.network.prepare(self.network.token_ids(with_metadata(study)))
            if not self.network.layer_by_layer:
                with torch.no_grad():
                    states = self.network.model.base_model(states[None].to(device()))[0][0]
            rows.append(states.cpu().double().mean(0).numpy())
            self.progress.step("Embedding abstracts", done, len(studies))
        return np.array(rows)

    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
        self.network.save(folder)
        layers, tokens = self.network.tuned_layers, self.network.tokens
        return {"reads": "embedding", "tuned_layers": layers, "tokens": tokens}, {}


class FineTunedEncoder(TextEncoder):
    """Encodes a study as a fine-tuned network's probabilities, averaged over its seeds."""

    needs_torch = True

    def __init__(self, member: TransformerMember) -> None:
        self.member = member

    def matrix(self, studies: Sequence[Study]) -> Array:
        return self.member.probabilities([with_metadata(study) for study in studies]).mean(axis=1)

    def save(self, folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"reads": "fine-tuned", **self.member.save(folder)}, {}


def load_encoder(folder: Path, settings: dict[str, Any]) -> TextEncoder:
    """Load a transformer encoder from a saved stack."""
    if settings["reads"] == "fine-tuned":
        return FineTunedEncoder(TransformerMember.load(folder, settings))
    path = str(folder.resolve())
    return EmbeddingEncoder(Network(path, settings["tuned_layers"], settings["tokens"]))
