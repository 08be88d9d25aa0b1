"""A trained tagger: from abstracts to each sentence's probabilities, in numpy alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.learning.model_files import read_kind, read_model, write_model
from evgrade.sentences.abstracts import Abstract
from evgrade.sentences.batch import Array, Batch, context_sum
from evgrade.sentences.roles import ROLES, role_of
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.stack import Stack

KIND = "tagger"
THRESHOLDS = np.array([0.45, 0.4, 0.35, 0.45, 0.4, 0.45])  # in the order of LABELS
# These bound memory, whatever the input. A longer text is tagged part by part.
LONGEST_ABSTRACT = 200
_BATCH_SENTENCES = 2500


@dataclass(frozen=True)
class Tagger:
    categories: Stack
    roles: Stack | None = None

    def probabilities(self, abstracts: Iterable[Abstract]) -> Array:
        """Return a row of probabilities for each sentence, with a column for each of LABELS."""
        found = [np.empty((0, len(LABELS)))]
        for batch in _batches(abstracts):
            evidence = role_evidence(self.roles, batch)
            log_odds = self.categories.first_level(batch)
            found.append(self.categories.second_level(log_odds, batch.layout, *evidence))
        return np.vstack(found).round(4)

    def save(self, folder: Path) -> None:
        settings, arrays = {}, {}
        for name, stack in (("labels", self.categories), ("roles", self.roles)):
            if stack:
                settings[name], own = stack.to_files(name)
                arrays.update(own)
        write_model(folder, KIND, settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        try:
            if read_kind(folder) != KIND:
                raise EvgradeError(f"{folder} holds a model that is not a sentence tagger.")
            settings, arrays = read_model(folder)
            stacks = {name: Stack.from_files(name, settings[name], arrays) for name in settings}
            return cls(stacks["labels"], stacks.get("roles"))
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"The tagger in {folder} is damaged. Train it again.") from error
        except EvgradeError as error:
            raise InputError(f"{error} `evgrade tagger train` makes a tagger.") from error


def choose_categories(probabilities: Array) -> Array:
    """Mark each category that reaches its threshold, or else the likeliest."""
    reached = probabilities >= THRESHOLDS
    return reached | (most_probable(probabilities) & ~reached.any(axis=1, keepdims=True))


def most_probable(probabilities: Array) -> Array:
    return probabilities.argmax(axis=1)[:, None] == np.arange(len(LABELS))


def role_evidence(roles: Stack | None, batch: Batch) -> Sequence[Array]:
    """Guess the section of each sentence and its neighbours. A real heading replaces the guess."""
    if roles is None:
        return ()
    log_odds = roles.first_level(batch)
    guessed = roles.second_level(log_odds, batch.layout)
    names = [role_of(heading) for abstract in batch.abstracts for heading in abstract.headings]
    named = np.array(names)[:, None] == np.array(ROLES)
    likely = np.where(named.any(axis=1, keepdims=True), named, guessed)
    return log_odds, likely, *(context_sum(likely, batch.layout, at, at) for at in (-1, 1))


def _batches(abstracts: Iterable[Abstract]) -> Iterator[Batch]:
    waiting, size = [], 0
    for abstract in abstracts:
        for part in abstract.parts(LONGEST_ABSTRACT):
            waiting.append(part)
            size += len(part.sentences)
            if size >= _BATCH_SENTENCES:
                yield Batch(waiting)
                waiting, size = [], 0
    if waiting:
        yield Batch(waiting)
