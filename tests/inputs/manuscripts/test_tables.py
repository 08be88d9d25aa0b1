"""Tables as authors name their columns and lay out their cells."""

import pytest

from tests.inputs.manuscripts.invented import REFERENCES, rows_of
from tests.support.invented.word import HEADER, cell, docx, paragraph, reference_list, table

LIST = reference_list(REFERENCES)
CITING = (*HEADER[:2], "References")


def wide(text, columns=2):
    return cell(text, f'<w:gridSpan w:val="{columns}"/>')


def lines(*texts):
    return f"<w:tc>{''.join(map(paragraph, texts))}</w:tc>"


@pytest.fixture
def rows(read):
    return lambda *cells: rows_of(read(docx(table(*cells), LIST)))


@pytest.mark.parametrize(
    "header",
    [
        ("Recommendation", "SORT level of evidence", "Supporting evidence"),
        ("Recommendation and rationale", "SORT category", "Key studies"),
        ("Guidance", "Strength of recommendation taxonomy", "Bibliography"),
        ("Advice", "Evidence rating A–C", "Reference list no."),
        ("Recommendation", "Rating of evidence", "Literature"),
    ],
)
def test_columns_have_many_names(rows, header):
    assert rows(header, ("Offer it.", "A", "1, 3-4")) == [("Offer it.", "A", [1, 3, 4])]


@pytest.mark.parametrize("count", ["3", "1,200", "Two trials"])
def test_a_column_that_counts_studies_cites_none(rows, count):
    found = rows((*HEADER[:2], "Studies"), ("Offer it.^1^", "A", count), ("Wait.", "C", count))
    assert found == [("Offer it.", "A", [1]), ("Wait.", "C", [])]


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        ("C – expert opinion", "C"),
        ("B: a small trial", "B"),
        ("Ａ", "A"),
        ("A-C", None),
        ("B: adults; C: children", None),
        ("C-LD", None),
        ("C-reactive protein", None),
    ],
)
def test_a_grade_may_be_explained(rows, text, grade):
    assert rows(HEADER, ("Offer it.^1^", text, "")) == [("Offer it.", grade, [1])]


@pytest.mark.parametrize(
    "text",
    ["1, 2 & 3", "#1, #2, #3", "1*, 2†, 3", "1 through 3", "1-3 (RCTs)", "1 (a review), 2, 3"],
)
def test_a_column_of_numbers_as_people_type_it(rows, text):
    assert rows(CITING, ("Offer it.", "A", text)) == [("Offer it.", "A", [1, 2, 3])]


def test_cells_whose_borders_were_dragged_stay_in_their_columns(rows):
    assert rows(
        (CITING[0], wide(CITING[1]), CITING[2]),
        (wide("Offer it."), "B", "2"),
        (wide("Treatment", 4),),
        ("Wait.", wide("C"), "3"),
        ("Rest.", "A", wide("4")),
    ) == [("Offer it.", "B", [2]), ("Wait.", "C", [3]), ("Rest.", "A", [4])]


def test_of_two_cells_under_one_heading_the_longer_is_meant(read):
    content = table(
        (wide(HEADER[0]), *HEADER[1:]),
        ("Adults", "Offer velmarin.^1^", "A", ""),
        ("", "Offer rest.^2^", "C", ""),
        (wide("Wait.^3^"), "B", ""),
    )
    items = read(docx(content, LIST))
    assert rows_of(items) == [
        ("Offer velmarin.", "A", [1]),
        ("Offer rest.", "C", [2]),
        ("Wait.", "B", [3]),
    ]
    assert items[0].extra["column 2"] == "Adults"


def test_a_row_with_a_grade_for_each_paragraph_is_several(rows):
    both = [("Offer it.", "A", [1]), ("Wait.", "B", [2, 3])]
    grades, wordings = lines("A", "", "B"), lines("Offer it.", "Wait.")
    assert rows(HEADER, (lines("Offer it.^1^", "Wait.^2,3^"), grades, "Trials")) == both
    assert rows(CITING, (wordings, grades, lines("1", "2, 3"))) == both
    # Nothing says which reference is whose.
    assert rows(CITING, (wordings, grades, "1-3")) == [("Offer it. Wait.", None, [1, 2, 3])]


def test_the_parts_of_a_list_keep_the_words_that_lead_in(rows):
    lead = "These drugs prevent migraine:"
    listed = [(f"{lead} Velmarin", "A", [1, 3]), (f"{lead} Tospiride", "B", [2, 3])]
    parts = (f"{lead}^3^", "Velmarin^1^", "Tospiride^2^")
    assert rows(HEADER, (lines(*parts), lines("A", "B"), "")) == listed
    assert rows(
        HEADER,
        *((text, grade, "") for text, grade in zip(parts, ("", "A", "B"), strict=True)),
        ("Advise rest.", "C", ""),
        ("Treatment:", "", ""),
        ("Wait", "C", ""),
    ) == [*listed, ("Advise rest.", "C", []), ("Wait", "C", [])]


def test_a_row_that_cites_is_no_heading_for_want_of_a_grade(rows):
    found = rows(HEADER, ("Offer it^1^", "A", ""), ("Diagnosis", "", ""), ("Wait^2^", "", ""))
    assert found == [("Offer it", "A", [1]), ("Wait", None, [2])]


def test_a_table_typed_with_tabs_in_word(read):
    typed = ("\t".join(HEADER), "Offer it.^1^\t\tA\tTrials", "", "Wait.^2^\tC", "The end.")
    items = read(docx(*map(paragraph, typed), LIST))
    assert rows_of(items) == [("Offer it.", "A", [1]), ("Wait.", "C", [2])]


def test_where_numbers_are_fused_they_are_so_within_a_sentence_too(rows):
    found = rows(HEADER, ("Offer velmarin1 and omega3 or B12 daily.2", "A", ""))
    assert found == [("Offer velmarin and omega3 or B12 daily.", "A", [1, 2])]
