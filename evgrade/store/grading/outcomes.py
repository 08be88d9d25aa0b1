"""The stored form of what became of citations. `outcomes_of` in store/views reads it too.

Most are a plain PMID that was used. Such a one is stored as its PMID, its content and a mark: a
hexadecimal digit that is its level, plus 3 if it is deciding, plus 6 if it is off topic. Any other
is marked 0, and has its details at the same place in a JSON array.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, cast

import orjson
from msgspec.structs import astuple

from evgrade.domain.grading.results import OFF_TOPIC, CitationOutcome, CitationStatus

DETAILED = "0"
_COLUMNS = "cited_pmids, cited_contents, cited_marks, cited_details"
COLUMNS, TABLE = f"json_build_array({_COLUMNS})", f"outcomes_of({_COLUMNS})"
_MARKS: dict[tuple[Any, ...], str] = {
    (level, deciding, warning): f"{level + 3 * deciding + 6 * bool(warning):x}"
    for level, deciding, warning in product((1, 2, 3), (False, True), (None, OFF_TOPIC))
}
_MARKED = {mark: meaning for meaning, mark in _MARKS.items()}
_USED = CitationStatus.USED
# The stored names of CitationOutcome's first fields.
_STORED = (
    *("citation", "pmid", "status", "revision", "cause", "warning"),
    *("level", "deciding", "correction"),
)
_REMEMBERED = 50_000  # many items cite the same studies


def mark_of(outcome: CitationOutcome) -> str:
    fields = astuple(outcome)
    text, pmid, status, content_id, cause, warning, level, deciding, correction_id = fields[:9]
    if status is _USED and content_id and pmid and text == str(pmid):
        return (
            DETAILED if cause or correction_id else _MARKS.get((level, deciding, warning), DETAILED)
        )
    return DETAILED


def dump_details(outcomes: Sequence[CitationOutcome], marks: str) -> str:
    """Write as JSON the outcomes that their marks do not tell, with {} for the others."""
    marked = zip(outcomes, marks, strict=True)
    return f"[{','.join([_dump(each) if mark == DETAILED else '{}' for each, mark in marked])}]"


def dump_outcomes(outcomes: Sequence[CitationOutcome]) -> str:
    """Write all these outcomes as JSON."""
    return f"[{','.join(map(_dump, outcomes))}]"


@lru_cache(maxsize=_REMEMBERED)
def _dump(outcome: CitationOutcome) -> str:
    fields = zip(_STORED, astuple(outcome), strict=False)
    kept = {name: value for name, value in fields if value or name in _STORED[:3]}
    return orjson.dumps(kept).decode()


def load_outcomes(
    pmids: Sequence[int] | None,
    contents: Sequence[int],
    marks: str,
    details: Sequence[Mapping[str, Any]] | None,
) -> list[CitationOutcome]:
    """Read COLUMNS. A failure, or a prediction of an earlier release, has only details."""
    if pmids is None:
        return [_load(**entry) for entry in details or ()]
    if details is None:
        return list(map(_load_plain, pmids, contents, marks))
    return [
        _load(**entry) if entry else _load_plain(*plain)
        for entry, *plain in zip(details, pmids, contents, marks, strict=True)
    ]


@lru_cache(maxsize=_REMEMBERED)
def _load_plain(pmid: int, content_id: int, mark: str) -> CitationOutcome:
    level, deciding, warning = _MARKED[mark]
    return CitationOutcome(str(pmid), pmid, _USED, content_id, None, warning, level, deciding)


@lru_cache(maxsize=_REMEMBERED)
def _load(status: str, deciding: bool = False, **entry: Any) -> CitationOutcome:
    entry |= {"status": CitationStatus(status), "deciding": deciding}
    return CitationOutcome(*cast(Iterator[Any], map(entry.get, _STORED)))
