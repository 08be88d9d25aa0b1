"""Training a candidate on the users' labels, and promoting it if it passes the gate."""

from collections.abc import Sequence

from sqlalchemy import select

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.graders.base import Example, TrainingOptions
from evgrade.graders.evaluation import summarise
from evgrade.graders.stack.training.adapt import ADAPT_FEATURE_SETS, adapt
from evgrade.graders.studies import grade_examples
from evgrade.learning import gate
from evgrade.progress import SILENT, Progress
from evgrade.services.models import examples, training
from evgrade.services.models import library as models
from evgrade.services.models.examples import Sample
from evgrade.services.workspace import Workspace
from evgrade.store import models as stored
from evgrade.store.database import Lock, try_lock
from evgrade.store.tables import Decision, Model

KEPT_CANDIDATES = 5


def retrain(
    workspace: Workspace, *, offline: bool = False, force: bool = False, progress: Progress = SILENT
) -> Decision | None:
    """None if the labels are as they were at the last retraining."""
    with try_lock(workspace.engine, Lock.RETRAINING) as ours:
        if not ours:
            raise EvgradeError("Another retraining is under way.")
        labelled = examples.stored_labels(workspace)
        labels_digest = examples.digest([each.label_id for each in labelled])
        with workspace.transaction() as session:
            last = session.scalar(select(Decision).order_by(Decision.id.desc()).limit(1))
            active = models.active(session)
            base = session.get_one(Model, active.base_id) if active.base_id else active
            seen = {*active.evidence_keys, *base.evidence_keys}
        if not force and labels_digest == (last.labels_digest if last else examples.digest([])):
            return None
        feature_sets = [*ADAPT_FEATURE_SETS, *active.feature_sets, *base.feature_sets]
        samples = examples.load_samples(
            workspace, labelled, feature_sets, offline=offline, progress=progress
        )
        learnable, reserved = divide(samples, seen)
        candidate, ruling = _try_candidate(workspace, active, base, learnable, reserved, progress)
        return _decide(workspace, active, candidate, ruling, labels_digest)


def divide(samples: Sequence[Sample], seen: set[str]) -> tuple[list[Sample], list[Sample]]:
    """The samples to train on, and the reserved ones in groups that touch nothing `seen`."""
    # A group is known by its oldest item, so that later labels do not move it.
    reserved: dict[str, bool] = {}
    for sample in samples:
        reserved.setdefault(sample.example.group, gate.is_reserved(min(sample.keys)))
    spoilt = {sample.example.group for sample in samples if sample.keys & seen}
    return (
        [s for s in samples if not reserved[s.example.group]],
        [s for s in samples if reserved[s.example.group] and s.example.group not in spoilt],
    )


def _try_candidate(
    workspace: Workspace,
    active: Model,
    base: Model,
    learnable: Sequence[Sample],
    reserved: Sequence[Sample],
    progress: Progress,
) -> tuple[Model | None, gate.Ruling]:
    try:
        grader = adapt(
            models.load(workspace, base.id),
            [sample.example for sample in learnable],
            TrainingOptions(progress=progress),
        )
    except InputError as error:
        return None, gate.Ruling(False, f"No candidate could be trained: {error}", {})
    held_out = [sample.example for sample in reserved]
    truth, groups = [each.grade for each in held_out], [each.group for each in held_out]
    metrics = None
    if (ruling := gate.too_little_evidence(groups)) is None:
        grading = grade_examples(grader, held_out)
        before = grade_examples(models.load(workspace, active.id), held_out)
        ruling = gate.compare(truth, grading.grades, before.grades, groups)
        metrics = summarise(truth, grading, groups).to_json() | {"protocol": "the reserved labels"}
        if caveat := _caveat(workspace, base, held_out):
            ruling = ruling._replace(reason=f"{ruling.reason} {caveat}")
            metrics["protocol"] += ", which its base model may have seen, so this may flatter"
    candidate = training.save(
        workspace,
        grader,
        learnable,
        name=training.RETRAINED,
        origin="retrained",
        recipe=base.recipe,
        recipe_version=base.recipe_version,
        base_id=base.id,
        metrics=metrics,
    )
    return candidate, ruling


def _caveat(workspace: Workspace, base: Model, held_out: Sequence[Example]) -> str | None:
    """A packaged model carries no list of its training items, so only its score can tell."""
    if base.origin != "packaged" or not base.metrics:
        return None
    given = grade_examples(models.load(workspace, base.id), held_out).grades
    right, measured = given == [each.grade for each in held_out], base.metrics["accuracy"]
    if not gate.looks_familiar(right, measured):
        return None
    return (
        f"Caution: {base.label} gets {right.mean():.0%} of these labels right, far above its "
        f"measured {measured:.0%}. If they come from its training corpus or repeat its own "
        "grades, these figures flatter."
    )


def _decide(
    workspace: Workspace,
    active: Model,
    candidate: Model | None,
    ruling: gate.Ruling,
    labels_digest: str,
) -> Decision:
    """One transaction, so that a crash leaves the active model as it was."""
    with workspace.transaction() as session:
        stored.lock(session)
        if models.active(session).id != active.id:
            raise EvgradeError("The active model changed during retraining. Run it again.")
        if candidate and ruling.promote:
            stored.activate(session, candidate.id, ruling.reason)
        decision = Decision(
            labels_digest=labels_digest,
            active=active.label,
            candidate=candidate and candidate.label,
            promoted=ruling.promote,
            reason=ruling.reason,
            figures=ruling.figures,
        )
        session.add(decision)
        stored.prune(session, KEPT_CANDIDATES)
    return decision


def describe_decision(decision: Decision | None) -> str:
    if decision is None:
        return "The labels have not changed, so nothing was retrained."
    if decision.promoted:
        return f"Promoted {decision.candidate} in place of {decision.active}. {decision.reason}"
    refused = f", and refused {decision.candidate}" if decision.candidate else ""
    return f"Kept {decision.active}{refused}. {decision.reason}"
