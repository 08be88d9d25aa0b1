"""The stored form of what became of citations. `outcomes_of` in store/views reads it too.

Most are a plain PMID that was used. Such a one is stored as its PMID, its content and a mark: a
hexadecimal digit that is its level, plus 3 if it is deciding, plus 6 if it is off topic. Any other
is marked 0, and has its details at the same place in a JSON array.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from struct import pack
from typing import Any, cast

import orjson
from msgspec.structs import astuple

from evgrade.domain.grading.results import OFF_TOPIC, CitationOutcome, CitationStatus
from evgrade.memo import Memo

DETAILED = "0"
PACKED = [("pmid", "<i4"), ("content", "<i8"), ("mark", "S1")]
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


@Memo
def packed(outcome: CitationOutcome) -> bytes:
    """Give an outcome's PMID, content and mark, as a row of PACKED."""
    pmid, content_id, mark = outcome.pmid or 0, outcome.content_id or 0, DETAILED
    is_plain = outcome.status is _USED and content_id and pmid and outcome.citation == str(pmid)
    if is_plain and not (outcome.cause or outcome.correction_id):
        mark = _MARKS.get((outcome.level, outcome.deciding, outcome.warning), DETAILED)
    return pack("<iqc", pmid, content_id, mark.encode())


def dump_details(outcomes: Sequence[CitationOutcome], marks: str) -> str:
    """Write as JSON the outcomes that their marks do not tell, with {} for the others."""
    marked = zip(outcomes, marks, strict=True)
    return f"[{','.join([_dump[each] if mark == DETAILED else '{}' for each, mark in marked])}]"


def dump_outcomes(outcomes: Sequence[CitationOutcome]) -> str:
    """Write all these outcomes as JSON."""
    return f"[{','.join(_dump.map(outcomes))}]"


@Memo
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
        return list(_load_plain.map(zip(pmids, contents, marks, strict=True)))
    return [
        _load(**entry) if entry else _load_plain[pmid, content_id, mark]
        for entry, pmid, content_id, mark in zip(details, pmids, contents, marks, strict=True)
    ]


@Memo
def _load_plain(stored: tuple[int, int, str]) -> CitationOutcome:
    pmid, content_id, mark = stored
    level, deciding, warning = _MARKED[mark]
    return CitationOutcome(str(pmid), pmid, _USED, content_id, None, warning, level, deciding)


@lru_cache(maxsize=50_000)
def _load(status: str, deciding: bool = False, **entry: Any) -> CitationOutcome:
    entry |= {"status": CitationStatus(status), "deciding": deciding}
    return CitationOutcome(*cast(Iterator[Any], map(entry.get, _STORED)))
