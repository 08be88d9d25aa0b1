"""The review list."""

from collections.abc import Iterator

from sqlalchemy import Connection, text

from evgrade.domain.review.causes import ReviewCause, ReviewEntry
from evgrade.store.grading.items import load_citations
from evgrade.store.grading.predictions import load_changes
from evgrade.store.review import labels


def most_urgent_first(
    connection: Connection, collection_id: int | None, limit: int | None
) -> Iterator[ReviewEntry]:
    """Labels in question and ungradable items first, then by the model's doubt."""
    rows = connection.execute(
        text(f"""SELECT c.*, greatest(p_a, p_b, p_c) AS confidence, r.citations, r.fingerprint,
            withdrawn_among(r.pmids, r.dois) AS withdrawn,
            (SELECT coalesce(max(id), 0) FROM labels WHERE item_id = c.item_id) AS latest_label
        FROM (SELECT item_id, urgency FROM item_states WHERE needs_review
                {"AND collection_id = :collection" if collection_id else ""}
              ORDER BY urgency DESC, item_id LIMIT :limit) s
        JOIN current_items c USING (item_id) JOIN item_revisions r USING (item_id, revision)
        ORDER BY urgency DESC, item_id"""),
        {"collection": collection_id, "limit": limit},
        execution_options={"yield_per": 2000},
    )
    for batch in rows.partitions():
        labelled = labels.of_items(connection, [row.item_id for row in batch if row.latest_label])
        for row in batch:
            yield ReviewEntry(
                row.collection,
                row.name,
                row.revision,
                load_citations(row.citations),
                row.question,
                row.recommendation,
                row.model_grade,
                row.claimed_grade,
                row.human_grade,
                row.confidence,
                [ReviewCause(cause) for cause in row.review_causes],
                row.reason,
                labelled[row.item_id].shown if row.item_id in labelled else (),
                labels.seen_in(row),
                load_changes(row.out_of_date),
            )
