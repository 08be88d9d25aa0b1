"""The review queue."""

from collections.abc import Iterator

from sqlalchemy import Connection, text

from evgrade.domain.claims import Support
from evgrade.domain.grading.item_views import LARGEST_ID, ItemQuery, Order
from evgrade.domain.review.causes import ReviewCause, ReviewEntry
from evgrade.domain.review.decisions import ItemVersion
from evgrade.store.database import numbers
from evgrade.store.grading import item_search, pagination, phrases, ratings
from evgrade.store.grading.items import load_citations
from evgrade.store.grading.predictions import load_changes
from evgrade.store.review import history

_DECIDED = "EXISTS (SELECT FROM {} WHERE item_id = c.item_id)"


def most_urgent_first(
    connection: Connection,
    collection_id: int | None,
    limit: int | None,
    support: Support | None = None,
) -> Iterator[ReviewEntry]:
    """List what needs review: labels in question, then flawed evidence, then by doubt."""
    query = ItemQuery(needs_review=True, order=Order.DOUBT)
    if support:  # which the index by doubt does not hold
        found = item_search.with_support(connection, support, collection_id, LARGEST_ID)
        listed = pagination.among(connection, found, query, None, limit or len(found))
    else:
        listed = pagination.following(connection, query, collection_id, None, limit)
    rows = connection.execute(
        text(f"""SELECT item_id, collection, name, revision, question, recommendation, wording,
            model_grade, grade_range, claimed_grade, human_grade, review_causes, support,
            support_reason, out_of_date, p.reason_phrases, p.whole_reason,
            greatest(p_a, p_b, p_c) AS confidence, r.citations, r.fingerprint,
            ARRAY(SELECT * FROM withdrawn_pmids(r.pmids)) AS withdrawn,
            (SELECT coalesce(max(id), 0) FROM labels WHERE item_id = c.item_id) AS latest_label,
            (SELECT coalesce(max(id), 0) FROM finding_corrections
             WHERE pmid = ANY(r.pmids)) AS latest_correction,
            {" OR ".join(map(_DECIDED.format, history.TABLES))} AS decided
        FROM unnest(CAST(:ids AS bigint[])) WITH ORDINALITY AS listed(id, place),
            LATERAL (SELECT * FROM current_items WHERE item_id = listed.id LIMIT 1) c,
            LATERAL (SELECT citations, fingerprint, cited_pmids(pmids, dois) AS pmids
                     FROM item_revisions
                     WHERE (item_id, revision) = (c.item_id, c.revision) LIMIT 1) r
            LEFT JOIN LATERAL (SELECT reason_phrases, whole_reason FROM predictions
                               WHERE (job_id, position) = (c.job_id, c.position) LIMIT 1) p ON true
        ORDER BY place"""),
        {"ids": numbers(each.item_id for each in listed)},
        execution_options={"yield_per": 2000},
    )
    for batch in rows.partitions():
        decided = history.load_items(connection, [row.item_id for row in batch if row.decided])
        rated = ratings.of_items(connection, [row.item_id for row in batch])
        text_of = phrases.load(connection, set().union(*(r.reason_phrases or () for r in batch)))
        for row in batch:
            reason = "".join(map(text_of.__getitem__, row.reason_phrases or ())) or row.whole_reason
            item = decided.get(row.item_id)
            # The evidence is as this row shows it, even if the item has changed since.
            latest = {**(item.now.latest if item else {}), "correction": row.latest_correction}
            withdrawn = frozenset(row.withdrawn)
            yield ReviewEntry(
                row.collection,
                row.name,
                row.revision,
                load_citations(row.citations),
                row.question,
                row.recommendation,
                row.model_grade,
                row.grade_range,
                row.claimed_grade,
                row.human_grade,
                row.confidence,
                [ReviewCause(cause) for cause in row.review_causes],
                reason,
                item.shown if item else (),
                ItemVersion(row.fingerprint, row.wording, withdrawn, row.latest_label, latest),
                load_changes(row.out_of_date),
                row.support and Support(row.support),
                row.support_reason,
                rated.get((row.item_id, row.name)),
            )
