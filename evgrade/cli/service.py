"""The processes that run for long."""

import logging
from typing import Annotated

import typer

from evgrade.cli.common import workspace
from evgrade.cli.console import progress_display
from evgrade.domain.errors import EvgradeError
from evgrade.progress import SILENT, Progress

Concurrency = Annotated[
    int | None, typer.Option(min=1, max=512, help="Worker processes. By default one a core.")
]


def serve(concurrency: Concurrency = None) -> None:
    """Run the whole service on this machine: PostgreSQL, Redis, a worker and the scheduler."""
    from evgrade.services.queue import serving as processes
    from evgrade.settings import load_settings

    with progress_display() as progress:
        processes.serve(load_settings(), concurrency, progress)


def worker(
    concurrency: Concurrency = None,
    queues: Annotated[
        list[str] | None,
        typer.Option(
            "--queue", help="grade, features, fetch, train or torch. By default all that it can."
        ),
    ] = None,
) -> None:
    """Run a Celery worker."""
    from evgrade.services.queue import serving as processes
    from evgrade.settings import load_settings

    processes.become_worker(load_settings(), concurrency, queues or ())


def scheduler() -> None:
    """Run Celery beat, which has workers sweep up lost work and do the nightly run."""
    from evgrade.services.queue import serving as processes
    from evgrade.settings import load_settings

    processes.become_scheduler(load_settings())


def nightly(
    log_json: Annotated[bool, typer.Option("--log-json", help="Report as a worker does.")] = False,
) -> None:
    """Do tonight's refresh and retraining, unless that is done. Cron can call this."""
    if not log_json:
        with progress_display() as progress:
            summary = _run_nightly(progress)
        print(summary)
        return
    from evgrade.logs import log_as_json

    log_as_json(logging.WARNING)
    log = logging.getLogger("evgrade.nightly")
    log.setLevel(logging.INFO)
    try:
        log.info("%s", _run_nightly(SILENT))
    except EvgradeError as error:
        log.error("%s", error)
        raise typer.Exit(1) from None


def _run_nightly(progress: Progress) -> str:
    from evgrade.services.nightly.run import run_if_due

    with workspace() as opened:
        return run_if_due(opened, progress) or "No nightly run is due."
