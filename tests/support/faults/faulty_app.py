"""The real Celery app, with faults that the environment switches on.

HOLD_AT=position: the first process to grade that item writes its id to `held`, and waits there
until `released` exists. RAISE_AT and CRASH_AT: that item always raises, or kills its process.
TWICE=1: every message is delivered twice.
"""

import os
import signal
import time
from pathlib import Path

from kombu.transport.redis import Channel

from evgrade.services.grading.engine import GradingEngine
from evgrade.workers import app

__all__ = ["app"]
_grade, _put = GradingEngine.grade, Channel._put


def grade(self, items, *arguments, **options):
    positions = {str(item.position) for item in items}
    if os.environ.get("HOLD_AT") in positions and not Path("held").exists():
        Path("holding").write_text(str(os.getpid()))
        Path("holding").rename("held")
        while not Path("released").exists():
            time.sleep(0.02)
    if os.environ.get("RAISE_AT") in positions:
        raise ValueError("poisoned")
    if os.environ.get("CRASH_AT") in positions:
        os.kill(os.getpid(), signal.SIGKILL)
    return _grade(self, items, *arguments, **options)


def put_twice(self, *arguments, **options):
    _put(self, *arguments, **options)
    _put(self, *arguments, **options)


GradingEngine.grade = grade
if os.environ.get("TWICE"):
    Channel._put = put_twice
