"""Two commands at once, with the first held at a chosen point in the database."""

import subprocess
import sys
from pathlib import Path

import psycopg

from tests.support.processes import until

_WAITING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""


def race(database, first, second, *, held, when="true"):
    """`held` is a trigger's event, such as `AFTER INSERT ON labels`. Gives both exit codes.

    The first goes on once the second has ended, or has to wait for it.
    """
    with psycopg.connect(database, autocommit=True) as connection:
        connection.execute(
            f"""CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NEW; END';
            CREATE TRIGGER hold {held} FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION hold();
            SELECT pg_advisory_lock(7)"""
        )

        def waiting():
            return connection.execute(_WAITING).fetchone()[0]

        with _start(first) as one:
            until(lambda: waiting() == 1 or one.poll() is not None)
            assert one.poll() is None, "the first command never came to that point"
            with _start(second) as other:
                until(lambda: waiting() == 2 or other.poll() is not None)
                connection.execute("SELECT pg_advisory_unlock(7)")
    return one.returncode, other.returncode


def _start(arguments):
    command = [Path(sys.executable).with_name("evgrade"), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)
