"""Makes a release's database, review sheets and readings. It is not part of the suite.

Only that release may write them. Copy this folder into a checkout of it (0.1.0 is 7497f47, 0.2.0 is
eb983ce), run `pytest tests/released/make_database.py` there, and copy `files/` back.
"""

import csv
import json
import lzma
import re
import shutil
import subprocess
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import openpyxl

from tests.released import stored
from tests.support.commands import EXAMPLE, write
from tests.support.invented.evidence import FIRST, records, teachable
from tests.support.invented.records import invented
from tests.support.processes import EVGRADE, until

RELEASE = version("evgrade")
FOLDER = stored.FILES / RELEASE
DESK = f"""id,pmids,grade,question,recommendation,ward
00004,{FIRST + 3},A,Does it help?,Consider it.,Zoë's
=1+1,{FIRST + 4} 900009999,A,,,"north, upper"
moved,{FIRST + 8},A,,,
undecided,10.5555/invented.{FIRST + 9},A,,,
retracted,{FIRST} {FIRST + 2},,,,
retracted-later,{FIRST + 5} {FIRST + 1},,,,
"""


def test_make(cli, entrez, monkeypatch):
    ((schema,),) = cli.sql("SELECT version_num FROM evgrade_schema")
    assert (RELEASE, schema) in {("0.1.0", "0002"), ("0.2.0", "0018")}, "not a release"
    grade_and_label(cli)
    train(cli)
    change_records_and_citations(cli)
    leave_jobs_unfinished(cli, entrez, monkeypatch)
    commands = []
    if schema == "0018":
        from tests.released.make_database_0_2_0 import use_later_features

        commands = use_later_features(cli, entrez, FOLDER)
    save_readings(cli, commands)
    save_dump(cli("db", "url").out.strip())


def decide(cli, *arguments):
    cli("labels", *arguments, "--by", "the desk")


def grade_and_label(cli):
    cli("grade", *EXAMPLE, "--collection", "example")
    cli("grade", *EXAMPLE, "--collection", "example", "--model", "sort-rules")
    cli.store(*records(10))
    cli("grade", write("desk.csv", DESK), "--offline")
    decide(cli, "set", "stroke", "A", "--why", "Two large trials agree")
    decide(cli, "set", "falls", "C")
    decide(cli, "withdraw", "falls", "--why", "Set by mistake")
    decide(cli, "set", "hiccups", "B")
    decide(cli, "set", "back-pain", "B")
    decide(cli, "set", "retracted", "B")
    fill_in_sheets(cli)


def fill_in_sheets(cli):
    cli("review", "--collection", "desk", "-o", "review.csv")
    header, *rows = csv.reader(Path("review.csv").read_text("utf-8-sig").splitlines())
    for row in rows:
        row[header.index("decision")] = stored.DECISIONS.get(row[1].lstrip("'"), "")
    with (FOLDER / "review.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([header, *rows])
    cli("review", "--collection", "desk", "-o", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    for cells in list(book.active)[1:]:
        cells[header.index("decision")].value = stored.DECISIONS.get(cells[1].value)
    book.save(FOLDER / "review.xlsx")


def train(cli):
    cited, lines = teachable(90, first=stored.HOUSE)
    cli.store(*cited)
    decide(cli, "import", write("house.txt", lines))
    house = ("--collection", "house", "--offline")
    cli("evaluate", "stack", "sort-rules", "--repeats", 1, "--n-folds", 3, *house)
    cli("train", "stack", "--name", "mine", *house)
    cli("train", "guo2021-svm", "--name", "svm", *house)


def change_records_and_citations(cli):
    cli("grade", write("example.txt", "back-pain 900000112\n"), "--offline")
    cli("grade", write("desk.txt", f"moved {FIRST + 7}\n"), "--offline")
    cli.store(retracted(FIRST))


def retracted(pmid):
    record = invented(pmid)
    return replace(record, publication_types=(*record.publication_types, "Retracted Publication"))


def leave_jobs_unfinished(cli, entrez, monkeypatch):
    # The night regrades what cites the first retraction. The second comes too late for it.
    monkeypatch.setenv("EVGRADE_REFRESH_REQUESTS", "0")
    assert "Promoted retrained@1" in cli("nightly").out
    cli.store(retracted(FIRST + 5))

    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "2")
    lines = f"a {FIRST + 1}\nb {FIRST + 2}\nc {FIRST + 3}\nd {stored.UNFETCHED}\n"
    entrez.down = True
    cli("grade", write("failed.txt", lines), code=1)
    entrez.down, entrez.delay = False, 60
    entrez.requests.clear()
    with subprocess.Popen([*EVGRADE, "grade", write("interrupted.txt", lines)]) as process:
        until(lambda: entrez.requests)
        process.kill()
    cli("jobs", "cancel", cli("submit", write("cancelled.txt", lines), "--offline").out.strip())
    cli("submit", write("queued.txt", lines), "--offline", "--model", "mine")
    jobs = dict(cli.sql("SELECT status, job_id FROM reporting.jobs"))
    unfinished = [jobs[status] for status in ("failed", "interrupted", "cancelled", "queued")]
    assert unfinished == [stored.FAILED, stored.INTERRUPTED, stored.CANCELLED, stored.QUEUED]


def save_readings(cli, commands):
    commands += [(["results", job], int(job >= stored.FAILED)) for job in range(1, stored.QUEUED)]
    commands += [([noun, "list"], 0) for noun in ("jobs", "models", "collections")]
    commands += [(["review"], 0), (["evaluate", "--stored", 1], 0)]
    commands += [(["models", "show", name], 0) for name in ("mine", "svm", "retrained@1")]
    views = cli.sql("SELECT viewname FROM pg_views WHERE schemaname = 'reporting' ORDER BY 1")
    commands += [(["sql", f"SELECT * FROM reporting.{view}"], 0) for (view,) in views]
    readings = [
        {"arguments": arguments, "code": code, "rows": stored.read(cli, arguments, code)}
        for arguments, code in commands
    ]
    assert all(each["rows"] for each in readings if each["arguments"][0] == "sql")
    (FOLDER / stored.READINGS).write_bytes(lzma.compress(json.dumps(readings).encode()))


def save_dump(url):
    """As plain statements, which need no psql to restore."""
    options = ("--no-owner", "--no-acl", "--rows-per-insert=500", "--encoding=UTF8")
    dump = subprocess.check_output([shutil.which("pg_dump"), *options, url])
    plain = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
    (FOLDER / stored.DUMP).write_bytes(lzma.compress(plain))
