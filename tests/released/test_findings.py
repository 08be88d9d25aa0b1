"""Findings change only with the appraiser's version, since stored ones are reused until it does.

After raising the version, run `pytest tests/released/test_findings.py --renew`, and read the diff.
"""

import re

from evgrade.readers.builtin.reader import BuiltinReader
from tests.released import snapshots
from tests.released.stored import FILES

ABSTRACTS = FILES / "abstracts.nbib"


def findings_of(cli):
    cli("import", ABSTRACTS)
    pmids = re.findall(r"(?m)^PMID- (\d+)", ABSTRACTS.read_text(encoding="utf-8"))
    found = {}
    for record in cli.rows("show", *pmids):
        for each in record["appraisal"]:
            found[f"{record['pmid']} {each['name']}"] = [
                each["value"],
                each["source"],
                each["text"],
            ]
        for number, sentence in enumerate(record["sentences"], 1):
            found[f"{record['pmid']} sentence {number}"] = [sentence["labels"], sentence["text"]]
    return found


def test_the_same_appraiser_gives_the_same_findings(cli, pytestconfig):
    version, found = BuiltinReader.version, findings_of(cli)
    if pytestconfig.getoption("renew"):
        unchanged = snapshots.load("findings")["appraiser"] == version
        assert not unchanged, "Not renewed: raise FINDERS_VERSION or TAGGER_VERSION first."
        snapshots.save("findings", {"appraiser": version} | found)
    golden = snapshots.load("findings")
    assert golden.pop("appraiser") == version, "The appraiser is new: run this file with --renew."
    assert found == golden, "The findings changed: raise FINDERS_VERSION or TAGGER_VERSION."
