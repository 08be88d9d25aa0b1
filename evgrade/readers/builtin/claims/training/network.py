"""The network: a frozen entailment model, with low-rank adapters, word marks and new outputs."""

from pathlib import Path

import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoModelForSequenceClassification
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from evgrade.readers.builtin.claims.encoding import DIFFERENCES, Mark

_RANK = 8
_ADAPTER_SCALE = 2.0
_LONGEST = 512  # tokens
_PADDING = -1e4


class Adapted(nn.Module):
    """A frozen linear layer plus a trained low-rank one (LoRA)."""

    def __init__(self, frozen: nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, _RANK, bias=False)
        self.up = nn.Linear(_RANK, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.frozen(inputs) + self.up(self.down(inputs) * _ADAPTER_SCALE)


class Network(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        self.model = AutoModelForSequenceClassification.from_pretrained(base, dtype=torch.float32)
        for weights in self.model.parameters():
            weights.requires_grad_(weights.dim() == 1)
        self.model.classifier.requires_grad_(True)
        for module in list(self.model.deberta.encoder.modules()):
            for name, child in module.named_children():
                if isinstance(child, nn.Linear):
                    setattr(module, name, Adapted(child))
        config = self.model.config
        self.marks = nn.Embedding(len(Mark), config.hidden_size)
        nn.init.zeros_(self.marks.weight)
        self.shifted = nn.Linear(config.hidden_size, 1)
        nn.init.zeros_(self.shifted.weight)
        self.differences = nn.Linear(config.hidden_size, len(DIFFERENCES))
        span = config.position_buckets
        buckets = make_log_bucket_position(torch.arange(_LONGEST, -_LONGEST, -1), span, _LONGEST)
        self.register_buffer("buckets", (buckets.long() + span).clamp(0, 2 * span - 1))

    def forward(
        self, tokens: torch.Tensor, marks: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of the pair's class, and of each token's difference. Token 0 is padding."""
        embeddings, encoder = self.model.deberta.embeddings, self.model.deberta.encoder
        hidden = embeddings.word_embeddings(tokens) + self.marks(marks)
        hidden = embeddings.dropout(embeddings.LayerNorm(hidden))
        length = tokens.shape[1]
        distances = self.buckets[_LONGEST - length : _LONGEST + length]
        positions = encoder.get_rel_embedding()[None]
        padding = (tokens == 0)[:, None, None, :] * _PADDING
        for layer in encoder.layer:
            attended = _attend(layer.attention.self, hidden, positions, distances, padding)
            hidden = layer.attention.output(attended, hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        stance = self.model.classifier(self.model.pooler(hidden))
        shifted = stance[:, 2:] + self.shifted(hidden[:, 0])
        return torch.cat((stance, shifted), 1), self.differences(hidden)


def _attend(
    layer: nn.Module,
    hidden: torch.Tensor,
    positions: torch.Tensor,
    distances: torch.Tensor,
    padding: torch.Tensor,
) -> torch.Tensor:
    """DeBERTa's attention. The library's gathers a score for each pair of tokens, which is slow."""
    heads, size = layer.num_attention_heads, layer.attention_head_size
    scale = (3 * size) ** -0.5

    def by_head(states: torch.Tensor) -> torch.Tensor:
        return states.reshape(states.shape[0], -1, heads, size).transpose(1, 2)

    query, key, value = (
        by_head(f(hidden)) for f in (layer.query_proj, layer.key_proj, layer.value_proj)
    )
    position_keys = (by_head(layer.key_proj(positions)) * scale)[:, :, distances]
    position_queries = (by_head(layer.query_proj(positions)) * scale)[:, :, distances.flip(0)]
    length = hidden.shape[1]
    bias = _diagonals(query @ position_keys.transpose(2, 3), length) + padding.to(query.dtype)
    bias = bias + _diagonals(key @ position_queries.transpose(2, 3), length - 1).transpose(2, 3)
    attended = scaled_dot_product_attention(
        query, key, value, bias, layer.dropout.p * layer.training, scale=scale
    )
    return attended.transpose(1, 2).flatten(2)


def _diagonals(scores: torch.Tensor, first: int) -> torch.Tensor:
    """The square whose (i, j) is `scores[i, first - i + j]`, of scores twice as wide as high."""
    batch, heads, length, width = scores.shape
    shifted = scores.flatten(2)[:, :, first : first + length * (width - 1)]
    return shifted.reshape(batch, heads, length, width - 1)[..., :length]
