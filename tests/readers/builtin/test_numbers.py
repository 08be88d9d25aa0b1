"""Every number is read as written, in counts and in effects alike."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgrade.domain.findings.appraisal import Effect, Measure
from evgrade.graders.studies import analyse
from evgrade.pubmed.parsing.files import read_publications
from evgrade.readers.builtin.text.effects import effects_in
from evgrade.readers.builtin.text.numbers import find_numbers, standardise_figures
from evgrade.readers.builtin.text.passages import tokenise
from tests.readers.builtin.abstracts import trial
from tests.support.shared import DATA

SEEDED = settings(derandomize=True, max_examples=200, deadline=None)
GROUPING = st.sampled_from([",", ".", "'", "’", " ", "\u2009", "\u202f", "\xa0", ""])
POINTS = st.sampled_from([".", ",", "·", "⋅"])
MINUSES = st.sampled_from(["-", "- ", "−", "− ", "–", "‐", "‑"])
HUNDREDTHS = st.lists(st.integers(-9999, 9999), min_size=3, max_size=3, unique=True).map(sorted)
MISREAD = DATA.with_name("misread")


def values(text):
    return [number.value for number in find_numbers(tokenise(text))]


def effects(text):
    return [each.effect for each in effects_in(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One hundred and seventy-six women", [176]),
        ("Eight thousand, four hundred twenty-two", [8422]),
        ("Eleven hundred sixty-two", [1162]),
        ("a hundred men", [100]),
        ("two three-arm trials", [2, 3]),
        ("ten and twelve", [10, 12]),
        ("13,388 and 12\u2009345 and 1·5", [13388, 12345, 1.5]),
        ("in 1995, 120 men", [1995, 120]),
        ("1.2 million births", [1_200_000]),
        ("31,5% were lost, after 2.5 years", [31.5, 2.5]),
        ("(n = 2.345)", [2345]),
        ("a ratio of 2.345 in patients", [2.345]),
        ("on days 1,8 and 15", [1, 8, 15]),
        ("1,25-dihydroxyvitamin D", [1, 25]),
        ("(0.25,2.36)", [0.25, 2.36]),
        ("9" * 5000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_numbers_are_read_in_digits_and_words(text, expected):
    assert values(text) == expected


@SEEDED
@given(st.integers(1, 99_999_999), GROUPING)
def test_a_count_is_read_however_its_thousands_are_grouped(count, mark):
    assert values(f"We enrolled {f'{count:,}'.replace(',', mark)} patients.") == [count]


@SEEDED
@given(HUNDREDTHS, POINTS, MINUSES, st.sampled_from([" to ", "; ", ", "]))
def test_a_difference_is_read_whatever_its_point_and_minus(hundredths, point, minus, between):
    low, estimate, high = (each / 100 for each in hundredths)
    written = [
        f"{each:.2f}".replace(".", point).replace("-", minus) for each in (low, estimate, high)
    ]
    text = f"Pain changed (MD {written[1]}; 95% CI {written[0]}{between}{written[2]})."
    assert effects(text) == [Effect(Measure.MEAN_DIFFERENCE, estimate, low, high, 95)]


@SEEDED
@given(HUNDREDTHS, st.sampled_from(["(MD {}, 95% CI {} to {})", "MD {} ({} to {})"]))
def test_an_estimate_outside_its_own_interval_is_never_shown(hundredths, form):
    low, high, estimate = (f"{each / 100:.2f}" for each in hundredths)
    assert effects(form.format(estimate, low, high)) == []


@SEEDED
@given(st.text("0123456789 ,.'·−-%()nCI=\u2009", max_size=40))
def test_standardising_keeps_every_digit_and_the_length(text):
    standard = standardise_figures(text)
    assert len(standard) == len(text)
    assert list(filter(str.isdigit, standard)) == list(filter(str.isdigit, text))
    values(text), effects(f"OR {text}")  # and nothing that it gives fails to parse


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("(HR 0,64; 95% CI 0,51-0,80)", "HR 0.64 (95% CI 0.51 to 0.80)"),
        ("(OR 1,254; 95% CI 1,102-1,428)", "OR 1.254 (95% CI 1.102 to 1.428)"),
        ("(MD 2,400 steps, 95% CI 910 to 3,890)", "MD 2,400 (95% CI 910 to 3,890)"),
        ("(difference 7, 95% CI 2,12)", "difference 7 (95% CI 2 to 12)"),
        ("(RR 1.04,95% CI 0.95,1.13)", "RR 1.04 (95% CI 0.95 to 1.13)"),
        ("(RR 0.8, 95% CI 0.7 - 0.9)", "RR 0.8 (95% CI 0.7 to 0.9)"),
        ("The relative risk was 0.9 for those who drank 0.1 to 22.9 g", "RR 0.9"),
    ],
)
def test_commas_and_dashes_in_an_effect_mean_what_their_author_meant(text, shown):
    assert list(map(str, effects(text))) == [shown]


def test_a_loss_with_a_decimal_comma_is_as_large_as_with_a_point():
    found = trial(methods="We randomised 500 adults.", results="27,4% were lost to follow-up.")
    assert found.attrition == "not_met"


@pytest.mark.skipif(not MISREAD.exists(), reason="needs ../shared/misread")
def test_the_misread_records_give_their_expected_results():
    files = ("decimal-comma.xml", "minus-sign.xml", "number-marks.xml")
    records = [each for name in files for each in read_publications(MISREAD / name)]
    found = {each.appraisal.pmid % 100: each.appraisal for each in analyse(records, ())}
    assert {at: str(found[at].effect) for at in (1, 3, 11, 12, 13, 23)} == {
        1: "HR 0.71 (95% CI 0.58 to 0.87)",
        3: "MD 1,250 (95% CI 830 to 1,670)",
        11: "MD 1.2 (95% CI -0.4 to 2.8)",
        12: "MD -0.4 (95% CI -1.1 to 0.3)",
        13: "MD -4.2 (95% CI -6.1 to -2.3)",
        23: "HR 0.71 (95% CI 0.58 to 0.87)",
    }
    assert (found[2].attrition, found[2].level) == ("not_met", 2)
    assert (found[21].sample_size, found[22].sample_size, found[22].level) == (12345, 2345, 1)
