import pytest

from tests.support.commands import write
from tests.support.invented.trials import trial

FIRST, SECOND, OTHER = 990_000_001, 990_000_002, 990_000_003
TRIALS = [trial(pmid, "zorvastin", "migraine") for pmid in (FIRST, SECOND, OTHER)]


@pytest.fixture
def graded(cli):
    """Three items in the collection `items`, graded by the rules."""
    cli.store(*TRIALS)
    cli("models", "promote", "sort-rules")
    advice = "Give zorvastin for migraine."
    cited = {"one": FIRST, "both": f"{FIRST} {SECOND}", "other": OTHER}
    rows = "".join(f"{name},{pmids},{advice}\n" for name, pmids in cited.items())
    cli("grade", write("items.csv", f"id,pmids,recommendation\n{rows}"), "--offline")
    return cli
