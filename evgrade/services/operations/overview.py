"""The running service at a glance."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from evgrade.domain.operations import Overview
from evgrade.services.jobs.schedule import latest_night
from evgrade.settings import Settings
from evgrade.store.operations import overview as stored

NIGHTS = 14


def overview(connection: Connection, settings: Settings) -> Overview:
    """Gather the state of the workers, the queues and the recent nightly runs."""
    nights, due = stored.nights(connection, NIGHTS), latest_night(settings, datetime.now(UTC))
    missed = None if nights and nights[0].night >= due else due
    return Overview(stored.workers(connection), stored.queues(connection), nights, missed)
