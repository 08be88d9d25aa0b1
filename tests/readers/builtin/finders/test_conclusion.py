import pytest

from tests.readers.builtin.abstracts import appraised, record

FINDING = "Tarnoline shortened attacks of gout by two days in older adults."


@pytest.mark.parametrize(
    ("results", "conclusions"),
    [
        ("Attacks lasted 4 days against 6.", f"{FINDING} Nausea was a common side effect of it."),
        (
            "Gout was treated with tarnoline in 40 of them, as is usual.",
            f"Interpretation {FINDING}",
        ),
        ("Tarnoline for gout was given more often to men than to women.", FINDING),
        (FINDING, "Further trials of tarnoline in gout are needed before it is used."),
        (
            "We followed them all.",
            f"The following conclusions are to be seen as tentative. {FINDING}",
        ),
    ],
)
def test_the_conclusion_is_the_sentence_that_states_the_main_finding(results, conclusions):
    study = appraised(record("Tarnoline for gout", results=results, conclusions=conclusions))
    assert study.conclusion == FINDING


def test_a_title_alone_has_no_conclusion():
    assert appraised(record("Tarnoline shortens attacks of gout")).conclusion is None
