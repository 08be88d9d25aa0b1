"""How long fine-tuning will take on this CPU, said before any weights are downloaded."""

import time
from collections.abc import Sequence

import torch
import transformers

from evgrade.graders.transformer.network import BERT_FAMILY, loading
from evgrade.graders.transformer.training.settings import PAPER, TransformerSettings

_CHARACTERS_PER_TOKEN = 4.5
_SHARE_OF_PEAK = 0.75  # the rest goes to attention and activations
_FIRST_TOKEN_COST = 6  # a top layer that runs for one token costs about as much as for this many


def cpu_estimate(
    settings: TransformerSettings, texts: Sequence[Sequence[str]], passes: float
) -> str:
    """Write the message that says how long fine-tuning will take on this CPU."""
    depth, width, layer_by_layer = _shape(settings.model)
    tuned = min(settings.tuned_layers or depth, depth)
    instances = [text for item in texts for text in item]

    def tokens(some: Sequence[str] | set[str]) -> float:
        return sum(min(settings.tokens, len(text) / _CHARACTERS_PER_TOKEN) for text in some)

    # In passes of one token through one layer. Training costs three of them.
    if layer_by_layer and settings.tuned_layers is not None:
        once = (depth - tuned) * tokens(set(instances))
        epoch = 3 * ((tuned - 1) * tokens(instances) + _FIRST_TOKEN_COST * len(instances))
    else:
        once, epoch = 0, (depth + 2 * tuned) * tokens(instances)
    operations = 24 * width**2 * (once + epoch * settings.epochs * settings.seeds * passes)
    seconds = operations / (_SHARE_OF_PEAK * _operations_per_second())
    message = (
        f"No GPU was found. Fine-tuning {settings.model} on this CPU takes about "
        f"{_duration(seconds)}, less what an earlier run has left in the cache."
    )
    if seconds > 3 * 3600:
        message += " The recipe guo2021-cpu is made for a CPU."
    return message


def _shape(model: str) -> tuple[int, int, bool]:
    """Look up a model's depth, its width, and whether it can run a layer at a time."""
    if model == PAPER.model:  # known, so that the warning comes even without a network
        return 24, 1024, True
    with loading(model):
        config = transformers.AutoConfig.from_pretrained(model, trust_remote_code=False)
    config = config.get_text_config()
    return config.num_hidden_layers, config.hidden_size, config.model_type in BERT_FAMILY


def _operations_per_second() -> float:
    """Measure this CPU's speed at multiplying matrices."""
    size, seconds = 512, []
    square = torch.ones(size, size)
    for _ in range(5):
        start = time.perf_counter()
        square @ square
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)


def _duration(seconds: float) -> str:
    """Put seconds as whole days, hours or minutes."""
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return "a minute"
