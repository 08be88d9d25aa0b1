"""A second process reads what one would, and ends with the first."""

import io
import pickle
import subprocess
import sys

import pytest

from evgrade.pubmed.parsing import read_ahead
from tests.support.invented.evidence import records
from tests.support.invented.records import to_xml

KILLED = """
import os, pathlib, sys
from evgrade.pubmed.parsing import read_ahead

os.cpu_count, read_ahead._SMALL_BYTES = lambda: 2, 0
with read_ahead.read_ahead([pathlib.Path(sys.argv[1])] * 1000) as parsed:
    next(parsed)
    os.kill(os.getpid(), 9)
"""


@pytest.fixture
def paths(tmp_path):
    """A cut-off file whose last record is malformed, an empty file, and a sound one."""
    head, _, tail = to_xml(records(120)).rpartition(b"</ArticleTitle>")
    cut = head + b"</Broken>" + tail.replace(b"</PubmedArticleSet>", b"<PubmedArticle>")
    contents = {"cut.xml": cut, "empty.xml": b"", "sound.xml": to_xml(records(50))}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return [tmp_path / name for name in contents]


def test_records_and_errors_are_as_in_one_process(paths, monkeypatch):
    def read():
        with read_ahead.read_ahead(paths) as parsed:
            return [(type(each).__name__, repr(each)) for each in parsed]

    alone = read()
    assert [kind for kind, _ in alone[118:123]] == [
        "Publication", "BadRecord", "CutOffFile", "InputError", "Publication",
    ]  # fmt: skip
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr(read_ahead, "_SMALL_BYTES", 0)
    monkeypatch.setattr(read_ahead, "read_records", None)  # in this process only
    assert read() == alone


@pytest.mark.parametrize("cut", [0, 9])
def test_a_parser_that_dies_is_an_error_and_not_the_end_of_the_file(cut):
    batch = pickle.dumps(list(records(1)))
    record, error = read_ahead._receive(io.BytesIO(batch + batch[:cut]))
    assert ([record], "was killed" in str(error)) == (list(records(1)), True)


def test_no_process_outlives_one_that_is_killed(paths):
    # The pipes close only when every process that inherited them has ended.
    command = [sys.executable, "-c", KILLED, paths[-1]]
    ended = subprocess.run(command, capture_output=True, timeout=90)
    assert (ended.returncode, ended.stderr) == (-9, b"")
