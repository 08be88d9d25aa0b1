"""Starting workers, the scheduler, and the whole service on one machine."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NoReturn

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.progress import Progress
from evgrade.runtime import private_redis
from evgrade.runtime.child_processes import EVGRADE, Children, interrupt_on_termination
from evgrade.services.errors import DatabaseUnavailable, translating_errors
from evgrade.services.jobs.broker import QUEUES, check_login, make_app, servable_queues
from evgrade.services.workspace import open_workspace
from evgrade.settings import Settings

_CELERY = (sys.executable, "-P", "-m", "evgrade.workers", "--quiet", "-A", "evgrade.workers")


def exec_worker(settings: Settings, concurrency: int | None, queues: Sequence[str]) -> NoReturn:
    """Replace this process with a Celery worker for these queues."""
    queues = [name.strip() for given in queues for name in given.split(",")] or servable_queues()
    if unknown := set(queues) - set(QUEUES):
        raise InputError(f"There is no queue {min(unknown)!r}. Choose from {', '.join(QUEUES)}.")
    if "features" in queues and "claims" not in queues:
        queues.append("claims")  # a worker that reads studies also reads them beside a claim
    if set(queues) - set(servable_queues()):
        raise InputError("The queue torch needs evgrade's extra `transformer`.")
    # The processes already fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _exec_celery(
        settings,
        "worker",
        f"--hostname=evgrade-{os.getpid()}@%h",
        f"--concurrency={concurrency or max(2, os.cpu_count() or 1)}",
        f"--queues={','.join(queues)}",
        "--without-gossip",
        "--without-mingle",
    )


def exec_scheduler(settings: Settings) -> NoReturn:
    """Replace this process with Celery's scheduler."""
    with translating_errors(settings.home):
        settings.home.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=settings.home).close()  # it shows signs of life there
    _exec_celery(settings, "beat")


def serve(settings: Settings, concurrency: int | None, progress: Progress) -> None:
    """Run Redis, a worker and the scheduler until one of them stops or this process is told to."""
    interrupt_on_termination()
    with open_workspace(settings):
        pass
    sized = [f"--concurrency={concurrency}"] if concurrency else []
    commands = [
        ["worker", *sized],
        ["scheduler"],
    ]
    with translating_errors(settings.home), Children() as children:
        try:
            if not settings.broker_url:
                private_redis.start(settings.home, children)
            for command in commands:
                children.start([*EVGRADE, *command])
            progress.note("Serving. Ctrl-C stops the service.")
            children.wait_until_one_ends()
            log = private_redis.log_file(settings.home)
            where = "above" if settings.broker_url else f"above, or if it was Redis in {log}"
            raise EvgradeError(f"A part of the service stopped. Its last words are {where}.")
        except KeyboardInterrupt:
            with suppress(OSError):  # the terminal may be gone
                progress.note("Stopping.")


def _exec_celery(settings: Settings, *arguments: str) -> NoReturn:
    """Check the set-up, then replace this process with Celery."""
    with make_app(settings) as app:
        if not settings.broker_url and not private_redis.is_running(settings.home):
            raise InputError(
                "No Redis runs here, and EVGRADE_BROKER_URL names none.",
                remedy=Remedy.START_SERVICE,
            )
        check_login(app)
    with suppress(DatabaseUnavailable), open_workspace(settings):
        pass
    os.execv(sys.executable, [*_CELERY, *arguments, "--loglevel=INFO"])
