import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evgrade.learning import promotion

TRUTH = np.tile([0, 1, 1, 2], 15)
ALONE = range(len(TRUTH))


def test_a_clearly_better_candidate_is_promoted():
    assert promotion.compare(TRUTH, TRUTH, np.ones_like(TRUTH), ALONE).promote


def test_a_small_lead_is_not_enough():
    active = TRUTH.copy()
    active[[0, 4]] = 1
    assert not promotion.compare(TRUTH, TRUTH, active, ALONE).promote


def test_a_lead_within_one_group_counts_once():
    active = TRUTH.copy()
    active[:20] = (active[:20] + 1) % 3
    assert promotion.compare(TRUTH, TRUTH, active, ALONE).promote
    assert not promotion.compare(TRUTH, TRUTH, active, [max(n, 19) for n in ALONE]).promote


def test_always_giving_the_commonest_grade_earns_nothing():
    ruling = promotion.compare(TRUTH, np.ones_like(TRUTH), (TRUTH + 1) % 3, ALONE)
    assert ruling.figures["p_value"] < 0.01
    assert not ruling.promote


def test_few_labels_are_no_evidence():
    ruling = promotion.compare(TRUTH[:14], TRUTH[:14], (TRUTH[:14] + 1) % 3, range(14))
    assert (ruling.promote, ruling.reason[:19]) == (False, "Too little evidence")


@given(st.integers(0, 2**32))
def test_about_a_third_of_groups_are_reserved(start):
    assert 0.27 < np.mean([promotion.is_reserved(str(start + n)) for n in range(1000)]) < 0.40
