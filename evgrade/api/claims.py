"""Saying that a cited study does not bear on an item."""

from typing import Any

from evgrade.api.arguments import as_number, as_text
from evgrade.api.common import Warnings, opened_workspace


def exclude_citation(
    item: str,
    pmid: int,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> dict[str, Any] | None:
    """Leave a cited study out of this item alone, regrade it, and give its new result.

    That is None if the regrade has to wait for records that a job is still fetching.
    """
    return _decide(item, pmid, collection, by, why, seen, exclude=True)


def restore_citation(
    item: str,
    pmid: int,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> dict[str, Any] | None:
    """Let an excluded study count again, regrade the item, and give its new result."""
    return _decide(item, pmid, collection, by, why, seen, exclude=False)


def _decide(item: str, pmid: int, *options: str | None, exclude: bool) -> dict[str, Any] | None:
    from evgrade.reports.results.fields import result_fields
    from evgrade.services.review.citations import set_excluded
    from evgrade.services.review.decisions import named_or_logged_in

    name, collection, by, why, seen = map(as_text, (item, *options))
    with opened_workspace() as workspace:
        done = set_excluded(
            workspace,
            name or "",
            as_number(pmid, "a PMID"),
            exclude=exclude,
            collection=collection,
            by=named_or_logged_in(by),
            why=why,
            seen=seen,
            progress=Warnings(),
        )
    return result_fields(done.after) if done.after else None
