"""A fine-tuned transformer: one network, and a set of tuned weights for each seed."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from evgrade.domain.grades import GRADES
from evgrade.graders.transformer.network import Network, Weights, loading

_TEXTS_AT_ONCE = 256


class TransformerMember:
    def __init__(self, network: Network, seeds: Mapping[int, Weights]) -> None:
        self.network, self.seeds = network, seeds

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """(texts, seeds, grades). Each text runs alone, so its neighbours cannot change it."""
        network = self.network
        network.model.eval()
        result = np.empty((len(texts), len(self.seeds), len(GRADES)))
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[start : start + _TEXTS_AT_ONCE]
            prepared = [network.prepare(network.token_ids(text)) for text in part]
            for column, weights in enumerate(self.seeds.values()):
                network.use(weights)
                with torch.no_grad():
                    logits = torch.cat([network.logits([text]) for text in prepared])
                result[start : start + len(part), column] = logits.cpu().double().softmax(1).numpy()
        return result

    def save(self, folder: Path) -> dict[str, Any]:
        """Write all that `load` needs, so no hub is ever asked. Returns `load`'s settings."""
        first, *others = self.seeds
        self.network.use(self.seeds[first])
        self.network.save(folder / "network")
        for seed in others:
            save_file(dict(self.seeds[seed]), folder / f"seed-{seed}.safetensors")
        return {
            "seeds": list(self.seeds),
            "tuned_layers": self.network.tuned_layers,
            "tokens": self.network.tokens,
        }

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any]) -> "TransformerMember":
        first, *others = settings["seeds"]
        path = str((folder / "network").resolve())
        network = Network(path, settings["tuned_layers"], settings["tokens"])
        with loading(str(folder)):
            seeds = {seed: load_file(folder / f"seed-{seed}.safetensors") for seed in others}
        return cls(network, {first: network.pretrained, **seeds})
