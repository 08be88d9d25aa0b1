"""When the nightly run is due."""

from datetime import UTC, date, datetime, timedelta

from evgrade.services.workspace import Workspace
from evgrade.settings import Settings
from evgrade.store import nights

# A run that failed or died is tried again after this many leases.
_PAUSE_LEASES = 10


def latest_night(settings: Settings, now: datetime) -> date:
    """The local date on which the nightly time last came.

    Nights are told apart by date, so an hour that daylight saving skips or repeats changes nothing.
    """
    today = now.astimezone(settings.time_zone).date()
    starts = datetime.combine(today, settings.nightly_time, settings.time_zone)
    return today if now.timestamp() >= starts.timestamp() else today - timedelta(days=1)


def due_night(workspace: Workspace, now: datetime | None = None) -> date | None:
    night = latest_night(workspace.settings, now or datetime.now(UTC))
    with workspace.engine.begin() as connection:
        pause = _PAUSE_LEASES * workspace.settings.lease_seconds
        return night if nights.is_due(connection, night, pause) else None
