"""Storing a person's exclusion of a cited study from one item, and undoing it."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict, NotFound
from evgrade.domain.review.decisions import ExcludeCitation, Undo
from evgrade.domain.review.history import DecisionResult, Exclusion, ItemDecisions, Outcome
from evgrade.store.claims import exclusions
from evgrade.store.watches import cited_items


def record_exclusions(
    connection: Connection, decided: Sequence[tuple[ItemDecisions, ExcludeCitation]]
) -> list[DecisionResult]:
    """Store each exclusion or restoration. Excluding again confirms it for a new wording."""
    return [_record(connection, item, decision) for item, decision in decided]


def undo_exclusion(
    connection: Connection, item: ItemDecisions, exclusion: Exclusion, undo: Undo
) -> bool:
    exclusions.mark_undone(connection, exclusion)
    return True


def _record(
    connection: Connection, item: ItemDecisions, decision: ExcludeCitation
) -> DecisionResult:
    pmid, earlier = decision.pmid, item.exclusions.get(decision.pmid)
    if decision.exclude:
        [current] = cited_items.load(connection, [item.item_id])
        if pmid not in current.pmids:
            raise NotFound(f"Item {item.name!r} does not cite PMID {pmid}.")
        if earlier and earlier.wording == item.now.wording:
            raise Conflict(f"PMID {pmid} is already {earlier}. Nothing was recorded.")
    elif not earlier:
        raise Conflict(f"Nobody has excluded PMID {pmid} from {item.name!r}.")
    exclusions.append(connection, decision)
    replaced = [earlier] if earlier else []
    return DecisionResult(Outcome.RECORDED, replaced=replaced, needs_regrade=True)
