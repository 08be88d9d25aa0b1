"""The app, its schedule and its logs."""

import gc
import logging
from typing import Any

from celery import signals

from evgrade.logs import log_as_json
from evgrade.services.jobs.broker import make_app
from evgrade.settings import load_settings

gc.set_threshold(200_000)  # as in the command, and for the same reason
settings = load_settings()
app = make_app(settings)
app.set_default()

# Beat only ticks, and keeps no state: the database decides what is due.
_TICK_SECONDS = settings.lease_seconds / 2
app.conf.beat_scheduler = "celery.beat:Scheduler"
app.conf.beat_schedule = {
    name: {
        "task": f"evgrade.{name}",
        "schedule": _TICK_SECONDS,
        "options": {"queue": queue, "expires": 20 * _TICK_SECONDS},
    }
    for name, queue in (("sweep", "grade"), ("nightly", "train"))
}


@signals.celeryd_init.connect  # comes first, and catches the warnings of a worker's start
@signals.setup_logging.connect
def _set_up_logging(loglevel: int | None = None, **_: Any) -> None:
    log_as_json(loglevel or logging.INFO)
    if loglevel != logging.DEBUG:
        # These write a line for every message and tick, and know nothing of jobs.
        for name in ("celery.app.trace", "celery.worker.strategy", "celery.beat", "httpx"):
            logging.getLogger(name).setLevel(logging.WARNING)


@signals.beat_init.connect
def _show_signs_of_life(**_: Any) -> None:
    """Touch a file at each of the scheduler's ticks, for a health check to look at."""
    settings.home.mkdir(parents=True, exist_ok=True)
    tick = settings.home / "scheduler.tick"
    signals.after_task_publish.connect(lambda **_: tick.touch(), weak=False)
