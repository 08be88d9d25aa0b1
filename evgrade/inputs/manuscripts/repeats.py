"""Dropping the rows that a summary table, or an abstract, repeats from elsewhere in a document."""

import re
from collections.abc import Sequence

from evgrade.inputs.manuscripts.bibliography import Bibliography
from evgrade.inputs.manuscripts.recommendations import Recommendation, RecommendationTable

# How alike two wordings must be, out of 100. A summary shortens or rewords its rows a little.
_SUMMARY_SIMILARITY, _CLEAR_SIMILARITY = 70, 92
_COMPARED = 600  # characters


def drop_repeats(tables: Sequence[RecommendationTable], bibliography: Bibliography) -> int:
    """Remove each row that repeats another table's, and return how many there were.

    A repeat has the same grade, class and level, and cites nothing else. Its wording must be the
    same too, unless most of its table clearly repeats others.
    """
    from rapidfuzz import fuzz, process

    kept: dict[tuple[str, ...], list[tuple[str, Recommendation]]] = {}
    cited: dict[int, set[object]] = {}
    dropped = 0
    # The rows that cite are the ones to keep, and a summary is longer than the tables it sums up.
    for table in sorted(tables, key=lambda table: _cites_little(table) and len(table.rows)):
        listed = bibliography.list_for(table.place)
        cited |= {id(row): _cited(row, id(listed)) for row in table.rows}
        pairs = []
        for at, row in enumerate(table.rows):
            earlier = kept.get(row.ratings, [])
            alike = process.extract(
                _words(row),
                [words for words, _ in earlier],
                scorer=fuzz.ratio,
                score_cutoff=_SUMMARY_SIMILARITY,
                limit=5,
            )
            pairs += [
                (-score, at, id(other))
                for _, score, index in alike
                if cited[id(row)] <= cited[id(other := earlier[index][1])]
            ]
        clear = {at for score, at, _ in pairs if -score >= _CLEAR_SIMILARITY}
        is_summary = _cites_little(table) and len(clear) >= max(3, len(table.rows) / 3)
        repeats: dict[int, int] = {}
        for score, at, other_id in sorted(pairs):
            if -score == 100 or (is_summary and other_id not in repeats.values()):
                repeats.setdefault(at, other_id)
        dropped += len(repeats)
        table.rows[:] = [row for at, row in enumerate(table.rows) if at not in repeats]
        for row in table.rows:
            kept.setdefault(row.ratings, []).append((_words(row), row))
    return dropped


def _cites_little(table: RecommendationTable) -> bool:
    """Whether at most a tenth of a table's rows cite anything."""
    return sum(row.cites for row in table.rows) <= len(table.rows) / 10


def _words(row: Recommendation) -> str:
    """Return a row's wording in lower case, without articles or punctuation."""
    words = re.findall(r"\w+|[<>≤≥]", f"{row.question} {row.wording}"[:_COMPARED].casefold())
    return " ".join(word for word in words if word not in ("a", "an", "the"))


def _cited(row: Recommendation, list_id: int) -> set[object]:
    """Return all that a row cites, as it is written."""
    marks = ((list_id, one) for mark in row.marks for one in (*mark.numbers, *mark.names))
    keys = (("field", key) for mark in row.marks for key in mark.field_keys)
    return {*marks, *keys, *row.identifiers}
