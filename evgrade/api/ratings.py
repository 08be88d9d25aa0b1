"""Judging GRADE's domains for an item."""

from typing import Any

from evgrade.api.arguments import as_text
from evgrade.api.common import Warnings, opened_workspace


def set_certainty(
    item: str,
    domain: str,
    judgement: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> dict[str, Any] | None:
    """Judge one of GRADE's domains for an item, and give its new result.

    That is None if the regrade has to wait for records that a job is still fetching.
    """
    return _decide(item, domain, as_text(judgement) or "", collection, by, why, seen)


def withdraw_certainty(
    item: str,
    domain: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> dict[str, Any] | None:
    """Withdraw the judgement of a domain, and give the item's new result."""
    return _decide(item, domain, None, collection, by, why, seen)


def _decide(
    item: str, domain: str, judgement: str | None, *options: str | None
) -> dict[str, Any] | None:
    from evgrade.reports.results.fields import result_fields
    from evgrade.services.review.certainty import judge_domain
    from evgrade.services.review.decisions import named_or_logged_in

    collection, by, why, seen = map(as_text, options)
    with opened_workspace() as workspace:
        done = judge_domain(
            workspace,
            as_text(item) or "",
            as_text(domain) or "",
            judgement,
            collection=collection,
            by=named_or_logged_in(by),
            why=why,
            seen=seen,
            progress=Warnings(),
        )
    return result_fields(done.after) if done.after else None
