import pytest

from evgrade.domain.findings.appraisal import CHOICES
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.wording.findings import finding_words
from evgrade.reports.wording.flags import item_flags


@pytest.mark.parametrize("cause", ReviewCause)
def test_each_cause_for_review_is_explained(result, cause):
    (flag,) = item_flags(result(review_causes=[cause]))
    assert (flag.name, flag.meaning[-1:]) == (cause, ".")


@pytest.mark.parametrize(
    ("months", "words"),
    [(0.23, "7 days"), (1.38, "6 weeks"), (1, "1 month"), (18, "18 months"), (30, "2.5 years")],
)
def test_follow_up_is_worded_in_its_natural_unit(months, words):
    assert finding_words("follow_up_months", months) == f"followed for {words}"


@pytest.mark.parametrize("name", CHOICES)
def test_each_value_of_a_finding_has_plain_words_of_its_own(name):
    words = [finding_words(name, str(value)) for value in CHOICES[name]]
    assert len(set(words)) == len(words)
    assert "_" not in "".join(words)
