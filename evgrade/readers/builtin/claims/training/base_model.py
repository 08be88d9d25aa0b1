"""Shrinks the base model: a pruned vocabulary, and weights rounded to four bits."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import nn
from transformers import AutoModelForSequenceClassification

BASE_MODEL = "cross-encoder/nli-deberta-v3-base"
BLOCK = 128  # weights that share a scale
_COMMON_PIECES = 4000  # of general English, which are kept whatever the corpus holds
_LEAST_ABSTRACTS = 5


def shrink_base(name: str, abstracts: Sequence[str], words: str, folder: Path) -> None:
    """Saves the model with only the word pieces that the abstracts, or `words`, need.

    It is rounded before training, so that the adapters learn on the weights that are shipped.
    """
    tokenizer = Tokenizer.from_pretrained(name)
    counts = Counter(token for text in abstracts for token in set(tokenizer.encode(text).ids))
    needed = {token for token, count in counts.items() if count >= _LEAST_ABSTRACTS}
    needed.update(tokenizer.encode(words).ids)
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    kept = [
        token
        for token, (piece, _) in enumerate(pieces)
        if token < _COMMON_PIECES or token in needed or (len(piece) == 1 and piece < "\u0400")
    ]
    spec["model"]["vocab"] = [pieces[token] for token in kept]
    spec["added_tokens"] = []
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
    rows = model.get_input_embeddings().weight[kept].detach()
    model.set_input_embeddings(nn.Embedding.from_pretrained(rows, padding_idx=0))
    model.config.vocab_size = len(kept)
    linear = [each for each in model.deberta.modules() if isinstance(each, nn.Linear)]
    for layer in (model.get_input_embeddings(), model.pooler.dense, *linear):
        steps, scales = four_bits(layer.weight.detach())
        layer.weight.data = (steps * scales).reshape(layer.weight.shape)
    model.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(json.dumps(spec, ensure_ascii=False), encoding="utf-8")


def four_bits(weights: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each block as steps from -8 to 7, and its scale. ONNX Runtime rounds in the same way."""
    blocks = weights.reshape(-1, BLOCK)
    extremes = blocks.gather(1, blocks.abs().argmax(1, keepdim=True))
    scales = (extremes / -8).bfloat16().float()
    return (blocks / scales).nan_to_num().round().clamp(-8, 7), scales
