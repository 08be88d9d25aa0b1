"""Finding items by their words, their id, a cited study or author, or a cause for review."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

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
_SHORTEST_NAME_START = 4  # or ACE would find Acevedo
_MOST_MIXED_WORDS = 8  # among which authors are looked for
_YEAR = re.compile("(?:19|20)[0-9]{2}").fullmatch
_CITES = """(SELECT r.pmids && CAST(:pmids{0} AS int[])
        OR r.dois IS NOT NULL AND r.dois && CAST(:dois{0} AS text[])
    FROM item_revisions r WHERE (r.item_id, r.revision) = (i.id, i.revision))"""
_HAS_WORDS = f"CASE WHEN {IS_WORDED} THEN {WORDS} @@ CAST(:plain{{0}} AS tsquery) END"


class Terms(NamedTuple):
    """Words that an item may have, and records that it may cite."""

    words: str | None  # a tsquery, with @ before each word for the block's number
    pmids: Sequence[int]
    dois: Sequence[str]

    def values(self, suffix: object = "") -> dict[str, Any]:
        return {
            f"plain{suffix}": self.words and self.words.replace("@", ""),
            f"pmids{suffix}": numbers(self.pmids),
            f"dois{suffix}": self.dois,
        }


class Search(NamedTuple):
    """The ways in which an item can match a typed text."""

    text: str  # the start of an id
    either: Terms  # the whole text as words, or as a study
    mixed: Sequence[Terms]  # some words as a study's authors, and the rest as the item's
    partial: bool  # so many records match that some were left out


def prepare(connection: Connection, text: str, cited: Sequence[Citation]) -> Search:
    """Work out a text's words, and the records that it names: as `cited`, or by any author."""
    sql = "SELECT lexeme, ts_lexize('english_stem', lexeme) FROM unnest(search_words(:text))"
    # The parts of O'Brien also find "O Brien", which its joined form would not.
    stems = {row[0]: row[1] for row in run(connection, sql, text=re.sub("['‘’ʼ]", " ", text))}
    # The parts of an id such as "item-17" are whole, and the start of one may be in every item.
    whole = " " not in text and any(map(str.isdigit, text))
    terms = {word: _term(word, stem[0], whole) for word, stem in stems.items() if stem}  # no "the"
    dois = [each.doi for each in cited if each.doi]
    pmids = {each.pmid for each in cited if each.pmid}.union(
        *papers_with_dois(connection, dois).values()
    )
    by_rest: dict[str, list[int]] = {}  # records, by the words that they leave for the item
    partial = False
    if not cited and any(map(str.isalpha, stems)):
        initials = text.removeprefix(surname(text)).lower().split()
        names = [word for word in stems if word not in (*_NO_NAMES, *initials)]
        mixable = [] if whole else [word for word in terms if word not in _NO_NAMES]
        found = _by_authors(connection, names, mixable, starts=not whole)
        for pmid, named in found.items():
            taken = {*named, *_initials_after(named, text)}
            rest = [terms[word] for word in mixable if word not in taken] if named else []
            by_rest.setdefault(" & ".join(rest), []).append(pmid)
        pmids = set(by_rest.pop("", ()))
        partial = len(pmids or found) >= MOST_RECORDS
    either = Terms(" & ".join(terms.values()) or None, list(pmids), dois + _dois(connection, pmids))
    mixed = [Terms(rest, some, _dois(connection, some)) for rest, some in by_rest.items()]
    return Search(text, either, mixed, partial)


def _by_authors(
    connection: Connection, names: Sequence[str], mixable: Sequence[str], *, starts: bool
) -> dict[int, Sequence[str]]:
    """Find the records whose authors and year have all the `names`, or some of the `mixable`.

    The former come with no words, and the latter with the ones that they have.
    """

    def start(word: str) -> str:
        is_start = starts and len(word) >= _SHORTEST_NAME_START and word.isalpha()
        return f"'{word}':*" if is_start else f"'{word}'"

    exact, begun = " & ".join(f"'{word}'" for word in names), " & ".join(map(start, names))
    named = "@@ CAST({} AS tsquery) LIMIT :limit".format
    # A record that is cited only by ungraded items is known by its first author alone.
    sql = f"""(SELECT pmid, ARRAY[]::text[] FROM study_authors WHERE words {named(":exact")})
        UNION ALL (SELECT pmid, '{{}}' FROM publication_details
            WHERE author_year IS NOT NULL AND {FIRST_AUTHOR} {named(":exact")})"""
    if begun != exact:
        sql += f" UNION ALL (SELECT pmid, '{{}}' FROM study_authors WHERE words {named(':begun')})"
    year = "".join(f" & '{word}'" for word in mixable if _YEAR(word))
    surnames = [start(word) + year for word in mixable if word.isalpha() and len(word) > 1]
    if 1 < len(mixable) <= _MOST_MIXED_WORDS and len(surnames) > 1:
        sql += f""" UNION ALL SELECT pmid, ARRAY(
                SELECT word
                FROM unnest(CAST(:words AS text[]), CAST(:starts AS text[])) t(word, start)
                WHERE words @@ CAST(start AS tsquery))
            FROM unnest(CAST(:surnames AS text[])) AS surname,
                LATERAL (SELECT * FROM study_authors WHERE words {named("surname")}) found"""
    values = {"words": mixable, "starts": list(map(start, mixable)), "surnames": surnames}
    rows = _rows_by_index(
        connection, sql, exact=exact or None, begun=begun, limit=MOST_RECORDS, **values
    )
    return {row[0]: row[1] for row in sorted(rows, key=lambda row: not row[1])}  # the former win


def _initials_after(surnames: Sequence[str], text: str) -> list[str]:
    """Find the initials that are typed after these names, as in "Quill AB, gout"."""
    pairs = re.findall(r"(\w+) ([A-Z]{1,2})\b", text)
    return [initials.lower() for name, initials in pairs if name.lower() in surnames]


def _dois(connection: Connection, pmids: Collection[int]) -> list[str]:
    sql = """SELECT lower(doi) FROM publications p
        JOIN publication_revisions c ON c.id = p.revision_id
        WHERE p.pmid = ANY(CAST(:pmids AS int[])) AND doi IS NOT NULL"""
    return list(run(connection, sql, pmids=numbers(pmids)).scalars()) if pmids else []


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
    either = search.either
    ways = ["starts_with(name, :text)"]
    ways += [_CITES.format("")] if either.pmids or either.dois else []
    values = either.values()
    for at, terms in enumerate(search.mixed):
        ways.append(f"CASE WHEN {_CITES.format(at)} THEN {_HAS_WORDS.format(at)} END")
        values |= terms.values(at)
    condition = " OR ".join([*ways, _HAS_WORDS.format("")])
    return _passing(connection, item_ids, condition, limit, text=search.text, **values)


def _passing(
    connection: Connection, item_ids: Sequence[int], condition: str, limit: int, **values: Any
) -> list[int]:
    sql = f"""SELECT id FROM unnest(CAST(:ids AS bigint[])) AS given, LATERAL (
        SELECT id FROM items i WHERE id = given AND ({condition}) LIMIT 1) found LIMIT :limit"""
    return list(run(connection, sql, ids=numbers(item_ids), limit=limit, **values).scalars())


def by_author_and_words(
    connection: Connection, terms: Terms, collection_id: int | None, limit: int
) -> tuple[list[int], bool]:
    """Find items that both cite one of the records and have the words, and say if they are all.

    Up to `limit` items are looked at by citation and, if there are more, as many by words.
    """
    citing = by_id_or_citation(connection, None, terms, collection_id, limit)
    if len(citing) < limit:
        return _passing(connection, citing, _HAS_WORDS.format(""), limit, **terms.values()), True
    worded = by_words(connection, terms, collection_id, limit)
    found = _passing(connection, worded, _CITES.format(""), limit, **terms.values())
    return found, len(worded) < limit


def by_words(
    connection: Connection,
    terms: Terms,
    collection_id: int | None,
    limit: int,
    start: int = 0,
    backwards: bool = False,
) -> list[int]:
    """Find the first items beyond the id `start` that have a search's words, a block at a time."""
    if not terms.words:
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
    words = terms.words + (f" & '@#{collection_id}'" if collection_id else "")
    values = {"words": words, "start": start, "collections": numbers([collection_id])}
    return _by_index(connection, sql, limit=limit, **values)


def by_id_or_citation(
    connection: Connection, text: str | None, terms: Terms, collection_id: int | None, limit: int
) -> list[int]:
    """Find items whose id starts with a text, or that cite one of the records.

    They come in no order, and perhaps more than once. Fewer than `limit` are all.
    """
    # Adding zero keeps the planner from walking the collection's own index.
    within = "AND collection_id + 0 = :collection" if collection_id else ""
    sql = (
        f"SELECT id FROM items WHERE name ~>=~ :text AND name ~<~ (:text || U&'\\+10FFFF') {within}"
    )
    if terms.pmids or terms.dois:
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
    values = terms.values() | {"text": text, "collection": collection_id, "limit": limit}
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
    return [row[0] for row in _rows_by_index(connection, sql, **values)]


def _rows_by_index(
    connection: Connection, sql: str, **values: Any
) -> Sequence[Row[*tuple[Any, ...]]]:
    """Run a query without sequential scans.

    Under a limit the planner bets on early hits in the table, and a rare word loses the bet.
    """
    run(connection, "SET LOCAL enable_seqscan = off")
    found = run(connection, sql, **values).all()
    run(connection, "SET LOCAL enable_seqscan = DEFAULT")
    return found
