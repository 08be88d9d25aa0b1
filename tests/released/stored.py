"""The database that release 0.1.0 made from invented records, and what that release read in it."""

import json
import lzma
import re
from datetime import UTC, datetime
from pathlib import Path

import psycopg

FILES = Path(__file__).with_name("files")
DUMP, READINGS = FILES / "database.sql.xz", FILES / "readings.json.xz"

# Job ids. The last four are unfinished, each in its own way.
FIRST_JOB, TRIAL = 1, 2
FAILED, INTERRUPTED, CANCELLED, QUEUED = 7, 8, 9, 10
# The first of 90 records whose labels follow a house style: see the tests' `teachable`.
HOUSE = 900_001_001
# Cited by the failed and the interrupted job, and never fetched.
UNFETCHED = 900_002_001
# What the review sheets' column `decision` holds. The citations of `moved` changed afterwards.
DECISIONS = {"00004": "A", "=1+1": "C", "moved": "B"}

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*(Z|[+-][\d:]+)")


def restore(url):
    with psycopg.connect(url) as connection:
        connection.execute(lzma.decompress(DUMP.read_bytes()))


def readings():
    """Commands' `arguments`, with the exit `code` and the `rows` that the release gave."""
    return json.loads(lzma.decompress(READINGS.read_bytes()))


def read(cli, arguments, code=0):
    """With times in UTC, since the server's zone is the machine's."""
    return [
        {name: _in_utc(value) for name, value in row.items()}
        for row in cli.rows(*arguments, code=code)
    ]


def _in_utc(value):
    if isinstance(value, str) and _TIME.fullmatch(value):
        return datetime.fromisoformat(value).astimezone(UTC).isoformat()
    return value
