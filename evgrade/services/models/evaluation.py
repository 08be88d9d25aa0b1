"""Measuring recipes' accuracy, and storing the results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.models import Evaluation
from evgrade.graders.base import Example
from evgrade.graders.evaluation import cross_validate, score_split
from evgrade.graders.registry import get_recipe
from evgrade.inputs.labels import read_columns
from evgrade.learning.folds import grouped_folds
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import get_reader
from evgrade.services.models.training import TrainingPlan
from evgrade.services.models.training_data import labels_in_file
from evgrade.services.records.importing import import_with_request
from evgrade.services.workspace import Workspace
from evgrade.store.models import evaluations

_DEFAULT_REPEATS = 3


@dataclass(frozen=True)
class EvaluationProtocol:
    """How to measure: cross-validation on the stored labels, unless a `split` is given."""

    folds: Path | None = None
    n_folds: int = 5
    repeats: int | None = None
    only_folds: int | None = None
    hide_tags: bool = False
    split: tuple[Path, Path | None, Path] | None = None  # train, dev, test


def evaluate(
    workspace: Workspace,
    recipe_names: Sequence[str],
    protocol: EvaluationProtocol,
    plan: TrainingPlan,
    progress: Progress = SILENT,
) -> tuple[int, Evaluation]:
    """Measure recipes on the same items, store the evaluation, and give it with its id."""
    recipes = [get_recipe(name) for name in dict.fromkeys(recipe_names)]
    options = plan.options(workspace, progress)
    import_with_request(workspace, plan.records, progress)
    if protocol.split:
        files = [labels_in_file(path, progress) if path else [] for path in protocol.split]
        # Loaded as one, so that groups are the same in all three. The id marks the file.
        labelled = [each._replace(label_id=at) for at, file in enumerate(files) for each in file]
        samples = plan.samples(workspace, recipes, progress, labelled)
        train, dev, test = ([s.example for s in samples if s.label_id == at] for at in range(3))
        result = score_split(recipes, train, dev, test, options, hide_tags=protocol.hide_tags)
        return _store(workspace, result, {})
    samples = plan.samples(workspace, recipes, progress)
    examples = [sample.example for sample in samples]
    assignments = _fold_assignments(examples, protocol, plan.seed)
    result = cross_validate(
        recipes,
        examples,
        assignments,
        options,
        hide_tags=protocol.hide_tags,
        only_folds=protocol.only_folds,
    )
    most_folds = max(len(set(folds)) for folds in assignments)
    partial = protocol.only_folds is not None and protocol.only_folds < most_folds
    # Only a whole run on the records as they are describes a model.
    describing = [] if protocol.hide_tags or partial else recipes
    return _store(workspace, result, {r.name: plan.fingerprint(r, samples) for r in describing})


def stored_evaluation(connection: Connection, evaluation_id: int) -> Evaluation:
    return evaluations.get(connection, evaluation_id)


def _fold_assignments(
    examples: Sequence[Example], protocol: EvaluationProtocol, seed: int
) -> list[list[int]]:
    """Give each example's fold in each repeat: from the given file, or drawn by group."""
    if protocol.folds:
        return _read_fold_assignments(examples, protocol.folds)[: protocol.repeats]
    grades, groups = [e.grade for e in examples], [e.group for e in examples]
    return [
        grouped_folds(grades, groups, protocol.n_folds, seed + repeat).tolist()
        for repeat in range(protocol.repeats or _DEFAULT_REPEATS)
    ]


def _read_fold_assignments(examples: Sequence[Example], path: Path) -> list[list[int]]:
    rows = {row["id"]: row for row in read_columns(path, ("id",))}
    if strangers := [example.id for example in examples if example.id not in rows]:
        raise InputError(
            f"{path} gives no fold for {len(strangers):,} labelled items, such as {strangers[0]}. "
            "Use only the collection that it covers.",
            remedy=Remedy.NAME_COLLECTION,
        )
    columns = [name for name in rows[examples[0].id] if re.fullmatch(r"fold[\W_]*\d*", name, re.I)]
    if not columns:
        raise InputError(f"{path} has no column named fold, or fold_1, fold_2 and so on.")
    assignments = []
    for column in columns:
        given = [rows[example.id].get(column, "") for example in examples]
        if not all(given):
            raise InputError(f"{path}: item {examples[given.index('')].id} has no {column}.")
        names = sorted(set(given), key=lambda name: (len(name), name))
        assignments.append([names.index(name) for name in given])
    return assignments


def _store(
    workspace: Workspace, result: Evaluation, fingerprints: Mapping[str, str]
) -> tuple[int, Evaluation]:
    with workspace.transaction() as connection:
        return evaluations.add(connection, result, get_reader().version, fingerprints), result
