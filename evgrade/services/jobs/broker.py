"""The Celery app, and the messages that wake workers up.

A message says that a queue has work; which chunk is decided in PostgreSQL when a worker claims it.
So a lost message costs a few seconds and a repeated one costs nothing.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from urllib.parse import parse_qs, urlencode

from celery import Celery
from kombu import Connection, Queue
from kombu.exceptions import ChannelError, OperationalError
from redis import RedisError

from evgrade.domain import jobs
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.runtime import private_redis
from evgrade.services.workspace import Workspace
from evgrade.settings import Settings
from evgrade.store.findings import llm_requests
from evgrade.store.grading import uploads
from evgrade.store.jobs import chunks, deferred_requests

QUEUES = tuple(queue.value for queue in jobs.Queue)
# Every finished step tops its queue up again, so this many keep any number of workers busy.
_MOST_WAITING = 64
_CERTIFICATE_CHECKS = re.compile("required|optional|none|CERT_(REQUIRED|OPTIONAL|NONE)")


class BrokerUnavailable(EvgradeError):
    """Redis cannot be reached just now."""

    pass


class BrokerRefused(EvgradeError):
    """Redis refused the password or is not trusted, so trying again will not help."""


def servable_queues() -> list[str]:
    """The queues that this installation can serve: `torch` needs that library."""
    return [queue for queue in QUEUES if queue != "torch" or find_spec("torch")]


def make_app(settings: Settings) -> Celery:
    if settings.broker_url:
        url = settings.broker_url.get_secret_value()
    else:
        url = f"redis+socket://{private_redis.address(settings.home)}"
    url = _checking_certificate(url)
    _check(url)
    app = Celery("evgrade", broker=url, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_connect_timeout": 3, "socket_timeout": 10},
        task_acks_late=True,
        task_default_queue="grade",
        task_ignore_result=True,
        task_queues=[Queue(name, routing_key=name) for name in servable_queues()],
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_prefetch_count_reduction=False,
        worker_prefetch_multiplier=1,
        worker_proc_alive_timeout=30,
    )
    return app


def wake_workers(workspace: Workspace, app: Celery) -> None:
    """Send a message for each ready chunk or request that has none waiting."""
    with workspace.transaction() as connection:
        ready = chunks.ready_by_queue(connection)
        if searches := uploads.count_searching(connection):
            ready[jobs.Queue.FETCH.value] = ready.get(jobs.Queue.FETCH, 0) + searches
        if checks := llm_requests.count_waiting_checks(connection):
            ready[jobs.Queue.READER.value] = ready.get(jobs.Queue.READER, 0) + checks
        for queue, count in deferred_requests.ready_by_queue(connection).items():
            ready[queue] = ready.get(queue, 0) + count
    if not ready:
        return
    with _connected(app) as broker:
        for queue, count in ready.items():
            for _ in range(min(count, _MOST_WAITING) - _waiting(broker, queue)):
                app.send_task(f"evgrade.{queue}", queue=queue, connection=broker, retry=False)


def check_login(app: Celery) -> None:
    """Raise if Redis refuses the password or certificate, which Celery would try for ever."""
    with suppress(BrokerUnavailable), _connected(app):
        pass


@contextmanager
def _connected(app: Celery) -> Iterator[Connection]:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            yield broker
    except (OperationalError, RedisError, OSError) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise BrokerRefused(
                f"Redis's certificate is not trusted: {error} If your own authority signed it, "
                "add ?ssl_ca_certs=FILE to EVGRADE_BROKER_URL."
            ) from None
        if re.search("password|authenticat", str(error), re.IGNORECASE):
            raise BrokerRefused("Redis refused the password. Check EVGRADE_BROKER_URL.") from None
        raise BrokerUnavailable(f"Redis is not available: {error}") from None


def _waiting(broker: Connection, queue: str) -> int:
    """Count the messages that wait on a queue."""
    try:
        return broker.default_channel.queue_declare(queue, passive=True).message_count
    except ChannelError:  # Redis keeps no empty list
        return 0


def _checking_certificate(url: str) -> str:
    """Make a rediss:// address check the certificate, which Celery by default does not."""
    if not url.startswith("rediss://"):
        return url
    address, _, query = url.partition("?")
    options = {name: values[-1] for name, values in parse_qs(query).items()}
    check = options.setdefault("ssl_cert_reqs", "required")
    if not _CERTIFICATE_CHECKS.fullmatch(check):
        raise InputError("ssl_cert_reqs in EVGRADE_BROKER_URL is required, optional or none.")
    options.setdefault("ssl_check_hostname", str(not check.lower().endswith("none")))
    return f"{address}?{urlencode(options)}"


def _check(url: str) -> None:
    """Raise unless the address is one of Redis."""
    try:
        if url.startswith(("redis://", "rediss://", "redis+socket://")) and Connection(url):
            return
    except (KeyError, ValueError):
        pass  # its message may quote the password
    raise InputError("EVGRADE_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0.")
