"""The Redis of the one-machine service, on a Unix socket in a folder closed to others."""

import shutil
import socket
import time
from pathlib import Path

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.runtime.child_processes import Children

_LONGEST_SOCKET_PATH = 100


def address(home: Path) -> Path:
    """Give the path of the private Redis's socket."""
    return home / "redis" / "redis.sock"


def log_file(home: Path) -> Path:
    return home / "redis" / "redis.log"


def is_running(home: Path) -> bool:
    """Tell whether the private Redis answers. One that was killed leaves its socket."""
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(str(address(home)))
    except OSError:
        return False
    return True


def start(home: Path, children: Children) -> None:
    """Start the private Redis as a child process, and wait until it answers."""
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise EvgradeError(
            "Redis was not found. Install it with `sudo apt-get install redis-server` or "
            "`brew install redis`, or set EVGRADE_BROKER_URL to a server."
        )
    path = address(home)
    if len(bytes(path)) > _LONGEST_SOCKET_PATH:
        raise InputError(f"{path} is too long for a socket. Set a shorter EVGRADE_HOME.")
    if is_running(home):
        raise EvgradeError(
            f"The service is already running: its Redis answers at {path}.",
            remedy=Remedy.ADD_WORKER,
        )
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    options = ("--port", "0", "--save", "", "--loglevel", "warning", "--unixsocket", path)
    # In the terminal, its warnings about saves that it never makes would bury the set-up link.
    with log_file(home).open("wb") as log:
        children.start([program, *options], stdout=log)
    while not is_running(home) and children.all_running():
        time.sleep(0.05)
