"""What every grader takes and gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evgrade.domain.errors import EvgradeError
from evgrade.domain.findings.appraisal import Appraisal
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.publication import Publication
from evgrade.scales.sort.rules import Bodies, Verdicts
from evgrade.sentences.sentence import Sentence


class Counts(NamedTuple):
    """A stored feature vector: raw counts, under the sorted, distinct hashes of their terms."""

    keys: NDArray[np.uint32]
    counts: NDArray[np.uint16]


@dataclass(frozen=True, slots=True)
class Study:
    """One publication as graders see it.

    Training always gets the text. Grading loads it only for a grader that `needs_text`.
    """

    appraisal: Appraisal
    vectors: Mapping[str, Counts]  # by versioned feature set, such as "ngrams@1"
    publication: Publication | None = None
    sentences: tuple[Sentence, ...] = ()
    untagged: Appraisal | None = None  # without NLM's tags, if the packaged finders are not to say


@dataclass(frozen=True, slots=True)
class Example:
    """A labelled item. Examples that share a group are never split across folds."""

    id: str
    studies: tuple[Study, ...]
    grade: int
    group: str


@dataclass(frozen=True)
class EncodedItems:
    """Items to grade: the rules' verdicts on them, and their table of studies, encoded."""

    encoded: Sequence[Any]  # as `Grader.encode` gave them, for each study of `verdicts.bodies`
    verdicts: Verdicts
    explained: bool = True  # whether the findings' effects are wanted

    @classmethod
    def of(cls, items: Sequence[Sequence[Study]], encoded: Sequence[Any]) -> "EncodedItems":
        """Apply the rules to items. `encoded` has all their studies, in order."""
        return cls(encoded, Verdicts(Bodies.of([[s.appraisal for s in item] for item in items])))

    def __len__(self) -> int:
        return len(self.verdicts)

    def part(self, index: int) -> "EncodedItems":
        """Give the items as one member sees them, where a study is encoded as a tuple."""
        return replace(self, encoded=[each[index] for each in self.encoded])

    def by_item(self) -> list[Sequence[Any]]:
        """List each item's encoded studies."""
        _, _, rows, each = self.verdicts.bodies
        return each.split([self.encoded[row] for row in rows.tolist()])


class FactorEffects(NamedTuple):
    """What each factor adds to the logits of A, B and C, against evidence that lacks it."""

    texts: Sequence[str]  # the factors, in a clinician's words
    causes: Sequence[str | None]  # how a reason names each; None for one that it may not name
    logits: NDArray[np.float64]  # (items, factors, grades)
    by_wording: NDArray[np.bool_]  # (items,): where the abstracts' wording changed the letter


class Grading(NamedTuple):
    """A grader's answers for a batch of items."""

    grades: NDArray[np.int_]  # (items,), indices into GRADES
    probabilities: NDArray[np.float64]  # (items, grades)
    votes: NDArray[np.int_]  # (items, members)
    effects: FactorEffects | None = None  # None from a grader that cannot account for its grades


class Grader(ABC):
    """A trained model.

    Grading has two steps, so that the work on a publication is done once however many items cite
    it. Neither step's result may depend on what else is in the batch.
    """

    feature_sets: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    needs_text: bool = False
    needs_torch: bool = False
    reads_findings: bool = False  # whether another finding could change its grade
    range_cutoff: float = 0.2  # see `ranges.grade_ranges`; a model may choose its own in training
    teachers: str = "the people whose grades trained this model"  # as a reason names them

    @abstractmethod
    def encode(self, studies: Sequence[Study]) -> list[Any]:
        """Compute, for each study, all that `predict` needs of it. Callers cache these."""

    @abstractmethod
    def predict(self, items: EncodedItems) -> Grading:
        """Grade items that have at least one study each."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the files from which `registry.load_grader` restores this grader."""


@dataclass(frozen=True)
class TrainingOptions:
    """What a recipe is given besides its examples."""

    seed: int = 0
    progress: Progress = SILENT
    work_folder: Path | None = None  # caches and checkpoints, which let a rerun resume
    development: Sequence[Example] = ()  # a given dev split; else one is cut from the examples
    settings: Mapping[str, str] = field(default_factory=dict)  # the user's NAME=VALUE overrides


@dataclass(frozen=True)
class Recipe:
    """A named, versioned way to train a grader."""

    name: str
    version: int
    description: str
    feature_sets: tuple[str, ...]
    fit: Callable[[Sequence[Example], TrainingOptions], Grader]
    needs_torch: bool = False
    setting_names: Collection[str] = ()

    def own_settings(self, given: Mapping[str, str]) -> dict[str, str]:
        return {name: text for name, text in given.items() if name in self.setting_names}


def require_torch() -> None:
    """Raise a clear error if torch is not installed. Call it before importing torch."""
    if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
        raise EvgradeError(
            "This model has a transformer, which needs torch and transformers. "
            "Install evgrade's extra `transformer`: pip install '.[transformer]' in its checkout."
        )
