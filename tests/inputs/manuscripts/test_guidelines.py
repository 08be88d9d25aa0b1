"""Guidelines' tables of classes and levels: in Word, in tables with ids, and in text from a PDF."""

import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.inputs.evidence import read_evidence
from evgrade.inputs.files import NamedStream
from tests.inputs.manuscripts.invented import BASE, LIST, REFERENCES, rows_of
from tests.support.invented.guidelines import STYLES, Guideline
from tests.support.invented.word import docx, paragraph, reference_list, table

HEADER = ("Recommendations", "Class^a^", "Level^b^")
WORD_LIST = reference_list(REFERENCES)


def rated(items):
    return [
        (wording, item.extra.get("Class") or item.extra.get("COR"), item.claimed_rating, cited)
        for item, (wording, _, cited) in zip(items, rows_of(items), strict=True)
    ]


@pytest.mark.parametrize("style", STYLES)
def test_every_row_has_its_wording_cells_and_references(read, style):
    guideline = Guideline(style)
    names = [name.split("^")[0] for name in guideline.header if name != "Recommendations"]
    items = read(guideline.word())
    assert [
        (wording, tuple(item.extra.get(name, grade) for name in names), cited)
        for item, (wording, grade, cited) in zip(items, rows_of(items), strict=True)
    ] == guideline.expected
    assert all(
        bool(item.claimed_grade) == (style == "sort") != bool(item.claimed_rating) for item in items
    )


@pytest.mark.parametrize(
    ("names", "cells", "grade", "rating"),
    [
        (("Class", "Level"), ("IIb^c^", "B2"), None, "B2"),
        (("Class of recommendation", "Level of evidence"), ("I", "A"), None, "A"),
        (("COR", "LOE"), ("3: Harm", "B–NR"), None, "B-NR"),
        (("Class/Level", "Notes"), ("IIa B", ""), None, "B"),
        (("Strength", "Quality of evidence"), ("Weak", "⊕⊕◯◯"), None, "low"),
        (("Strength of recommendation", "GRADE"), ("Strong", "⨁◯◯◯ VERY LOW"), None, "very low"),
        (("Grade", "Notes"), ("1B", ""), None, "1B"),
        (("Grade of recommendation", "Level of evidence"), ("A", "1a"), None, "1a"),
        (("Grade", "Oxford level"), ("B", "2"), None, "2"),
        (("Level of evidence", "Notes"), ("A", ""), None, "A"),
        (("SORT grade", "Level of evidence"), ("B", "2"), "B", "2"),
        (("Strength of recommendation", "Notes"), ("A", ""), "A", None),
    ],
)
def test_a_level_is_a_claimed_rating_and_never_a_sort_grade(read, names, cells, grade, rating):
    (item,) = read(docx(table(("Recommendation", *names), ("Offer it.^1^", *cells)), WORD_LIST))
    assert (item.claimed_grade, item.claimed_rating) == (grade, rating)


def test_bullets_stay_in_their_row_or_take_its_lead(read):
    rows = [
        ("Velmarin is recommended in these groups:^1^", "I", "A"),
        ("• men", "", ""),
        ("• women.^2^", "", ""),
        ("Ice may be considered for patients with:", "", ""),
        ("• Gout.^3^", "IIb", "B"),
        ("• Sprains.", "IIb", "C"),
    ]
    assert rated(read(docx(table(HEADER, *rows), WORD_LIST))) == [
        ("Velmarin is recommended in these groups: • men • women.", "I", "A", [1, 2]),
        ("Ice may be considered for patients with: Gout.", "IIb", "B", [3]),
        ("Ice may be considered for patients with: Sprains.", "IIb", "C", []),
    ]


def test_a_summarys_rows_are_read_once_and_an_uncited_row_is_reported(read, notes):
    wordings = [
        f"{drug} is recommended for {illness} in adults."
        for drug, illness in [
            ("Velmarin", "gout"),
            ("Tospiride", "migraine"),
            ("Cardelix", "cough"),
            ("Ice", "sprains"),
        ]
    ]
    main = [(f"{text}^{at}^", "I", "A") for at, text in enumerate(wordings, 1)]
    again = [(text, "I", "A") for text in (*wordings[:3], "Ice is recommended for sprains.")]
    own = (wordings[0], "IIb", "C")
    items = read(docx(table(HEADER, *again, own), table(HEADER, *main), WORD_LIST))
    assert [cited for *_, cited in rated(items)] == [[], [1], [2], [3], [4]]
    assert "4 rows repeat another" in notes[0]
    assert "1 row cites nothing" in notes[1]


def test_an_earlier_editions_rows_are_not_read(read):
    changes = table(
        ("Recommendations in 2018", "Class", "Level", "Recommendations in 2024", "Class", "Level"),
        ("Wait.", "I", "C", "Offer it.", "I", "A"),
    )
    items = read(docx(changes, table(HEADER, ("Offer it.^1^", "I", "A")), WORD_LIST))
    assert rated(items) == [("Offer it.", "I", "A", [1])]


def test_each_section_cites_the_list_under_its_own_number(read):
    def section(title, wording):
        return paragraph(title) + table(("COR", "LOE", "Recommendations"), ("1", "A", wording))

    def listed(title, references):
        return paragraph(title) + reference_list(references).replace(paragraph("References"), "")

    content = docx(
        section("2.1. Gout", "1. Offer it.^2^"),
        section("3.4.1. Migraine in children", "1. Wait.^2^"),
        paragraph("References"),
        listed("2.1. Gout", REFERENCES[:3]),
        listed("3.4. Migraine", REFERENCES[3:]),
    )
    assert rated(read(content)) == [("Offer it.", "1", "A", [2]), ("Wait.", "1", "A", [5])]


@pytest.mark.parametrize(
    ("content", "rating", "extra"),
    [
        (f"id,pmids,Claimed rating\nq,{BASE},B–R\n", "B-R", {}),
        (f"id,pmids,claimed_rating\nq,{BASE},Very Low\n", "very low", {}),
        (f"id,pmids,Class,Level\nq,{BASE},IIa,B\n", "B", {"Class": "IIa", "Level": "B"}),
        (f"id,pmids,Level\nq,{BASE},2\n", None, {"Level": "2"}),
        (f"id,pmids,LOE\nq,{BASE},A\nq,{BASE + 1},B\n", None, {"LOE": "A; B"}),
        (f'{{"id": "q", "pmids": [{BASE}], "claimed_rating": 2}}', "2", {}),
    ],
)
def test_a_table_with_ids_may_claim_a_rating(read, content, rating, extra):
    (item,) = read(content)
    assert (item.claimed_grade, item.claimed_rating, item.extra) == (None, rating, extra)


FROM_A_PDF = """<!-- PAGE 7 -->
An ARB is one of several drugs, and an ARB is cheap.
Recommendations
Classa
Levelb
Loop diuretics
Diuretics are recommended in patients with
HFrEF and an LVEF <_35%.1\x023
I
A
An ARBc should be considered in self-identiﬁed
black patients.4,6 d
IIa
B
Continued
Invented Guidelines
3617
<!-- PAGE 8 -->
Other drugs may be used too.2 They were compared in small trials of
Velmarin may be considered for gout.5
IIbd
C
ARB = angiotensin-receptor blocker.
aClass of recommendation.
cOr an ACE-I.
Invented Guidelines
3618
<!-- PAGE 9 -->
"""


def test_text_from_a_pdf_has_a_line_for_each_class_and_level(read, notes):
    items = read(FROM_A_PDF + LIST)
    assert rated(items) == [
        ("Diuretics are recommended in patients with HFrEF and an LVEF ≤35%.", "I", "A", [1, 2, 3]),
        ("An ARB should be considered in self-identified black patients.", "IIa", "B", [4, 6]),
        ("Velmarin may be considered for gout.", "IIb", "C", [5]),
    ]
    assert [item.extra["Page"] for item in items] == ["7", "7", "8"]
    assert "row 3: on page 8, a table goes on after other text" in notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "Recommendations Classa Levelb\nOffer velmarin for\ngout.1,2 I A\nWait a week.\nIII C\n",
        "COR LOE Recommendations\n1 A 1. Offer velmarin for\ngout.1,2\n3 C 2. Wait a week.\n",
        "Recommendations     Class   Level\n"
        "Offer velmarin      I       A\nfor gout.1,2\n"
        "Wait a week.        III     C\n",
        "| Gout | Class | Level |\n|-|-|-|\n| Offer velmarin for gout.¹˒² | I | A |\n"
        "| Wait a week. | III | C |\n",
        "Recommendation\tCOR\tLOE\nOffer velmarin for gout [1,2].\t1\tA\nWait a week.\t3\tC\n",
    ],
)
def test_every_form_of_text_gives_the_same_rows(read, text):
    found = [(wording, *rest) for wording, _, *rest in rated(read(f"{text}\n{LIST}"))]
    assert found == [("Offer velmarin for gout.", "A", [1, 2]), ("Wait a week.", "C", [])]


def test_a_range_that_lost_its_dash_is_not_one_number(read):
    listed = "".join(
        f"{at}. Abend AB. Trial {at}. Invented J. 2020;1:1-9.\n" for at in range(1, 180)
    )
    text = "Recommendations\nClass\nLevel\nOffer velmarin.9496,170172\nI\nA\nReferences\n"
    assert read(text + listed)[0].extra["Reference numbers"] == "94–96, 170–172"


PIECES = [
    *FROM_A_PDF.splitlines(),
    *("", "\f", "COR LOE Recommendations", "Recommendations Class Level Ref.", "1 A", "2a", "B-R"),
    *("• men", "Offer it (SOR: B", ") and wait (SOR: C).2", "(Class I, Level B)", "Table 2", "12"),
    *("References", "2.1. Gout", f"1. {REFERENCES[0]}", "Recommendations\nClass\nLevel\nI\nA"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_order_of_such_lines_gives_sound_items_or_an_input_error(lines):
    text = "\n".join([*lines, LIST])
    with suppress(InputError):
        for item in read_evidence(NamedStream(io.BytesIO(text.encode()), "lines.txt")):
            assert item.id
            assert item.claimed_grade in (None, "B", "C")
