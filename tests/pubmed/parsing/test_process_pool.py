"""Other processes read what one would, and end with it."""

import io
import os
import subprocess
import sys

import pytest

from evgrade.pubmed.parsing.files import CutOffFile, read_stream
from evgrade.pubmed.parsing.process_pool import parser_pool
from evgrade.pubmed.publication import BadRecord
from tests.support.invented.evidence import records
from tests.support.invented.records import to_xml

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.cpu_count() == 1, reason="one core")]
KILLED = """
import os
from evgrade.pubmed.parsing.process_pool import parser_pool

with parser_pool() as parallel_map:
    for number in parallel_map(abs, range(100)):
        if number == 50:
            os.kill(os.getpid(), 9)
"""


def test_order_bad_records_and_a_cut_are_as_in_one_process(monkeypatch):
    monkeypatch.setattr("evgrade.pubmed.parsing.xml._BATCH_RECORDS", 2)
    head, _, tail = to_xml(records(60)).rpartition(b"</ArticleTitle>")
    content = head + b"</Broken>" + tail.replace(b"</PubmedArticleSet>", b"<PubmedArticle>")

    def read(parallel_map):
        found = []
        with pytest.raises(CutOffFile):
            for record in read_stream(io.BytesIO(content), "cut.xml", parallel_map):
                found.append((record, getattr(record, "details", None)))
        return found

    with parser_pool() as parallel_map:
        assert read(parallel_map) == (alone := read(map))
    assert (len(alone), type(alone[-1][0])) == (60, BadRecord)


def test_no_process_outlives_one_that_is_killed():
    # The pipes close only when every process that inherited them has ended.
    ended = subprocess.run([sys.executable, "-c", KILLED], capture_output=True, timeout=90)
    assert ended.returncode == -9
