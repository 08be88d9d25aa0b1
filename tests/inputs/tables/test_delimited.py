"""Tables as people type them: stray quotes, empty marks and reference numbers."""

import pytest

from evgrade.domain.errors import InputError

ONE, TWO, THREE = 900000001, 900000002, 900000003


@pytest.mark.parametrize(
    "content",
    [
        f'id;pmids;question\na;{ONE};"Why\nb;{TWO};How\nc;{THREE};A rash of 2"\n',
        f'id,question,pmids\na,"Why,{ONE}\nb,A rash of 2",{TWO}\n',
        f'id,pmids\n1,"{ONE}\n2,{TWO}"\n',
    ],
)
def test_a_stray_quote_swallows_no_rows(read, content):
    with pytest.raises(InputError, match="line 2: a stray quote"):
        read(content)


def test_a_cell_of_several_lines_is_no_stray_quote(cited):
    content = f'id,pmids,question\na,"{ONE},\n{TWO},{THREE},{ONE}","Why,\nhow, when, or where"\n'
    assert cited(content) == {"a": [ONE, TWO, THREE]}


def test_a_cell_marked_as_empty_cites_nothing(cited):
    assert cited(f"id,pmid 1,pmid 2\na,N/A,{ONE}\nb,-,\n") == {"a": [ONE], "b": []}
    assert cited("id,pmids\na,n/a\n") == {"a": []}


def test_reference_numbers_are_told_from_pmids(read, cited, notes):
    assert cited("id,pmids\na,12\n") == {"a": [12]}
    assert cited(f"id,References\na,{ONE}\n") == {"a": [ONE]}
    assert not notes
    assert cited('id,References\na,"12, 18"\n') == {"a": [12, 18]}
    assert "line 2: the values '12, 18' look like reference numbers" in notes[0]
    with pytest.raises(InputError, match=r"look like reference numbers.* give the manuscript"):
        read("id,References\na,3-5\n")


@pytest.mark.parametrize(
    ("header", "rows", "claimed"),
    [
        ("Evidence rating", ["a,b", "b,"], ["B", None]),
        ("Evidence rating", ["a,B", "b,D"], [None, None]),
        ("Evidence rating", ["a,A", "a,B", "b,C", "b,C"], [None, "C"]),
        ("Evidence rating,grade", ["a,A,C", "b,A,"], ["C", None]),
    ],
)
def test_an_evidence_rating_is_the_claimed_grade_if_it_can_be(read, header, rows, claimed):
    items = read(f"pmids,id,{header}\n" + "".join(f"{ONE},{row}\n" for row in rows))
    assert [item.claimed_grade for item in items] == claimed
    assert items[0].extra["Evidence rating"].startswith(rows[0][2])
