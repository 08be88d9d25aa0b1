"""People's judgements of GRADE's domains. A trigger puts the item's result out of date."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.ratings import Domain, DomainJudgement
from evgrade.domain.review.decisions import JudgeDomain
from evgrade.domain.review.history import CertaintyJudgement
from evgrade.store.database import numbers, run


def from_row(row: Any) -> CertaintyJudgement:
    return CertaintyJudgement(
        id=row.id,
        by=row.decided_by,
        why=row.why,
        created_at=row.created_at,
        undone_at=row.undone_at,
        domain=Domain(row.domain),
        judgement=row.judgement,
    )


def append(connection: Connection, decision: JudgeDomain) -> None:
    """Store a judgement or its withdrawal. The caller has locked the item."""
    run(
        connection,
        """INSERT INTO certainty_judgements
            (item_id, domain, judgement, basis, wording, decided_by, why, seen)
        VALUES (:item, :domain, :judgement, :basis, :wording, :by, :why, :seen)""",
        item=decision.item_id,
        domain=decision.domain,
        judgement=decision.judgement,
        basis=decision.basis,
        wording=decision.seen.wording,
        by=decision.by.name,
        why=decision.why,
        seen=decision.seen.token,
    )


def mark_undone(connection: Connection, judgement: CertaintyJudgement) -> None:
    sql = "UPDATE certainty_judgements SET undone_at = clock_timestamp() WHERE id = :id"
    run(connection, sql, id=judgement.id)


def in_force(
    connection: Connection, item_ids: Collection[int]
) -> dict[int, dict[Domain, tuple[str, DomainJudgement]]]:
    """Load each item's judgements, with the basis of each.

    Indirectness is judged against the wording, so after a rewording it has no basis.
    """
    rows = run(
        connection,
        """SELECT item_id, domain, judgement, coalesce(why, ''), decided_by, CASE
            WHEN domain = 'indirectness'
                AND wording <> (SELECT wording FROM items WHERE id = item_id) THEN '' ELSE basis END
        FROM certainty_judgements
        WHERE item_id = ANY(CAST(:ids AS bigint[])) AND id = ANY(judgements_in_force(item_id))""",
        ids=numbers(item_ids),
    )
    found: dict[int, dict[Domain, tuple[str, DomainJudgement]]] = defaultdict(dict)
    for item_id, domain, judgement, why, by, basis in rows:
        found[item_id][Domain(domain)] = basis, DomainJudgement(judgement, why, by)
    return dict(found)
