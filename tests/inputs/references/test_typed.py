"""Splitting typed reference lists."""

import io
import textwrap

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.inputs.references.identifiers import written_reference
from evgrade.inputs.references.reading import read_reference_list

ONE = 900000001
TYPED = [
    "Abend AB, van der Brask C, et al. Velmarin after stroke. Invented J. 2019;12(3):101-109.",
    "Corvo, D. E., & Dunmow, F. (2020). Tospiride in 2 trials. Invented Letters, 4(1), 5–9.",
    "Elstree G, Farrow H (2018) Quenzolol and falls in the old. Invented Ageing 7:1–8",
    "Invented Med. 2014 Jul;27(5):E155-61",
    "Garth I. Gout. 2nd ed. Nowhere: Invented Press; 2011.",
]


@given(
    st.permutations(TYPED),
    st.sampled_from(["", "{}. ", "{}.", "[{}] ", "{})\t", "{} "]),
    st.sampled_from([40, 55, 70, 200]),
    st.sampled_from(["\n", "\n\n"]),
)
def test_a_list_is_split_however_it_is_numbered_and_wrapped(references, mark, width, gap):
    lines = (textwrap.fill(mark.format(at) + text, width) for at, text in enumerate(references, 1))
    found = read_reference_list(io.BytesIO(gap.join(lines).encode()))
    assert [(one.number, one.text) for one in found] == list(enumerate(references, 1))


@pytest.mark.parametrize("ending", [";", " Free PMC article", " Erratum in: Br\nMed J. 2020;1:2"])
def test_an_unnumbered_reference_needs_no_full_stop(written, ending):
    found = written(f"{TYPED[0]}{ending}\n" * 3)
    assert [one.text for one in found] == [" ".join(f"{TYPED[0]}{ending}".split())] * 3


@pytest.mark.parametrize("mark", ["", "{}. "])
@pytest.mark.parametrize("around", ["Gout search\nExported 2 May\n\n{}", "```text\n{}```\n"])
def test_a_title_or_a_fence_is_no_part_of_a_list(cited, around, mark):
    listed = "".join(f"{mark.format(at)}{text}\n" for at, text in enumerate(TYPED[:3], 1))
    assert cited(around.format(listed), "a.txt") == {"a": TYPED[:3]}


def test_text_from_a_pdf(written):
    found = written(
        "REFERENCES\n"
        "7.AbendAB,BraskC.Velmarinisef-\nﬁcacious.InventedJ.2019;12(3):1-\n8. doi:10.5555/\nvel.1\n"
        "\n412 Invented Family Physician\n\n"
        f"8. {TYPED[0]} 9. {TYPED[1]}\n12. {TYPED[4]}\nAddress letters to the editor.\n"
    )
    assert [(one.number, one.text) for one in found] == [
        (7, "AbendAB,BraskC.Velmarinisef-ficacious.InventedJ.2019;12(3):1-8. doi:10.5555/vel.1"),
        (8, TYPED[0]),
        (9, TYPED[1]),
        (12, TYPED[4]),
    ]
    assert found[0].doi == "10.5555/vel.1"


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        (f"doi:10.5555/A.1. PMID: {ONE}; PMCID: PMC7.", (ONE, "10.5555/a.1", "PMC7")),
        (f"[PubMed: {ONE}] (https://doi.org/10.5555/a(1)2)", (ONE, "10.5555/a(1)2", None)),
        (f"https://pubmed.ncbi.nlm.nih.gov/{ONE}/.", (ONE, None, None)),
        (f"Erratum in: Invented J. 2020;1:2. doi: 10.5555/b. PMID: {ONE}", (None, None, None)),
    ],
)
def test_a_references_own_identifiers_are_found(ending, expected):
    found = written_reference(1, f"{TYPED[0]} {ending}")
    assert (found.pmid, found.doi, found.pmcid) == expected


def test_a_file_of_identifiers_gives_references_too(written):
    found = written(f"id,pmids\na,{ONE} 10.5555/a\nb,PMC7\n")
    assert [(one.number, one.pmid or one.doi or one.pmcid) for one in found] == [
        (1, ONE),
        (2, "10.5555/a"),
        (3, "PMC7"),
    ]


@pytest.mark.parametrize("mark", ["{}", "1. "], ids=["fused", "Markdown's"])
@pytest.mark.parametrize("heading", ["", "References\n"])
def test_numbers_that_are_fused_or_all_one(written, heading, mark):
    listed = "".join(f"{mark.format(at)}{text}\n" for at, text in enumerate(TYPED, 1))
    found = written(heading + listed)
    assert [(one.number, one.text) for one in found] == list(enumerate(TYPED, 1))


@pytest.mark.parametrize("heading", ["", "References\n"])
@pytest.mark.parametrize("between", ["", "\n", "\nChapter two\n\n"])
def test_a_list_that_starts_again_loses_nothing(written, cited, heading, between):
    first, second = (
        "".join(f"{at}. {text}\n" for at, text in enumerate(some, 1))
        for some in (TYPED[:3], TYPED[3:])
    )
    content = heading + first + between + second
    assert [(one.number, one.text) for one in written(content)] == list(
        zip([1, 2, 3, 1, 2], TYPED, strict=True)
    )
    assert cited(content, "a.txt") == {"a": TYPED}


def test_a_list_on_one_line_runs_on_past_a_reference_without_authors(written):
    found = written(" ".join(f"{at}. {text}" for at, text in enumerate(TYPED, 1)))
    assert [one.text for one in found] == TYPED


def test_a_short_reference_may_wrap_among_others_that_do_not(written):
    long = "Garth I. Invented Journal of Long Names\n2011;4:1-9."
    found = written(f"{TYPED[0]}\n" * 9 + long)
    assert [one.text for one in found] == [*[TYPED[0]] * 9, long.replace("\n", " ")]


@pytest.mark.parametrize(
    "wrapped",
    [
        "Corvo, D. E., & Dunmow, F. (2020).\nCOVID 19 and gout. Invented\nLetters, 4(1), 5–9.",
        "Elstree G, Farrow H et al (2018)\nLevels of LDL and falls.\nInvented Ageing 7:1–8",
        "F. De Brask, “Gout,”\nInvented J, vol. 76, no. 5,\npp. 947-9, 1984.",
    ],
)
def test_an_unnumbered_list_is_not_split_where_a_title_starts_a_line(written, wrapped):
    found = written("References\n" + f"{wrapped}\n" * 3)
    assert [one.text for one in found] == [wrapped.replace("\n", " ")] * 3


@pytest.mark.parametrize("header", [[], ["Reference"], ["No.", "Citation"]])
def test_a_list_in_a_workbook(written, header):
    book, content = openpyxl.Workbook(), io.BytesIO()
    rows = [[at, text][-len(header) or -1 :] for at, text in enumerate(TYPED, 1)]
    for row in filter(None, [header, *rows]):
        book.active.append(row)
    book.save(content)
    found = written(content.getvalue())
    assert [(one.number, one.text) for one in found] == list(enumerate(TYPED, 1))


@pytest.mark.parametrize("mark", ["", "{}. "])
def test_a_typed_reference_among_identifiers(written, mark):
    texts = [f"PMID: {ONE}", "doi:10.5555/a", TYPED[0], "PMC12"]
    found = written("".join(f"{mark.format(at)}{text}\n" for at, text in enumerate(texts, 1)))
    assert [one.pmid or one.doi or one.pmcid or one.text for one in found] == [
        *(ONE, "10.5555/a", TYPED[0]),
        written_reference(1, "PMC12").pmcid,
    ]


def test_an_undated_source_does_not_swallow_the_next(written):
    texts = [
        TYPED[1],
        "Invented Society. Gout: diagnosis and management.",
        TYPED[0],
        "Gout. Online.",
    ]
    assert [one.text for one in written("\n".join([*texts, TYPED[2]]))][:2] == texts[:2]


@pytest.mark.parametrize("form", ["{at}  {line}", "{line} {at}"])
def test_a_submissions_line_numbers_are_no_part_of_it(written, form):
    wrapped = (textwrap.wrap(f"{at}. {text}", 50) for at, text in enumerate(TYPED, 1))
    lines = ["The end.", "", "References", *(line for some in wrapped for line in some)]
    found = written("\n".join(form.format(at=at, line=one) for at, one in enumerate(lines, 98)))
    assert [(one.number, one.text) for one in found] == list(enumerate(TYPED, 1))
