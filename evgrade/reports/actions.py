"""The first page of an audit or a report: its headline, and what needs action."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evgrade.domain.claims import Support
from evgrade.domain.grading.results import (
    NOT_LOOKED_UP,
    OFF_TOPIC,
    CitationOutcome,
    CitationStatus,
    ClaimedGrade,
    Result,
)
from evgrade.domain.ratings import Rating
from evgrade.domain.references import GoneRow, Match
from evgrade.domain.review.causes import ReviewCause
from evgrade.pubmed.publication import pubmed_url
from evgrade.reports.summary import ListedResult, ResultsSummary
from evgrade.reports.wording import ratings
from evgrade.reports.wording.flags import MISSING
from evgrade.reports.wording.grades import persons_choice, range_text
from evgrade.reports.wording.item_names import informative_id
from evgrade.reports.wording.rich_text import (
    STRONG,
    Parts,
    Span,
    all_cited_as,
    cited_as,
    wording_of,
)
from evgrade.reports.wording.studies import citation_cause
from evgrade.wording import clipped, counted

NOTHING_TO_DO = "Nothing was found that needs action."
_MOST_ROWS_NAMED = 20
_WITHDRAWN = (CitationStatus.RETRACTED, CitationStatus.DELETED)
# The other causes have a section of their own, or are doubts that the table's flags show.
_OTHER = set(ReviewCause) - {
    *(ReviewCause.OFF_TOPIC, ReviewCause.CLAIM_NOT_SHOWN),
    *(ReviewCause.OUT_OF_DATE, ReviewCause.NO_EVIDENCE, ReviewCause.RATING_DISPUTED),
    *(ReviewCause.RETRACTED_CITATION, ReviewCause.MISSING_CITATION, ReviewCause.CLAIM_DISPUTED),
    *(ReviewCause.CLOSE_CALL, ReviewCause.MODEL_AND_RULES_DISAGREE),
}
_LONGEST_QUOTE = 300
_SUPPORT = {
    Support.SUPPORTED: "supported by the cited studies",
    Support.CONTRADICTED: "contradicted",
    Support.NOT_SHOWN: "not shown",
    Support.UNSURE: "left open by the abstracts",
    None: "could not be checked",
}
_CLAIMED_GRADES = {
    ClaimedGrade.BORNE_OUT: "borne out",
    ClaimedGrade.DISPUTED: "disputed",
    ClaimedGrade.UNDERSTATED: "lower than the evidence allows",
    ClaimedGrade.NOT_CHECKED: "could not be checked",
}
_CLAIMED_RATINGS = _CLAIMED_GRADES | {ClaimedGrade.BORNE_OUT: "within what the evidence can bear"}


class Section(NamedTuple):
    """One kind of point: its heading, what to do about each, and the points."""

    heading: str
    advice: str
    points: list[Parts]


def headlines(summary: ResultsSummary) -> list[tuple[str, str]]:
    """Give the label and the counts for each thing that was audited, the unchecked apart."""
    lines = []
    audited: list[tuple[str, Counter[Any], Mapping[Any, str]]] = [
        ("recommendation", summary.support, _SUPPORT),
        ("claimed grade", summary.claimed_grades, _CLAIMED_GRADES),
    ]
    if summary.ratings:
        audited.insert(
            0,
            (
                f"claimed {summary.ratings.terms.title} rating",
                summary.claimed_ratings,
                _CLAIMED_RATINGS,
            ),
        )
    for noun, counts, words in audited:
        if parts := [f"{counts[each]:,} {words[each]}" for each in words if counts[each]]:
            lines.append((counted(counts.total(), noun), ", ".join(parts)))
    if summary.cite_retracted:
        lines.append(("Retracted work", f"cited for {counted(summary.cite_retracted, 'item')}"))
    return lines


class Points:
    """Words the points about some items, which it names by row number or, if `by_id`, by id."""

    def __init__(self, items: Sequence[ListedResult], *, by_id: bool = False) -> None:
        self._items, self._by_id = items, by_id
        self._noun = "item" if by_id else "row"

    def actions(self, gone: Sequence[GoneRow] = ()) -> list[Section]:
        """List the sections of what needs action that have any point, the gravest first."""
        sections = [
            Section(
                "Grades that are out of date",
                "Do not rely on these. Make the audit again from the items as they stand now.",
                [self._out_of_date(item) for item in self._items if item.result.out_of_date],
            ),
            Section(
                "Retracted or deleted papers",
                "Remove or replace these. They are not evidence.",
                self._citations(lambda entry, _: _is_withdrawn(entry)),
            ),
            Section(
                "Recommendations that their studies contradict",
                "Reword each to say what was found, or withdraw it.",
                self._unsupported(Support.CONTRADICTED),
            ),
            Section(
                "Recommendations that their studies do not show",
                "Point to the passage in the full text, cite a study that shows it, or reword it.",
                self._unsupported(Support.NOT_SHOWN),
            ),
            Section(
                "Citations off topic",
                "Check that these are the references meant.",
                self._citations(lambda entry, _: OFF_TOPIC in entry.warnings),
            ),
            Section("Disputed ratings", "", self._claimed_ratings(ClaimedGrade.DISPUTED)),
            Section(
                "Disputed grades",
                "",
                list(map(self._disputed, self._claiming(ClaimedGrade.DISPUTED))),
            ),
            Section(
                "Unmatched references",
                "Check each, and give its PMID or DOI. One that was not found counts for nothing.",
                self._citations(_is_unmatched),
            ),
            Section(
                "Could not be checked",
                "Cite usable studies by PMID or DOI, or judge these by hand.",
                [self._ungraded(item) for item in self._items if _is_unchecked(item.result)],
            ),
            Section(
                "Sources outside PubMed",
                "These were not read. Judge whether they would change the grade.",
                self._citations(_is_outside_pubmed),
            ),
            Section("Other points to check", "", list(self._other_flags())),
            Section(
                "Rows that this draft lacks",
                "A person had graded these in an earlier draft. Check that they were meant to go.",
                [[f"{row.recommendation} ({row.labelled_by} chose {row.grade}.)"] for row in gone],
            ),
        ]
        return [section for section in sections if section.points]

    def notes(self) -> list[Parts]:
        """List the claimed grades that are lower than the evidence allows, which need no action."""
        return self._claimed_ratings(ClaimedGrade.UNDERSTATED) + [
            [self._name(item), _claim_against_evidence(item)]
            for item in self._claiming(ClaimedGrade.UNDERSTATED)
        ]

    def _unsupported(self, support: Support) -> list[Parts]:
        """Write a point, with a study's own words, for each recommendation with this answer."""
        return [
            [self._name(item), item.result.support_reason or "", *self._quotation(item)]
            for item in self._items
            if item.result.support is support and not item.result.out_of_date
            if support is Support.CONTRADICTED or not _is_off_topic(item)
        ]

    def _quotation(self, item: ListedResult) -> Parts:
        """Link the study that an item's support rests on, and quote it unless the reason does."""
        reason = item.result.support_reason or ""
        named = [each for each in item.citations if each.quote and f"PMID {each.pmid}" in reason]
        if not named:
            return []
        entry = min(named, key=lambda each: reason.index(f"PMID {each.pmid}"))
        quote, name = entry.quote or "", cited_as(entry, item.references)
        if quote[:40] in reason:
            return [" See ", *name, "."]
        return [" ", *name, f" says: “{clipped(quote, _LONGEST_QUOTE)}”"]

    def _claiming(self, outcome: ClaimedGrade) -> list[ListedResult]:
        """Pick the items whose claimed grade has this outcome."""
        return [item for item in self._items if item.result.claimed_grade_outcome is outcome]

    def _claimed_ratings(self, outcome: ClaimedGrade) -> list[Parts]:
        """Write a point for each claimed rating that has this outcome."""
        return [
            [self._name(item), *_rating_against_evidence(item.result.rating)]
            for item in self._items
            if item.result.rating and item.result.claimed_rating_outcome is outcome
        ]

    def _label(self, item: ListedResult) -> str:
        """Give an item's row number or id."""
        wording = item.result.recommendation or item.result.question
        name = informative_id(item.result.id, wording) if self._by_id else ""
        return clipped(name, 40) or str(item.position + 1)

    def _name(self, item: ListedResult) -> str:
        """Name an item by its row or id, and the start of its wording."""
        name, wording = f"{self._noun.capitalize()} {self._label(item)}", wording_of(item)
        unworded = self._by_id and wording == item.result.id
        return f"{name}: " if unworded else f"{name} (“{clipped(wording, 110)}”): "

    def _citations(self, wanted: Callable[[CitationOutcome, Match | None], bool]) -> list[Parts]:
        """Write a point for each distinct citation that is `wanted`, and each number of it."""
        citing: dict[tuple[str, int | None], tuple[CitationOutcome, list[ListedResult]]] = {}
        for item in self._items:
            for entry in item.citations:
                if wanted(entry, match := item.references.get(entry.citation)):
                    key = entry.citation, match.number if match else None
                    citing.setdefault(key, (entry, []))[1].append(item)
        return [self._citation(entry, rows) for entry, rows in citing.values()]

    def _citation(self, entry: CitationOutcome, rows: Sequence[ListedResult]) -> Parts:
        """Write a point that names a citation, the items that cite it, and what is wrong."""
        labels = ", ".join(map(self._label, rows[:_MOST_ROWS_NAMED]))
        more = f" and {len(rows) - _MOST_ROWS_NAMED:,} more" * (len(rows) > _MOST_ROWS_NAMED)
        where = f", in {self._noun}{'s' if len(rows) > 1 else ''} {labels}{more}: "
        match, record = rows[0].references.get(entry.citation), rows[0].studies.get(entry)
        if match and not match.pmid:
            fate = f"{match.fate}{', but PubMed was not asked' * (entry.warning == NOT_LOOKED_UP)}"
        else:
            fate = "wrong identifier" if match and match.wrong_identifier else citation_cause(entry)
        point = [*cited_as(entry, rows[0].references), where, Span(f"{fate}. ", STRONG)]
        if match:
            return [*point, *_reference_details(match)]
        return [*point, f"“{record.publication.title}”"] if record else point

    def _other_flags(self) -> Iterator[Parts]:
        """Write a point for each flag that no section of its own has told of."""
        for item in self._items:
            told = item.result.support and item.result.support.review_cause
            for flag in item.flags:
                if flag.name in _OTHER and flag.name != told:
                    see: Parts = [" See ", *all_cited_as(flag.studies, item.references), "."]
                    name = Span(f"{flag.name}. ", STRONG)
                    yield [self._name(item), name, flag.meaning, *(see if flag.studies else ())]

    def _ungraded(self, item: ListedResult) -> Parts:
        """Write the point for an item that has no grade."""
        result = item.result
        if result.rating and not result.error:
            return [self._name(item), result.rating.reason]
        return [self._name(item), Span("not graded. ", STRONG), result.error or f"{result.reason}."]

    def _out_of_date(self, item: ListedResult) -> Parts:
        """Write the point that says what changed since an item was graded."""
        changes = "; ".join(
            f"PMID {pmid}, {cause}" if pmid else cause for pmid, cause in item.result.out_of_date
        )
        flag = Span("grade out of date. ", STRONG)
        return [self._name(item), flag, f"Since it was made: {changes}."]

    def _disputed(self, item: ListedResult) -> Parts:
        """Write the point for a disputed grade: why, and what to do."""
        result = item.result
        why = persons_choice(result) if result.human_grade else result.reason or ""
        advice = (
            f" Lower the grade to {range_text(result.bearable_grades)}, or cite stronger evidence."
        )
        if unread := sum(item.statuses[status] for status in MISSING):
            advice = f" First settle the {counted(unread, 'citation')} that could not be read; "
            advice += "if that adds no stronger evidence, lower the grade."
        return [self._name(item), _claim_against_evidence(item), f" {why}", Span(advice, STRONG)]


def _claim_against_evidence(item: ListedResult) -> Span:
    """Set an item's claimed grade beside the person's grade, or else the range."""
    result = item.result
    found = "graded" if result.human_grade else "the evidence bears"
    return Span(
        f"claimed {result.claimed_grade}, {found} {range_text(result.bearable_grades)}.", STRONG
    )


def _rating_against_evidence(rating: Rating) -> Parts:
    """Set a claimed rating beside its range and, if it is above that, say why and what to do."""
    bears = ratings.range_text(rating.range)
    point: Parts = [Span(f"claimed {rating.claimed}, the evidence bears {bears}.", STRONG)]
    most = rating.range[0] + " or below" * bool(rating.range[1:])
    advice = f" Lower the {rating.terms.noun} to {most}, or cite stronger evidence."
    return [*point, f" {rating.reason}", Span(advice, STRONG)] if rating.is_disputed else point


def _is_unchecked(result: Result) -> bool:
    """Whether an item's evidence could not be judged. The lowest level needs no citation."""
    if not (rating := result.rating):
        return not result.grade
    if rating.claimed not in (None, *rating.terms.values):
        return True
    return not rating.value and (
        bool(result.citations) or rating.claimed != rating.terms.values[-1]
    )


def _is_off_topic(item: ListedResult) -> bool:
    """Whether all of an item's deciding studies are about another subject."""
    return ReviewCause.OFF_TOPIC in item.result.review_causes


def _is_outside_pubmed(_: CitationOutcome, match: Match | None) -> bool:
    return bool(match and match.outside_pubmed)


def _is_unmatched(entry: CitationOutcome, match: Match | None) -> bool:
    return bool(match and match.needs_person) or (
        entry.status in MISSING and not _is_outside_pubmed(entry, match)
    )


def _is_withdrawn(entry: CitationOutcome) -> bool:
    """Whether a cited paper is retracted or deleted today."""
    return entry.changed_since.withdraws if entry.changed_since else entry.status in _WITHDRAWN


def _reference_details(match: Match) -> Iterator[str | Span]:
    """Quote a reference as it was written, with the records that it might be."""
    yield f"“{clipped(match.reference, 400)}” {match.note or ''}".rstrip()
    for candidate in match.candidates if match.needs_person and not match.pmid else ():
        name = candidate.author_year or f"PMID {candidate.pmid}"
        yield from (" Perhaps ", Span(name, url=pubmed_url(candidate.pmid)))
        yield f", {candidate.source}."
