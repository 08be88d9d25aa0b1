"""A person judges one of GRADE's domains for an item, or withdraws that."""

from typing import Any

from evgrade.domain.errors import Conflict, InputError
from evgrade.domain.grading.results import Result
from evgrade.domain.ratings import GRADE, parse_domain, parse_judgement
from evgrade.domain.review.decisions import Decider, JudgeDomain
from evgrade.progress import SILENT, Progress
from evgrade.services.review.regraded_decisions import RegradedDecision, decide_and_regrade
from evgrade.services.workspace import Workspace


def judge_domain(
    workspace: Workspace,
    item: str | int,
    domain: str,
    judgement: str | None,
    *,
    collection: str | None = None,
    by: Decider,
    why: str | None = None,
    seen: str | None = None,
    progress: Progress = SILENT,
) -> RegradedDecision:
    """Judge a domain, or with None withdraw its judgement, and rate the item again.

    With the token `seen`, anything that has changed since is a Conflict.
    """
    chosen = parse_domain(domain)
    judged = None if judgement is None else parse_judgement(chosen, judgement)

    def decision(before: Result, **common: Any) -> JudgeDomain:
        basis = _basis(before) if judged else ""
        return JudgeDomain(domain=chosen, judgement=judged, basis=basis, by=by, why=why, **common)

    return decide_and_regrade(workspace, item, collection, seen, decision, progress)


def _basis(result: Result) -> str:
    """Identify the evidence that a judgement is about, or say why there is none to judge."""
    if not result.model or result.scale_changed:
        raise Conflict(
            f"Item {result.id!r} has no current rating: it awaits its regrade. Look again when "
            "that is done."
        )
    rating = result.rating
    if not rating or rating.scale != GRADE:
        raise InputError(f"Item {result.id!r} has no rating on GRADE's scale, and so no domains.")
    if not rating.profile:
        raise InputError(f"Item {result.id!r} has no evidence to judge. {rating.reason}")
    if any(change.pmid for change in result.out_of_date):
        raise Conflict(f"The rating of {result.id!r} is out of date. Regrade it, and look again.")
    return rating.profile.basis
