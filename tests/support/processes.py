"""Real Redis, worker and scheduler processes, which end with the test."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import redis

from tests.support.shared import ROOT

EVGRADE = (sys.executable, "-m", "evgrade")


def until(condition, seconds=90):
    """Wait for something that must happen. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return outcome


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Service:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        self.port = free_port()
        self.broker_url = f"redis://127.0.0.1:{self.port}/0"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self._processes):
            self.kill(process)

    def start(self, *command, **environment):
        """With a home of its own, since workers share no disk."""
        name = f"process-{len(self._processes)}"
        own = {"EVGRADE_HOME": str(self._folder / name), "PYTHONPATH": str(ROOT)}
        with (self._folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                list(map(str, command)),
                env=os.environ | own | environment,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._processes.append(process)
        return process

    def kill(self, process):
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def start_redis(self):
        options = ("--bind", "127.0.0.1", "--port", self.port, "--save", "")
        self.redis = self.start("redis-server", *options)
        until(self.redis_answers)

    def redis_answers(self, password=None):
        client = redis.Redis("127.0.0.1", self.port, password=password, retry=None)
        with suppress(redis.ConnectionError), client:
            return client.ping()

    def worker(self, *options, **environment):
        return self.start(*EVGRADE, "worker", "--concurrency", 2, *options, **environment)

    def faulty_worker(self, **faults):
        """See tests.support.faults.faulty_app."""
        celery = (sys.executable, "-m", "celery", "-A", "tests.support.faults.faulty_app")
        name = f"faulty-{len(self._processes)}@%h"
        options = ("--concurrency", 2, "--hostname", name, "--without-mingle", "--loglevel", "INFO")
        return self.start(*celery, "worker", *options, **faults)

    def scheduler(self):
        return self.start(*EVGRADE, "scheduler")

    def logs(self):
        return "".join(path.read_text() for path in sorted(self._folder.glob("process-*.log")))
