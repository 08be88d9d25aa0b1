"""Fine-tuning, with one instance for each (item, publication). It resumes at the last epoch."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from evgrade.domain.errors import EvgradeError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.transformer.network import (
    Network,
    TransformerMember,
    Weights,
    device,
    has_bfloat16,
    mixed_precision,
)
from evgrade.graders.transformer.training.duration import CPU_PASS_TOKENS, cpu_estimate
from evgrade.graders.transformer.training.settings import TransformerSettings
from evgrade.graders.work_files import ArrayCache, fingerprint, replacing

log = logging.getLogger(__name__)

Positions = Sequence[int] | NDArray[Any]
Instance = tuple[list[int], int]  # token ids and grade

_WARM_UP = 0.06  # share of the steps, as in RoBERTa's own fine-tuning
_GPU_PASS_TOKENS = 2048


class FineTuner:
    """Trains on any subset of the given items, each of which is its publications' texts.

    `passes` is how many items the caller will train on in all, as a multiple of those given. It
    only serves the estimate of the time.
    """

    def __init__(
        self,
        settings: TransformerSettings,
        texts: Sequence[Sequence[str]],
        grades: Sequence[int],
        options: TrainingOptions,
        passes: float = 1,
    ) -> None:
        self.settings, self._texts, self._grades, self._options = settings, texts, grades, options
        if device().type == "cpu":
            options.progress.note(cpu_estimate(settings, texts, passes))
        cache = ArrayCache(options.work_folder, "frozen-outputs")
        self._network = Network(
            settings.model, settings.tuned_layers, settings.tokens, cache, bfloat16=has_bfloat16()
        )
        self._ids = {text: self._network.token_ids(text) for item in texts for text in item}
        self._held_out = ArrayCache(options.work_folder, "held-out-probabilities")
        if self._network.layer_by_layer:
            for done, ids in enumerate(self._ids.values(), start=1):
                self._network.prepare(ids)
                options.progress.step("Running the frozen layers", done, len(self._ids))

    def fit(self, seeds: Sequence[int] | None = None) -> TransformerMember:
        """Train on all the items, with the given seeds (counted from 0) or with every one."""
        instances = self._instances(range(len(self._texts)))
        chosen = range(self.settings.seeds) if seeds is None else seeds
        return TransformerMember(self._network, {s: self._train(instances, s) for s in chosen})

    def held_out(self, train: Positions, held_out: Positions) -> NDArray[np.float64]:
        """Train on `train` alone and grade `held_out`, giving (items, seeds, grades)."""
        instances, items = self._instances(train), [self._texts[i] for i in held_out]
        columns = []
        for seed in range(self.settings.seeds):
            key = self._key(instances, seed)
            compute = partial(self._item_probabilities, instances, seed, items)
            columns.append(self._held_out.get(fingerprint(key, items), compute))
            if path := self._path(key, "tuned"):
                path.unlink(missing_ok=True)  # up to gigabytes, and no longer needed
        return np.concatenate(columns, axis=1)

    def _item_probabilities(
        self, instances: Sequence[Instance], seed: int, items: Sequence[Sequence[str]]
    ) -> NDArray[np.float64]:
        """Train one seed, and average its probabilities over each item's texts."""
        member = TransformerMember(self._network, {seed: self._train(instances, seed)})
        texts = list(dict.fromkeys(text for item in items for text in item))
        of_text = dict(zip(texts, member.probabilities(texts), strict=True))
        return np.array([np.mean([of_text[text] for text in item], axis=0) for item in items])

    def _instances(self, positions: Positions) -> list[Instance]:
        """List the token ids and grade of every text of the items at these positions."""
        return [(self._ids[text], self._grades[i]) for i in positions for text in self._texts[i]]

    def _key(self, instances: Sequence[Instance], seed: int) -> str:
        """Hash all that a training run depends on."""
        schedule = self.settings.epochs, self.settings.batch, self.settings.rate
        return fingerprint(self._network.identity, schedule, self._options.seed, seed, instances)

    def _path(self, key: str, stage: str) -> Path | None:
        folder = self._options.work_folder
        return folder / "fine-tuning" / f"{key}.{stage}.safetensors" if folder else None

    def _train(self, instances: Sequence[Instance], seed: int) -> Weights:
        """Fine-tune one seed, resuming from a checkpoint if there is one."""
        network, settings = self._network, self.settings
        key = self._key(instances, seed)
        finished, checkpoint = self._path(key, "tuned"), self._path(key, "checkpoint")
        if finished and finished.exists():
            return load_file(finished)

        network.restart(self._random_seed(seed, 0))
        optimiser = torch.optim.AdamW(network.tuned.values(), lr=settings.rate, fused=True)
        first_epoch = 0
        if checkpoint and checkpoint.exists():
            first_epoch = _restore(checkpoint, network, optimiser)
            self._options.progress.note(f"Resuming fine-tuning after epoch {first_epoch}.")
        per_epoch = math.ceil(len(instances) / settings.batch)
        steps = per_epoch * settings.epochs
        task = f"Fine-tuning, seed {seed + 1} of {settings.seeds}"
        network.model.train()
        for epoch in range(first_epoch, settings.epochs):
            # Seeded afresh, so that a resumed run draws what an unbroken one would.
            torch.manual_seed(self._random_seed(seed, epoch + 1))
            batches = torch.randperm(len(instances)).split(settings.batch)
            loss = 0.0
            for step, batch in enumerate(batches, start=epoch * per_epoch + 1):
                rising, falling = step / (_WARM_UP * steps), (steps - step + 1) / steps
                optimiser.param_groups[0]["lr"] = settings.rate * min(rising, falling)
                loss += self._step([instances[i] for i in batch.tolist()], optimiser)
                self._options.progress.step(task, step, steps)
            log.info("Epoch %d: mean loss %.4f", epoch + 1, loss / len(instances))
            if checkpoint and epoch + 1 < settings.epochs:
                _write(checkpoint, _snapshot(epoch + 1, network, optimiser))
        if not (finished and checkpoint):
            return network.weights()
        _write(finished, _tuned_weights(network))
        checkpoint.unlink(missing_ok=True)
        return load_file(finished)  # mapped from the file, so it leaves memory to the next seed

    def _step(self, batch: Sequence[Instance], optimiser: Any) -> float:
        """Take one optimiser step on a batch, and return the sum of its losses.

        Gradients add up over the batch's parts, so memory does not grow with the batch.
        """
        network, total = self._network, 0.0
        tokens = CPU_PASS_TOKENS if device().type == "cpu" else _GPU_PASS_TOKENS
        for part in split_by_length(batch, int(tokens / network.share_trained)):
            ids, grades = zip(*part, strict=True)
            prepared = [network.prepare(text) for text in ids]
            with mixed_precision(network.bfloat16):
                logits = network.logits(prepared).float()
            targets = torch.tensor(grades, device=logits.device)
            loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
            (loss / len(batch)).backward()
            total += loss.item()
        if not torch.nn.utils.clip_grad_norm_(network.tuned.values(), 1.0).isfinite():
            raise EvgradeError("Fine-tuning diverged. Lower the setting `rate`.")
        optimiser.step()
        optimiser.zero_grad()
        return total

    def _random_seed(self, seed: int, epoch: int) -> int:
        return int(fingerprint(self._options.seed, seed, epoch)[:8], 16)


def split_by_length(batch: Sequence[Instance], tokens: int) -> Iterator[list[Instance]]:
    """Cut a batch into parts of like length, each one text or at most `tokens` when padded."""
    left = sorted(batch, key=lambda instance: len(instance[0]), reverse=True)
    while left:
        size = max(1, tokens // len(left[0][0]))
        yield left[:size]
        del left[:size]


def _tuned_weights(network: Network) -> dict[str, torch.Tensor]:
    """Gather the tuned weights for writing, with no copy if they are on the CPU."""
    return {name: parameter.detach().cpu() for name, parameter in network.tuned.items()}


def _snapshot(epochs_done: int, network: Network, optimiser: Any) -> dict[str, torch.Tensor]:
    """Gather the weights and the optimiser's state for a checkpoint."""
    moments = {
        f"optimiser/{index}/{name}": value.cpu()
        for index, state in optimiser.state_dict()["state"].items()
        for name, value in state.items()
    }
    return {"epochs_done": torch.tensor(epochs_done), **_tuned_weights(network), **moments}


def _restore(path: Path, network: Network, optimiser: Any) -> int:
    """Load a checkpoint, and return how many epochs it had done."""
    tensors = load_file(path)
    network.use(tensors)
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in tensors.items():
        if key.startswith("optimiser/"):
            _, index, name = key.split("/")
            state.setdefault(int(index), {})[name] = value.clone()
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(tensors["epochs_done"])


def _write(path: Path, tensors: Weights) -> None:
    with replacing(path) as draft:
        save_file(dict(tensors), draft)
