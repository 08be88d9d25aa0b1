"""The training loop."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import torch
from torch.nn.functional import cross_entropy, pad
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader
from transformers import get_linear_schedule_with_warmup

from evgrade.readers.builtin.claims.encoding import DIFFERENCES, Encoder, Mark
from evgrade.readers.builtin.claims.training.corpus import Corpus
from evgrade.readers.builtin.claims.training.examples import Example, ExampleMaker
from evgrade.readers.builtin.claims.training.network import Network

_UNSCORED = -100
# A source gives a few examples about one study, which share a batch so that they contrast.
Source = Callable[[Random], Iterator[Example]]


@dataclass(frozen=True)
class Settings:
    epochs: int = 3
    published_per_epoch: int = 2
    directions_per_epoch: int = 200
    sources_per_batch: int = 14
    learning_rate: float = 1e-3
    mark_dropout: float = 0.1
    workers: int = 3
    seed: int = 0


def fit(corpus: Corpus, base: Path, settings: Settings) -> Network:
    """Trains on the GPU if there is one."""
    torch.manual_seed(settings.seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    batches = _batches(corpus, settings)
    encoder = Encoder(base / "tokenizer.json")
    loader = DataLoader(
        list(enumerate(batches)),
        batch_size=None,
        collate_fn=partial(_tensors, encoder, settings.seed),
        num_workers=settings.workers,
        multiprocessing_context="fork" if settings.workers else None,
    )
    network = Network(base).to(device).train()
    trained = [each for each in network.parameters() if each.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=settings.learning_rate, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 16, len(batches))
    for step, batch in enumerate(loader):
        tokens, marks, targets, differences = (each.to(device) for each in batch)
        # A true claim often has words of its own, so a shared word's mark is at times hidden.
        hidden = torch.rand(marks.shape, device=device) < settings.mark_dropout
        marks = marks.masked_fill(hidden & (marks > Mark.CLAIM), Mark.CLAIM)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            stance, words = network(tokens, marks)
        word_loss = cross_entropy(words.float().transpose(1, 2), differences, reduction="sum")
        loss = cross_entropy(stance.float(), targets, label_smoothing=0.03)
        loss += word_loss / (differences != _UNSCORED).sum().clamp(min=1)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 100 == 0:
            print(f"Step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)
    return network.eval()


def _batches(corpus: Corpus, settings: Settings) -> list[Sequence[Source]]:
    rng = Random(settings.seed)
    maker = ExampleMaker(corpus)
    labelled: list[Source] = [partial(maker.from_written, each) for each in corpus.written]
    labelled += [partial(maker.from_reversible, each) for each in corpus.reversible]
    labelled += [
        partial(maker.from_published, e) for e in corpus.published
    ] * settings.published_per_epoch
    # Few studies find nothing, and a negation must not give the answer away.
    pmids = list(maker.treatments)
    rarity = [1 if corpus.directions[each] == "benefit" else 3 for each in pmids]
    sources = []
    for _ in range(settings.epochs):
        drawn = rng.choices(pmids, rarity, k=settings.directions_per_epoch)
        epoch = labelled + [partial(maker.from_direction, each) for each in drawn]
        epoch += [partial(maker.from_invented_result, each) for each in drawn]
        sources += rng.sample(epoch, len(epoch))
    size = settings.sources_per_batch
    return [sources[start : start + size] for start in range(0, len(sources), size)]


def _tensors(
    encoder: Encoder, seed: int, batch: tuple[int, Sequence[Source]]
) -> tuple[torch.Tensor, ...]:
    number, sources = batch
    rng = Random(f"{seed} {number}")
    examples = [example for source in sources for example in source(rng)]
    tokens, marks, differences = [], [], []
    for example in examples:
        encoded = encoder.encode(example.claim, example.study)
        labels = [_UNSCORED] * len(encoded.tokens)
        if example.span:
            first, last = example.span
            for place, (_, end) in enumerate(encoded.claim_offsets, encoded.claim_start):
                labels[place] = DIFFERENCES.index(example.difference) if first < end <= last else 0
        tokens.append(torch.tensor(encoded.tokens))
        marks.append(torch.tensor(encoded.marks))
        differences.append(torch.tensor(labels))
    return (
        _padded(tokens, 0),
        _padded(marks, 0),
        torch.tensor([each.target for each in examples]),
        _padded(differences, _UNSCORED),
    )


def _padded(rows: Sequence[torch.Tensor], value: int) -> torch.Tensor:
    """To a multiple of 16 tokens, which a GPU's attention is quickest at."""
    padded = pad_sequence(list(rows), batch_first=True, padding_value=value)
    return pad(padded, (0, -padded.shape[1] % 16), value=value)
