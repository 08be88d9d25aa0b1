"""Redis only wakes workers up.

A message says that a queue has work; which chunk is decided in PostgreSQL when a worker claims it.
So a lost message costs a few seconds and a repeated one costs nothing.
"""

from importlib.util import find_spec
from pathlib import Path

from celery import Celery
from kombu import Connection, Queue
from kombu.exceptions import ChannelError, OperationalError
from redis import RedisError

from evgrade.domain import jobs
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.services.workspace import Workspace
from evgrade.settings import Settings
from evgrade.store.queue import chunks

QUEUES = tuple(queue.value for queue in jobs.Queue)
# Every finished step tops its queue up again, so this many keep any number of workers busy.
_MOST_WAITING = 64


class BrokerUnavailable(EvgradeError):
    pass


def local_socket(settings: Settings) -> Path:
    """Where the Redis of the one-machine service listens."""
    return settings.home / "redis" / "redis.sock"


def servable_queues() -> list[str]:
    return [queue for queue in QUEUES if queue != "torch" or find_spec("torch")]


def make_app(settings: Settings) -> Celery:
    if settings.broker_url:
        url = settings.broker_url.get_secret_value()
    else:
        url = f"redis+socket://{local_socket(settings)}"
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
    """Send a message for each ready chunk that has none waiting."""
    with workspace.transaction() as connection:
        ready = chunks.ready_by_queue(connection)
    if not ready:
        return
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
            for queue, count in ready.items():
                for _ in range(min(count, _MOST_WAITING) - _waiting(broker, queue)):
                    app.send_task(f"evgrade.{queue}", queue=queue, connection=broker, retry=False)
    except (OperationalError, RedisError, OSError) as error:
        raise BrokerUnavailable(f"Redis is not available: {error}") from None


def _waiting(broker: Connection, queue: str) -> int:
    try:
        return broker.default_channel.queue_declare(queue, passive=True).message_count
    except ChannelError:  # Redis keeps no empty list
        return 0


def _check(url: str) -> None:
    try:
        if url.startswith(("redis://", "rediss://", "redis+socket://")) and Connection(url):
            return
    except ValueError:
        pass  # its message may quote the password
    raise InputError("EVGRADE_BROKER_URL must look like redis://:PASSWORD@HOST:6379/0.")
