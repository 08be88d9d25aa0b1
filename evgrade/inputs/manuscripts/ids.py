"""Ids for a manuscript's rows, which have none, and keeping them from one draft to the next."""

import re
import unicodedata
from collections.abc import Container, Sequence
from itertools import count

from msgspec.structs import replace

from evgrade.domain.grading.items import EvidenceItem

_ID_CHARACTERS = 40
# How alike two wordings must be, out of 100, for the rows to be one. Shared evidence says the rest.
_SAME_EVIDENCE, _SOME_EVIDENCE, _UNKNOWN_EVIDENCE, _OTHER_EVIDENCE = 55, 75, 85, 95
_COMPARED = 1_000  # characters
_CANDIDATES = 10


def unused_id(wording: str, taken: Container[str]) -> str:
    """Make an id of a wording's first words, with a number if that id is taken."""
    plain = unicodedata.normalize("NFKD", wording[:200].lower())
    words = "-".join(
        re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))
    )
    stem = words if len(words) <= _ID_CHARACTERS else words[: _ID_CHARACTERS + 1].rsplit("-", 1)[0]
    stem = stem or "row"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def with_earlier_ids(
    draft: Sequence[EvidenceItem], earlier: Sequence[EvidenceItem]
) -> list[EvidenceItem]:
    """Give each of a draft's rows the id of the earlier item that it is, or else a new one."""
    from rapidfuzz import fuzz, process

    wordings = [_words(item) for item in earlier]
    pairs = []
    for row, item in enumerate(draft):
        alike = process.extract(
            _words(item),
            wordings,
            scorer=fuzz.ratio,
            score_cutoff=_SAME_EVIDENCE - 20,
            limit=_CANDIDATES,
        )
        for wording, in_order, at in alike:
            similarity = max(in_order, fuzz.token_sort_ratio(_words(item), wording) - 1)
            shared = _shared_citations(item, earlier[at])
            if similarity >= _similarity_needed(shared):
                pairs.append(
                    (
                        similarity < 100,
                        -similarity - 40 * (shared or 0),
                        earlier[at].id != item.id,
                        row,
                        at,
                    )
                )
    ids: dict[int, str] = {}
    carried: set[int] = set()
    for *_, row, at in sorted(pairs):
        if row not in ids and at not in carried:
            ids[row] = earlier[at].id
            carried.add(at)
    taken = {item.id for item in earlier}
    for row, item in enumerate(draft):
        if row not in ids:
            ids[row] = unused_id(item.recommendation or item.question or item.id, taken)
            taken.add(ids[row])
    return [replace(item, id=ids[row]) for row, item in enumerate(draft)]


def share_a_row(rows: Sequence[EvidenceItem], earlier: Sequence[EvidenceItem]) -> bool:
    """Whether any row is an earlier one: by its wording, or by its id and a citation.

    An id alone does not tell, since any two tables may number their rows from 1.
    """
    by_id = {item.id: item for item in earlier}
    if any(row.id in by_id and _shared_citations(row, by_id[row.id]) for row in rows):
        return True
    worded = with_earlier_ids([row for row in rows if _words(row)], earlier)
    return any(row.id in by_id for row in worded)


def _words(item: EvidenceItem) -> str:
    """Return an item's wording in lower case, without punctuation."""
    wording = item.recommendation or item.question or ""
    return " ".join(re.findall(r"\w+", wording[:_COMPARED].casefold()))


def _shared_citations(one: EvidenceItem, other: EvidenceItem) -> float | None:
    """Return the share of their citations that both items have, or None if that is unknown."""
    ours, theirs = (
        {cited.pmid or cited.doi or cited.text for cited in item.citations} for item in (one, other)
    )
    if ours & theirs:
        return len(ours & theirs) / len(ours | theirs)
    return 0 if all(any(cited.pmid for cited in item.citations) for item in (one, other)) else None


def _similarity_needed(shared: float | None) -> int:
    """Return how alike two wordings must be, given the share of citations in common."""
    if shared is None:
        return _UNKNOWN_EVIDENCE
    return _SAME_EVIDENCE if shared >= 0.5 else _SOME_EVIDENCE if shared else _OTHER_EVIDENCE
