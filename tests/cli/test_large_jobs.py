from pathlib import Path

import pytest

from evgrade.services.grading.engine import GradingEngine
from evgrade.store.grading import predictions
from tests.support.invented.evidence import evidence_file, records


@pytest.fixture
def evidence(cli, monkeypatch):
    monkeypatch.setenv("EVGRADE_CHUNK_SIZE", "4")
    cli.store(*(cited := records(6)))
    return evidence_file("e.txt", 10, cited)


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_results_written_while_grading_are_those_that_are_stored(
    cli, evidence, suffix, monkeypatch
):
    with Path(evidence).open("a") as file:
        file.write("\nclaimed A 900000001 900000099\nungradable 900000099\n")
    cli("grade", evidence, "--offline")
    cli("labels", "set", "claimed", "C", "--by", "Ann")
    with monkeypatch.context() as patch:
        patch.setattr(predictions, "_load", None)  # so nothing can be read back
        cli("grade", evidence, "--offline", "-o", f"beside.{suffix}")
    cli("results", 2, "-o", f"after.{suffix}")
    assert Path(f"beside.{suffix}").read_bytes() == Path(f"after.{suffix}").read_bytes()
    assert "Ann" in Path(f"beside.{suffix}").read_text()


def test_an_interruption_leaves_no_file_of_results(cli, evidence, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(GradingEngine, "grade", interrupted)
    assert "jobs retry 1" in cli("grade", evidence, "-o", "out.jsonl", code=130).err
    assert not list(Path().glob("*out.jsonl*"))
