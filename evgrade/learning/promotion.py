"""Whether a candidate model has earned the active model's place."""

import hashlib
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evgrade.learning.folds import number_groups

MIN_ITEMS = 15
MIN_GROUPS = 10
SIGNIFICANCE = 0.05
RESERVED_SHARE = 1 / 3
_SURPRISE = 4  # standard errors
_DRAWS = 5000


class PromotionDecision(NamedTuple):
    """Whether to promote a candidate model, why, and the figures behind that."""

    promote: bool
    reason: str
    figures: dict[str, float]


def is_reserved(group_key: str) -> bool:
    """Whether a group's labels are kept for the gate, for good. Never change this hash."""
    drawn = int.from_bytes(hashlib.sha256(group_key.encode()).digest()[:8], "big")
    return drawn < RESERVED_SHARE * 2**64


def refuse_if_too_few_labels(groups: Sequence[Hashable]) -> PromotionDecision | None:
    """Refuse a promotion if too few labels or groups are reserved to judge it."""
    items, distinct = len(groups), len(set(groups))
    if items >= MIN_ITEMS and distinct >= MIN_GROUPS:
        return None
    reason = (
        f"Too little evidence: {items} reserved labels in {distinct} groups that neither model "
        f"was trained on. A promotion needs {MIN_ITEMS} in {MIN_GROUPS} groups."
    )
    return PromotionDecision(False, reason, {"items": items, "groups": distinct})


def compare(
    truth: ArrayLike, candidate: ArrayLike, active: ArrayLike, groups: Sequence[Hashable]
) -> PromotionDecision:
    """Decide whether a candidate model beats the active one, and chance too.

    On meaningless labels, a candidate that always gives the commonest grade beats a good model.
    """
    if refusal := refuse_if_too_few_labels(groups):
        return refusal
    truth, candidate, active = np.asarray(truth), np.asarray(candidate), np.asarray(active)
    group_of = number_groups(groups)
    right, was_right = candidate == truth, active == truth
    by_chance = np.array([np.mean(truth == grade) for grade in range(candidate.max() + 1)])
    figures = {
        "items": len(truth),
        "groups": len(set(groups)),
        "candidate_accuracy": float(right.mean()),
        "active_accuracy": float(was_right.mean()),
        "commonest_grade_accuracy": float(np.bincount(truth).max() / len(truth)),
        "p_value": _p_value(right.astype(float) - was_right, group_of),
        "chance_p_value": _p_value(right - by_chance[candidate], group_of),
    }
    scores = (
        f"{right.mean():.0%} right against the active model's {was_right.mean():.0%}, on "
        f"{len(truth)} reserved labels in {len(set(groups))} groups (p = {figures['p_value']:.4f})"
    )
    if figures["p_value"] > SIGNIFICANCE:
        return PromotionDecision(False, f"Not shown to be better: {scores}.", figures)
    beats_guessing = figures["candidate_accuracy"] > figures["commonest_grade_accuracy"]
    if figures["chance_p_value"] > SIGNIFICANCE or not beats_guessing:
        return PromotionDecision(
            False, f"Not shown to be better than guessing, though {scores}.", figures
        )
    return PromotionDecision(True, f"Better: {scores}.", figures)


def may_have_seen_labels(right: NDArray[np.bool_], measured: float) -> bool:
    """Whether a model does so much better than was `measured` that it may know the labels."""
    return right.mean() > measured + _SURPRISE * (measured * (1 - measured) / len(right)) ** 0.5


def _p_value(gains: NDArray[np.float64], group_of: NDArray[np.int_]) -> float:
    """Test a gain one-sidedly: how often flipping whole groups' signs at random gains as much."""
    by_group = np.bincount(group_of, weights=gains)
    generator = np.random.default_rng(0)
    as_large = sum(
        generator.choice((-1, 1), len(by_group)) @ by_group >= by_group.sum() - 1e-9
        for _ in range(_DRAWS)
    )
    return float(1 + as_large) / (1 + _DRAWS)
