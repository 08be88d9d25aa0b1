"""Reading stored records into sentences, findings and feature vectors, once, when first needed."""

import math
import time
import uuid
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress

import numpy as np
from more_itertools import chunked
from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.findings.corrections import apply_corrections
from evgrade.graders.base import Counts, Study
from evgrade.graders.studies import StoredAnalysis, analyse
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import StudyReader, get_reader
from evgrade.scales.sort.levels import with_level
from evgrade.services.errors import DatabaseUnavailable
from evgrade.services.workspace import Workspace
from evgrade.store.database import DATABASE_ERRORS
from evgrade.store.findings import analyses, corrections
from evgrade.store.records import publications

_POLL_SECONDS = 0.1
_BATCHES_OFFERED = 8  # other processes may hold the first few
_KEY, _COUNT = np.dtype("<u4"), np.dtype("<u2")


def incomplete(
    connection: Connection,
    content_ids: Collection[int],
    feature_sets: Sequence[str],
    reader: StudyReader,
) -> list[int]:
    """List the contents that `complete` would have to work on."""
    return analyses.incomplete(connection, content_ids, reader.name, reader.version, feature_sets)


def complete(
    workspace: Workspace,
    content_ids: Collection[int],
    feature_sets: Sequence[str],
    *,
    reader: StudyReader | None = None,
    deadline: float = math.inf,
    progress: Progress = SILENT,
) -> bool:
    """Analyse and store what these contents lack. Return whether all is there by the `deadline`.

    Each batch is leased, so that two processes do not read one record, and no transaction or
    lock is held while the reader works. The deadline is by `time.monotonic`.
    """
    reader = reader or get_reader()
    with workspace.transaction() as connection:
        left = dict.fromkeys(sorted(incomplete(connection, content_ids, feature_sets, reader)))
    total = len(left)
    while left:
        lease = analyses.ReadingLease(
            reader.name, uuid.uuid4().hex, workspace.settings.lease_seconds
        )
        with workspace.transaction() as connection:
            leased = _take_lease(connection, lease, left, reader.batch_size)
        if leased:
            _analyse_batch(workspace, lease, leased, feature_sets, reader)
        else:
            time.sleep(_POLL_SECONDS)
        for content_id in leased:
            del left[content_id]
        progress.step("Appraising records", total - len(left), total)
        if time.monotonic() > deadline:
            break
    return not left


def _take_lease(
    connection: Connection, lease: analyses.ReadingLease, left: Iterable[int], size: int
) -> list[int]:
    """Lease a batch. Naming all that are left each time would take quadratic time."""
    for some in chunked(left, _BATCHES_OFFERED * size):
        if leased := analyses.take_lease(connection, lease, some, size):
            return leased
    return []


def _analyse_batch(
    workspace: Workspace,
    lease: analyses.ReadingLease,
    leased: Sequence[int],
    feature_sets: Sequence[str],
    reader: StudyReader,
) -> None:
    try:
        with workspace.transaction() as connection:
            # Asked again under the lease, since another process may have finished them.
            ids = incomplete(connection, leased, feature_sets, reader)
            records = publications.load_contents(connection, ids)
            sentences = analyses.load_sentences(connection, ids)
            findings = analyses.load_findings(connection, ids, reader.name, reader.version)
            vectors = analyses.load_vectors(connection, ids, feature_sets)
        stored = [StoredAnalysis(sentences.get(at), findings.get(at), vectors[at]) for at in ids]
        with workspace.renewing(lambda connection: analyses.extend_lease(connection, lease)):
            analysed = analyse([records[at] for at in ids], feature_sets, reader, stored)
    except BaseException:
        with suppress(DatabaseUnavailable, *DATABASE_ERRORS), workspace.transaction() as connection:
            analyses.end_lease(connection, lease)
        raise
    studies = dict(zip(ids, analysed, strict=True))
    new_sentences = {at: studies[at].sentences for at in ids if at not in sentences}
    new_findings = {at: studies[at].appraisal for at in ids if at not in findings}
    new_vectors = [
        (at, name, keys.astype(_KEY).tobytes(), counts.astype(_COUNT).tobytes())
        for at, study in studies.items()
        for name, (keys, counts) in study.vectors.items()
    ]
    with workspace.transaction() as connection:
        analyses.end_lease(connection, lease)
        analyses.save_sentences(connection, new_sentences)
        analyses.save_findings(connection, reader.name, reader.version, new_findings)
        analyses.save_vectors(connection, new_vectors)


def load_findings(
    connection: Connection, content_ids: Collection[int], reader: StudyReader | None = None
) -> dict[int, Appraisal]:
    """Load a reader's own findings by content, with no corrections and no level."""
    reader = reader or get_reader()
    return analyses.load_findings(connection, content_ids, reader.name, reader.version)


def load_appraisals(
    connection: Connection, content_ids: Collection[int], reader: StudyReader | None = None
) -> dict[int, Appraisal]:
    """Load findings by content, with people's corrections and the level that follows."""
    stored = load_findings(connection, content_ids, reader)
    histories = corrections.histories(connection, {each.pmid for each in stored.values()})
    return {
        content_id: with_level(apply_corrections(findings, histories.get(findings.pmid, ())))
        for content_id, findings in stored.items()
    }


def load_studies(
    connection: Connection,
    content_ids: Collection[int],
    feature_sets: Sequence[str],
    *,
    text: bool,
    reader: StudyReader | None = None,
) -> dict[int, Study]:
    """Load studies as graders take them. With `text`, each has its record and sentences too."""
    vectors = analyses.load_vectors(connection, content_ids, feature_sets)
    records = publications.load(connection, content_ids) if text else {}
    sentences = analyses.load_sentences(connection, content_ids) if text else {}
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
        for content_id, appraisal in load_appraisals(connection, content_ids, reader).items()
    }
