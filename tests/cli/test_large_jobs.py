from pathlib import Path

import pytest

from evgrade.cli.grading import grade
from evgrade.services.grading.engine import GradingEngine
from tests.support.invented.evidence import evidence_file, records


@pytest.fixture
def evidence(cli, monkeypatch):
    monkeypatch.setattr(grade, "FEWEST_FOR_A_WRITER", 10)
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "4")
    cli.store(*(cited := records(6)))
    return evidence_file("e.txt", 10, cited)


def test_a_second_process_writes_what_this_one_would(cli, evidence):
    cli("grade", evidence, "-o", "beside.csv")
    cli("results", 1, "-o", "after.csv")
    assert Path("beside.csv").read_bytes() == Path("after.csv").read_bytes()


def test_an_interruption_leaves_no_file_of_results(cli, evidence, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(GradingEngine, "grade", interrupted)
    assert "jobs retry 1" in cli("grade", evidence, "-o", "out.jsonl", code=130).err
    assert not list(Path().glob("*out.jsonl*"))
