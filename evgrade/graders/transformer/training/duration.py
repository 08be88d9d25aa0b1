"""How long fine-tuning will take on this CPU, said before any weights are downloaded."""

import math
import statistics
import timeit
from collections.abc import Callable, Sequence

import torch
import transformers

from evgrade.graders.transformer.network import BERT_FAMILY, has_bfloat16, loading, mixed_precision
from evgrade.graders.transformer.training.settings import PAPER, TransformerSettings

# In one pass through a whole network. With these, roberta-large trains in under 10 GB.
CPU_PASS_TOKENS = 256
_CHARACTERS_PER_TOKEN = 4.5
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

    # In passes of one token through one layer.
    if layer_by_layer and settings.tuned_layers is not None:
        once, frozen = (depth - tuned) * tokens(set(instances)), 0.0
        trained = (tuned - 1) * tokens(instances) + _FIRST_TOKEN_COST * len(instances)
    else:
        once, frozen, trained = 0, (depth - tuned) * tokens(instances), tuned * tokens(instances)
    forward, training, update = _time_layer(width, min(settings.tokens, CPU_PASS_TOKENS))
    updates = tuned * math.ceil(len(instances) / settings.batch)
    epoch = frozen * forward + trained * training + updates * update
    seconds = once * forward + epoch * settings.epochs * settings.seeds * passes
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


def _time_layer(width: int, length: int) -> tuple[float, float, float]:
    """Time one layer here: seconds to run a token, to train on a token, and to update weights."""
    layer = torch.nn.TransformerEncoderLayer(
        width, math.gcd(width, 16), 4 * width, activation="gelu", batch_first=True
    )
    states = torch.randn(CPU_PASS_TOKENS // length, length, width, requires_grad=True)
    optimiser = torch.optim.AdamW(layer.parameters(), fused=True)

    def run(texts: torch.Tensor) -> torch.Tensor:
        with mixed_precision(has_bfloat16()):
            return layer(texts)

    training = _median_seconds(lambda: run(states).sum().backward())
    update = _median_seconds(optimiser.step)
    layer.eval()
    with torch.no_grad():
        forward = _median_seconds(lambda: run(states[:1]))
    return forward / length, training / (len(states) * length), update


def _median_seconds(work: Callable[[], object]) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=7))


def _duration(seconds: float) -> str:
    """Put seconds as whole days, hours, minutes or tens of seconds."""
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{10 * math.ceil(seconds / 10)} seconds"
