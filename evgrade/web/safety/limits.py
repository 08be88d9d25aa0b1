"""How much a request may hold, and how many may come. docs/people.md states the same figures."""

import math
import re
import time

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

MEGABYTE = 1024 * 1024
BODY_MEGABYTES = 1
JSON_MEGABYTES = 16  # of a submission. It is held in memory, as a file is not
JSON_MARKS = 1_000_000  # its commas and opening brackets, each of which may cost 200 bytes
RECORDS_MEGABYTES = 10  # they are stored while the caller waits
FIELD_MEGABYTES = 4
FORM_FIELDS = 5000
FORM_FILES = 20
ADDRESS_BYTES = 8192
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # PostgreSQL stores neither


class RateLimit:
    """Refuses a caller's requests past so many a minute, in this process."""

    def __init__(self, most: int) -> None:
        self._limit = RateLimitItemPerMinute(most)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, caller: str) -> None:
        if not self._limiter.hit(self._limit, caller):
            ends = self._limiter.get_window_stats(self._limit, caller).reset_time
            most, seconds = self._limit.amount, max(math.ceil(ends - time.time()), 1)
            raise HTTPException(
                429,
                f"The limit is {most:,} requests a minute. Try again in {seconds} s.",
                {"Retry-After": str(seconds)},
            )


def with_limited_body(request: Request, megabytes: int) -> Request:
    """Give the request with a limit on its body, which is enforced as the body arrives."""
    refusal = HTTPException(413, f"What was sent is over the limit of {megabytes:,} MB.")
    left = megabytes * MEGABYTE
    if int(request.headers.get("content-length", 0)) > left:
        raise refusal

    async def receive() -> Message:
        nonlocal left
        message = await request.receive()
        if (left := left - len(message.get("body", b""))) < 0:
            raise refusal
        return message

    return Request(request.scope, receive)


def check_address(request: Request) -> None:
    if len(request.scope["raw_path"]) + len(request.scope["query_string"]) > ADDRESS_BYTES:
        raise HTTPException(414, f"The address is over the limit of {ADDRESS_BYTES:,} bytes.")
    values = (value for _, value in request.query_params.multi_items())
    if any(map(_NOT_TEXT.search, (request.scope["path"], *values))):
        raise HTTPException(400, "The address holds a character that is not text.")


def check_form(form: FormData) -> None:
    for name, value in form.multi_items():
        if _NOT_TEXT.search(value if isinstance(value, str) else value.filename or ""):
            raise HTTPException(400, f"The field {name[:50]!r} holds a character that is not text.")
