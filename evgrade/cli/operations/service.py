"""The commands that run the service: `serve`, `web`, `worker`, `scheduler` and `nightly`."""

import logging
import time
from contextlib import suppress
from typing import Annotated

import typer

from evgrade.cli.common import text_option, workspace
from evgrade.cli.console import progress_display
from evgrade.domain.errors import EvgradeError
from evgrade.domain.jobs import Queue
from evgrade.progress import SILENT, Progress

Concurrency = Annotated[
    int | None, typer.Option(min=1, max=512, help="Worker processes. By default one a core.")
]
Host = Annotated[
    str, text_option(help="Where the web app listens. By default on this machine alone.")
]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help="The web app's port. By default 8642; 0 takes a free one."),
]


def serve(concurrency: Concurrency = None, host: Host = "127.0.0.1", port: Port = None) -> None:
    """Run the whole service here: the web app, PostgreSQL, Redis, a worker and the scheduler."""
    from evgrade.logs import log_as_json
    from evgrade.services.jobs import serving as processes
    from evgrade.settings import load_settings
    from evgrade.web import server

    settings = load_settings()
    log_as_json(logging.WARNING)
    with progress_display() as progress:
        listener = (
            server.listen_where_free(host, progress) if port is None else server.listen(host, port)
        )
        with listener, server.running(settings, listener, host, progress):
            processes.serve(settings, concurrency, progress)


def web(host: Host = "127.0.0.1", port: Port = None) -> None:
    """Run the web app and the API alone. Any number can share one database."""
    from evgrade.logs import log_as_json
    from evgrade.runtime.child_processes import interrupt_on_termination
    from evgrade.settings import load_settings
    from evgrade.web import links, server

    settings = load_settings()
    log_as_json(logging.WARNING)
    interrupt_on_termination()
    with (
        suppress(KeyboardInterrupt),
        progress_display() as progress,
        server.listen(host, links.DEFAULT_PORT if port is None else port) as listener,
        server.running(settings, listener, host, progress) as thread,
    ):
        while thread.is_alive():
            time.sleep(0.5)  # an interrupted join would leave the thread marked as ended
        raise EvgradeError("The web app stopped. Its last words are above.")


def worker(
    concurrency: Concurrency = None,
    queues: Annotated[
        list[str] | None,
        typer.Option(
            "--queue",
            help=f"One of: {', '.join(Queue)}. By default all that it can serve. May be repeated.",
            autocompletion=lambda: list(map(str, Queue)),
        ),
    ] = None,
) -> None:
    """Run a Celery worker."""
    from evgrade.services.jobs import serving as processes
    from evgrade.settings import load_settings

    processes.exec_worker(load_settings(), concurrency, queues or ())


def scheduler() -> None:
    """Run Celery beat, which has workers sweep up lost work and do the nightly run."""
    from evgrade.services.jobs import serving as processes
    from evgrade.settings import load_settings

    processes.exec_scheduler(load_settings())


def nightly(
    log_json: Annotated[
        bool, typer.Option("--log-json", help="Log lines of JSON, as a worker does.")
    ] = False,
) -> None:
    """Do the nightly run if it is due: mirror, refresh, watches and retraining. For cron."""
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
    from evgrade.services.jobs.nightly import run_if_due

    with workspace() as opened:
        return run_if_due(opened, progress) or "No nightly run is due."
