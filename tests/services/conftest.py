import pytest

from tests.support.commands import write
from tests.support.desk import Desk
from tests.support.invented.trials import trial

FIRST, SECOND, OTHER = 990_000_001, 990_000_002, 990_000_003
TRIALS = [trial(pmid, "zorvastin", "migraine") for pmid in (FIRST, SECOND, OTHER)]
ADVICE = "Give zorvastin for migraine."
CITED = {"one": [FIRST], "both": [FIRST, SECOND], "other": [OTHER]}


@pytest.fixture
def graded(cli):
    """Three items in the collection `items`, graded by the rules."""
    cli.store(*TRIALS)
    cli("models", "promote", "sort-rules")
    rows = "".join(f"{name},{' '.join(map(str, ids))},{ADVICE}\n" for name, ids in CITED.items())
    cli("grade", write("items.csv", f"id,pmids,recommendation\n{rows}"), "--offline")
    return cli


@pytest.fixture
def desk(workspace, tmp_path):
    """The same three items, made and handled through the services."""
    desk = Desk(workspace, tmp_path)
    desk.store(*TRIALS)
    desk.submit(
        *({"id": name, "pmids": pmids, "recommendation": ADVICE} for name, pmids in CITED.items())
    )
    return desk
