"""Reading people's grades from files and review sheets."""

import io

import pytest

from evgrade.domain.errors import InputError
from evgrade.inputs.labels import read_columns, read_labels

SHEET = "collection,id,revision,pmids,model_grade,claimed_grade,human_grade,decision,by,why\n"


def labels(text):
    return list(read_labels(io.BytesIO(text.encode())))


@pytest.mark.parametrize(
    "text",
    [
        "a b 900000001\nc 900000002\n",
        "ID;Grade\na;b\nc;\n",
        '{"id":"a","grade":"B"}\n{"id":"c"}',
    ],
)
def test_the_grade_is_the_label(text):
    assert [(row.item.id, row.grade) for row in labels(text)] == [("a", "B"), ("c", None)]


def test_in_a_review_sheet_only_the_decision_is_a_label():
    first, second = labels(
        f"{SHEET}one,a,2.0,900000001,A,B,,c,an editor,small trials\ntwo,a,1,900000002,A,B,A,,,\n"
    )
    assert (first.collection, first.revision, first.grade) == ("one", 2, "C")
    assert (first.by, first.why, first.item.extra) == ("an editor", "small trials", {})
    assert (second.collection, second.grade, second.by) == ("two", None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,grade,model_grade,pmids\na,B,B,900000001\n", "never a label"),
        ("id,pmids\na,900000001\n", "no 'grade' or 'decision' column"),
        ("900000001\n900000002\n", "list of references"),
        (f"{SHEET}one,a,1,,A,,,ok,,\n", "line 2: 'ok' is not a grade"),
        (f"{SHEET}one,a,x,,A,,,A,,\n", "line 2: the revision 'x'"),
        ("id,decision\na,A\na,B\n", "line 3: .* decision 'B' here, but 'A'"),
    ],
)
def test_what_is_not_a_persons_grade_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        labels(text)


def test_any_table_is_read_by_its_required_columns():
    text = b"Folds\n\nID;Fold 1;Group\n007;2;g\n"
    assert list(read_columns(io.BytesIO(text), ["id", "fold_1"])) == [
        {"id": "007", "fold_1": "2", "group": "g"}
    ]
    with pytest.raises(InputError, match="needs a header with: id, rationale"):
        list(read_columns(io.BytesIO(text), ["id", "rationale"]))


def test_a_title_and_authors_beside_a_label_are_no_citation():
    (row,) = labels("id,title,authors,pmid,grade\na,Gout,Ng K,,B\n")
    assert (row.grade, row.item.citations) == ("B", ())
