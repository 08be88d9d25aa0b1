"""What needs action, each point with the rows that it touches."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from evgrade.domain.grading.results import NOT_LOOKED_UP, CitationOutcome, CitationStatus
from evgrade.domain.references import GoneRow, Match
from evgrade.domain.review.causes import ReviewCause
from evgrade.pubmed.publication import pubmed_url
from evgrade.reports.summary import ListedResult
from evgrade.reports.word.document import STRONG, Span
from evgrade.reports.word.naming import (
    Parts,
    References,
    all_cited_as,
    cited_as,
    row_name,
    wording_of,
)
from evgrade.reports.wording.flags import MISSING
from evgrade.reports.wording.grades import is_disputed, persons_choice
from evgrade.reports.wording.studies import citation_cause
from evgrade.wording import clipped

_MOST_ROWS_NAMED = 20
_WITHDRAWN = (CitationStatus.RETRACTED, CitationStatus.DELETED)
_ABOUT_THE_CLAIM = (ReviewCause.OFF_TOPIC, ReviewCause.FINDINGS_OPPOSE, ReviewCause.CLAIM_NOT_SHOWN)
# The other causes have a section of their own, or are doubts that the table's flags show.
_OTHER = set(ReviewCause) - {
    *_ABOUT_THE_CLAIM,
    ReviewCause.OUT_OF_DATE,
    *(ReviewCause.RETRACTED_CITATION, ReviewCause.MISSING_CITATION, ReviewCause.CLAIM_DISPUTED),
    *(ReviewCause.CLOSE_CALL, ReviewCause.MODEL_AND_RULES_DISAGREE),
}


class Action(NamedTuple):
    """A section of what needs action: its heading, what to do, and its points."""

    heading: str
    advice: str
    points: list[Parts]


def actions(
    items: Sequence[ListedResult], references: References, gone: Sequence[GoneRow]
) -> list[Action]:
    """List the sections of what needs action that have any point, the gravest first."""

    def withdrawn(entry: CitationOutcome) -> bool:
        return entry.changed_since.withdraws if entry.changed_since else entry.status in _WITHDRAWN

    def outside(entry: CitationOutcome) -> bool:
        match = references.get(entry.citation)
        return bool(match and match.outside_pubmed)

    def unmatched(entry: CitationOutcome) -> bool:
        match = references.get(entry.citation)
        return bool(match and match.needs_person) or (
            entry.status in MISSING and not outside(entry)
        )

    found = [
        Action(
            "Grades that are out of date",
            "Do not rely on these. Make the audit again from the items as they stand now.",
            [_out_of_date(item) for item in items if item.result.out_of_date],
        ),
        Action(
            "Retracted or deleted papers",
            "Remove or replace these. They are not evidence.",
            _citation_points(items, references, withdrawn),
        ),
        Action(
            "Unmatched references",
            "Check each, and give its PMID or DOI. One that was not found counts for nothing.",
            _citation_points(items, references, unmatched),
        ),
        Action(
            "Citations off topic, or against the advice",
            "Check that these are the references meant, and that the wording follows them.",
            list(_flag_points(items, references, _ABOUT_THE_CLAIM)),
        ),
        Action(
            "Disputed grades",
            "Change the grade, or cite the evidence for the one claimed.",
            [_disputed(item) for item in items if is_disputed(item.result)],
        ),
        Action(
            "Sources outside PubMed",
            "These were not read. Judge whether they would change the grade.",
            _citation_points(items, references, outside),
        ),
        Action(
            "Other points to check",
            "",
            [*_flag_points(items, references, tuple(_OTHER)), *_failure_points(items)],
        ),
        Action(
            "Rows that this draft lacks",
            "A person had graded these in an earlier draft. Check that they were meant to go.",
            [[f"{row.recommendation} ({row.labelled_by} chose {row.grade}.)"] for row in gone],
        ),
    ]
    return [action for action in found if action.points]


def _citation_points(
    items: Sequence[ListedResult], references: References, wanted: Callable[[CitationOutcome], bool]
) -> list[Parts]:
    """Write a point for each distinct citation that is `wanted`."""
    citing: dict[str, tuple[CitationOutcome, list[ListedResult]]] = {}
    for item in items:
        for entry in filter(wanted, item.citations):
            citing.setdefault(entry.citation, (entry, []))[1].append(item)
    return [_citation_point(entry, rows, references) for entry, rows in citing.values()]


def _citation_point(
    entry: CitationOutcome, rows: Sequence[ListedResult], references: References
) -> Parts:
    """Write a point that names a citation, the rows that cite it, and what is wrong."""
    numbers = ", ".join(str(item.position + 1) for item in rows[:_MOST_ROWS_NAMED])
    more = f" and {len(rows) - _MOST_ROWS_NAMED:,} more" if len(rows) > _MOST_ROWS_NAMED else ""
    where = f", in row{'s' if len(rows) > 1 else ''} {numbers}{more}: "
    match, record = references.get(entry.citation), rows[0].studies.get(entry)
    if match and not match.pmid:
        fate = f"{match.fate}{', but PubMed was not asked' * (entry.warning == NOT_LOOKED_UP)}"
    else:
        fate = "wrong identifier" if match and match.wrong_identifier else citation_cause(entry)
    point = [*cited_as(entry, references), where, Span(f"{fate}. ", STRONG)]
    if match:
        return [*point, *_reference_details(match)]
    return [*point, record.publication.title] if record else point


def _reference_details(match: Match) -> Iterator[str | Span]:
    """Quote a reference as it was written, with the records that it might be."""
    yield f"“{clipped(match.reference, 400)}” {match.note or ''}".rstrip()
    for candidate in match.candidates if match.needs_person and not match.pmid else ():
        name = candidate.author_year or f"PMID {candidate.pmid}"
        yield from (" Perhaps ", Span(name, url=pubmed_url(candidate.pmid)))
        yield f", {candidate.source}."


def _flag_points(
    items: Sequence[ListedResult], references: References, causes: Sequence[str]
) -> Iterator[Parts]:
    """Write a point for each item's flag that is among `causes`."""
    for item in items:
        for flag in item.flags:
            if flag.name in causes:
                see: Parts = [" See ", *all_cited_as(flag.studies, references), "."]
                name = Span(f"{flag.name}. ", STRONG)
                if (support := item.result.support) and flag.name == support.review_cause:
                    yield [_row(item), name, item.result.support_reason or ""]
                else:
                    yield [_row(item), name, flag.meaning, *(see if flag.studies else ())]


def _out_of_date(item: ListedResult) -> Parts:
    """Write the point that says what changed since an item was graded."""
    changes = "; ".join(f"PMID {pmid}, {cause}" for pmid, cause in item.result.out_of_date)
    return [_row(item), Span("grade out of date. ", STRONG), f"Since it was made: {changes}."]


def _failure_points(items: Sequence[ListedResult]) -> list[Parts]:
    """Write a point for each item that could not be graded because of an error."""
    return [
        [_row(item), Span("not graded. ", STRONG), item.result.error]
        for item in items
        if item.result.error
    ]


def _disputed(item: ListedResult) -> Parts:
    """Write the point for an item whose claimed grade is disputed."""
    result = item.result
    grades = Span(f"claimed {result.claimed_grade}, graded {result.grade}. ", STRONG)
    return [
        _row(item),
        grades,
        persons_choice(result) if result.human_grade else result.reason or "",
    ]


def _row(item: ListedResult) -> str:
    """Name an item by its row and the start of its wording."""
    return f"{row_name(item)} (“{clipped(wording_of(item), 70)}”): "
