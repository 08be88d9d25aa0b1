"""Sentences, appraisal and feature vectors: computed once, when first needed, and then read."""

import math
import time
from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.findings.corrections import laid_over
from evgrade.graders.base import Counts, Study
from evgrade.graders.features.sets import FEATURE_SETS
from evgrade.progress import SILENT, Progress
from evgrade.readers.builtin.appraise import APPRAISAL_VERSION, appraise
from evgrade.scales.sort.levels import with_level
from evgrade.sentences.tagging import TAGGER_VERSION, tag_publications
from evgrade.services.workspace import Workspace
from evgrade.store.findings import analyses, corrections
from evgrade.store.records import publications

# The one appraiser that runs. Predictions and models name theirs.
APPRAISER = f"{TAGGER_VERSION}.{APPRAISAL_VERSION}"
_BATCH = 200
_KEY, _COUNT = np.dtype("<u4"), np.dtype("<u2")


def incomplete(
    connection: Connection, content_ids: Collection[int], feature_sets: Sequence[str]
) -> list[int]:
    return analyses.incomplete(connection, content_ids, APPRAISER, feature_sets)


def complete(
    workspace: Workspace,
    content_ids: Collection[int],
    feature_sets: Sequence[str],
    *,
    deadline: float = math.inf,
    progress: Progress = SILENT,
) -> bool:
    """Compute what is missing. Gives whether all is there by the monotonic `deadline`."""
    with workspace.transaction() as connection:
        left = set(incomplete(connection, content_ids, feature_sets))
    total = len(left)
    while left:
        with workspace.transaction() as connection:
            claimed = analyses.claim(connection, left, _BATCH)
            # Asked again under the lock, since another process may have finished them.
            if todo := incomplete(connection, claimed, feature_sets):
                _compute(connection, todo, feature_sets)
        if not claimed:
            with workspace.transaction() as connection:
                analyses.await_holder(connection, min(left))
        left.difference_update(claimed)
        progress.step("Appraising records", total - len(left), total)
        if time.monotonic() > deadline:
            break
    return not left


def load_appraisals(connection: Connection, content_ids: Collection[int]) -> dict[int, Appraisal]:
    """Today's findings with people's corrections, and the level that follows from them."""
    stored = analyses.load_findings(connection, content_ids, APPRAISER)
    histories = corrections.histories(connection, {each.pmid for each in stored.values()})
    return {
        content_id: with_level(laid_over(findings, histories.get(findings.pmid, ())))
        for content_id, findings in stored.items()
    }


def load_studies(
    connection: Connection, content_ids: Collection[int], feature_sets: Sequence[str], *, text: bool
) -> dict[int, Study]:
    vectors = analyses.load_vectors(connection, content_ids, feature_sets)
    records = publications.load(connection, content_ids) if text else {}
    sentences = analyses.load_sentences(connection, content_ids, APPRAISER) if text else {}
    return {
        content_id: Study(
            appraisal,
            {
                name: Counts(np.frombuffer(keys, _KEY), np.frombuffer(counts, _COUNT))
                for name, (keys, counts) in vectors[content_id].items()
            },
            records.get(content_id),
            sentences.get(content_id, ()),
        )
        for content_id, appraisal in load_appraisals(connection, content_ids).items()
    }


def _compute(
    connection: Connection, content_ids: Sequence[int], feature_sets: Sequence[str]
) -> None:
    records = publications.load(connection, content_ids)
    sentences = analyses.load_sentences(connection, content_ids, APPRAISER)
    if new := [content_id for content_id in content_ids if content_id not in sentences]:
        unread = [records[content_id] for content_id in new]
        tagged = tag_publications(unread)
        appraisals = appraise(unread, tagged)
        analyses.save_analyses(connection, APPRAISER, zip(new, tagged, appraisals, strict=True))
        sentences.update(zip(new, tagged, strict=True))
    stored = analyses.load_vectors(connection, content_ids, feature_sets)
    rows = []
    for content_id in content_ids:
        for name in set(feature_sets) - stored[content_id].keys():
            keys, counts = FEATURE_SETS[name](records[content_id], sentences[content_id])
            rows.append(
                (content_id, name, keys.astype(_KEY).tobytes(), counts.astype(_COUNT).tobytes())
            )
    analyses.save_vectors(connection, rows)
