"""Sending questions to the operator's language model: each once, and within the stated limits."""

import math
import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from typing import Generic, NamedTuple, TypeVar

from evgrade.readers.llm.client import (
    BadAnswer,
    ChatClient,
    EndpointRefused,
    EndpointUnavailable,
    ReaderError,
    with_patience,
)
from evgrade.readers.llm.questions import Question
from evgrade.readers.llm.reader import LlmReader
from evgrade.services.workspace import Workspace
from evgrade.settings import NO_READER
from evgrade.store.findings import llm_requests
from evgrade.store.findings.llm_requests import Request
from evgrade.store.jobs import jobs, llm_jobs
from evgrade.store.jobs.chunks import Lease

Key = TypeVar("Key")
Value = TypeVar("Value")
_POLL_SECONDS = 0.2


class Outcomes(NamedTuple, Generic[Key, Value]):
    done: dict[Key, Value]
    errors: dict[Key, str]
    postponed: bool  # the rest must wait, so the caller hands its chunk back


class _Postponed(Exception):
    """Nothing more may be sent in this step."""


class ModelSession:
    """One step's requests, for a job's chunk or, without a lease, for a check.

    This is the only code that sends anything. It holds no transaction while it waits.
    """

    def __init__(
        self, workspace: Workspace, lease: Lease | None = None, deadline: float = math.inf
    ) -> None:
        self._workspace, self._settings, self._lease = workspace, workspace.settings, lease
        self._deadline = deadline
        self._model = (lease.reader_model if lease else self._settings.reader_model) or ""
        self._postponed = threading.Event()
        self._client: ChatClient | None = None
        self._replied_at = -math.inf
        self._costs: list[int] = []
        self.reader = LlmReader(self._model, self.ask)
        self.error: str | None = None  # that no request could get past

    @property
    def tokens(self) -> int:
        return sum(self._costs)

    def run(
        self,
        work: Callable[[Key], Value],
        keys: Collection[Key],
        on_done: Callable[[int], None] = lambda count: None,
    ) -> Outcomes[Key, Value]:
        """Do `work`, which may ask the model, for several keys at a time."""

        def attempt(key: Key) -> Value:
            if self._postponed.is_set():
                raise _Postponed
            return work(key)

        done, errors, postponed = {}, {}, False
        settings, pool = self._settings, ThreadPoolExecutor(self._settings.reader_concurrency)
        self._client = ChatClient(
            settings.reader_address or "",
            self._model,
            settings.reader_key.get_secret_value() if settings.reader_key else None,
            timeout=settings.reader_timeout_seconds,
            answer_tokens=settings.reader_answer_tokens,
        )
        with closing(self._client), pool:
            try:
                futures = {pool.submit(attempt, key): key for key in keys}
                for future in as_completed(futures):
                    try:
                        done[futures[future]] = future.result()
                    except ReaderError as error:
                        errors[futures[future]] = str(error)
                    except _Postponed:
                        self._postponed.set()
                        postponed = True
                    on_done(len(done) + len(errors))
            finally:
                self._postponed.set()  # after Ctrl-C, only what was sent is waited for
        return Outcomes(done, errors, postponed)

    def ask(self, question: Question) -> str:
        """Give the stored answer, or else the model's. An outage is waited out for a while."""
        began = time.monotonic()
        try:
            return with_patience(
                lambda: self._once(question), self._settings.reader_patience_seconds
            )
        except (EndpointRefused, EndpointUnavailable) as error:
            # If others were answered meanwhile, the fault lies with this record alone.
            alone = isinstance(error, EndpointUnavailable) and self._replied_at > began
            if not (alone or self.error):
                self.error = str(error)
                if self._lease:
                    with self._workspace.transaction() as connection:
                        llm_jobs.stop(connection, self._lease.job_id, self.error)
            raise

    def _once(self, question: Question) -> str:
        assert self._client
        job_id = self._lease.job_id if self._lease else None
        request = Request(job_id, self._client.url, self._model, question.digest, question.wording)
        while (turn := self._take_turn(request, self._client.most_tokens(question))) is None:
            time.sleep(_POLL_SECONDS)
        if isinstance(turn, str):
            return turn
        answer, problem, tokens = None, None, 0
        try:
            answer, tokens = self._client.ask(question)
            self._replied_at = time.monotonic()
            return answer
        except ReaderError as error:
            problem, tokens = str(error) if isinstance(error, BadAnswer) else None, error.tokens
            raise
        finally:
            self._costs.append(tokens)
            with self._workspace.transaction() as connection:
                llm_requests.finish(connection, turn, tokens, answer, problem)

    def _take_turn(self, request: Request, tokens: int) -> str | int | None:
        """Give the stored answer, or the id of a request that may be sent now, or None to wait."""
        settings, lease = self._settings, self._lease
        with self._workspace.transaction() as connection:
            load = llm_requests.lock_load(connection, request)
            state = llm_jobs.ReaderState(False, None, False)
            if lease:  # a check always asks afresh
                answer, problem = llm_requests.earlier(connection, request)
                if answer:
                    return answer
                if problem:
                    raise BadAnswer(problem)
                state = llm_jobs.state(connection, lease.job_id)
            if problem := self.error or state.error or self._misconfiguration():
                raise EndpointRefused(problem)
            busy = load.same_is_open or load.open >= settings.reader_concurrency
            out_of_time = time.monotonic() > self._deadline and (busy or self._costs)
            if state.cancelled or out_of_time or self._postponed.is_set():
                raise _Postponed
            left = settings.reader_daily_tokens - load.tokens_today
            if lease and self._workspace.serves_pages:
                jobs.leave_to_workers(connection, lease.job_id)
            elif tokens > left + load.open_tokens:
                if not lease or lease.foreground or tokens > settings.reader_daily_tokens:
                    raise EndpointRefused(
                        f"Today's budget of {settings.reader_daily_tokens:,} tokens for the "
                        "language model allows no more requests. It starts afresh at midnight "
                        "UTC, and EVGRADE_READER_DAILY_TOKENS sets it."
                    )
                llm_jobs.pause_until_tomorrow(connection, lease.job_id)
            elif busy or tokens > left:
                return None
            else:
                seconds = 2 * settings.reader_timeout_seconds + 60
                return llm_requests.begin(connection, request, tokens, seconds)
        raise _Postponed

    def _misconfiguration(self) -> str | None:
        if not self._settings.reader_address:
            return NO_READER
        if self._settings.reader_model != self._model:
            return f"The job began with {self._model}, which is no longer EVGRADE_READER_MODEL."
        return None
