"""A pretrained network with a head for the three grades, and its fine-tuned weights."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from more_itertools import chunked
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch.nn.utils.rnn import pad_sequence

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.work_files import ArrayCache, fingerprint

Weights = Mapping[str, torch.Tensor]

# These share BERT's layer, so we can run them a layer at a time. Any other runs whole.
BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
_TEXTS_AT_ONCE = 256


def device() -> torch.device:
    """Choose the GPU if there is one, and otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    """Say whether the device multiplies bfloat16 itself. Emulated, it is slower than float32."""
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


def mixed_precision(enabled: bool) -> torch.autocast:
    """Run matrix products in bfloat16, while weights and gradients stay float32."""
    return torch.autocast(device().type, torch.bfloat16, enabled=enabled)


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Silence transformers' logging while a model loads, and turn a failure into a clear error."""
    transformers.logging.set_verbosity_error()  # it would report our new head as missing
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise EvgradeError(
            f"Cannot load the transformer {model!r}: {cause}\nThe setting `model` takes a name on "
            "the Hugging Face hub, or a folder that save_pretrained wrote."
        ) from error


class Network:
    """One copy of the frozen weights, into which each seed's tuned weights are put in turn.

    `bfloat16` is for training and for the frozen layers. The tuned layers grade in float32.
    """

    def __init__(
        self,
        model: str,
        tuned_layers: int | None,
        tokens: int,
        cache: ArrayCache | None = None,
        *,
        bfloat16: bool = False,
    ) -> None:
        self.bfloat16 = bfloat16
        torch.manual_seed(0)  # what the checkpoint lacks is drawn at random
        with loading(model):
            self.model = transformers.AutoModelForSequenceClassification.from_pretrained(
                model, num_labels=len(GRADES), ignore_mismatched_sizes=True, trust_remote_code=False
            )
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                model, trust_remote_code=False
            )
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"{model} has no tokenizer. Save the model's tokenizer there too.")
        self.model.float().to(device()).eval()
        config = self.model.config
        if config.pad_token_id is None:
            config.pad_token_id = self.tokenizer.pad_token_id or self.tokenizer.eos_token_id or 0
        # RoBERTa keeps two positions for padding.
        positions = getattr(config, "max_position_embeddings", math.inf) - 2
        self.tokens = min(tokens, self.tokenizer.model_max_length, positions)
        self.tuned_layers = tuned_layers
        self.layer_by_layer = tuned_layers is not None and config.model_type in BERT_FAMILY
        self._cache = cache
        if tuned_layers is not None:
            self._freeze_below(tuned_layers)
        self.tuned = {name: p for name, p in self.model.named_parameters() if p.requires_grad}
        self.pretrained = self.weights()

    @property
    def share_trained(self) -> float:
        """The share of the layers that a training pass runs, and so keeps activations for."""
        if not self.layer_by_layer:
            return 1
        return 1 - self._frozen_count / len(self._layers())

    def weights(self) -> dict[str, torch.Tensor]:
        """Copy out the current values of the tuned weights."""
        return {name: p.detach().to("cpu", copy=True) for name, p in self.tuned.items()}

    def use(self, weights: Weights) -> None:
        """Load one seed's tuned weights into the network."""
        with torch.no_grad():
            for name, parameter in self.tuned.items():
                parameter.copy_(weights[name])

    def restart(self, seed: int) -> None:
        """Reset to the pretrained weights, under a new random head."""
        self.use(self.pretrained)
        torch.manual_seed(seed)
        body = set(self.model.base_model.modules())
        for module in self.model.modules():
            if module not in body and isinstance(module, torch.nn.Linear):
                torch.nn.init.normal_(module.weight, std=0.02)

    def token_ids(self, text: str) -> list[int]:
        return self.tokenizer(text, truncation=True, max_length=self.tokens)["input_ids"]

    def prepare(self, ids: list[int]) -> torch.Tensor:
        """Turn one text into what `logits` takes: the frozen layers' output, or else the ids."""
        if not self.layer_by_layer:
            return torch.tensor(ids)
        if self._cache is None:
            return torch.from_numpy(self._run_frozen_layers(ids))
        key = fingerprint(self.identity, ids)
        return torch.from_numpy(self._cache.get(key, lambda: self._run_frozen_layers(ids)))

    def logits(self, prepared: Sequence[torch.Tensor]) -> torch.Tensor:
        """Run a batch of prepared texts through the tuned layers and the head."""
        lengths = torch.tensor([len(text) for text in prepared], device=device())
        present = torch.arange(int(lengths.max()), device=device()) < lengths[:, None]
        if not self.layer_by_layer:
            ids = pad_sequence(prepared, True, self.model.config.pad_token_id).to(device())
            return self.model(input_ids=ids, attention_mask=present.long()).logits
        states = pad_sequence(prepared, batch_first=True).to(device(), torch.float32)
        mask = torch.where(present, 0.0, torch.finfo(torch.float32).min)
        *middle, top = self._layers()[self._frozen_count :]
        for layer in middle:
            states = _run_layer(layer, states, mask[:, None, None, :])
        first = _first_token_output(top, states, mask)
        if self.model.config.model_type == "bert":
            first = self.model.dropout(self.model.base_model.pooler(first))
        return self.model.classifier(first)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    @cached_property
    def identity(self) -> str:
        """A hash of the weights, as a name or a folder may hold another model tomorrow."""
        arrays = (
            self.pretrained.get(name, parameter).detach().cpu().numpy()
            for name, parameter in self.model.named_parameters()
        )
        return fingerprint(self.tuned_layers, self.bfloat16, *arrays)

    def _layers(self) -> torch.nn.ModuleList:
        depth = getattr(self.model.config, "num_hidden_layers", None)
        for module in self.model.base_model.modules():
            if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
                return module
        raise InputError("This model's layers cannot be frozen one by one. Set tuned_layers=all.")

    def _freeze_below(self, tuned_layers: int) -> None:
        """Freeze all but the top `tuned_layers` layers and the head."""
        body = self.model.base_model
        self._frozen_count = max(0, len(self._layers()) - tuned_layers)
        body.requires_grad_(False)
        self._layers()[self._frozen_count :].requires_grad_(True)
        if getattr(body, "pooler", None) is not None:
            body.pooler.requires_grad_(True)

    def _run_frozen_layers(self, ids: list[int]) -> NDArray[np.float16]:
        """Run one text through the frozen layers, unpadded so that no neighbour affects it."""
        training = self.model.training
        self.model.eval()
        with torch.no_grad(), mixed_precision(self.bfloat16):
            states = self.model.base_model.embeddings(torch.tensor([ids], device=device()))
            for layer in self._layers()[: self._frozen_count]:
                states = _run_layer(layer, states, None)
        self.model.train(training)
        return states[0].half().cpu().numpy()


class TransformerMember:
    """A fine-tuned transformer: one network, and a set of tuned weights for each seed."""

    def __init__(self, network: Network, seeds: Mapping[int, Weights]) -> None:
        self.network, self.seeds = network, seeds

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Grade texts one at a time, giving (texts, seeds, grades)."""
        network = self.network
        network.model.eval()
        result = np.empty((len(texts), len(self.seeds), len(GRADES)))
        for part in chunked(range(len(texts)), _TEXTS_AT_ONCE):
            prepared = [network.prepare(network.token_ids(texts[at])) for at in part]
            for column, weights in enumerate(self.seeds.values()):
                network.use(weights)
                with torch.no_grad():
                    logits = torch.cat([network.logits([text]) for text in prepared])
                result[part, column] = logits.cpu().double().softmax(1).numpy()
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
            "bfloat16": self.network.bfloat16,
        }

    @classmethod
    def load(cls, folder: Path, settings: Mapping[str, Any]) -> "TransformerMember":
        first, *others = settings["seeds"]
        path = str((folder / "network").resolve())
        bfloat16 = settings.get("bfloat16", False) and has_bfloat16()
        network = Network(path, settings["tuned_layers"], settings["tokens"], bfloat16=bfloat16)
        with loading(str(folder)):
            seeds = {seed: load_file(folder / f"seed-{seed}.safetensors") for seed in others}
        return cls(network, {first: network.pretrained, **seeds})


def _run_layer(layer: Any, states: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    output = layer(states, attention_mask=mask)
    return output[0] if isinstance(output, tuple) else output  # a tuple in transformers 4


def _first_token_output(layer: Any, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """Compute `layer` for the first token only, which is all that the head reads.

    With one query, the key projection can be applied to the query and the value projection to
    the weighted sum, so no token but the first is ever multiplied by a weight matrix. The key's
    bias shifts all scores alike, and so drops out of the softmax.
    """
    attention = layer.attention.self
    heads, width = attention.num_attention_heads, attention.attention_head_size
    first = states[:, :1]
    query = attention.query(first).view(-1, heads, width) / math.sqrt(width)
    probe = torch.einsum("bhw,hwd->bhd", query, attention.key.weight.view(heads, width, -1))
    shares = attention.dropout((probe @ states.mT + mask[:, None]).softmax(-1))
    values = attention.value.weight.view(heads, width, -1)
    context = torch.einsum("bhd,hwd->bhw", shares @ states, values)
    context = context + shares.sum(-1, keepdim=True) * attention.value.bias.view(heads, width)
    attended = layer.attention.output(context.reshape(len(states), 1, -1), first)
    return layer.output(layer.intermediate(attended), attended)
