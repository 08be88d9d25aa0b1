"""When the nightly run is due."""

from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Connection

from evgrade.settings import Settings
from evgrade.store.jobs import nights

# A run that failed or died is tried again after this many leases.
_PAUSE_LEASES = 10


def latest_night(settings: Settings, now: datetime) -> date:
    """The local date on which the nightly time last came.

    Nights are told apart by date, so an hour that daylight saving skips or repeats changes nothing.
    """
    today = now.astimezone(settings.time_zone).date()
    starts = datetime.combine(today, settings.nightly_time, settings.time_zone)
    return today if now.timestamp() >= starts.timestamp() else today - timedelta(days=1)


def due_night(
    connection: Connection, settings: Settings, now: datetime | None = None
) -> date | None:
    """The date of the night whose run should start now, if there is one."""
    night = latest_night(settings, now or datetime.now(UTC))
    pause = _PAUSE_LEASES * settings.lease_seconds
    return night if nights.is_due(connection, night, pause) else None
