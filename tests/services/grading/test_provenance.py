from pathlib import Path

import pytest

from evgrade.readers.builtin.reader import BuiltinReader
from tests.support.commands import write
from tests.support.invented.evidence import FIRST
from tests.support.invented.records import invented

SEEN = "SELECT design, level, appraiser FROM reporting.item_publications"


@pytest.fixture
def new_appraiser(monkeypatch):
    """Switches to an appraiser that takes every study for an opinion."""

    def switch():
        read = BuiltinReader.read
        monkeypatch.setattr(BuiltinReader, "version", "9.9")
        monkeypatch.setattr(
            BuiltinReader,
            "read",
            lambda *given: [a.changed(design="opinion") for a in read(*given)],
        )

    return switch


def test_old_results_keep_the_findings_that_they_saw(cli, new_appraiser):
    cli.store(invented(FIRST, "rct"))
    cli("models", "promote", "sort-rules")
    (before,) = cli.rows("grade", FIRST)
    ((design, level, appraiser),) = seen = cli.sql(SEEN)
    assert (design, appraiser) == ("rct", before["appraiser"])

    new_appraiser()
    assert cli.rows("show", FIRST)[0]["level"] == 3 != level
    assert cli.sql(SEEN) == seen
    cli("report", 1, "-o", "report.html")
    page = Path("report.html").read_text()
    assert "Randomised trial" in page
    assert "its figures date from then" in page
    assert "its figures date from then" in cli("models", "show").out

    cli("regrade", "--offline")
    assert cli.sql(SEEN) == [("opinion", 3, "9.9")]
    assert cli.sql("SELECT cause FROM reporting.grade_changes") == [("appraiser changed",)]
    assert cli.rows("results", 1) == [before]


def test_retraining_is_due_after_a_new_base_or_appraiser(cli, new_appraiser):
    cli("models", "promote", "sort-rules")
    assert "nothing was retrained" in cli("retrain").out
    cli.store(invented(FIRST))
    cli("labels", "import", write("l.txt", f"one A {FIRST}\n"))
    for change in (lambda: None, lambda: cli("models", "rollback"), new_appraiser):
        change()
        assert "Kept" in cli("retrain", "--offline").out
        assert "nothing was retrained" in cli("retrain").out
