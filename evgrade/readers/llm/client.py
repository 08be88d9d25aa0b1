"""A client for the OpenAI-compatible chat API, which accepts only whole and valid answers."""

import random
import re
import ssl
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec
import pydantic
import tenacity

from evgrade.domain.errors import EvgradeError
from evgrade.pubmed.ncbi.replies import retry_after
from evgrade.readers.llm.questions import ANSWERS, Question
from evgrade.text_files import MEGABYTE
from evgrade.wording import clipped

T = TypeVar("T")
LONGEST_MESSAGE = 40_000  # characters; four times PubMed's longest abstracts
_LARGEST_REPLY = 4 * MEGABYTE
_CONNECT_SECONDS = 10
# Medical prose has 4 to 5 characters a token. A server that counts far fewer has cut the prompt.
_FEWEST_CHARACTERS_A_TOKEN, _MOST_CHARACTERS_A_TOKEN = 3, 6
_PASSING = frozenset({408, 409, 429})
_TOO_LONG = re.compile(r"context.{0,12}(size|length|window)|too long", re.IGNORECASE)
_FENCE = re.compile(r"\A```(?:json)?|```\Z")
_LARGER_CONTEXT = "Give the model a context of 8,192 tokens or more (in Ollama, num_ctx)."


class ReaderError(EvgradeError):
    """A request gave no usable answer. `tokens` is what it may have cost."""

    def __init__(self, message: str, tokens: int = 0) -> None:
        super().__init__(message)
        self.tokens = tokens


class BadAnswer(ReaderError):
    """This record's answer cannot be used. Other records' may be."""


class EndpointRefused(ReaderError):
    """The address, key, model or account is wrong, so no request can succeed."""


class EndpointUnavailable(ReaderError):
    """The server is away or busy, and may have asked for a `pause` in seconds."""

    pause = 0.0


class Reply(NamedTuple):
    answer: str  # JSON that fits the question's schema
    tokens: int


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


class ChatClient:
    """Asks one model at one address. Threads may share it."""

    def __init__(
        self, url: str, model: str, key: str | None, *, timeout: float, answer_tokens: int
    ) -> None:
        self.url, self.model = url, model
        self._key, self._timeout, self._answer_tokens = key, timeout, answer_tokens
        self._options: dict[str, Any] = {
            "max_tokens": answer_tokens,  # the only cap that Ollama obeys
            "temperature": 0,
            "store": False,
        }
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            verify=ssl.create_default_context(),
            trust_env=False,  # no proxy or .netrc of another program's sees a record or the key
        )

    def close(self) -> None:
        self._http.close()

    def most_tokens(self, question: Question) -> int:
        """The most that a request can cost, which the budget holds back until it is answered."""
        return _characters(question) // _FEWEST_CHARACTERS_A_TOKEN + self._answer_tokens

    def ask(self, question: Question) -> Reply:
        """Send one question. Raise a ReaderError unless the answer is whole and valid."""
        if len(question.message) > LONGEST_MESSAGE:
            raise BadAnswer(f"The record is over {LONGEST_MESSAGE:,} characters, and was not sent.")
        while True:
            options = self._options
            response, body = self._post(question, options)
            if response.is_success:
                return self._reply(question, body)
            error = _error_of(body)
            if response.status_code != 400 or not (accepted := _without_rejected(options, error)):
                raise self._failure(response, error)
            self._options = accepted

    def _post(self, question: Question, options: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        request = options | {
            "model": self.model,
            "messages": [
                {"role": "system", "content": question.instructions},
                {"role": "user", "content": question.message},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": question.kind, "strict": True, "schema": question.schema},
            },
        }
        deadline, body, tokens = time.monotonic() + self._timeout, bytearray(), 0
        try:
            with self._http.stream("POST", "chat/completions", json=request) as response:
                for part in response.iter_bytes():
                    body += part
                    if len(body) > _LARGEST_REPLY:
                        raise BadAnswer("The model's reply was too large.", self._answer_tokens)
                    if time.monotonic() > deadline:  # a server that trickles never times out
                        raise httpx.ReadTimeout("")
                return response, bytes(body)
        except httpx.ReadTimeout:
            cause, tokens = f"no answer in {self._timeout:g} seconds", self.most_tokens(question)
        except httpx.HTTPError as error:
            cause = self._quoted(str(error) or type(error).__name__)
        # Raised out here so that no exception holding the request, and so the key, is chained.
        raise self._unavailable(cause, tokens)

    def _reply(self, question: Question, body: bytes) -> Reply:
        try:
            completion = msgspec.json.decode(body, type=_Completion)
            choice = completion.choices[0]
        except (ValueError, IndexError):
            raise self._unavailable("its reply is not a chat completion") from None
        usage, most = completion.usage or _Usage(), self.most_tokens(question)
        read, written = usage.prompt_tokens or 0, usage.completion_tokens or 0
        tokens = min(read + max(written, 0), 100 * most) if read > 0 else most
        if 0 < read * _MOST_CHARACTERS_A_TOKEN < _characters(question):
            problem = f"The server cut the prompt to {read:,} tokens. {_LARGER_CONTEXT}"
        elif choice.message.refusal or choice.finish_reason == "content_filter":
            problem = "The model refused to answer."
        elif choice.finish_reason != "stop":
            problem = (
                "The model's answer was cut short. Raise EVGRADE_READER_ANSWER_TOKENS, or the "
                "model's context."
            )
        else:
            text = (choice.message.content or "").strip()
            if not text.startswith("{"):
                text = _FENCE.sub("", text.rpartition("</think>")[2].strip())
            with suppress(pydantic.ValidationError):
                answer = ANSWERS[question.kind].model_validate_json(text)
                return Reply(answer.model_dump_json(), tokens)
            problem = "The model's answer is not valid JSON of the schema that was asked for."
        raise BadAnswer(problem, tokens)

    def _failure(self, response: httpx.Response, error: dict[str, Any]) -> ReaderError:
        status, text = response.status_code, " ".join(map(str, error.values()))
        said = f"HTTP {status}" + (f": {self._quoted(error['message'])}" * bool(error["message"]))
        where = f"The language model at {self.url}"
        if status in (401, 403):  # such a message may quote a part of the key
            return EndpointRefused(f"{where} refused the key. Check EVGRADE_READER_KEY.")
        if "insufficient_quota" in text:
            return EndpointRefused(f"{where} says that the account's quota is used up.")
        if status == 413 or (status == 400 and _TOO_LONG.search(text)):
            return BadAnswer(f"The record is too long for the model. {_LARGER_CONTEXT}")
        if status == 400 and "content_filter" in text:
            return BadAnswer("The model refused to answer.")
        if status in _PASSING or response.is_server_error:
            failure = self._unavailable(said)
            milliseconds = response.headers.get("retry-after-ms", "")
            seconds = retry_after(response.headers.get("retry-after", ""))
            failure.pause = float(milliseconds) / 1000 if milliseconds.isdecimal() else seconds
            return failure
        return EndpointRefused(
            f"{where} refused the request ({said}). Check EVGRADE_READER_URL, which ends in /v1, "
            "and EVGRADE_READER_MODEL."
        )

    def _unavailable(self, cause: str, tokens: int = 0) -> EndpointUnavailable:
        message = f"The language model at {self.url} is not available ({cause})."
        return EndpointUnavailable(message, tokens)

    def _quoted(self, text: object) -> str:
        """A server's words as one short, printable line without the key."""
        line = str(text).replace(self._key, "[key]") if self._key else str(text)
        return clipped(" ".join("".join(filter(str.isprintable, line[:2000])).split()), 200)


def with_patience(request: Callable[[], T], seconds: float) -> T:
    """Repeat a request while the server is unavailable, until `seconds` after its first failure."""
    first_failure: list[float] = []

    def pause(attempt: tenacity.RetryCallState) -> float:
        first_failure.append(time.monotonic())
        asked = getattr(attempt.outcome and attempt.outcome.exception(), "pause", 0.0)
        own = min(seconds / 240 * 2.0 ** min(attempt.attempt_number, 6), seconds / 8)
        return max(asked, own * random.uniform(0.5, 1))

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(EndpointUnavailable),
        wait=pause,
        stop=lambda at: time.monotonic() + at.upcoming_sleep > first_failure[0] + seconds,
        reraise=True,
    )(request)


def _characters(question: Question) -> int:
    return len(question.instructions) + len(question.message)


def _error_of(body: bytes) -> dict[str, Any]:
    """The fields of an error reply, which servers nest in different ways."""
    with suppress(ValueError, RecursionError):
        match msgspec.json.decode(body):
            case {"error": dict(error)}:
                return {"message": ""} | error
            case {"error": str(message)} | {"message": str(message)} | {"detail": str(message)}:
                return {"message": message}
    return {"message": ""}


def _without_rejected(options: dict[str, Any], error: dict[str, Any]) -> dict[str, Any] | None:
    """The options less one that the model does not support, as newer OpenAI models say."""
    message = str(error["message"])
    for name, value in options.items():
        named = error.get("param") == name or f"'{name}'" in message
        if named and name != "max_completion_tokens" and re.search("(?i)support|unknown", message):
            kept = {key: each for key, each in options.items() if key != name}
            return kept | ({"max_completion_tokens": value} if name == "max_tokens" else {})
    return None
