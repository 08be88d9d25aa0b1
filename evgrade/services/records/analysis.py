"""Sentences, appraisal and feature vectors: computed once, when first needed, and then read."""

import math
import time
from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection

from evgrade.appraisal.appraise import APPRAISAL_VERSION, appraise
from evgrade.domain.findings import Appraisal
from evgrade.graders.base import Counts, Study
from evgrade.graders.features.sets import FEATURE_SETS
from evgrade.progress import SILENT, Progress
from evgrade.sentences.tagging import TAGGER_VERSION, tag_publications
from evgrade.services.workspace import Workspace
from evgrade.sort.levels import with_level
from evgrade.store import analyses, publications

VERSION = f"{TAGGER_VERSION}.{APPRAISAL_VERSION}"
_BATCH = 200
_KEY, _COUNT = np.dtype("<u4"), np.dtype("<u2")


def incomplete(
    connection: Connection, revisions: Collection[int], feature_sets: Sequence[str]
) -> list[int]:
    return analyses.incomplete(connection, revisions, VERSION, feature_sets)


def complete(
    workspace: Workspace,
    revisions: Collection[int],
    feature_sets: Sequence[str],
    *,
    deadline: float = math.inf,
    progress: Progress = SILENT,
) -> bool:
    """Compute what is missing. Gives whether all is there by the monotonic `deadline`."""
    with workspace.engine.begin() as connection:
        left = set(incomplete(connection, revisions, feature_sets))
    total = len(left)
    while left:
        with workspace.engine.begin() as connection:
            claimed = analyses.claim(connection, left, _BATCH)
            # Asked again under the lock, since another process may have finished them.
            if todo := incomplete(connection, claimed, feature_sets):
                _compute(connection, todo, feature_sets)
        if not claimed:
            time.sleep(0.1)
        left.difference_update(claimed)
        progress.step("Appraising records", total - len(left), total)
        if time.monotonic() > deadline:
            break
    return not left


def load_studies(
    connection: Connection, revisions: Collection[int], feature_sets: Sequence[str], *, text: bool
) -> dict[int, Study]:
    vectors = analyses.load_vectors(connection, revisions, feature_sets)
    records = publications.load(connection, revisions) if text else {}
    sentences = analyses.load_sentences(connection, revisions, VERSION) if text else {}
    return {
        revision: Study(
            with_level(Appraisal.from_json(appraisal)),
            {
                name: Counts(np.frombuffer(keys, _KEY), np.frombuffer(counts, _COUNT))
                for name, (keys, counts) in vectors[revision].items()
            },
            records.get(revision),
            sentences.get(revision, ()),
        )
        for revision, appraisal in analyses.load_appraisals(connection, revisions, VERSION).items()
    }


def _compute(connection: Connection, revisions: Sequence[int], feature_sets: Sequence[str]) -> None:
    records = publications.load(connection, revisions)
    sentences = analyses.load_sentences(connection, revisions, VERSION)
    if new := [revision for revision in revisions if revision not in sentences]:
        unread = [records[revision] for revision in new]
        tagged = tag_publications(unread)
        appraisals = (each.to_json() | {"level": each.level} for each in appraise(unread, tagged))
        analyses.save_analyses(connection, VERSION, zip(new, tagged, appraisals, strict=True))
        sentences.update(zip(new, tagged, strict=True))
    stored = analyses.load_vectors(connection, revisions, feature_sets)
    rows = []
    for revision in revisions:
        for name in set(feature_sets) - stored[revision].keys():
            keys, counts = FEATURE_SETS[name](records[revision], sentences[revision])
            rows.append(
                (revision, name, keys.astype(_KEY).tobytes(), counts.astype(_COUNT).tobytes())
            )
    analyses.save_vectors(connection, rows)
