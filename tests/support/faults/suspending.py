"""The evgrade command, which sends itself SIGSTOP when it first calls a function.

python -m tests.support.faults.suspending MODULE:NAME ARGUMENTS...
"""

import os
import pkgutil
import signal
import sys

from evgrade.cli.main import main

place, _, name = sys.argv.pop(1).rpartition(":")
owner = pkgutil.resolve_name(place)
function = getattr(owner, name)


def suspend_once(*arguments, **options):
    setattr(owner, name, function)
    os.kill(os.getpid(), signal.SIGSTOP)
    return function(*arguments, **options)


setattr(owner, name, suspend_once)
main()
