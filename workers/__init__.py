"""The Celery app: `celery -A evgrade.workers`."""

from . import sweeper, tasks
from .application import app

__all__ = ["app", "sweeper", "tasks"]
