"""Index items' words, ids and first authors alike under every locale."""

from alembic import op

revision = "0031"
down_revision = "0030"

# PostgreSQL's own parser takes "nausea/vomiting" for a path and, under the locale C, a dash or a
# curly quote for a letter. There, lower() also knows only ASCII.
_GREEK_AND_CYRILLIC = "".join(
    map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x400, 0x430)])
)
_UNACCENTED = {"Øø": "o", "Łł": "l", "ĐđÐð": "d", "ı": "i", "ς": "σ"}
_FROM = "".join(_UNACCENTED) + _GREEK_AND_CYRILLIC
_TO = "".join(plain * len(letters) for letters, plain in _UNACCENTED.items()) + "".join(
    map(str.lower, _GREEK_AND_CYRILLIC)
)

_SQL = rf"""
CREATE FUNCTION search_words(words text) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN to_tsvector('simple', regexp_replace(
    lower(CASE WHEN octet_length(words) = length(words) THEN words ELSE translate(
        regexp_replace(normalize(words, NFKD), '[\u00ad\u0300-\u036f]', '', 'g'),
        '{_FROM}', '{_TO}')
    END COLLATE "C"),
    '[^ a-z0-9\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0370-\u1fff\u3040-\ud7ff]', ' ', 'g'));

DROP INDEX items_words_idx;
CREATE INDEX items_words_idx ON items USING gin ((
    search_words(left(
        name || ' ' || coalesce(recommendation, '') || ' ' || coalesce(question, ''), 10000))
    || array_to_tsvector(ARRAY['#' || CAST(collection_id AS text)])))
WITH (gin_pending_list_limit = 256) WHERE question IS NOT NULL OR recommendation IS NOT NULL;
CREATE INDEX publication_details_author_idx ON publication_details
USING gin (search_words(left(author_year, 200))) WITH (gin_pending_list_limit = 256)
WHERE author_year IS NOT NULL;

ALTER TABLE items DROP CONSTRAINT items_name_collection_id_key;
CREATE UNIQUE INDEX items_name_collection_id_key ON items (name text_pattern_ops, collection_id)
"""


def upgrade() -> None:
    op.execute(_SQL)
