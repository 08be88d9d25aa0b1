"""Which news and withdrawals each recipient of the digest has been told of."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.watches import Withdrawal
from evgrade.store.database import numbers, run

_UNTOLD = """NOT EXISTS (SELECT FROM digest_entries
    WHERE (item_id, pmid, withdrawal) = ({item}, {pmid}, {withdrawal}) AND told_only IS NULL)"""


class DigestTopic(NamedTuple):
    """A piece of news, or a withdrawn citation, of one item."""

    item_id: int
    pmid: int
    withdrawal: bool


def untold_news(connection: Connection) -> list[DigestTopic]:
    """List the open news that some recipient has not been told of."""
    untold = _UNTOLD.format(item="n.item_id", pmid="n.pmid", withdrawal="false")
    sql = f"SELECT item_id, pmid, false FROM current_news n WHERE status = 'open' AND {untold}"
    return [DigestTopic(*row) for row in run(connection, sql)]


def untold_withdrawals(connection: Connection) -> dict[DigestTopic, Withdrawal]:
    """Find watched items' citations that were withdrawn under watch and are not yet told."""
    rows = run(
        connection,
        f"""SELECT i.id, c.name, i.name, p.pmid, coalesce(content.title, ''), p.state
        FROM (SELECT item_id, min(added_at) AS added_at FROM items_by_watch GROUP BY 1) w
        JOIN items i ON i.id = w.item_id JOIN collections c ON c.id = i.collection_id
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        JOIN publications p ON p.pmid = ANY(cited_pmids(r.pmids, r.dois))
        LEFT JOIN publication_revisions content ON content.id = p.revision_id
        WHERE p.withdrawn_at > w.added_at
            AND {_UNTOLD.format(item="i.id", pmid="p.pmid", withdrawal="true")}
        ORDER BY 2, 3, 4""",
    )
    return {DigestTopic(row[0], row[3], True): Withdrawal(*row[1:]) for row in rows}


def partly_told(connection: Connection) -> dict[DigestTopic, list[str]]:
    """Map the entries that some recipients still lack to those who have them."""
    sql = """SELECT item_id, pmid, withdrawal, told_only FROM digest_entries
        WHERE told_only IS NOT NULL"""
    return {DigestTopic(*entry): told for *entry, told in run(connection, sql)}


def mark_told(
    connection: Connection, entries: Collection[DigestTopic], recipients: Collection[str]
) -> None:
    run(
        connection,
        """INSERT INTO digest_entries AS old (item_id, pmid, withdrawal, told_only)
        SELECT *, CAST(:told AS text[])
        FROM unnest(CAST(:ids AS bigint[]), CAST(:pmids AS int[]), CAST(:kinds AS boolean[]))
            AS given(item_id, pmid, withdrawal)
        WHERE EXISTS (SELECT FROM items WHERE id = given.item_id FOR KEY SHARE)
        ON CONFLICT (item_id, pmid, withdrawal)
        DO UPDATE SET told_only = old.told_only || excluded.told_only""",
        ids=numbers(each.item_id for each in entries),
        pmids=numbers(each.pmid for each in entries),
        kinds=[each.withdrawal for each in entries],
        told=list(recipients),
    )


def close(connection: Connection, recipients: Collection[str]) -> None:
    """Finish the entries that all these recipients have, so that later ones do not get them."""
    sql = "UPDATE digest_entries SET told_only = NULL WHERE told_only @> CAST(:everyone AS text[])"
    run(connection, sql, everyone=list(recipients))
