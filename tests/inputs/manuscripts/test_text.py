import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.inputs.evidence import read_evidence
from evgrade.inputs.labels import read_labels
from tests.inputs.manuscripts.invented import LIST, REFERENCES, rows_of

INTRODUCTION = "Velmarin in practice\n\nOur recommendation, made in 2020, is below.\n\n"
LEGEND = "A = consistent, good-quality evidence; B = limited evidence.\n\n"
TABLES = {
    "Markdown": """| **Clinical recommendation** | Evidence rating | Comments |
|---|:-:|---|
| Offer vitamin B12 for prevention at age 75.<sup>1,3-5</sup> | A | Trials of Cochrane quality |
| Avoid first-line vitamin C in Crohn disease [2]. | B | A cohort |
""",
    "tabs": """Clinical recommendation\tEvidence rating\tComments
Offer vitamin B12 for prevention at age 75.¹,³⁻⁵\tA\tTrials of Cochrane quality
Treatment
Avoid first-line vitamin C in Crohn disease.2\tB\tA cohort
""",
    "CSV": """Recommendation,SORT grade,References,Comments
Offer vitamin B12 for prevention at age 75.,A,"1,3-5",Trials of Cochrane quality
Avoid first-line vitamin C in Crohn disease.,B,2,A cohort
""",
    "spaces": """                                  Evidence
Clinical recommendation           rating     Comments
Offer vitamin B12 for pre-          A        Trials of
vention at age 75.1,3-5                      Cochrane quality
Avoid first-line vitamin C in       B        A cohort
Crohn disease.2
""",
    "PDF": """SORT: KEY RECOMMENDATIONS FOR PRACTICE
Clinical recommendation
Evidence
rating Comments
Offer vitamin B12 for pre-
vention at age 75.1,
3-5 A Trials of
Cochrane quality
Avoid first-
line vitamin C in
Crohn disease.2
B A cohort
""",
    "PDF with a column": """Clinical recommendation Evidence rating References Comments
Offer vitamin B12 for prevention at
age 75. A 1, 3-5 Trials of Cochrane quality
Avoid first-line vitamin C in Crohn disease. B 2 A cohort
""",
    "a cell a line": """Clinical recommendation
Evidence rating
Comments
Offer vitamin B12 for prevention at age 75.1,3-5
A
Trials of Cochrane quality
Avoid first-line vitamin C in Crohn disease.2
B
A cohort
""",
}


@pytest.mark.parametrize("around", [("", "\n"), (INTRODUCTION, LEGEND)], ids=["bare", "in text"])
@pytest.mark.parametrize("form", TABLES)
def test_every_form_of_a_table_gives_the_same_rows(read, form, around):
    items = read(around[0] + TABLES[form] + around[1] + LIST)
    assert rows_of(items) == [
        ("Offer vitamin B12 for prevention at age 75.", "A", [1, 3, 4, 5]),
        ("Avoid first-line vitamin C in Crohn disease.", "B", [2]),
    ]
    assert [item.extra["Comments"] for item in items] == ["Trials of Cochrane quality", "A cohort"]


def test_the_list_needs_no_heading(read):
    text = f"{TABLES['Markdown']}\n{LIST.removeprefix('References')}"
    assert [len(item.citations) for item in read(text)] == [4, 1]


def test_text_without_a_table_is_refused_unless_it_is_only_a_list(read):
    with pytest.raises(InputError, match="no table of recommendations"):
        read(INTRODUCTION + LIST)
    (item,) = read(LIST, "my list.txt")
    assert (item.id, len(item.citations)) == ("my list", len(REFERENCES))


def test_an_authors_grades_are_not_labels():
    with pytest.raises(InputError, match="grades are claims"):
        list(read_labels(io.BytesIO((TABLES["tabs"] + LIST).encode())))


LINES = [line for text in (*TABLES.values(), LIST, LEGEND) for line in text.split("\n")]


@given(st.lists(st.sampled_from(LINES)))
def test_any_lines_give_sound_items_or_an_input_error(lines):
    try:
        ids = [item.id for item in read_evidence(io.BytesIO("\n".join(lines).encode()))]
    except InputError:
        return
    assert all(ids)
    assert len(set(ids)) == len(ids) > 0


def test_columns_that_one_space_parts(read):
    content = (
        "Clinical recommendation        Evidence Comments\n"
        "                               rating\n"
        "Offer velmarin to all adults.1 A        Trials\n"
        "Give all of the young ones B            Two small\n"
        "a large daily dose of vitamin C         trials\n"
        "with food.  2,3\n\n"
    )
    assert rows_of(read(content + LIST)) == [
        ("Offer velmarin to all adults.", "A", [1]),
        ("Give all of the young ones a large daily dose of vitamin C with food.", "B", [2, 3]),
    ]


GOUT_TABLE = """| Recommendation | Evidence rating | References |
|---|---|---|
| Offer velmarin for gout. | A | 1, 2 |

## References

"""
GOUT_SENTENCE = "Offer velmarin for gout (SOR: A).[1,2]\n\nReferences\n"


@pytest.mark.parametrize("above", [GOUT_TABLE, GOUT_SENTENCE], ids=["table", "sentence"])
@pytest.mark.parametrize("count", [2, 30])
@pytest.mark.parametrize(
    "line",
    ["{n}. PMID: {pmid}\n", "[{n}] {pmid}\n", "1. PMID {pmid}.\n", "{n}. PMID: {pmid} "],
)
def test_references_may_be_only_pmids(cited, above, count, line):
    listed = "".join(line.format(n=n, pmid=900000100 + n) for n in range(1, count + 1))
    assert list(cited(f"{above}{listed}\nWe thank all.\n").values()) == [[900000101, 900000102]]


def test_numbered_identifiers_under_a_heading_are_a_list_but_under_a_comment_items(cited):
    listed = cited("References\n1. PMID: 900000101\n2. doi:10.5555/13\n", "list.txt")
    assert listed == {"list": [900000101, "10.5555/13"]}
    assert cited("# References\n1\t900000101\n2\t900000102\n") == {
        "1": [900000101],
        "2": [900000102],
    }


@pytest.mark.parametrize("above", [GOUT_TABLE, GOUT_SENTENCE, "References\n", ""])
@pytest.mark.parametrize("between", ["\n", " "])
@pytest.mark.parametrize("year", ["", " 2019;12:34-9."])
@pytest.mark.parametrize("author", ["Brandt K, Hale J", "Gout Society"])
def test_references_may_have_no_year(cited, above, between, year, author):
    first, second = f"{author}. Rest in gout.", f"Quill A. Velmarin in gout. J Invent Med.{year}"
    assert list(cited(f"{above}1. {first}{between}2. {second}\n").values()) == [[first, second]]


def test_a_volumes_number_starts_no_reference(cited):
    book = "Gout Society. Manual of gout. Vol. 2. Washington DC: Quill Inc. Press unit; 2013."
    assert list(cited(f"References\n1. {book}\n").values()) == [[book]]
