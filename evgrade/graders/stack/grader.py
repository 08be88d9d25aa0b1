"""The trained stack: linear members, and a second level that turns their scores into a grade.

Every member gives two scores. Strength runs from C to A, as the grades are ordered; middle says
how typical of B the evidence is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evgrade.graders.base import EncodedItems, Grader, Grading, Study, require_torch
from evgrade.graders.stack.by_design import DesignWeights
from evgrade.graders.stack.constraints import apply_constraints
from evgrade.graders.stack.encoders import TermEncoder, TextEncoder, Vocabulary
from evgrade.graders.stack.factors import FACTORS, FINDINGS, TYPICAL_OF_B, WORDING, Attribution
from evgrade.graders.stack.statements import FEATURE_SET
from evgrade.graders.stack.traits import BODY_TRAITS, STUDY_TRAITS
from evgrade.learning.calibration import Array, Calibration
from evgrade.learning.model_files import read_model, write_model

KIND = "stack"
SCORES = 2
_CHOSEN = ("wording_margin", "range_cutoff", "teachers")  # earlier stacks keep the defaults
TITLE_TRUST = 0.5  # a title alone says less than the abstracts that the members were trained on


@dataclass(frozen=True, eq=False)
class Pooling:
    """Combines studies into items: the evidence's traits, and a mean of the text scores.

    The best evidence decides. In that mean, a study counts as its design's `emphasis`, or as 1.
    """

    study_traits: Sequence[str] = tuple(STUDY_TRAITS)
    body_traits: Sequence[str] = tuple(BODY_TRAITS)
    emphasis: Mapping[str, float] = field(
        default_factory=lambda: {"systematic_review": 9, "rct": 4}
    )

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of an item's traits, as `pool` orders them."""
        return (*self.study_traits, *self.study_traits, *self.body_traits)

    def weight(self, study: Study) -> float:
        """Give the weight of a study's text in its item's mean."""
        return self.emphasis.get(study.appraisal.design, 1)

    def describe(self, studies: Sequence[Study]) -> Array:
        """Make a row for each study: its PMID, its weight, then its traits."""
        traits = [STUDY_TRAITS[name] for name in self.study_traits]
        return np.array(
            [
                [s.appraisal.pmid, self.weight(s), *[t(s.appraisal) for t in traits]]
                for s in studies
            ],
            float,
        )

    def pool(self, items: EncodedItems) -> tuple[Array, Array]:
        """Compute each item's traits, and the mean of the rest of its studies' weighted rows.

        A study trait is pooled twice, as a plain mean and as a maximum.
        """
        verdicts, width = items.verdicts, len(self.study_traits)
        table = np.frombuffer(b"".join(items.encoded)).reshape(len(items.encoded), -1)
        counted = ~verdicts.is_set_aside  # less repeated reports and superseded reviews
        each, rows = verdicts.bodies.each.where(counted), verdicts.bodies.rows[counted]
        # In order of PMID, so that sums round alike however the citations were listed.
        rows = rows[np.argsort(each.owner << 32 | table[:, 0].astype(int)[rows], kind="stable")]
        sums, best = np.empty((len(items), table.shape[1])), np.empty((len(items), width))
        # Items of one size make a block, which is several times as quick as `reduceat`.
        for size in np.unique(each.sizes):
            same = np.flatnonzero(each.sizes == size)
            block = table[rows[each.starts[same] + np.arange(size)[:, None]]]
            sums[same], best[same] = block.sum(axis=0), block[:, :, 2 : 2 + width].max(axis=0)
        _, weights, traits, read = np.hsplit(sums, [1, 2, 2 + width])
        of_body = np.array([BODY_TRAITS[name](verdicts) for name in self.body_traits], float)
        of_body = of_body.reshape(-1, len(items)).T
        return np.hstack([traits / each.sizes[:, None], best, of_body]), read / weights


class Member(NamedTuple):
    """One linear model of the stack."""

    weights: Array  # (inputs, SCORES)
    centre: Array  # the scores of the average training item
    voter: Calibration  # from this member's scores alone to its vote


class StackGrader(Grader):
    """Grades by a second level over linear members: "appraisal", then one for each encoder."""

    reads_findings = True
    wording_margin = 0.0  # by how much the wording must prefer a letter to change it

    def __init__(
        self,
        pooling: Pooling,
        encoders: Mapping[str, TextEncoder],
        linear: Mapping[str, Member],
        second_level: Calibration,
        by_design: DesignWeights | None,  # a part of "appraisal", which earlier stacks lack
    ) -> None:
        self.pooling, self.encoders, self.linear = pooling, encoders, linear
        self.second_level, self.by_design = second_level, by_design
        self._attribution = Attribution(
            pooling.columns, linear["appraisal"].weights, by_design.names if by_design else ()
        )
        self.members = ("rules", *linear)
        read = [name for each in encoders.values() for name in each.feature_sets]
        self.feature_sets = tuple(dict.fromkeys([*read, FEATURE_SET] if by_design else read))
        self.needs_torch = self.needs_text = any(each.needs_torch for each in encoders.values())

    def encode(self, studies: Sequence[Study]) -> list[Any]:
        if not studies:
            return []
        trust = np.array([[1 if s.appraisal.has_abstract else TITLE_TRUST] for s in studies])
        described = self.pooling.describe(studies)
        columns = [self.by_design.scores(studies) if self.by_design else np.zeros_like(trust)]
        for name, encoder in self.encoders.items():
            member = self.linear[name]
            columns.append(trust * (encoder.project(studies, member.weights) - member.centre))
        # Bytes, which join into a matrix much faster than arrays do.
        return [
            row.tobytes() for row in np.hstack([described, np.hstack(columns) * described[:, 1:2]])
        ]

    def predict(self, items: EncodedItems) -> Grading:
        scores, logits = self.scores_and_logits(items, self.second_level.weights)
        votes = [items.verdicts.grades]
        own_scores = np.hsplit(scores, len(self.linear))
        for member, own in zip(self.linear.values(), own_scores, strict=True):
            votes.append(member.voter.probabilities(own).argmax(axis=1))
        probabilities = self.second_level.probabilities(scores)
        return apply_constraints(
            items.verdicts, probabilities, np.column_stack(votes), logits, self.wording_margin
        )

    def scores_and_logits(self, items: EncodedItems, slopes: Array) -> tuple[Array, Array]:
        """Compute the members' scores, SCORES columns each, and what each of FACTORS adds to the
        logits of a second level whose weights are `slopes`.
        """
        # Laid out by factor, since each is written and read for all items at once.
        logits = np.zeros((len(FACTORS), slopes.shape[1], len(items))).transpose(2, 0, 1)
        if not len(items):
            return np.empty((0, len(slopes))), logits
        traits, means = self.pooling.pool(items)
        width = len(self.by_design.names) if self.by_design else 0
        strengths, middle, read = np.hsplit(means, [width, width + 1])
        weights, centre, _ = self.linear["appraisal"]
        appraised = np.column_stack([(traits * each).sum(axis=1) for each in weights.T])
        appraised += np.column_stack([strengths.sum(axis=1), middle])
        if items.explained:
            named = self._attribution.logits(traits, strengths, slopes[:SCORES])
            logits[:, : len(FINDINGS)] = named
        logits[:, FACTORS.index(TYPICAL_OF_B)] = middle * slopes[1]
        logits[:, FACTORS.index(WORDING)] = read @ slopes[SCORES:]
        return np.hstack([appraised - centre, read]), logits

    def save(self, folder: Path) -> None:
        arrays = _named("second level", self.second_level._asdict())
        for name, (weights, centre, voter) in self.linear.items():
            arrays |= _named(name, {"weights": weights, "centre": centre})
            arrays |= _named(f"{name} vote", voter._asdict())
        encoders = {}
        for name, encoder in self.encoders.items():
            encoders[name], own = encoder.save(folder / name)
            arrays |= _named(name, own)
        settings = {"pooling": asdict(self.pooling), "readers": encoders}
        settings |= {name: getattr(self, name) for name in _CHOSEN}
        if self.by_design:
            names, families, arrays["by design"] = self.by_design
            settings["by_design"] = {"names": names, "families": families}
        write_model(folder, KIND, settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> "StackGrader":
        settings, arrays = read_model(folder)

        def parts(owner: str, *names: str) -> list[Array]:
            return [arrays[f"{owner}.{name}"] for name in names]

        def calibration(owner: str) -> Calibration:
            return Calibration(*parts(owner, *Calibration._fields))

        encoders: dict[str, TextEncoder] = {}
        for name, own in settings["readers"].items():
            if own["reads"] == "terms":
                vocabulary = Vocabulary(*parts(name, *Vocabulary._fields))
                encoders[name] = TermEncoder(own["feature_set"], vocabulary, own["families"])
            else:
                require_torch()
                from evgrade.graders.stack.transformer import load_encoder

                encoders[name] = load_encoder(folder / name, own)
        linear = {}
        for name in ("appraisal", *encoders):
            weights, centre = parts(name, "weights", "centre")
            linear[name] = Member(weights, centre, calibration(f"{name} vote"))
        by_design = settings.get("by_design")
        grader = cls(
            Pooling(**settings["pooling"]),
            encoders,
            linear,
            calibration("second level"),
            by_design and DesignWeights(**by_design, weights=arrays["by design"]),
        )
        vars(grader).update({name: settings[name] for name in _CHOSEN if name in settings})
        return grader


def _named(owner: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Prefix arrays' names with their owner's, for the model file."""
    return {f"{owner}.{name}": array for name, array in arrays.items()}


LOADERS = {KIND: StackGrader.load}
