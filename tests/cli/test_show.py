"""Findings as `show` and `findings` print them."""

from pathlib import Path

import pytest

RECORDS = Path(__file__).parents[2] / "examples" / "records.xml"
PMIDS = range(900000101, 900000116)
PROTOCOL = 900000118


@pytest.fixture
def stored(cli):
    cli("import", RECORDS)
    return cli


def test_every_unsure_finding_is_marked_with_its_runner_up(stored):
    found = [each for record in stored.rows("show", *PMIDS) for each in record["appraisal"]]
    unsure = [each for each in found if each["unsure"]]
    shown = " ".join(stored("show", *PMIDS).out.split())
    assert shown.count("(unsure; or else ") == len(unsure) > 0
    for each in unsure:
        if isinstance(other := each["runner_up"], str):
            assert f"(unsure; or else {other.replace('_', ' ')})" in shown


def test_a_phrase_is_shown_with_its_source(stored):
    shown = " ".join(stored("show", 900000120).out.split())
    assert "intervention Cardelix title: “Cardelix for acute bronchitis.”" in shown


def test_values_are_printed_as_they_are_typed(stored):
    assert "level none" in " ".join(stored("show", PROTOCOL).out.split())
    for name, value, said in [
        ("sample_size", "none", "sample_size is none, in place of 6204."),
        ("double_blind", "no", "double_blind is no, in place of yes."),
        ("excluded", "yes", "excluded is yes, in place of no."),
        ("excluded", "no", "excluded is no, in place of yes ("),
    ]:
        assert said in stored("findings", "set", 900000102, name, value).err
    listed = " ".join(stored("findings", "list").out.split())
    assert "excluded no no" in listed and "sample_size none 6204" in listed


def test_a_study_is_named_to_findings_as_it_is_to_show(stored):
    stored("findings", "set", "PMID: 900000102", "level", "2")
    assert len(stored.rows("findings", "list", "https://pubmed.gov/900000102")) == 1
    stored("findings", "withdraw", "10.5555/example.102", "level")
    assert stored.rows("findings", "list") == []
