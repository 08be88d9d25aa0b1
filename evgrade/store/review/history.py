"""Loading items with every decision about them, and locking them for another."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.domain.review.decisions import PROFILE, ItemVersion, profile_number
from evgrade.domain.review.history import HeldDecision, ItemDecisions, Label, StoredDecision
from evgrade.store.claims import exclusions
from evgrade.store.database import numbers, run
from evgrade.store.findings import corrections
from evgrade.store.grading.collection_locks import lock_for_decisions
from evgrade.store.review import certainty, held_decisions, labels, study_decisions

_IDS = "ANY(CAST(:ids AS bigint[]))"
# The table of each kind of decision, and what reads one of its rows.
TABLES = {
    "labels": labels.from_row,
    "blind_decisions": held_decisions.from_row,
    "study_decisions": study_decisions.from_row,
    "citation_exclusions": exclusions.from_row,
    "certainty_judgements": certainty.from_row,
}


def lock_items(connection: Connection, item_ids: Collection[int]) -> dict[int, ItemDecisions]:
    """Load items that nobody else can decide about, change or delete until the transaction ends."""
    lock_for_decisions(connection, item_ids)
    return load_items(connection, item_ids)


def load_items(connection: Connection, item_ids: Collection[int]) -> dict[int, ItemDecisions]:
    """Load items with their decisions, by id. One that does not exist is left out."""
    if not item_ids:
        return {}
    ids = numbers(item_ids)
    rows = run(
        connection,
        f"""SELECT i.id, i.name, c.name, c.id, i.revision, c.two_reviewers, i.fingerprint,
            i.wording, (
                SELECT profile ->> 'basis' FROM item_states JOIN ratings USING (job_id, position)
                WHERE item_id = i.id), withdrawn_among(r.pmids, r.dois), ARRAY(
                SELECT pmid FROM finding_corrections WHERE pmid = ANY(cited_pmids(r.pmids, r.dois)))
        FROM items i JOIN collections c ON c.id = i.collection_id
        JOIN item_revisions r ON (r.item_id, r.revision) = (i.id, i.revision)
        WHERE i.id = {_IDS}""",
        ids=ids,
    ).all()
    stored: defaultdict[int, list[StoredDecision]] = defaultdict(list)
    for table, from_row in TABLES.items():
        sql = f"SELECT * FROM {table} WHERE item_id = {_IDS} ORDER BY id"
        for row in run(connection, sql, ids=ids):
            stored[row.item_id].append(from_row(row))
    corrected = {pmid for row in rows for pmid in row[-1]}
    by_pmid = corrections.histories(connection, corrected) if corrected else {}

    items = {}
    for item_id, name, collection, collection_id, revision, two, *version in rows:
        citations, wording, basis, gone, pmids = version
        cited = [entry for pmid in sorted(set(pmids)) for entry in by_pmid[pmid]]
        latest = {"correction": max((entry.id for entry in cited), default=0)}
        latest |= {entry.kind: entry.id for entry in stored[item_id]}
        latest.pop(HeldDecision.kind, None)  # secret: see ItemDecisions.seen_by
        label_id = latest.pop(Label.kind, 0)
        if basis:
            latest[PROFILE] = profile_number(basis)
        now = ItemVersion(citations, wording, frozenset(gone), label_id, latest)
        items[item_id] = ItemDecisions(
            item_id, name, collection, collection_id, revision, two, now, stored[item_id], cited
        )
    return items
