"""Doing one step of a job on one chunk, in the foreground or in a worker.

A chunk starts on its model's grading queue. If records or features are missing it visits the
`fetch` or `features` queue and comes back, so stored evidence takes a single step. Once it is
graded, its items that have a recommendation go on to the `claims` queue.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat

import numpy as np
from more_itertools import chunked
from sqlalchemy import Connection

from evgrade.domain.errors import EvgradeError
from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.jobs import MAX_ATTEMPTS, MAX_FETCH_FAILURES, Queue
from evgrade.domain.models import Model
from evgrade.domain.ratings import SORT
from evgrade.groups import Array, indices
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import StudyReader, get_reader
from evgrade.services.claims import checking
from evgrade.services.errors import DatabaseUnavailable, Suspended, SystemFault, translate_error
from evgrade.services.findings import analysis
from evgrade.services.grading.engine import GradingEngine
from evgrade.services.grading.loaded_studies import REMEMBERED_STUDIES, CitationTable
from evgrade.services.models import registry
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.references.pending_matches import match_what_is_open
from evgrade.services.workspace import Workspace
from evgrade.store.claims import checks
from evgrade.store.database import describe
from evgrade.store.grading import changes, new_predictions, phrases, states
from evgrade.store.grading.new_predictions import NewFailure, NewPrediction, PhraseIds
from evgrade.store.jobs import chunks, jobs
from evgrade.store.jobs.chunks import Lease
from evgrade.store.jobs.jobs import PendingItem

log = logging.getLogger(__name__)

# A worker hands a chunk back after this long, so that other jobs get their turn.
_SLICE_SECONDS = 3
_LOADED_MODELS = 2
_KNOWN_SECONDS = 60
_PRELOAD_BATCH = 2500
_PRELOAD_BATCHES = 40  # later ones cite few studies that are new
_SPLIT_INTO = 10
_UNREADABLE = "PubMed sends a cited record in a form that cannot be read."

OnGraded = Callable[[Lease, Sequence[NewPrediction]], None]


class Runner:
    """Does the steps of leased chunks, and keeps the last few models loaded."""

    def __init__(self, workspace: Workspace, progress: Progress = SILENT) -> None:
        self.workspace = workspace
        self.on_graded: OnGraded | None = None  # is given each chunk's predictions, once stored
        self._progress = progress
        self._citations: tuple[object, float, CitationTable] | None = None
        self._phrase_ids: dict[str, int] = {}
        self._engines: dict[tuple[str, str, str], GradingEngine] = {}
        self._choosing = threading.Lock()  # threads share the engines

    def _engine(self, model: Model, reader: StudyReader) -> GradingEngine:
        """The engine for a model, cached by its files' digest since a restore reuses ids."""
        key = model.digest, reader.name, reader.version
        with self._choosing:
            found = self._engines.pop(key, None)
            found = found or GradingEngine(registry.load(self.workspace, model), reader)
            self._engines[key] = found
            if len(self._engines) > _LOADED_MODELS:
                del self._engines[next(iter(self._engines))]
        return found

    def preloading(
        self, items: Iterable[EvidenceItem], job_id: int, model: Model, reader: StudyReader
    ) -> Iterator[EvidenceItem]:
        """Yield a new job's items to be stored, and load their studies while the database works."""
        loading: Future[None] | None = None
        with ThreadPoolExecutor(1) as pool:
            for number, batch in enumerate(chunked(items, _PRELOAD_BATCH)):
                is_due = len(batch) == _PRELOAD_BATCH and (loading is None or loading.done())
                if is_due and not model.needs_torch and number < _PRELOAD_BATCHES:
                    # An error is left for the job to meet and report.
                    loading = pool.submit(self._preload, batch, job_id, model, reader)
                yield from batch

    def _preload(
        self, items: Sequence[EvidenceItem], job_id: int, model: Model, reader: StudyReader
    ) -> None:
        pmids = list({pmid for item in items for _, pmid, _ in item.citations if pmid})
        as_one = [PendingItem(0, 0, None, pmids, items[0].question, items[0].recommendation)]
        engine = self._engine(model, reader)
        with self.workspace.transaction() as connection:
            table = self._citation_table(connection, job_id, engine)
            if table.size < REMEMBERED_STUDIES / 2:
                records = CitedRecords(connection, [table.unknown(as_one)])
                engine.prepare(connection, as_one, records, offline=True, table=table)

    def _citation_table(
        self, connection: Connection, job_id: int, engine: GradingEngine
    ) -> CitationTable:
        """Give what this job's last chunks looked up, unless a status or finding has changed."""
        key, now = (job_id, engine, states.input_version(connection)), time.monotonic()
        if self._citations:
            earlier, since, table = self._citations
            if key == earlier and now < since + _KNOWN_SECONDS and not table.is_full:
                return table
        self._citations = key, now, (table := engine.new_citation_table())
        return table

    def step(self, lease: Lease, on_judged: Callable[[int], None] = lambda pairs: None) -> int:
        """Fetch, appraise, grade or check a leased chunk, and count the items that got a result."""
        seconds = self.workspace.settings.lease_seconds
        try:
            with self.workspace.renewing(lambda held: chunks.extend(held, lease, seconds)):
                if lease.queue is Queue.CLAIMS:
                    return checking.check_chunk(self.workspace, lease, _deadline(lease), on_judged)
                with self.workspace.transaction() as connection:
                    items = jobs.pending_items(connection, lease.job_id, lease.first, lease.last)
                if lease.queue is Queue.FETCH:
                    self._fetch(lease, items)
                elif lease.queue is Queue.FEATURES and lease.reader_model:
                    from evgrade.services.grading.llm_jobs import read_chunk  # loads httpx

                    return read_chunk(
                        self.workspace, lease, items, _deadline(lease), self._progress
                    )
                elif lease.queue is Queue.FEATURES:
                    self._featurise(lease, items)
                else:
                    return self._grade(lease, items)
        except Suspended:
            with self.workspace.transaction() as connection:
                chunks.release(connection, lease, lease.queue)
        except Exception as error:
            plain = translate_error(error, self.workspace.settings.home)
            if isinstance(plain, SystemFault if lease.foreground else DatabaseUnavailable):
                raise plain from None  # the command stops, or the lease runs out and is swept
            # Our own errors are about the set-up; any other may be one item's fault.
            ours = isinstance(error, EvgradeError) or isinstance(plain, SystemFault)
            message = str(plain) if plain else f"{type(error).__name__}: {describe(error)}"
            log.warning("A step failed: %s", message, exc_info=not ours)
            with self.workspace.transaction() as connection:
                return record_failure(connection, lease, message, isolate=not ours)
        return 0

    def _grade(self, lease: Lease, items: Sequence[PendingItem]) -> int:
        with self.workspace.transaction() as connection:
            model = registry.get(connection, lease.model_id)
        engine = self._engine(model, get_reader(lease.reader, lease.reader_model))
        with self.workspace.transaction() as connection:
            table = self._citation_table(connection, lease.job_id, engine)
            records = CitedRecords(connection, [table.unknown(items)], lease.job_id)
            may_fetch = not lease.offline and lease.fetch_failures < MAX_FETCH_FAILURES
            if records.needs_entrez and may_fetch:
                chunks.release(connection, lease, Queue.FETCH)
                return 0
            evidence = engine.prepare(
                connection, items, records, offline=lease.offline, table=table
            )
            if evidence is None:
                chunks.release(connection, lease, Queue.FEATURES)
                return 0
        predicted, failed = engine.grade(items, evidence, outage=lease.fetch_error or _UNREADABLE)
        phrase_ids = self._store_phrases(predicted)
        with self.workspace.transaction() as connection:
            if not chunks.close(connection, lease):
                return 0
            new_predictions.save(connection, lease.job_id, predicted, failed, phrase_ids)
            if lease.scale != SORT:
                from evgrade.services.grading.ratings import rate_chunk  # SORT need not load it

                rate_chunk(connection, lease)
                changes.record(connection, lease.job_id, lease.first, lease.last)
            if lease.claims_pending or any(item.has_claim for item in items):
                checks.queue(connection, lease.job_id, lease.first, lease.last)
        if self.on_graded:
            self.on_graded(lease, predicted)
        return len(items)

    def _store_phrases(self, predicted: Sequence[NewPrediction]) -> PhraseIds:
        """Store new phrases ahead of the results, so that no other chunk waits for them."""
        if len(known := self._phrase_ids) > 2 * REMEMBERED_STUDIES:
            self._phrase_ids = known = {}

        def ids_of(texts: Sequence[str]) -> Array:
            ids = np.fromiter(map(known.get, texts, repeat(0)), int, len(texts))
            if new := [texts[at] for at in indices(ids == 0)]:
                with self.workspace.transaction() as connection:
                    stored = phrases.save(connection, set(new))
                known.update(stored)
                ids[ids == 0] = list(map(stored.__getitem__, new))
            return ids

        return PhraseIds(*map(ids_of, new_predictions.phrases_of(predicted)))

    def _featurise(self, lease: Lease, items: Sequence[PendingItem]) -> None:
        with self.workspace.transaction() as connection:
            content_ids = CitedRecords(connection, (i.citations for i in items)).content_ids()
            model = registry.get(connection, lease.model_id)
        done = analysis.complete(
            self.workspace,
            content_ids,
            model.feature_sets,
            reader=get_reader(lease.reader),
            deadline=_deadline(lease),
            progress=self._progress,
        )
        with self.workspace.transaction() as connection:
            chunks.release(connection, lease, model.queue if done else Queue.FEATURES)

    def _fetch(self, lease: Lease, items: Sequence[PendingItem]) -> None:
        # Imported here, because the HTTP client would slow the start of every offline run.
        from evgrade.pubmed.ncbi.entrez import EntrezRefused, EntrezUnavailable
        from evgrade.services.records.fetching import fetch_missing

        failures, problem = lease.fetch_failures, lease.fetch_error
        done = False
        if failures < MAX_FETCH_FAILURES:
            try:
                match_what_is_open(self.workspace, lease.job_id, items, self._progress)
                done = fetch_missing(
                    self.workspace,
                    [item.citations for item in items],
                    deadline=_deadline(lease),
                    progress=self._progress,
                )
                failures, problem = 0, None
            except (EntrezUnavailable, EntrezRefused) as error:
                final = lease.foreground or isinstance(error, EntrezRefused)
                failures, problem = MAX_FETCH_FAILURES if final else failures + 1, str(error)
                log.warning("Entrez failed: %s", problem)
        with self.workspace.transaction() as connection:
            self._after_fetch(connection, lease, failures, problem, done=done)

    def _after_fetch(
        self, connection: Connection, lease: Lease, failures: int, problem: str | None, done: bool
    ) -> None:
        given_up = failures >= MAX_FETCH_FAILURES
        chunks.release(connection, lease, Queue.FEATURES if done or given_up else Queue.FETCH)
        if failures != lease.fetch_failures:
            longest = 5 * self.workspace.settings.lease_seconds
            pause = min(2**failures, longest) if failures and not given_up else 0
            jobs.record_fetch(connection, lease.job_id, failures, problem, pause)


def _deadline(lease: Lease) -> float:
    return math.inf if lease.foreground else time.monotonic() + _SLICE_SECONDS


def record_failure(connection: Connection, lease: Lease, error: str, *, isolate: bool) -> int:
    """Queue a failed chunk again or, after the last attempt, fail its items and count them.

    With `isolate`, a chunk of several items is split instead, until the culprit stands alone.
    """
    if isolate and lease.first < lease.last:
        chunks.split(connection, lease, _SPLIT_INTO, error)
    elif lease.attempts < MAX_ATTEMPTS:
        chunks.release(connection, lease, lease.queue, error)
    elif chunks.close(connection, lease):
        if lease.queue is Queue.CLAIMS:
            return checking.fail_chunk(connection, lease, error)
        failed = [
            NewFailure(
                item,
                error,
                [CitationOutcome(c.text, c.pmid, CitationStatus.FAILED) for c in item.citations],
            )
            for item in jobs.pending_items(connection, lease.job_id, lease.first, lease.last)
        ]
        new_predictions.save(connection, lease.job_id, [], failed)
        checks.queue(connection, lease.job_id, lease.first, lease.last)  # of a job that is retried
        return len(failed)
    return 0
