"""Telling the scale of a manuscript or a table."""

import io

import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs.evidence import open_evidence
from evgrade.inputs.files import NamedStream
from evgrade.inputs.scales import scale_of_items
from tests.inputs.manuscripts.invented import REFERENCES
from tests.support.invented.word import docx, paragraph, reference_list, table

OXFORD = "Evidence was graded by the Oxford Centre for Evidence-Based Medicine's system."
USPSTF = "Recommendations are graded as the USPSTF does."


def read(content, name="draft.docx", scale=None):
    with open_evidence(NamedStream(io.BytesIO(content), name)) as evidence:
        items = list(evidence.items(scale=scale))
    return (evidence.scale or scale_of_items(items)).scale, items


def manuscript(headers, *values, text="Gout is common.", caption="Table 1. Advice"):
    rows = [(f"Offer drug {at}.^1^", *each.split("|")) for at, each in enumerate(values)]
    grid = table(("Recommendation", *headers.split("|")), *rows)
    before = map(paragraph, (text, "It hurts.", "It recurs.", caption))
    return docx(*before, grid, paragraph(), reference_list(REFERENCES))


@pytest.mark.parametrize(
    ("headers", "values", "words", "scale"),
    [
        ("Class|Level", ["I|A", "IIa|B"], {}, "esc"),
        ("Class|Level", ["I|B1"], {}, "esc"),
        ("Class|Level", ["I|A"], {"text": "The ACC/AHA levels of evidence apply."}, "acc-aha"),
        ("COR|LOE", ["1|A"], {}, "acc-aha"),
        ("Class|Level", ["I|B-NR"], {}, "acc-aha"),
        ("Level of evidence|Grade", ["1b|A", "4|C"], {}, "oxford"),
        ("Level of evidence", ["1", "2"], {"text": OXFORD}, "oxford"),
        ("Level of evidence", ["1", "2"], {}, None),
        ("Certainty", ["High", "Very low"], {}, "grade"),
        ("Grade", ["1B", "2C"], {"caption": "Table 1. Advice, by GRADE"}, "grade"),
        ("Evidence rating", ["A", "B"], {"text": USPSTF}, "sort"),
        ("Grade", ["A", "B"], {}, "sort"),
        ("Grade", ["A", "B"], {"text": "The USPSTF advises screening."}, "sort"),
        ("Grade", ["A", "B"], {"text": f"{USPSTF} We use SORT."}, "sort"),
    ],
)
def test_a_manuscript_shows_its_scale(headers, values, words, scale):
    assert read(manuscript(headers, *values, **words))[0] == scale


@pytest.mark.parametrize(("value", "text"), [("B", OXFORD), ("C", USPSTF), ("1B", OXFORD)])
def test_it_asks_where_a_bare_grade_could_be_several(value, text):
    content = manuscript("Grade", value, text=text)
    with pytest.raises(InputError, match=r"Which scale does draft\.docx use"):
        read(content)
    [item] = read(content, scale="oxford")[1]
    assert item.claimed_grade is None and value in item.extra.values()


def test_a_chosen_scale_says_what_a_bare_grade_is():
    content = manuscript("Grade", "B", text=OXFORD)
    [on_sort], [on_esc] = (read(content, scale=scale)[1] for scale in ("sort", "esc"))
    assert (on_sort.claimed_grade, on_sort.claimed_rating) == ("B", None)
    assert (on_esc.claimed_grade, on_esc.claimed_rating) == (None, "B")


def test_the_task_forces_letters_are_kept_and_not_audited():
    [item] = read(manuscript("Grade", "C", caption="Table 1. USPSTF recommendations"))[1]
    assert (item.claimed_grade, item.claimed_rating) == (None, None)
    assert item.extra["Grade of recommendation"] == "C"


@pytest.mark.parametrize(
    ("headers", "cells", "scale"),
    [
        ("Class,Level", "IIa,B", "esc"),
        ("claimed_rating", "b-r", "acc-aha"),
        ("claimed_rating", "Very Low", "grade"),
        ("Oxford level of evidence", "2", "oxford"),
        ("claimed_rating", "A", None),
        ("grade,Level of evidence", "A,1b", "sort"),
    ],
)
def test_a_table_shows_its_scale(headers, cells, scale):
    assert read(f"id,pmids,{headers}\nq,900000001,{cells}\n".encode(), "t.csv")[0] == scale


@pytest.mark.parametrize(
    ("typed", "level"), [("a", "A"), ("b-nr", "B-NR"), ("Level c", "C"), ("2b", "2b")]
)
def test_a_tables_level_may_be_typed_in_lower_case(typed, level):
    [item] = read(f"id,pmids,Level of evidence\nq,900000001,{typed}\n".encode(), "t.csv")[1]
    assert item.claimed_rating == level
