"""Running a job in this process. While one thread grades, others await the database."""

import math
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from more_itertools import consume

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.claims import PAIRS_A_SECOND, PAIRS_AT_ONCE
from evgrade.domain.errors import EvgradeError
from evgrade.domain.grading.results import Result
from evgrade.domain.jobs import Job, JobStatus, Queue
from evgrade.domain.ratings import SORT
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import get_reader
from evgrade.services.errors import SystemFault
from evgrade.services.grading.helper_process import count_helpers, helper
from evgrade.services.grading.results import stream_results
from evgrade.services.grading.runner import Runner
from evgrade.services.workspace import Workspace
from evgrade.store.claims import checks
from evgrade.store.database import CONNECTION_ERRORS, Lock, try_lock
from evgrade.store.grading import predictions
from evgrade.store.grading.new_predictions import NewPrediction
from evgrade.store.jobs import chunks, jobs, llm_jobs
from evgrade.store.jobs.chunks import Lease
from evgrade.store.models import registry
from evgrade.store.records import misses
from evgrade.wording import counted

_ASSISTANTS = 2  # one reads the next chunk, and one writes the last
_CHUNKS_AHEAD = 8  # of the one whose results are being taken
_POLL_SECONDS = 0.02


class _Foreground:
    """Does a job's steps. With `keep`, it holds graded chunks until their results are taken."""

    def __init__(self, runner: Runner, job: Job, progress: Progress, *, keep: bool) -> None:
        self._workspace, self._job, self._progress = runner.workspace, job, progress
        self._runner, runner.on_graded = runner, self._keep
        self._done = [job.total - job.pending]  # every thread appends
        self._stopping = threading.Event()
        self._keeping = keep
        self._kept: dict[int, Sequence[NewPrediction]] = {}  # by first position
        self.taken = 0

    def run(self) -> Iterator[Result]:
        """Do all steps, and meanwhile yield the results that are ready, in input order."""
        chunk_size = jobs.chunk_size(self._job.total, self._workspace.settings.chunk_size)
        if self._job.pending > chunk_size:
            helpers = count_helpers(self._job.pending)
            with ThreadPoolExecutor(_ASSISTANTS + helpers) as pool:
                assisting = [
                    pool.submit(self._assist, self._runner.step) for _ in range(_ASSISTANTS)
                ]
                assisting += [pool.submit(self._assist_by_helper) for _ in range(helpers)]
                try:
                    yield from self._run_all_steps()
                finally:
                    self._stopping.set()
            for assistant in assisting:
                assistant.result()
        yield from self._run_all_steps()  # an assistant's last chunk may have come back

    def _run_all_steps(self) -> Iterator[Result]:
        while True:
            self._progress.step("Grading", sum(self._done), self._job.total)
            if predicted := self._kept.pop(self.taken, None):
                first, self.taken = self.taken, self.taken + len(predicted)
                with self._workspace.transaction() as connection:
                    model = registry.get(connection, self._job.model_id)
                    span = first, self.taken - 1
                    page = predictions.page(connection, self._job.id, model, *span, predicted)
                yield from page
            elif not self._step(self._runner.step):
                return

    def _keep(self, lease: Lease, predicted: Sequence[NewPrediction]) -> None:
        """Hold a chunk whose results are whole and final. From any other on, they are read back."""
        whole = len(predicted) == lease.last - lease.first + 1
        final = not any(each.item.has_claim for each in predicted)
        self._keeping &= whole and final and len(self._kept) < 3 * _CHUNKS_AHEAD
        if self._keeping:
            self._kept[lease.first] = predicted

    def _assist_by_helper(self) -> None:
        with helper(self._workspace, self._keep if self._keeping else None) as step:
            self._assist(step)

    def _assist(self, step: Callable[[Lease], int]) -> None:
        """Take only grading steps, which are quick, so that Ctrl-C never waits for Entrez."""
        while not self._stopping.is_set():
            if self._keeping and len(self._kept) >= _CHUNKS_AHEAD:
                self._stopping.wait(_POLL_SECONDS)
            elif not self._step(step, only_queue=Queue.GRADE):
                return

    def _step(self, step: Callable[[Lease], int], only_queue: Queue | None = None) -> bool:
        with self._workspace.transaction() as connection:
            seconds = self._workspace.settings.lease_seconds
            lease = chunks.claim_from_job(connection, self._job.id, seconds, only_queue)
        if lease:
            self._done.append(step(lease))
        return lease is not None


def run_in_foreground(
    workspace: Workspace,
    job_id: int,
    progress: Progress = SILENT,
    *,
    again: bool = False,
    pairs_at_once: int = PAIRS_AT_ONCE,
    runner: Runner | None = None,
) -> Job:
    """Run a foreground job in this process, and give it as it then is. `again` retries it.

    If its claims need more than `pairs_at_once` new judgements, it is left to the workers.
    """
    with _running(workspace, job_id, progress):
        if again:
            reopen_job(workspace, job_id)
        runner = runner or Runner(workspace, progress)
        consume(_Foreground(runner, load_job(workspace, job_id), progress, keep=False).run())
        _check_claims(workspace, load_job(workspace, job_id), progress, pairs_at_once)
    return load_job(workspace, job_id)


def run_and_stream(
    runner: Runner, job_id: int, progress: Progress = SILENT
) -> Generator[Result, None, None]:
    """Run a new foreground job in this process, and yield its results as they are made."""
    workspace = runner.workspace
    with _running(workspace, job_id, progress):
        job = load_job(workspace, job_id)
        # Ratings are only read back from the store.
        foreground = _Foreground(runner, job, progress, keep=job.scale == SORT)
        yield from foreground.run()
        _check_claims(workspace, load_job(workspace, job_id), progress, PAIRS_AT_ONCE)
    yield from stream_results(workspace, load_job(workspace, job_id), foreground.taken)


@contextmanager
def _running(workspace: Workspace, job_id: int, progress: Progress) -> Iterator[None]:
    """Hold a foreground job's lock, and say how to go on if it is interrupted."""
    with try_lock(workspace.engine, Lock.FOREGROUND_JOB, job_id) as ours:
        if not ours:
            raise EvgradeError(f"Job {job_id} is still running in another process.")
        try:
            yield
        except (KeyboardInterrupt, GeneratorExit, SystemFault, *CONNECTION_ERRORS):
            progress.advise(Notice(f"Job {job_id} was interrupted.", Remedy.RETRY_JOB, job_id))
            raise


def _check_claims(workspace: Workspace, job: Job, progress: Progress, at_once: int) -> None:
    """Check a graded job's claims here, or hand it to the workers with an estimate."""
    if not job.claims_pending or job.status is JobStatus.CANCELLED:
        return
    with workspace.transaction() as connection:
        checker = get_reader(job.reader, job.reader_model).checker
        pairs = checks.count_new_pairs(connection, job.id, checker)
        if job.reader_model:
            at_once = pairs  # its cost was stated beforehand, and its budget holds
        if pairs > at_once:
            jobs.leave_to_workers(connection, job.id)
    if pairs > at_once:
        minutes = counted(math.ceil(pairs / PAIRS_A_SECOND / 60), "minute")
        left = (
            f"The grades are ready. Checking their claims against {pairs:,} abstracts takes about "
            f"{minutes} on one core, so that is left to the workers, as job {job.id}."
        )
        return progress.advise(Notice(left, Remedy.START_WORKER))
    runner, judged = Runner(workspace, progress), 0

    def count(more: int) -> None:
        nonlocal judged
        judged += more
        progress.step("Checking claims", min(judged, pairs), pairs)

    seconds = workspace.settings.lease_seconds
    while True:
        with workspace.transaction() as connection:
            lease = chunks.claim_from_job(connection, job.id, seconds, Queue.CLAIMS)
        if not lease:
            return
        runner.step(lease, count)


def load_job(workspace: Workspace, job_id: int) -> Job:
    with workspace.transaction() as connection:
        return jobs.get(connection, job_id)


def reopen_job(workspace: Workspace, job_id: int) -> None:
    """Queue a job's failed and cancelled items again."""
    with workspace.transaction() as connection:
        queue = registry.get(connection, jobs.get(connection, job_id).model_id).queue
        misses.forget_unreadable(connection, job_id)
        jobs.reopen(connection, job_id)
        llm_jobs.reopen(connection, job_id, workspace.settings.reader_model)
        jobs.cut_into_chunks(connection, job_id, queue, workspace.settings.chunk_size)
