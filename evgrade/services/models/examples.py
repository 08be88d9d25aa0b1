"""Labelled items as the graders learn from them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.graders.base import Example
from evgrade.inputs.evidence import read_evidence
from evgrade.learning.folds import connected_groups
from evgrade.progress import Progress
from evgrade.services.grading.citations import Catalogue
from evgrade.services.records import analysis
from evgrade.services.records.fetching import fetch_missing
from evgrade.services.workspace import Workspace
from evgrade.store import items, labels
from evgrade.store.labels import Labelled


@dataclass(frozen=True)
class Sample:
    """An example, with what ties it to the store."""

    example: Example
    label_id: int
    keys: frozenset[str]  # its PMIDs and its question


def stored_labels(workspace: Workspace, collections: Sequence[str] = ()) -> list[Labelled]:
    with workspace.engine.begin() as connection:
        return labels.standing(
            connection, [items.find_collection(connection, c) for c in collections]
        )


def labels_in_file(path: Path, progress: Progress) -> list[Labelled]:
    labelled = []
    for item in read_evidence(path, progress=progress):
        if item.claimed_grade is None:
            raise InputError(f"{path}: item {item.id} has no grade.")
        asked = (item.question, item.recommendation)
        labelled.append(Labelled(0, path.stem, item.id, item.claimed_grade, item.citations, *asked))
    return labelled


def load_samples(
    workspace: Workspace,
    labelled: Sequence[Labelled],
    feature_sets: Sequence[str],
    *,
    offline: bool,
    progress: Progress,
) -> list[Sample]:
    """Items that share a question or a PMID share a group. Ungradable ones are left out."""
    cited = [each.citations for each in labelled]
    if not offline:
        fetch_missing(workspace, cited, progress=progress)
    with workspace.engine.begin() as connection:
        catalogue = Catalogue(connection, cited)
    feature_sets = sorted(set(feature_sets))
    analysis.complete(workspace, catalogue.revisions(), feature_sets, progress=progress)
    with workspace.engine.begin() as connection:
        studies = analysis.load_studies(connection, catalogue.revisions(), feature_sets, text=True)
    appraisals = {revision: study.appraisal for revision, study in studies.items()}
    accounts = [catalogue.account(citations, appraisals, offline=True) for citations in cited]
    keys = [
        frozenset(str(entry["pmid"]) for entry in account.entries if entry["pmid"])
        | ({"?" + " ".join(each.question.casefold().split())} if each.question else set())
        for each, account in zip(labelled, accounts, strict=True)
    ]
    samples = [
        Sample(
            Example(
                each.name,
                tuple(studies[revision] for revision in account.used),
                GRADES.index(each.grade),
                str(group),
                each.question,
                each.recommendation,
            ),
            each.label_id,
            own_keys,
        )
        for each, account, own_keys, group in zip(
            labelled, accounts, keys, connected_groups(keys), strict=True
        )
        if account.used
    ]
    if unknown := len(catalogue.unknown_pmids) + len(catalogue.unknown_dois):
        progress.note(
            f"{unknown:,} cited records are not stored, and were not looked up (offline)."
        )
    if left_out := len(labelled) - len(samples):
        progress.note(f"{left_out:,} labelled items have no usable evidence and are left out.")
    return samples


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]
