"""Training a recipe on the stored labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.models import Model, Origin, Provenance
from evgrade.domain.review.causes import LabelledItem
from evgrade.graders.base import Recipe, TrainingOptions
from evgrade.graders.registry import get_recipe
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import get_reader
from evgrade.services.models import registry, training_data
from evgrade.services.models.training_data import LabelledExample
from evgrade.services.records.importing import import_with_request
from evgrade.services.workspace import Workspace
from evgrade.store.models import evaluations

RETRAINED = "retrained"


@dataclass(frozen=True)
class TrainingPlan:
    """The labels, records and settings that a training or an evaluation uses."""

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
        labelled: Sequence[LabelledItem] | None = None,
    ) -> list[LabelledExample]:
        """Load the examples for these recipes from the stored labels, or from `labelled`."""
        if labelled is None:
            with workspace.transaction() as connection:
                labelled = training_data.stored_labels(connection, self.collections)
        if not labelled:
            raise InputError("There are no labels.", remedy=Remedy.ADD_LABELS)
        feature_sets = [name for recipe in recipes for name in recipe.feature_sets]
        samples = training_data.load_samples(
            workspace, labelled, feature_sets, offline=self.offline, progress=progress
        )
        if not samples:
            raise InputError("No labelled item has usable evidence. Are their records stored?")
        return samples

    def options(self, workspace: Workspace, progress: Progress) -> TrainingOptions:
        folder = workspace.settings.home / "training"
        return TrainingOptions(self.seed, progress, folder, settings=self.settings)

    def fingerprint(self, recipe: Recipe, samples: Sequence[LabelledExample]) -> str:
        """Hash the recipe, settings and labels, which ties a model to its evaluation."""
        label_ids = [each.label_id for each in samples]
        settings = recipe.own_settings(self.settings)
        return training_data.digest(recipe.name, recipe.version, settings, label_ids)


def train(
    workspace: Workspace,
    recipe_name: str,
    name: str | None,
    plan: TrainingPlan,
    progress: Progress = SILENT,
) -> Model:
    """Train a recipe on the stored labels, and store the model without activating it."""
    recipe = get_recipe(recipe_name)
    name = name or recipe.name
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name) or name in (registry.STARTER, RETRAINED):
        raise InputError(
            "A model's name has up to 100 letters, digits and the signs _ . + -, "
            f"and is neither {registry.STARTER} nor {RETRAINED}."
        )
    import_with_request(workspace, plan.records, progress)
    samples = plan.samples(workspace, [recipe], progress)
    grader = recipe.fit([each.example for each in samples], plan.options(workspace, progress))
    fingerprint = plan.fingerprint(recipe, samples)
    with workspace.transaction() as connection:
        metrics = evaluations.latest_metrics(
            connection, recipe.name, fingerprint, get_reader().version
        )
        if name in registry.packaged_names():
            registry.find(connection, name)  # the packaged one stays the earlier version
        provenance = Provenance(
            Origin.TRAINED, recipe.name, recipe.version, get_reader().version, len(samples), metrics
        )
        training_set = training_data.training_set_of(samples, fingerprint)
        return registry.register(connection, name, grader, provenance, training_set)
