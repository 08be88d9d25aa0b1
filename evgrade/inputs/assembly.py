"""Building a checked evidence item from the entries that share an id."""

import re
from collections.abc import Iterable

from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.inputs import limits
from evgrade.inputs.citations import distinct, parse_citations
from evgrade.inputs.columns import NO_VALUE
from evgrade.inputs.entry import Entry
from evgrade.inputs.problems import Problems, quoted

_GRADE = re.compile(r"(?:(?:grade|sort?)\W{0,3})?([abc])", re.IGNORECASE)


def parse_grade(text: str, line: int, problems: Problems) -> str | None:
    """Read a cell as A, B or C. An empty cell gives None; any other value is reported."""
    if text in GRADES:
        return text
    if text.lower() in NO_VALUE:
        return None
    if found := _GRADE.fullmatch(text):
        return found[1].upper()
    problems.error(line, f"{quoted(text)} is not a grade: give A, B or C, or leave it empty.")
    return None


def citations_of(entry: Entry, problems: Problems, *, warn: bool = True) -> tuple[Citation, ...]:
    """Parse an entry's citations, and report any fault with its line."""
    line, cited = entry.line, entry.cited
    try:
        citations = parse_citations(cited)
    except InputError as error:
        if cited.lower() not in NO_VALUE:
            problems.error(line, str(error), error.remedy)
        return ()
    if warn and entry.written is None and (":" in cited or "." in cited or "MC" in cited):
        for text, pmid, doi in citations:
            if not pmid and not doi:
                problems.warn(
                    "sources without a PMID or DOI",
                    line,
                    f"{quoted(text)} has no PMID or DOI, so it will be listed as unresolved.",
                )
    return citations


def build_item(entries: list[Entry], problems: Problems) -> EvidenceItem:
    """Build one item from the entries of one id, reporting what is wrong with them."""
    if len(entries) > 1:
        return _merge_rows(entries, [build_item([entry], problems) for entry in entries], problems)
    entry = entries[0]
    line, item_id = entry.line, entry.id
    if not item_id:
        problems.error(line, "the id is empty. Give every row the id of its item.")
    elif len(item_id) > limits.ID_CHARACTERS:
        problems.error(line, f"the id is over the limit of {limits.ID_CHARACTERS} characters.")
    return EvidenceItem(
        item_id or "",
        citations_of(entry, problems),
        parse_grade(entry.grade, line, problems) or entry.evidence_rating or None,
        entry.question or None,
        entry.recommendation or None,
        entry.extra,
        entry.claimed_rating or None,
    )


def agreed_value(
    what: str, entries: list[Entry], values: Iterable[str | None], problems: Problems
) -> str | None:
    """Return the one value that an item's rows give, and report rows that disagree."""
    first, first_line = None, 0
    for entry, value in zip(entries, values, strict=True):
        line, item_id = entry.line, entry.id
        if value and not first:
            first, first_line = value, line
        elif value and first and item_id and value.split() != first.split():
            problems.error(
                line,
                f"item {quoted(item_id)} has the {what} {quoted(value)} here, but "
                f"{quoted(first)} {problems.at(first_line)}. Make them agree, or use two ids.",
            )
            break
    return first


def _claimed_grade(
    entries: list[Entry], parts: list[EvidenceItem], problems: Problems
) -> str | None:
    """Return the grade that an item's rows claim, from a grade or an evidence rating column."""
    if any(entry.grade for entry in entries):
        return agreed_value("grade", entries, (part.claimed_grade for part in parts), problems)
    ratings = {entry.evidence_rating for entry in entries if entry.evidence_rating}
    return ratings.pop() if len(ratings) == 1 else None  # several rate the studies, not the item


def _claimed_rating(entries: list[Entry]) -> str | None:
    """Return the level that an item's rows agree on. Several rate the studies, not the item."""
    levels = {entry.claimed_rating for entry in entries} - {""}
    return levels.pop() if len(levels) == 1 else None


def _merge_rows(
    entries: list[Entry], parts: list[EvidenceItem], problems: Problems
) -> EvidenceItem:
    """Merge the items made from several rows of one id."""
    line, item_id = entries[1].line, parts[0].id
    try:
        citations = distinct(citation for part in parts for citation in part.citations)
    except InputError as error:
        raise problems.fatal(line, str(error), error.remedy) from error
    if item_id and any(len(part.citations) > 1 for part in parts):
        problems.warn(
            "repeated ids",
            line,
            f"the id {quoted(item_id)} is also {problems.at(entries[0].line)}; "
            "its rows are read as one item, with all their citations.",
        )
    for entry in entries:
        if citations and not entry.cited:
            problems.warn("rows without a citation", entry.line, "the row has no citation.")
    extra: dict[str, dict[str, None]] = {}
    for part in parts:
        for name, value in part.extra.items():
            extra.setdefault(name, {})[value] = None
    return EvidenceItem(
        item_id,
        citations,
        _claimed_grade(entries, parts, problems),
        agreed_value("question", entries, (part.question for part in parts), problems),
        agreed_value("recommendation", entries, (part.recommendation for part in parts), problems),
        {name: "; ".join(filter(None, values)) for name, values in extra.items()},
        _claimed_rating(entries),
    )
