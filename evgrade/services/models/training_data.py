"""Turning labelled items into examples to train on."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.domain.review.causes import LabelledItem
from evgrade.graders.base import Example
from evgrade.inputs.evidence import read_evidence
from evgrade.learning.folds import connected_groups
from evgrade.progress import Progress
from evgrade.services.findings import analysis
from evgrade.services.records.fetching import fetch_missing
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.workspace import Workspace
from evgrade.store.grading import items
from evgrade.store.models.registry import TrainingSet
from evgrade.store.review import labels


@dataclass(frozen=True)
class LabelledExample:
    """A training example, with the label and the item that it comes from."""

    example: Example
    label_id: int
    item_id: int
    keys: frozenset[str]  # its PMIDs and its question


def stored_labels(connection: Connection, collections: Sequence[str] = ()) -> list[LabelledItem]:
    """List the labels in force, in these collections or in all."""
    return labels.labelled_items(
        connection, [items.find_collection(connection, c) for c in collections]
    )


def labels_in_file(path: Path, progress: Progress) -> list[LabelledItem]:
    """Read an evidence file's grades as labels, without storing them."""
    labelled = []
    for item in read_evidence(path, progress=progress):
        if item.claimed_grade is None:
            raise InputError(f"{path}: item {item.id} has no grade.")
        asked = (item.question, item.recommendation)
        labelled.append(LabelledItem(0, 0, item.id, item.claimed_grade, item.citations, *asked))
    return labelled


def load_samples(
    workspace: Workspace,
    labelled: Sequence[LabelledItem],
    feature_sets: Sequence[str],
    *,
    offline: bool,
    progress: Progress,
) -> list[LabelledExample]:
    """Fetch and read the cited records, and make an example of each gradable item.

    Items that share a question or a PMID share a group, which no split divides.
    """
    cited = [each.citations for each in labelled]
    if not offline:
        fetch_missing(workspace, cited, progress=progress)
    with workspace.transaction() as connection:
        records = CitedRecords(connection, cited)
    feature_sets = sorted(set(feature_sets))
    analysis.complete(workspace, records.content_ids(), feature_sets, progress=progress)
    with workspace.transaction() as connection:
        studies = analysis.load_studies(connection, records.content_ids(), feature_sets, text=True)
    appraisals = {content_id: study.appraisal for content_id, study in studies.items()}
    resolved = [records.resolve(citations, appraisals, offline=True) for citations in cited]
    keys = [
        frozenset(str(outcome.pmid) for outcome in evidence.outcomes if outcome.pmid)
        | ({"?" + " ".join(each.question.casefold().split())} if each.question else set())
        for each, evidence in zip(labelled, resolved, strict=True)
    ]
    samples = [
        LabelledExample(
            Example(
                each.name,
                tuple(studies[content_id] for content_id in evidence.used),
                GRADES.index(each.grade),
                str(group),
            ),
            each.label_id,
            each.item_id,
            own_keys,
        )
        for each, evidence, own_keys, group in zip(
            labelled, resolved, keys, connected_groups(keys), strict=True
        )
        if evidence.used
    ]
    if unknown := len(records.unknown_pmids) + len(records.unknown_dois):
        progress.note(
            f"{unknown:,} cited records are not stored, and were not looked up (offline)."
        )
    if left_out := len(labelled) - len(samples):
        progress.note(f"{left_out:,} labelled items have no usable evidence and are left out.")
    return samples


def training_set_of(
    samples: Sequence[LabelledExample], fingerprint: str | None = None
) -> TrainingSet:
    """Describe what a model was trained on, for storing with it."""
    keys = sorted({key for each in samples for key in each.keys})
    return TrainingSet([each.label_id for each in samples], keys, fingerprint)


def digest(*parts: Any) -> str:
    """Hash values that can be written as JSON."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
