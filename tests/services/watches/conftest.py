import pytest

from evgrade.services.records import fetching
from tests.support.commands import write
from tests.support.watching import CITED


@pytest.fixture
def watched(cli, monkeypatch):
    """The command, with the item `gout` under watch. It cites a case report, and so is a C."""
    monkeypatch.setattr(fetching, "_GAP_SECONDS", 0.001)
    cli.store(CITED)
    cli("grade", write("items.csv", f"id,pmids\ngout,{CITED.pmid}\n"), "--offline")
    cli("watch", "add", "gout", "--by", "Ann")
    return cli
