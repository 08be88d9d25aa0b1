"""Each worker sweeps too, so that one alone can finish a job that others left."""

import os
from typing import Any

from celery import bootsteps, signals

from evgrade.services.jobs import leases
from evgrade.services.jobs.broker import wake_workers
from evgrade.services.workspace import open_workspace

from .application import app, settings
from .tasks import FETCH_SLOTS, until_next_sweep


class Sweeper(bootsteps.StartStopStep):
    """Sweeps on a timer in the worker's main process, restarting whenever Redis comes back."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    _timer: Any = None

    def start(self, consumer: Any) -> None:
        self._sweep(consumer)
        self._timer = consumer.timer.call_repeatedly(
            settings.sweep_seconds, self._sweep, (consumer,)
        )

    def stop(self, consumer: Any) -> None:
        if self._timer:
            self._timer.cancel()

    def _sweep(self, consumer: Any) -> None:
        # Connected afresh each time, so that no child inherits a connection.
        with until_next_sweep(), open_workspace(settings) as workspace:
            queues = [queue.name for queue in consumer.task_consumer.queues]
            with workspace.transaction() as connection:
                leases.record_worker(connection, consumer.hostname, queues)
            leases.sweep(workspace)
            wake_workers(workspace, app)


@signals.worker_init.connect
def _note_fetch_slots(sender: Any, **_: Any) -> None:
    """Limit how many processes may wait for NCBI or a language model, to leave one for grading."""
    only_fetches = set(app.amqp.queues.consume_from) <= {"fetch", "reader"}
    os.environ[FETCH_SLOTS] = str(max(1, sender.concurrency - (not only_fetches)))


app.steps["consumer"].add(Sweeper)
