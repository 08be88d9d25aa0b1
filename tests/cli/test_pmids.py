"""Wherever one study is named, it may be spelt as in an evidence file."""

import pytest

import evgrade
from tests.support.commands import EXAMPLE, write

PMID = 900000102
SPELLINGS = (f"PMID: {PMID}", f"https://pubmed.ncbi.nlm.nih.gov/{PMID}/", f"{PMID}.0")


def test_commands_take_a_pmid_as_it_is_pasted(cli):
    cli("grade", *EXAMPLE)
    for spelt, item in zip(SPELLINGS, ("falls", "knee", "hiccups"), strict=True):
        cli("findings", "set", spelt, "level", "2", code=0)
        assert [row["pmid"] for row in cli.rows("findings", "list", spelt)] == [PMID]
        cli("findings", "withdraw", spelt, "level", code=0)
        assert f"Dismissed PMID {PMID} " in cli("watch", "dismiss", item, spelt, code=0).err
        assert f"Added PMID {PMID} " in cli("watch", "accept", item, spelt, code=0).err


def test_python_takes_a_pmid_as_it_is_pasted(cli):
    cli("grade", *EXAMPLE)
    for spelt, item in zip(SPELLINGS, ("falls", "knee", "hiccups"), strict=True):
        evgrade.set_finding(spelt, "level", 2)
        assert [row["pmid"] for row in evgrade.list_findings(spelt)] == [PMID]
        evgrade.withdraw_finding(spelt, "level")
        evgrade.decide_study(item, spelt, accept=False)
        evgrade.settle_reference(f"A survey of {item} on the ward. 2012.", spelt)
    assert cli.sql("SELECT pmid FROM reporting.study_decisions") == [(PMID,)] * 3
    assert cli.sql("SELECT pmid FROM reporting.settled_references") == [(PMID,)] * 3


def test_a_reference_is_settled_by_a_pasted_link(cli):
    cli("grade", *EXAMPLE)
    listed = write(
        "references.txt", "1. Brackwell S. Hiccups on the ward. Invent Rep. 2012;8:29.\n"
    )
    for spelt in SPELLINGS:
        [row] = cli.rows("match", listed, "--offline", "--settle", f"1={spelt}")
        assert row["pmid"] == PMID


def test_a_study_is_accepted_by_its_doi(cli):
    cli("grade", *EXAMPLE)
    assert "PMID 900000104 " in cli("watch", "accept", "falls", "10.5555/example.104", code=0).err


@pytest.mark.parametrize("wrong", ["", "0", "stroke", "1 2", "9" * 300], ids=lambda text: text[:9])
def test_anything_else_is_refused_in_plain_words(cli, wrong):
    said = cli("watch", "accept", "falls", wrong, code=2).err
    assert "is not the PMID" in said
    assert len(said) < 200
    with pytest.raises(evgrade.InputError, match="is not a PMID"):
        evgrade.list_findings(wrong)
