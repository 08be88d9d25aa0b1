"""Letting a decision give up on a locked item, so that its caller can wait more cheaply."""

from contextvars import ContextVar

# Set by a caller that can wait without a thread or a connection, and then start again.
RETRIES_WHEN_BUSY = ContextVar("retries_when_busy", default=False)


class ItemBusy(Exception):
    """Another transaction holds the item. Nothing was written."""
