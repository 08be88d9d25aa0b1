"""Finding items by their words, their id, a cited study or author, or a cause for review."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from evgrade.domain.claims import Support
from evgrade.domain.grading.items import Citation
from evgrade.domain.review.causes import ReviewCause
from evgrade.pubmed.publication import surname
from evgrade.store.database import numbers, run
from evgrade.store.records.lookups import papers_with_dois
from evgrade.store.tables.list_indexes import (
    BLOCK_BITS,
    BLOCK_WORDS,
    FIRST_AUTHOR,
    IS_WORDED,
    WORDS,
)

MOST_RECORDS = 2000  # of one author's name
_SHORTEST_START = 3
_NO_NAMES = ("et", "al", "and")
_CITES = """(r.pmids && CAST(:pmids AS int[])
    OR r.dois IS NOT NULL AND r.dois && CAST(:dois AS text[]))"""


class Search(NamedTuple):
    """The ways in which an item can match a typed text."""

    text: str  # the start of an id
    words: str | None  # a tsquery, with @ before each word for the block's number
    pmids: Sequence[int]
    dois: Sequence[str]

    @property
    def partial(self) -> bool:
        """Whether so many records match that some were left out."""
        return len(self.pmids) >= MOST_RECORDS

    @property
    def values(self) -> dict[str, Any]:
        return self._asdict() | {"pmids": numbers(self.pmids)}


def prepare(connection: Connection, text: str, cited: Sequence[Citation]) -> Search:
    """Work out a text's words, and the records that it names: as `cited`, or by any author."""
    sql = "SELECT lexeme, ts_lexize('english_stem', lexeme) FROM unnest(search_words(:text))"
    # The parts of O'Brien also find "O Brien", which its joined form would not.
    stems = {row[0]: row[1] for row in run(connection, sql, text=re.sub("['‘’ʼ]", " ", text))}
    # The parts of an id such as "item-17" are whole, and the start of one may be in every item.
    whole = " " not in text and any(map(str.isdigit, text))
    terms = [_term(word, stem[0], whole) for word, stem in stems.items() if stem]  # no stop words
    dois = [each.doi for each in cited if each.doi]
    pmids = {each.pmid for each in cited if each.pmid}.union(
        *papers_with_dois(connection, dois).values()
    )
    if not cited and any(map(str.isalpha, stems)):
        initials = text.removeprefix(surname(text)).lower().split()
        names = " & ".join(f"'{word}'" for word in stems if word not in (*_NO_NAMES, *initials))
        # A record that is cited only by ungraded items is known by its first author alone.
        named = "@@ CAST(:names AS tsquery) LIMIT :limit"
        sql = f"""(SELECT pmid FROM study_authors WHERE words {named}) UNION ALL (
            SELECT pmid FROM publication_details
            WHERE author_year IS NOT NULL AND {FIRST_AUTHOR} {named})"""
        pmids = set(_by_index(connection, sql, names=names or None, limit=MOST_RECORDS))
    if pmids:
        sql = """SELECT lower(doi) FROM publications p
            JOIN publication_revisions c ON c.id = p.revision_id
            WHERE p.pmid = ANY(CAST(:pmids AS int[])) AND doi IS NOT NULL"""
        dois += run(connection, sql, pmids=numbers(pmids)).scalars()
    return Search(text, " & ".join(terms) or None, list(pmids), dois)


def _term(word: str, stem: str, whole: bool) -> str:
    """Write the tsquery for the words that begin with a typed one, or with its stem."""
    if whole or len(word) < _SHORTEST_START or word.isdigit():
        return f"'@{word}'"
    starts = {word, stem}
    if stem.endswith("i"):  # of "study" and "studies"
        starts.add(f"{stem[:-1]}y")
    shortest = (one for one in starts if not any(one.startswith(s) for s in starts - {one}))
    return "(" + " | ".join(f"'@{one}':*" for one in shortest) + ")"


def first_matching(
    connection: Connection, item_ids: Sequence[int], search: Search, limit: int
) -> list[int]:
    """Find the first of the given items that match a search, reading them in turn."""
    cites = f"""OR (SELECT {_CITES} FROM item_revisions r
        WHERE (r.item_id, r.revision) = (i.id, i.revision))"""
    sql = f"""SELECT id FROM unnest(CAST(:ids AS bigint[])) AS given, LATERAL (
        SELECT id FROM items i WHERE id = given AND (starts_with(name, :text)
            {cites if search.pmids or search.dois else ""}
            OR CASE WHEN {IS_WORDED} THEN {WORDS} @@ CAST(:plain AS tsquery) END)
        LIMIT 1) found LIMIT :limit"""
    values = search.values | {"plain": search.words and search.words.replace("@", "")}
    return list(run(connection, sql, ids=numbers(item_ids), limit=limit, **values).scalars())


def by_words(
    connection: Connection,
    search: Search,
    collection_id: int | None,
    limit: int,
    start: int = 0,
    backwards: bool = False,
) -> list[int]:
    """Find the first items beyond the id `start` that have a search's words, a block at a time."""
    if not search.words:
        return []
    beyond, direction = ("<", "DESC") if backwards else (">", "")
    edge = f"id >> {BLOCK_BITS} << {BLOCK_BITS}" if backwards else f"id | {2**BLOCK_BITS - 1}"
    # Ordered as the index is, or the primary key would be walked past other collections.
    within = "collection_id = ANY(CAST(:collections AS bigint[])) AND" if collection_id else ""
    order = f"{f'collection_id {direction},' if collection_id else ''} id {direction}"
    first = f"(SELECT id FROM items WHERE {within} id {beyond} {{}} ORDER BY {order} LIMIT 1)"
    # Adding zero keeps the planner from walking the primary key.
    sql = f"""WITH RECURSIVE blocks(id, edge) AS (
            SELECT id, {edge} FROM {first.format(":start")} first
            UNION ALL SELECT next.* FROM blocks, LATERAL (
                SELECT id, {edge} FROM {first.format("edge")} first) next)
        SELECT found.id FROM blocks, LATERAL (
            SELECT id FROM items WHERE {IS_WORDED} AND id + 0 {beyond} :start AND {BLOCK_WORDS}
                @@ CAST(replace(:words, '@', (blocks.id >> {BLOCK_BITS}) || '@') AS tsquery)
            ORDER BY id + 0 {direction} LIMIT :limit) found LIMIT :limit"""
    words = search.words + (f" & '@#{collection_id}'" if collection_id else "")
    values = {"words": words, "start": start, "collections": numbers([collection_id])}
    return _by_index(connection, sql, limit=limit, **values)


def by_id_or_citation(
    connection: Connection, search: Search, collection_id: int | None, limit: int
) -> list[int]:
    """Find items that match a search by id or citation, in no order and perhaps more than once.

    Fewer than `limit` are all.
    """
    # Adding zero keeps the planner from walking the collection's own index.
    within = "AND collection_id + 0 = :collection" if collection_id else ""
    sql = (
        f"SELECT id FROM items WHERE name ~>=~ :text AND name ~<~ (:text || U&'\\+10FFFF') {within}"
    )
    if search.pmids or search.dois:
        # One record at a time, so that it can stop at the limit.
        sql += f""" UNION ALL SELECT item_id FROM (
                SELECT r.* FROM unnest(CAST(:pmids AS int[])) AS pmid, LATERAL (
                    SELECT item_id, revision FROM item_revisions
                    WHERE pmids && ARRAY[pmid] OFFSET 0) r
                UNION ALL SELECT item_id, revision FROM item_revisions
                WHERE dois IS NOT NULL AND dois && CAST(:dois AS text[])
            ) r, LATERAL (
                SELECT FROM items
                WHERE (id, revision) = (r.item_id, r.revision) {within} LIMIT 1) i"""
    values = search.values | {"collection": collection_id, "limit": limit}
    return _by_index(connection, f"{sql} LIMIT :limit", **values)


def with_cause(
    connection: Connection, cause: ReviewCause, collection_id: int | None, limit: int
) -> list[int]:
    """Find up to `limit` items that have a review cause, in no order."""
    sql = f"""SELECT item_id FROM item_states WHERE needs_review
        AND review_causes @> ARRAY[CAST(:cause AS text)]
        {"AND collection_id = :collection" if collection_id else ""} LIMIT :limit"""
    if cause is ReviewCause.RETRACTED_CITATION:
        # One record at a time: given all retractions at once, the index is 20 times slower.
        sql = """SELECT DISTINCT r.item_id FROM publications p
            JOIN publication_revisions c ON c.id = p.revision_id,
            LATERAL (SELECT item_id, revision FROM item_revisions WHERE pmids && ARRAY[p.pmid]
                     UNION ALL SELECT item_id, revision FROM item_revisions
                     WHERE dois IS NOT NULL AND dois && ARRAY[lower(c.doi)]) r,
            LATERAL (SELECT FROM items WHERE (id, revision) = (r.item_id, r.revision)
                         AND collection_id = coalesce(:collection, collection_id) LIMIT 1) i
            WHERE p.withdrawn_at IS NOT NULL AND p.state = 'retracted' LIMIT :limit"""
    return _by_index(connection, sql, cause=cause, collection=collection_id, limit=limit)


def with_support(
    connection: Connection, support: Support, collection_id: int | None, limit: int
) -> list[int]:
    """Find up to `limit` items whose claim has this support, in no order."""
    sql = f"""SELECT item_id FROM item_states WHERE support = :support
        {"AND collection_id = :collection" if collection_id else ""} LIMIT :limit"""
    return _by_index(connection, sql, support=support, collection=collection_id, limit=limit)


def _by_index(connection: Connection, sql: str, **values: Any) -> list[int]:
    """Run a query without sequential scans.

    Under a limit the planner bets on early hits in the table, and a rare word loses the bet.
    """
    run(connection, "SET LOCAL enable_seqscan = off")
    found = list(run(connection, sql, **values).scalars())
    run(connection, "SET LOCAL enable_seqscan = DEFAULT")
    return found
