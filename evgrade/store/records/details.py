"""The bibliographic details of stored records: authors, volume, pages and search keys."""

from collections.abc import Iterable

from sqlalchemy import Connection

from evgrade.matching.references.keys import keys_of
from evgrade.pubmed.publication import Details, Publication
from evgrade.store.database import numbers, run

_DETAILS = ", ".join(Details._fields)
_WRITTEN = (*Details._fields, "author_year", "title_key", "place_key")
_STORED, _GIVEN = (", ".join(f"{row}.{name}" for name in _WRITTEN) for row in ("d", "excluded"))


def row_of(record: Publication, content_hash: str) -> dict[str, object]:
    """Make a record's row for `save`."""
    values = (*record.details, record.author_year, *keys_of(record))
    row: dict[str, object] = dict(zip(_WRITTEN, values, strict=True))
    return row | {"pmid": record.pmid, "hash": content_hash, "revised": record.revised}


def save(connection: Connection, rows: str) -> None:
    """Store the details of those records whose content is current. The caller has locked them.

    The rows are a JSON array. Pages can change with no change of content, so an older file fills
    a gap but replaces nothing.
    """
    run(
        connection,
        f"""INSERT INTO publication_details AS d (pmid, {", ".join(_WRITTEN)})
        SELECT pmid, {", ".join(_WRITTEN)} FROM json_to_recordset(CAST(:rows AS json)) AS given(
            pmid int, hash bytea, revised date, authors text[], journal_abbreviations text[],
            volume text, issue text, pages text, article_number text, electronic_date date,
            pmcid text, languages text[], vernacular_title text, author_year text, title_key text,
            place_key text)
        CROSS JOIN LATERAL (
            SELECT FROM publications p JOIN publication_revisions r ON r.id = p.revision_id
            WHERE p.pmid = given.pmid AND r.content_hash = given.hash
              AND ((given.revised < p.revised) IS NOT TRUE OR NOT EXISTS (
                SELECT FROM publication_details
                WHERE pmid = p.pmid AND (authors <> '{{}}' OR place_key IS NOT NULL)))
            LIMIT 1) current
        ON CONFLICT (pmid) DO UPDATE SET ({", ".join(_WRITTEN)}) = ({_GIVEN})
        WHERE ({_STORED}) IS DISTINCT FROM ({_GIVEN})""",
        rows=rows,
    )


def load(connection: Connection, pmids: Iterable[int]) -> dict[int, Details]:
    rows = run(
        connection,
        f"SELECT pmid, {_DETAILS} FROM publication_details WHERE pmid = ANY(CAST(:pmids AS int[]))",
        pmids=numbers(pmids),
    )
    return {
        pmid: Details._make(tuple(value) if isinstance(value, list) else value for value in values)
        for pmid, *values in rows
    }


def author_years(connection: Connection, pmids: Iterable[int | None]) -> dict[int, str]:
    """Look up short names such as "Smith 2019", for the PMIDs whose author is known."""
    rows = run(
        connection,
        """SELECT pmid, author_year FROM publication_details
        WHERE pmid = ANY(CAST(:pmids AS int[])) AND author_year IS NOT NULL""",
        pmids=numbers(pmids),
    )
    return {row[0]: row[1] for row in rows.all()}
