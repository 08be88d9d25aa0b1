"""Index items' words by block, all authors and retractions; defer a request of no collection."""

from alembic import op

revision = "0034"
down_revision = "0033"

# As in 0031, whose comment says why. New are the letters that are typed as two, and apostrophes.
_GREEK_AND_CYRILLIC = "".join(
    map(chr, [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x400, 0x430)])
)
_FROM = "ØøŁłĐđÐðıςẞÆŒÞ" + _GREEK_AND_CYRILLIC
_TO = "oollddddiσßæœþ" + "".join(map(str.lower, _GREEK_AND_CYRILLIC))
_UNACCENTED = rf"""replace(replace(replace(replace(translate(
    regexp_replace(normalize(words, NFKD), '[\u00ad\u0300-\u036f]', '', 'g'), '{_FROM}', '{_TO}'),
    'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), 'þ', 'th')"""
# O'Brien is three words: o, brien and obrien.
_ALSO_JOINED = r"""COLLATE "C", '\m([A-Za-z]+)[''‘’ʼ]([A-Za-z][A-Za-z]+)', '\1 \2 \1\2', 'g'"""

_SQL = rf"""
DROP INDEX items_words_idx;
CREATE OR REPLACE FUNCTION search_words(words text) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN to_tsvector('simple', regexp_replace(
    lower(CASE
        WHEN octet_length(words) > length(words) THEN regexp_replace({_UNACCENTED} {_ALSO_JOINED})
        WHEN strpos(words, chr(39)) > 0 THEN regexp_replace(words {_ALSO_JOINED})
        ELSE words END COLLATE "C"),
    '[^ a-z0-9\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02af\u0370-\u1fff\u3040-\ud7ff]', ' ', 'g'));
REINDEX INDEX publication_details_author_idx;

-- Each word, and the collection, after the number of the item's block: '3@asthma' '3@#12'.
CREATE FUNCTION block_words(item_id bigint, collection_id bigint, words tsvector) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN replace(
    ' ' || strip(words)::text || ' ''#' || collection_id::text || '''',
    ' ''', ' ''' || (item_id >> 15)::text || '@')::tsvector;

CREATE INDEX items_words_idx ON items USING gin (block_words(id, collection_id, search_words(left(
    name || ' ' || coalesce(recommendation, '') || ' ' || coalesce(question, ''), 10000))))
WITH (gin_pending_list_limit = 256) WHERE question IS NOT NULL OR recommendation IS NOT NULL;

CREATE TABLE study_authors (pmid int PRIMARY KEY, words tsvector NOT NULL);
CREATE INDEX study_authors_words_idx ON study_authors USING gin (words)
WITH (gin_pending_list_limit = 256);

CREATE INDEX item_states_retracted_idx ON item_states (item_id)
WHERE review_causes && ARRAY['retracted citation', 'citation retracted or deleted since the label'];

ALTER TABLE deferred_requests ALTER collection_id DROP NOT NULL
"""


def upgrade() -> None:
    op.execute(_SQL)
