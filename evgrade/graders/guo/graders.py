"""The trained graders of Guo et al. (2021). Only one that holds a transformer imports torch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evgrade.graders.base import EncodedItems, Grader, Grading, Study, require_torch
from evgrade.graders.guo.svm_bank import Array, SvmBank, winning_grades
from evgrade.learning.calibration import Calibration, with_grade_on_top
from evgrade.learning.model_files import read_model, write_model

if TYPE_CHECKING:
    from evgrade.graders.transformer.network import TransformerMember


def abstract_text(study: Study) -> str:
    """Give the transformer's input: the abstract, as in the paper, or else the title."""
    assert study.publication is not None
    return study.publication.abstract or study.publication.title


class SvmGrader(Grader):
    """One SVM, whose three pairwise decision values are calibrated into probabilities."""

    kind = "guo2021-svm"

    def __init__(self, bank: SvmBank, calibration: Calibration) -> None:
        self.bank, self.calibration = bank, calibration
        self.feature_sets = tuple(bank.spaces)
        self.members = (bank.svms[0].design.name,)

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return [self.bank.encode(study) for study in studies]

    def predict(self, items: EncodedItems) -> Grading:
        decisions = self.bank.decisions(items.by_item())[:, 0]
        grades = winning_grades(decisions)
        probabilities = with_grade_on_top(grades, self.calibration.probabilities(decisions))
        return Grading(grades, probabilities, grades[:, None])

    def save(self, folder: Path) -> None:
        svms, arrays = self.bank.to_files()
        write_model(folder, self.kind, {"svms": svms}, arrays | _arrays_of(self.calibration))

    @classmethod
    def load(cls, folder: Path) -> "SvmGrader":
        settings, arrays = read_model(folder)
        return cls(SvmBank.from_files(settings["svms"], arrays), _calibration_in(arrays))


class TransformerGrader(Grader):
    """Class probabilities averaged over an item's publications, and then over the seeds."""

    kind = "guo2021-transformer"
    needs_text = needs_torch = True

    def __init__(self, member: "TransformerMember") -> None:
        self.member = member
        self.members = tuple(f"transformer:seed-{seed}" for seed in member.seeds)

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        return list(self.member.probabilities([abstract_text(study) for study in studies]))

    def predict(self, items: EncodedItems) -> Grading:
        by_seed = np.reshape(
            [np.mean(each, axis=0) for each in items.by_item()], (len(items), len(self.members), 3)
        )
        probabilities = by_seed.mean(axis=1)
        return Grading(probabilities.argmax(axis=1), probabilities, by_seed.argmax(axis=2))

    def save(self, folder: Path) -> None:
        write_model(folder, self.kind, self.member.save(folder), {})

    @classmethod
    def load(cls, folder: Path) -> "TransformerGrader":
        require_torch()
        from evgrade.graders.transformer.network import TransformerMember

        return cls(TransformerMember.load(folder, read_model(folder)[0]))


class Thresholds(NamedTuple):
    """Cuts for the sum of votes: below `low` is A, from `high` is C, and the rest are B."""

    low: int
    high: int

    def grades(self, sums: Array) -> Array:
        return np.digitize(sums, self)


class EnsembleGrader(Grader):
    """Guo's ensemble: the kept members vote 0, 1 or 2, and the sum is cut at two thresholds."""

    kind = "guo2021-ensemble"

    def __init__(
        self,
        bank: SvmBank,
        transformer: TransformerGrader | None,
        thresholds: Thresholds,
        calibration: Calibration,
    ) -> None:
        self.bank, self.transformer = bank, transformer
        self.thresholds, self.calibration = thresholds, calibration
        self.feature_sets = tuple(bank.spaces)
        self.members = tuple(svm.design.name for svm in bank.svms)
        if transformer:
            self.members += transformer.members
            self.needs_text = self.needs_torch = True

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        read = self.transformer.encode(studies) if self.transformer else [None] * len(studies)
        return list(zip(map(self.bank.encode, studies), read, strict=True))

    def predict(self, items: EncodedItems) -> Grading:
        votes = winning_grades(self.bank.decisions(items.part(0).by_item()))
        if self.transformer:
            votes = np.hstack([votes, self.transformer.predict(items.part(1)).votes])
        sums = votes.sum(axis=1)
        grades = self.thresholds.grades(sums)
        probabilities = with_grade_on_top(grades, self.calibration.probabilities(sums[:, None]))
        return Grading(grades, probabilities, votes)

    def save(self, folder: Path) -> None:
        svms, arrays = self.bank.to_files()
        settings = {
            "svms": svms,
            "thresholds": self.thresholds,
            "transformer": self.transformer is not None,
        }
        write_model(folder, self.kind, settings, arrays | _arrays_of(self.calibration))
        if self.transformer:
            self.transformer.save(folder / "transformer")

    @classmethod
    def load(cls, folder: Path) -> "EnsembleGrader":
        settings, arrays = read_model(folder)
        return cls(
            SvmBank.from_files(settings["svms"], arrays),
            TransformerGrader.load(folder / "transformer") if settings["transformer"] else None,
            Thresholds(*settings["thresholds"]),
            _calibration_in(arrays),
        )


def _arrays_of(calibration: Calibration) -> dict[str, Array]:
    return {f"calibration.{name}": array for name, array in calibration._asdict().items()}


def _calibration_in(arrays: dict[str, Array]) -> Calibration:
    return Calibration(*(arrays[f"calibration.{name}"] for name in Calibration._fields))


LOADERS: dict[str, Callable[[Path], Grader]] = {
    SvmGrader.kind: SvmGrader.load,
    TransformerGrader.kind: TransformerGrader.load,
    EnsembleGrader.kind: EnsembleGrader.load,
}
