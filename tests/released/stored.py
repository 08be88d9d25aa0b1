"""The databases that each release made from invented records, and what it read in them.

Each holds all that the one before it does, under the same ids. See make_database.py.
"""

import json
import lzma
import re
from datetime import UTC, datetime
from pathlib import Path

import psycopg

FILES = Path(__file__).with_name("files")
RELEASES = ("0.1.0", "0.2.0")
DUMP, READINGS = "database.sql.xz", "readings.json.xz"

# Job ids. The last four are unfinished, each in its own way.
FIRST_JOB, TRIAL = 1, 2
FAILED, INTERRUPTED, CANCELLED, QUEUED = 7, 8, 9, 10
# The first of 90 records whose labels follow a house style: see the tests' `teachable`.
HOUSE = 900_001_001
# Cited by the failed and the interrupted job, and never fetched.
UNFETCHED = 900_002_001
# What the review sheets' column `decision` holds. The citations of `moved` changed afterwards.
DECISIONS = {"00004": "A", "=1+1": "C", "moved": "B"}

# From 0.2.0. Ann has this password and token.
PASSWORD, TOKEN = "an invented pass phrase", "token.txt"
# Uncited. A retraction and a deletion, each undone by a later import of an undated record.
LOST_RETRACTION, LOST_DELETION = 900_005_001, 900_005_002

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*(Z|[+-][\d:]+)")


def restore(url, release="0.1.0"):
    with psycopg.connect(url) as connection:
        connection.execute(lzma.decompress((FILES / release / DUMP).read_bytes()))


def readings(release):
    """Commands' `arguments`, with the exit `code` and the `rows` that the release gave."""
    return json.loads(lzma.decompress((FILES / release / READINGS).read_bytes()))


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
