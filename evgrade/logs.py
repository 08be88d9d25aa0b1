"""Structured logs: one JSON object a line, on standard error."""

import logging

from structlog import contextvars, processors, stdlib
from structlog.typing import EventDict


def log_as_json(level: int = logging.INFO) -> None:
    """Write all logging as JSON, with the fields that `bound_contextvars` has set."""
    steps = [
        processors.TimeStamper("iso", key="time"),
        stdlib.add_log_level,
        stdlib.add_logger_name,
        _add_pid,
        contextvars.merge_contextvars,
        stdlib.ExtraAdder(["job_id", "chunk", "items"]),
        processors.format_exc_info,
        stdlib.ProcessorFormatter.remove_processors_meta,
        processors.EventRenamer("message"),
        processors.JSONRenderer(default=str),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(stdlib.ProcessorFormatter(processors=steps))  # type: ignore[arg-type]
    logging.basicConfig(level=level, handlers=[handler], force=True)
    logging.captureWarnings(True)


def _add_pid(_logger: object, _method: str, line: EventDict) -> EventDict:
    return {**line, "pid": line["_record"].process}
