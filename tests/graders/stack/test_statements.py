import pytest

from evgrade.graders.features.sets import stems
from evgrade.graders.stack.statements import STATEMENTS, find_statements
from tests.readers.builtin.abstracts import record

FILLER = "We looked at them again. " * 15


@pytest.mark.parametrize(
    ("results", "conclusions", "found"),
    [
        ("The 95% confidence intervals were wide.", FILLER, {"intervals"}),
        ("We have confidence in the interval.", FILLER, set()),
        (FILLER, "Further studies are needed.", {"more research"}),
        ("Further studies are needed.", FILLER, set()),
    ],
)
def test_a_statement_is_found_by_its_phrase_in_its_place(results, conclusions, found):
    vector = stems(record("A study", results=results, conclusions=conclusions), ())
    [marks] = find_statements([vector], list(STATEMENTS))
    assert {name for name, mark in zip(STATEMENTS, marks, strict=True) if mark} == found
