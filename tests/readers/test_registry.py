from pathlib import Path

import pytest

from evgrade.domain.errors import InputError
from evgrade.readers.registry import READERS, get_reader
from evgrade.services.grading import submission
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.workspace import open_workspace
from tests.support.invented.evidence import FIRST
from tests.support.invented.records import invented

SEEN = "SELECT reader, appraiser, design, level FROM reporting.item_publications"


def test_a_reader_takes_one_file_and_one_registry_line(cli, monkeypatch):
    monkeypatch.setitem(READERS, "toy", "tests.readers.toy_reader:ToyReader")
    cli.store(trial := invented(FIRST, "rct"))
    cli("models", "promote", "sort-rules")
    (before,) = cli.rows("grade", FIRST)
    assert cli.sql(SEEN)[0][:3] == ("builtin", get_reader().version, "rct")

    asked = submission.Submission(submission.TypedCitations([str(FIRST)]), reader="toy")
    with open_workspace() as workspace:
        run_in_foreground(workspace, job := submission.submit(workspace, asked, foreground=True))

    (after,) = cli.rows("results", job)
    assert (after["reader"], after["appraiser"], after["grade"]) == ("toy", "1", "C")
    assert cli.sql(SEEN) == [("toy", "1", "opinion", 3)]
    assert cli.rows("results", 1) == [before]
    assert before["reader"] == "builtin"
    assert cli.sql("SELECT count(*) FROM sentences") == [(1,)]
    cli("report", job, "-o", "report.html")
    assert f"<q>{trial.sections[0].text[:10].strip()}</q>" in Path("report.html").read_text()


def test_an_unknown_reader_is_refused_with_the_choices():
    with pytest.raises(InputError, match="Choose from: builtin"):
        get_reader("oracle")
