"""Training a recipe on the stored labels."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import select

from evgrade.domain.errors import InputError
from evgrade.graders.base import Grader, Recipe, TrainingOptions
from evgrade.graders.registry import get_recipe
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.submission import store_records
from evgrade.services.models import examples
from evgrade.services.models import library as models
from evgrade.services.models.examples import Sample
from evgrade.services.workspace import Workspace
from evgrade.store.labels import Labelled
from evgrade.store.tables import Evaluation, Model

RETRAINED = "retrained"


@dataclass(frozen=True)
class Material:
    """What `train` and `evaluate` learn from, and how."""

    collections: Sequence[str] = ()
    records: Sequence[Path] = ()
    offline: bool = False
    seed: int = 0
    settings: Mapping[str, str] = field(default_factory=dict)

    def samples(
        self,
        workspace: Workspace,
        recipes: Sequence[Recipe],
        progress: Progress,
        labelled: Sequence[Labelled] | None = None,
    ) -> list[Sample]:
        """Of the stored labels, unless others are given."""
        if labelled is None:
            labelled = examples.stored_labels(workspace, self.collections)
        if not labelled:
            raise InputError("There are no labels. Add some with `evgrade labels import FILE`.")
        feature_sets = [name for recipe in recipes for name in recipe.feature_sets]
        samples = examples.load_samples(
            workspace, labelled, feature_sets, offline=self.offline, progress=progress
        )
        if not samples:
            raise InputError("No labelled item has usable evidence. Are their records stored?")
        return samples

    def options(self, workspace: Workspace, progress: Progress) -> TrainingOptions:
        folder = workspace.settings.home / "training"
        return TrainingOptions(self.seed, progress, folder, settings=self.settings)

    def fingerprint(self, recipe: Recipe, samples: Sequence[Sample]) -> str:
        """The same for an evaluation and for the model that it describes."""
        learnt = [each.label_id for each in samples]
        return examples.digest(recipe.name, recipe.version, dict(self.settings), learnt)


def train(
    workspace: Workspace,
    recipe_name: str,
    name: str | None,
    material: Material,
    progress: Progress = SILENT,
) -> Model:
    recipe = get_recipe(recipe_name)
    name = name or recipe.name
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name) or name in (models.STARTER, RETRAINED):
        raise InputError(
            "A model's name has up to 100 letters, digits and the signs _ . + -, "
            f"and is neither {models.STARTER} nor {RETRAINED}."
        )
    store_records(workspace, material.records, progress)
    samples = material.samples(workspace, [recipe], progress)
    grader = recipe.fit([each.example for each in samples], material.options(workspace, progress))
    fingerprint = material.fingerprint(recipe, samples)
    with workspace.transaction() as session:
        metrics = session.scalar(
            select(Evaluation.result["recipes"][recipe.name])
            .where(Evaluation.fingerprints.contains({recipe.name: fingerprint}))
            .order_by(Evaluation.id.desc())
            .limit(1)
        )
        if name in models.packaged_names():
            models.find(session, name)  # the packaged one stays the first version
    return save(
        workspace,
        grader,
        samples,
        name=name,
        origin="trained",
        recipe=recipe.name,
        recipe_version=recipe.version,
        fingerprint=fingerprint,
        metrics=metrics,
    )


def save(workspace: Workspace, grader: Grader, samples: Sequence[Sample], **columns: Any) -> Model:
    """Store a grader with a snapshot of what it was trained on."""
    with tempfile.TemporaryDirectory() as scratch, workspace.transaction() as session:
        grader.save(Path(scratch))
        return models.register(
            session,
            grader,
            Path(scratch),
            trained_on=len(samples),
            label_ids=[each.label_id for each in samples],
            evidence_keys=sorted({key for each in samples for key in each.keys}),
            **columns,
        )
