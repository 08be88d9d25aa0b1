"""Retraining: fitting a candidate to users' labels, and promoting it if it does better."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.domain.models import Model, Origin, Provenance, Retraining
from evgrade.graders.base import Example, TrainingOptions
from evgrade.graders.evaluation import summarise
from evgrade.graders.stack.training.recipes import ADAPT_FEATURE_SETS, adapt
from evgrade.graders.studies import grade_examples
from evgrade.learning import promotion
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import get_reader
from evgrade.services.models import registry, training, training_data
from evgrade.services.models.training_data import LabelledExample
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, try_lock
from evgrade.store.models import registry as stored
from evgrade.store.models import retrainings

KEPT_CANDIDATES = 5
NOTHING_NEW = (
    "The labels, the base model and the appraiser have not changed, so nothing was retrained."
)


def retrain(
    workspace: Workspace, *, offline: bool = False, force: bool = False, progress: Progress = SILENT
) -> Retraining | None:
    """Train a candidate, and promote it if it beats the active model on held-out labels.

    Gives None if nothing has changed since the last retraining.
    """
    with try_lock(workspace.engine, Lock.RETRAINING) as ours:
        if not ours:
            raise EvgradeError("Another retraining is under way.")
        with workspace.transaction() as connection:
            labelled = training_data.stored_labels(connection)
            active = registry.active(connection)
            base = stored.get(connection, active.provenance.base_id or active.id)
            seen = stored.evidence_keys(connection, active.id)
            seen |= stored.evidence_keys(connection, base.id)
            last = retrainings.latest_inputs(connection)
        labels_digest = training_data.digest([each.label_id for each in labelled])
        inputs = retrainings.TrainingInputs(labels_digest, base.name, get_reader().version)
        if not force and not _is_due(inputs, last, any_labels=bool(labelled)):
            return None
        feature_sets = [*ADAPT_FEATURE_SETS, *active.feature_sets, *base.feature_sets]
        samples = training_data.load_samples(
            workspace, labelled, feature_sets, offline=offline, progress=progress
        )
        with workspace.transaction() as connection:
            reserved = assign_holdout(samples, retrainings.reservations(connection))
            retrainings.reserve(connection, reserved)
        learnable, held_out = split_for_retraining(samples, reserved, seen)
        candidate, decision = _train_candidate(
            workspace, active, base, learnable, held_out, progress
        )
        # One transaction, so that a crash leaves the active model as it was.
        with workspace.transaction() as connection:
            return _record_decision(connection, active, candidate, decision, inputs)


def _is_due(
    inputs: retrainings.TrainingInputs, last: retrainings.TrainingInputs | None, *, any_labels: bool
) -> bool:
    """Tell whether the labels, the base model or the reader changed since the last run."""
    if any_labels:
        return inputs != last
    return last is not None and last.labels_digest != inputs.labels_digest


def assign_holdout(
    samples: Sequence[LabelledExample], settled: Mapping[int, bool]
) -> dict[int, bool]:
    """Decide whether each item is held out from training.

    An item keeps its earlier side. A new one follows its group, and a new group a hash.
    """
    of_group: dict[str, bool] = {}
    for sample in samples:
        if sample.item_id in settled:
            group = sample.example.group
            of_group[group] = of_group.get(group, False) or settled[sample.item_id]
    for sample in samples:
        of_group.setdefault(sample.example.group, promotion.is_reserved(min(sample.keys)))
    return {s.item_id: settled.get(s.item_id, of_group[s.example.group]) for s in samples}


def split_for_retraining(
    samples: Sequence[LabelledExample], reserved: Mapping[int, bool], seen: set[str]
) -> tuple[list[LabelledExample], list[LabelledExample]]:
    """Split into examples to train on, and held-out ones that share nothing with `seen`.

    A group with any held-out item is kept from training whole, since its items share evidence.
    """
    kept_back = {s.example.group for s in samples if reserved[s.item_id]}
    already_seen = {s.example.group for s in samples if s.keys & seen}
    return (
        [s for s in samples if s.example.group not in kept_back],
        [s for s in samples if reserved[s.item_id] and s.example.group not in already_seen],
    )


def _train_candidate(
    workspace: Workspace,
    active: Model,
    base: Model,
    learnable: Sequence[LabelledExample],
    reserved: Sequence[LabelledExample],
    progress: Progress,
) -> tuple[Model | None, promotion.PromotionDecision]:
    """Train and store a candidate, and compare it with the active model."""
    try:
        grader = adapt(
            registry.load(workspace, base),
            [sample.example for sample in learnable],
            TrainingOptions(progress=progress),
        )
    except InputError as error:
        return None, promotion.PromotionDecision(
            False, f"No candidate could be trained: {error}", {}
        )
    held_out = [sample.example for sample in reserved]
    truth, groups = [each.grade for each in held_out], [each.group for each in held_out]
    metrics = None
    if (decision := promotion.refuse_if_too_few_labels(groups)) is None:
        grading = grade_examples(grader, held_out)
        before = grade_examples(registry.load(workspace, active), held_out)
        decision = promotion.compare(truth, grading.grades, before.grades, groups)
        protocol = "the reserved labels"
        if caveat := _leakage_caveat(workspace, base, held_out):
            decision = decision._replace(reason=f"{decision.reason} {caveat}")
            protocol += ", which its base model may have seen, so this may flatter"
        metrics = replace(summarise(truth, grading, groups), protocol=protocol)
    provenance = Provenance(
        Origin.RETRAINED,
        base.provenance.recipe,
        base.provenance.recipe_version,
        get_reader().version,
        len(learnable),
        metrics,
        base.id,
    )
    with workspace.transaction() as connection:
        training_set = training_data.training_set_of(learnable)
        return registry.register(
            connection, training.RETRAINED, grader, provenance, training_set
        ), decision


def _leakage_caveat(workspace: Workspace, base: Model, held_out: Sequence[Example]) -> str | None:
    """Warn if a packaged base model seems to have been trained on the held-out labels.

    It carries no list of its training items, so only its score can tell.
    """
    if base.provenance.origin is not Origin.PACKAGED or not base.provenance.metrics:
        return None
    given = grade_examples(registry.load(workspace, base), held_out).grades
    right, measured = given == [each.grade for each in held_out], base.provenance.metrics.accuracy
    if not promotion.may_have_seen_labels(right, measured):
        return None
    return (
        f"Caution: {base.name} gets {right.mean():.0%} of these labels right, far above its "
        f"measured {measured:.0%}. If they come from its training corpus or repeat its own "
        "grades, these figures flatter."
    )


def _record_decision(
    connection: Connection,
    active: Model,
    candidate: Model | None,
    decision: promotion.PromotionDecision,
    inputs: retrainings.TrainingInputs,
) -> Retraining:
    """Store the retraining's outcome, and activate the candidate if it won."""
    stored.lock(connection)
    if registry.active(connection).id != active.id:
        raise EvgradeError("The active model changed during retraining. Run it again.")
    if candidate and decision.promote:
        stored.activate(connection, candidate.id, decision.reason)
    name = candidate.name if candidate else None
    retraining = Retraining(active.name, name, decision.promote, decision.reason)
    retrainings.add(connection, retraining, inputs, decision.figures)
    stored.prune(connection, KEPT_CANDIDATES)
    return retraining
