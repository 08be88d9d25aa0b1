"""Starting workers, the scheduler, and the whole service on one machine."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.progress import Progress
from evgrade.services.queue.broker import QUEUES, local_socket, make_app, servable_queues
from evgrade.services.workspace import DatabaseUnavailable, open_workspace
from evgrade.settings import Settings

# -P keeps the working folder off the import path.
EVGRADE = (sys.executable, "-P", "-m", "evgrade")
_CELERY = (sys.executable, "-P", "-m", "celery", "--quiet", "-A", "evgrade.workers")
_LONGEST_SOCKET_PATH = 100


def become_worker(settings: Settings, concurrency: int | None, queues: Sequence[str]) -> NoReturn:
    queues = [name.strip() for given in queues for name in given.split(",")] or servable_queues()
    if unknown := set(queues) - set(QUEUES):
        raise InputError(f"There is no queue {min(unknown)!r}. Choose from {', '.join(QUEUES)}.")
    if set(queues) - set(servable_queues()):
        raise InputError("The queue torch needs evgrade's extra `transformer`.")
    # The processes already fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _become(
        settings,
        "worker",
        f"--hostname=evgrade-{os.getpid()}@%h",
        f"--concurrency={concurrency or max(2, os.cpu_count() or 1)}",
        f"--queues={','.join(queues)}",
        "--without-gossip",
        "--without-mingle",
    )


def become_scheduler(settings: Settings) -> NoReturn:
    _become(settings, "beat")


def serve(settings: Settings, concurrency: int | None, progress: Progress) -> None:
    """Run Redis, a worker and the scheduler until one of them stops or this process is told to."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_workspace(settings):
        pass
    children = []
    try:
        if not settings.broker_url:
            children.append(_start_redis(settings))
        sized = [f"--concurrency={concurrency}"] if concurrency else []
        for command in (["worker", *sized], ["scheduler"]):
            # A terminal's Ctrl-C must reach only us, so that they stop in order.
            children.append(subprocess.Popen([*EVGRADE, *command], start_new_session=True))
        progress.note("Serving. Ctrl-C stops the service.")
        while all(child.poll() is None for child in children):
            time.sleep(0.2)
        raise EvgradeError("A part of the service stopped. Its last words are above.")
    except KeyboardInterrupt:
        progress.note("Stopping.")
    finally:
        for child in reversed(children):
            child.terminate()
            child.wait()


def _start_redis(settings: Settings) -> subprocess.Popen[bytes]:
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise EvgradeError(
            "Redis was not found. Install it with `sudo apt-get install redis-server` or "
            "`brew install redis`, or set EVGRADE_BROKER_URL to a server."
        )
    address = local_socket(settings)
    if len(bytes(address)) > _LONGEST_SOCKET_PATH:
        raise InputError(f"{address} is too long for a socket. Set a shorter EVGRADE_HOME.")
    address.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with socket.socket(socket.AF_UNIX) as probe:
        if probe.connect_ex(str(address)) == 0:
            raise EvgradeError(
                f"The service is already running: its Redis answers at {address}.",
                remedy=Remedy.ADD_WORKER,
            )
    address.unlink(missing_ok=True)
    options = ("--port", "0", "--save", "", "--loglevel", "warning", "--unixsocket", address)
    redis = subprocess.Popen([program, *options], stdout=sys.stderr, start_new_session=True)
    while not address.exists() and redis.poll() is None:
        time.sleep(0.05)
    return redis


def _become(settings: Settings, *arguments: str) -> NoReturn:
    """Refuse a wrong set-up now. A server that is only away is waited for."""
    make_app(settings)
    if not settings.broker_url and not local_socket(settings).exists():
        raise InputError(
            "No Redis runs here, and EVGRADE_BROKER_URL names none.", remedy=Remedy.START_SERVICE
        )
    with suppress(DatabaseUnavailable), open_workspace(settings):
        pass
    os.execv(sys.executable, [*_CELERY, *arguments, "--loglevel=INFO"])
