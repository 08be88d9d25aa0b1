import pytest

from evgrade.domain.findings.appraisal import Appraisal, Design
from evgrade.domain.same_study import reviews_of_same_trials

REVIEW = Appraisal(900000001, Design.SYSTEMATIC_REVIEW)


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        (
            {"registry_ids": ("NCT99999991", "NCT99999992")},
            {"registry_ids": ("NCT99999992",)},
            True,
        ),
        ({"registry_ids": ("NCT99999991",)}, {"registry_ids": ("NCT99999992",)}, False),
        ({"study_count": 9, "sample_size": 4210}, {"study_count": 9, "sample_size": 4210}, True),
        ({"study_count": 9, "sample_size": 4210}, {"study_count": 9, "sample_size": 4300}, False),
        ({"study_count": 9}, {"study_count": 9}, False),
        (
            {"registry_ids": ("NCT99999991",), "direction": "benefit"},
            {"registry_ids": ("NCT99999991",), "direction": "harm"},
            False,
        ),
    ],
)
def test_reviews_share_trials_by_registration_or_by_both_totals(one, other, shared):
    reviews = [REVIEW.changed(**one), REVIEW.changed(pmid=900000002, **other)]
    assert reviews_of_same_trials(reviews) == ({900000002: 900000001} if shared else {})
