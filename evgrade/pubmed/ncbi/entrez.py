"""The client for NCBI's Entrez service, with its retries and limits."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import httpx
import tenacity

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.pubmed.ncbi.replies import TransientError, fetched_records, retry_after, search_result
from evgrade.pubmed.publication import BadRecord, Publication
from evgrade.pubmed.publication_status import NOTICE_TYPES
from evgrade.text_files import MEGABYTE

BATCH_SIZE = 200
DOI_BATCH_SIZE = 50
MAX_REPLY_BYTES = 128 * MEGABYTE
_TRIES_AT_A_BAD_RECORD = 3
_NO_RECORDS = b"<PubmedArticleSet/>"

T = TypeVar("T")
Form = Mapping[str, str | list[str]]  # a list repeats its field


class EntrezUnavailable(EvgradeError):
    """Entrez gave no valid reply in time. That says nothing about the records."""


class EntrezRefused(EvgradeError):
    """NCBI rejects the API key or blocks this machine, so trying again cannot help."""


class EntrezClient:
    """A client for Entrez that retries transient errors.

    `wait_turn` runs before every request. `patience` is the seconds that one call may take.
    """

    def __init__(
        self,
        base_url: str,
        *,
        api_key: str | None,
        email: str | None,
        wait_turn: Callable[[], None],
        patience: float = 40.0,
    ) -> None:
        url = _parse_entrez_url(base_url)
        self._http = httpx.Client(
            base_url=url.copy_with(username=None, password=None, userinfo=b""),  # URLs get logged
        )
        self._auth = (url.username, url.password) if url.userinfo else None
        identity = {"db": "pubmed", "retmode": "xml", "tool": "evgrade"}
        self._identity = identity | {
            name: value for name, value in (("email", email), ("api_key", api_key)) if value
        }
        self._wait_turn = wait_turn
        self._patience = patience
        self._not_before = 0.0  # Retry-After also binds the calls that follow

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def fetch(self, pmids: Iterable[int]) -> list[Publication | BadRecord]:
        """Fetch the records of at most BATCH_SIZE PMIDs. Those that PubMed lacks are left out."""
        return self._fetch(
            _distinct_within_limit(pmids, BATCH_SIZE), time.monotonic() + self._patience
        )

    def resolve_dois(self, dois: Iterable[str]) -> dict[str, Publication]:
        """Fetch, for at most DOI_BATCH_SIZE DOIs, the one paper that carries each."""
        wanted = _distinct_within_limit((doi.lower() for doi in dois), DOI_BATCH_SIZE)
        return (
            self._search_and_fetch_dois(wanted, time.monotonic() + self._patience) if wanted else {}
        )

    def ask(self, utility: str, form: Form, read: Callable[[bytes], T]) -> T:
        """Send a request until `read` parses its reply without raising TransientError.

        `utility` is such as "esearch.fcgi", or another service's whole URL, which gets no secret.
        """
        return self._ask_with_retries(utility, form, read, time.monotonic() + self._patience)

    def _fetch(self, pmids: Sequence[int], deadline: float) -> list[Publication | BadRecord]:
        tries = count(1)

        def read(body: bytes) -> list[Publication | BadRecord]:
            records = fetched_records(body, pmids)
            bad = next((each for each in records if isinstance(each, BadRecord)), None)
            if bad and next(tries) < _TRIES_AT_A_BAD_RECORD:
                raise TransientError(f"{bad.where}: {bad.problem}")
            return records

        form = {"id": ",".join(map(str, pmids))}
        return self._ask_with_retries("efetch.fcgi", form, read, deadline) if pmids else []

    def _search_and_fetch_dois(
        self, dois: Sequence[str], deadline: float
    ) -> dict[str, Publication]:
        form = {"term": " OR ".join(map(doi_term, dois)), "retmax": str(BATCH_SIZE)}
        read = partial(search_result, limit=BATCH_SIZE)
        found = self._ask_with_retries("esearch.fcgi", form, read, deadline)
        if found.count > BATCH_SIZE:
            if len(dois) == 1:
                return {}
            half = len(dois) // 2
            return self._search_and_fetch_dois(dois[:half], deadline) | self._search_and_fetch_dois(
                dois[half:], deadline
            )
        carriers = defaultdict(list)
        for record in self._fetch(list(dict.fromkeys(found.pmids)), deadline):
            if isinstance(record, Publication):
                carriers[record.doi].append(record)
        for doi, sharing in carriers.items():
            papers = [one for one in sharing if NOTICE_TYPES.isdisjoint(one.publication_types)]
            carriers[doi] = papers or sharing
        return {doi: carriers[doi][0] for doi in dois if len(carriers[doi]) == 1}

    def _ask_with_retries(
        self, utility: str, form: Form, read: Callable[[bytes], T], deadline: float
    ) -> T:
        step = self._patience / 160
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            wait=tenacity.wait_exponential(step, max=12 * step) + tenacity.wait_random(0, 2 * step),
            stop=lambda attempt: (
                max(self._not_before, time.monotonic() + attempt.upcoming_sleep) + step > deadline
            ),
            reraise=True,
        )
        try:
            return retrying(lambda: read(self._send_once(utility, form, deadline)))
        except TransientError as fault:
            cause = str(fault)
        # Raised out here so that no exception holding the request, and so the key, is chained.
        if key := self._identity.get("api_key"):
            cause = cause.replace(key, "[key]")
        raise EntrezUnavailable(
            f"Could not get records from PubMed at {self._http.base_url} ({cause}). Try again "
            "later, or have the network and that address checked.",
            remedy=Remedy.WORK_OFFLINE,
        )

    def _send_once(self, utility: str, form: Form, deadline: float) -> bytes:
        if self._not_before > deadline:
            raise TransientError("it asked for a longer pause")
        time.sleep(max(0.0, self._not_before - time.monotonic()))
        self._wait_turn()
        # A stall must leave time for more attempts, and a late turn must still get its chance.
        timeout = min(max(deadline - time.monotonic(), self._patience / 20), self._patience / 3)
        # Connecting gets less, as each of the host's addresses is given that long in turn.
        timeouts = httpx.Timeout(timeout, connect=min(timeout, self._patience / 8))
        try:
            with self._http.stream(
                **self._request_options(utility, form), timeout=timeouts
            ) as response:
                pause = retry_after(response.headers.get("Retry-After", ""))
                self._not_before = time.monotonic() + pause
                body = _read_body_within_limits(response, max(deadline, time.monotonic() + timeout))
        except httpx.HTTPError as error:
            raise TransientError(f"{type(error).__name__}: {error}"[:200]) from None
        if response.status_code == httpx.codes.OK:
            return body
        if response.is_redirect and "misuse" in response.headers.get("Location", "").lower():
            raise EntrezRefused(
                "NCBI has blocked this machine's address for too many requests, and asking again "
                "prolongs that. Write to info@ncbi.nlm.nih.gov, and set NCBI_API_KEY and "
                "NCBI_EMAIL.",
                remedy=Remedy.WORK_OFFLINE,
            )
        if response.is_client_error and b"api key invalid" in body.lower():
            raise EntrezRefused("PubMed rejects the API key. Correct NCBI_API_KEY, or unset it.")
        if response.status_code == httpx.codes.BAD_REQUEST and b"id list is empty" in body.lower():
            return _NO_RECORDS
        raise TransientError(f"HTTP status {response.status_code}")

    def _request_options(self, utility: str, form: Form) -> dict[str, Any]:
        if httpx.URL(utility).is_absolute_url:
            public = {name: self._identity[name] for name in {"tool", "email"} & {*self._identity}}
            return {"method": "GET", "url": utility, "params": {**public, **form}}
        # POST whatever the size, as it keeps the key out of the URL.
        return {
            "method": "POST",
            "url": utility,
            # ECitMatch's clients leave "|" as it is.
            "content": urlencode({**self._identity, **form}, doseq=True, safe="|"),
            "headers": {"Content-Type": "application/x-www-form-urlencoded"},
            "auth": self._auth,
        }


def doi_term(doi: str) -> str:
    """The search term for a DOI. A quotation mark in it would let the rest act as query syntax."""
    return '"{}"[doi]'.format(doi.replace('"', " "))


def _read_body_within_limits(response: httpx.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise TransientError(f"a reply over the limit of {MAX_REPLY_BYTES // MEGABYTE} MB")
        if time.monotonic() > deadline:
            raise TransientError("a reply that came too slowly")
    return bytes(body)


def _parse_entrez_url(text: str) -> httpx.URL:
    problem = "EVGRADE_ENTREZ_URL must be the http(s) address of the folder that holds efetch.fcgi."
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        raise InputError(problem) from None
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError(problem)
    return url


def _distinct_within_limit(wanted: Iterable[T], limit: int) -> list[T]:
    batch = list(dict.fromkeys(wanted))
    if len(batch) > limit:
        raise ValueError(f"One call takes at most {limit} identifiers, not {len(batch)}")
    return batch
