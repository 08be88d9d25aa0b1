import pytest

from tests.support.commands import write
from tests.support.invented.trials import trial

FIRST, SECOND, THIRD = 990_000_001, 990_000_002, 990_000_003
# Two trials that agree make an A by the rules, and they contradict each recommendation.
ITEMS = f"""id,pmids,grade,recommendation
gout,{FIRST} {SECOND},C,Give zorvastin for gout.
pain,{FIRST} {THIRD},C,Give zorvastin for pain in gout.
flare,{SECOND} {THIRD},C,Give zorvastin in a flare of gout.
"""
TRIALS = [trial(pmid, "zorvastin", "gout", "no_difference") for pmid in (FIRST, SECOND, THIRD)]


@pytest.fixture
def stored(cli):
    cli.store(*TRIALS)
    cli("models", "promote", "sort-rules")
    return cli


@pytest.fixture
def graded(stored):
    """The collection `guide`, with three items in doubt, numbered from 1."""
    stored("grade", write("guide.csv", ITEMS), "--offline")
    return stored
