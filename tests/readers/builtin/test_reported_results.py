"""Pairing a review's results with the certainty that it states. The sentences are invented."""

import pytest

from evgrade.readers.builtin.reported_results import results_in, states_certainty

ONE, TWO = "RR 0.70, 95% CI 0.60 to 0.80", "RR 1.20, 95% CI 0.90 to 1.60"


@pytest.mark.parametrize(
    ("sentence", "certainties"),
    [
        (f"It eased pain ({ONE}; very low‐certainty evidence).", ["very low"]),
        (f"It eased pain ({ONE}; high quality evidence), but not fever ({TWO}).", ["high", None]),
        (f"It eased pain ({ONE}), but not fever ({TWO}) (low-certainty evidence).", [None, "low"]),
        (f"Moderate-certainty evidence: less pain ({ONE}) and fever ({TWO}).", ["moderate"] * 2),
        (f"It helped (pain: {ONE}, GRADE: low; fever: {TWO}, GRADE: high).", ["low", "high"]),
        (f"It eased pain ({ONE}; RD -0.10, 95% CI -0.20 to -0.05; low certainty).", ["low"]),
        (f"It eased pain ({ONE}; low- to moderate-certainty evidence).", [None]),
        (f"It eased pain ({ONE}) in trials at low risk of bias.", [None]),
        ("The certainty of the evidence was moderate.", ["moderate"]),
        ("The certainty of the evidence ranged from low to high.", ["low", "high"]),
        ("There is no high-quality evidence on fever.", []),
    ],
)  # fmt: skip
def test_each_result_gets_only_its_own_certainty(sentence, certainties):
    assert [each.result.certainty for each in results_in(sentence)] == certainties


def test_a_result_has_its_own_counts():
    sentence = f"Pain ({ONE}; I² = 62%; two trials, 1,204 women) and fever ({TWO}; N = 90) fell."
    found = [each.result for each in results_in(sentence)]
    counts = [(each.studies, each.participants, each.i_squared) for each in found]
    assert counts == [(2, 1204, 62), (None, 90, None)]


def test_a_passing_remark_on_quality_is_no_rating():
    remark = "The evidence is inconsistent and of low quality."
    assert not states_certainty(remark) and states_certainty(f"We used GRADE. {remark}")


def test_a_rating_is_not_of_the_next_clauses_outcome():
    [found] = results_in("The certainty was high for pain, and very low for fever.")
    assert (found.result.certainty, found.result.clause[-8:]) == ("high", "for pain")
