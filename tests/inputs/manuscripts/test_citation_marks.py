"""Telling reference numbers from a recommendation's own digits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.inputs.manuscripts.citation_marks import format_ranges, numbers_in
from tests.inputs.manuscripts.invented import REFERENCES, rows_of
from tests.support.invented.word import HEADER, docx, reference_list, table


@pytest.mark.parametrize(
    ("text", "wording", "numbers"),
    [
        ("Offer it.^1,3–5^", "Offer it.", [1, 3, 4, 5]),
        ("Offer it^1^,^3^–^5^.", "Offer it.", [1, 3, 4, 5]),
        ("Offer it,^2^ or wait.^4, 5,a^", "Offer it, or wait.", [2, 4, 5]),
        ("Offer it.^1(p4)^", "Offer it.", [1]),
        ("Offer it.^1(pp3-5),2^", "Offer it.", [1, 2]),
        ("Offer it.^1 (p. e4),2(Table 3)^", "Offer it.", [1, 2]),
        ("Offer it [1, p. 4].", "Offer it.", [1]),
        ("Offer it [1, pp. 3–5], [2].", "Offer it.", [1, 2]),
        ("Offer it^(1)^ (Table 3).", "Offer it (Table 3).", [1]),
        ("Offer it.^1 to 3^", "Offer it.", [1, 2, 3]),
        ("Offer it [1, 3-5].", "Offer it.", [1, 3, 4, 5]),
        ("Offer it [1]–[3], [5].", "Offer it.", [1, 2, 3, 5]),
        ("Offer it (1, 3).", "Offer it.", [1, 3]),
        ("Offer it from 50 to 74 years (1, 3).", "Offer it from 50 to 74 years.", [1, 3]),
        ("Does it help?4", "Does it help?", [4]),
        ("Use the CHA^2^DS^2^-VASc score.^3^", "Use the CHA2DS2-VASc score.", [3]),
        ("Check FEV^1^, HbA^1^c and SpO^2^.^4^", "Check FEV1, HbA1c and SpO2.", [4]),
        ("Use HAS-BLED^2^ or FEV^4^.", "Use HAS-BLED or FEV.", [2, 4]),
        ("Give vitamin B^12^ daily.^2^", "Give vitamin B12 daily.", [2]),
        ("Test for hepatitis B^2^ first.", "Test for hepatitis B first.", [2]),
        ("Offer it (refs. 1 and 3) soon.", "Offer it soon.", [1, 3]),
        ("Offer it.1,3-5", "Offer it.", [1, 3, 4, 5]),
        ("It is advised4,5.", "It is advised.", [4, 5]),
        ("Offer it.1 Then wait,2 and stop. 3", "Offer it. Then wait, and stop.", [1, 2, 3]),
        ("Check vitamin B12.4", "Check vitamin B12.", [4]),
        ("Check B12 and HbA1c at age 75.4,5", "Check B12 and HbA1c at age 75.", [4, 5]),
        ("Stop at age 75.4", "Stop at age 75.", [4]),
        ("Stop at age 75^4^", "Stop at age 75", [4]),
        ("Keep HbA1c below 7.5.4", "Keep HbA1c below 7.5.", [4]),
        ("Keep HbA1c below 7.5%.4", "Keep HbA1c below 7.5%.", [4]),
        ("Treat COVID-19.2", "Treat COVID-19.", [2]),
        ("Treat above 30 kg/m^2^.^3^", "Treat above 30 kg/m².", [3]),
        ("Treat below 5 × 10^3^/µL with ^131^I.^2^", "Treat below 5 × 10³/µL with ¹³¹I.", [2]),
        ("Treat in the 1^st^ week.^†^", "Treat in the 1st week.", []),
        ("Offer it (Brask et al., 2020; Corvo and Quill 2020).", "Offer it.", [2, 3]),
    ],
)
def test_reference_numbers_leave_the_wording(read, text, wording, numbers):
    content = docx(table(HEADER, (text, "B", "")), reference_list(REFERENCES))
    assert rows_of(read(content)) == [(wording, "B", numbers)]


@pytest.mark.parametrize(
    "text",
    [
        "Check B12",
        "Keep HbA1c below 7.5",
        "Stop at age 75.",
        "Give 2.5 mg, or 1,000 units on days 1-3.",
        "Treat children aged (2-5).",
        "Give omega3",
        "Measure 1,25(OH)2 D in type 2 diabetes.",
    ],
)
def test_other_digits_stay_in_it(read, text):
    content = docx(table(HEADER, (text, "C", "")), reference_list(REFERENCES))
    assert rows_of(read(content)) == [(text, "C", [])]


def test_a_last_decimal_is_a_reference_where_other_rows_are_fused_too(read, notes):
    rows = [("Offer it.1", "A", ""), ("Stop in those older than 75.4", "B", "")]
    items = read(docx(table(HEADER, *rows), reference_list(REFERENCES)))
    assert rows_of(items)[1] == ("Stop in those older than 75.", "B", [4])
    assert "row 2: the end of '75.4' is read as a reference number" in notes[0]


@given(st.sets(st.integers(1, 250), min_size=1))
def test_any_numbers_are_read_back_from_their_ranges(numbers):
    assert numbers_in(format_ranges(list(numbers))) == tuple(sorted(numbers))
