"""Results of any number, summarised in one pass to their counts and what a document can hold."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from evgrade.domain.claims import Support
from evgrade.domain.findings.appraisal import LLM_READER
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import (
    CitationOutcome,
    CitationStatus,
    ClaimedGrade,
    Result,
    ResultStatus,
    StudySnapshot,
)
from evgrade.domain.models import ModelCard
from evgrade.domain.ratings import RatingCounts
from evgrade.domain.references import Match
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.wording.flags import Flag, item_flags
from evgrade.reports.wording.grades import moment
from evgrade.reports.wording.studies import deciding_first, is_used
from evgrade.wording import clipped, counted

MOST_ITEMS = 2_000
MOST_CITATIONS_OF_AN_ITEM = 100
MOST_STUDIES = 3_000  # with title, appraisal and abstract
MOST_CITATIONS = 15_000  # the rest of these have a link only
LONGEST_TEXT = 1_500
MOST_OWN_COLUMNS = 10

OUTCOMES = (*GRADES, ResultStatus.UNGRADABLE, ResultStatus.FAILED)

StudyLoader = Callable[[Sequence[StudySnapshot]], Mapping[StudySnapshot, AppraisedRecord]]


class ReportHeader(NamedTuple):
    """What a document is about: one job or, without its id, items as they stand now."""

    collection: str
    job_id: int | None
    at: datetime
    card: ModelCard
    pending: int  # items that have no result yet

    @property
    def provenance(self) -> str:
        when = f"Job {self.job_id} · " if self.job_id else "As it stood on "
        return f"{when}{moment(self.at)} · model {self.card.model.name}"


@dataclass(slots=True)
class ListedResult:
    """One item as a report lists it, cut to a size that a document can hold."""

    position: int
    result: Result  # without its citations
    flags: list[Flag]
    cites_retracted: bool
    statuses: Counter[CitationStatus]
    citations: list[CitationOutcome]  # those shown, with the deciding ones first
    studies: dict[CitationOutcome, AppraisedRecord] = field(default_factory=dict)
    references: dict[str, Match] = field(default_factory=dict)  # as written, by citation

    @property
    def cited(self) -> int:
        return self.statuses.total()

    @property
    def used(self) -> int:
        return self.statuses[CitationStatus.USED]

    @property
    def unlisted(self) -> Counter[CitationStatus]:
        """How many citations of each status are not shown."""
        return self.statuses - Counter(entry.status for entry in self.citations)


@dataclass(slots=True)
class ResultsSummary:
    """The counts over all results, and the items that a report lists."""

    outcomes: Counter[str] = field(default_factory=Counter)  # a grade, or why there is none
    citations: Counter[str] = field(default_factory=Counter)
    models: Counter[str] = field(default_factory=Counter)
    language_models: Counter[str] = field(default_factory=Counter)  # by reader's version
    to_review: int = 0
    cite_retracted: int = 0
    out_of_date: int = 0
    rescaled: int = 0  # of those, the ones on a former scale
    by_people: int = 0
    claimed_grades: Counter[ClaimedGrade] = field(default_factory=Counter)
    support: Counter[Support | None] = field(default_factory=Counter)  # None: not checked
    claimed_ratings: Counter[ClaimedGrade] = field(default_factory=Counter)
    ratings: RatingCounts | None = None  # unless the scale is SORT
    listed: list[ListedResult] = field(default_factory=list)
    studies_cut: bool = False

    @property
    def total(self) -> int:
        return self.outcomes.total()

    @property
    def graded(self) -> int:
        return sum(self.outcomes[grade] for grade in GRADES)

    @property
    def reader_note(self) -> str:
        """A sentence that names the language models that read studies, or "" if none did."""
        if not self.language_models:
            return ""
        return (
            f"A language model, {' and '.join(self.language_models)}, read the studies of "
            f"{counted(self.language_models.total(), 'item')}. Its quotations were checked against "
            "the abstracts, but any accuracy stated here was measured with the built-in reader."
        )


def summarise_results(results: Iterable[Result], load_studies: StudyLoader) -> ResultsSummary:
    """Count all the results, and keep the most urgent with their studies for a report."""
    summary = ResultsSummary()
    kept: list[tuple[int, int, ListedResult]] = []  # a heap, with the first to give way on top
    for position, result in enumerate(results):
        statuses = [entry.status for entry in result.citations]
        retracted = result.cites_retracted
        summary.outcomes[result.grade or result.status] += 1
        summary.citations.update(statuses)
        summary.models[result.model] += 1
        if result.reader == LLM_READER and result.appraiser:
            summary.language_models[result.appraiser] += 1
        summary.to_review += result.needs_review
        summary.cite_retracted += retracted
        summary.out_of_date += bool(result.out_of_date)
        summary.rescaled += result.scale_changed
        summary.by_people += bool(result.human_grade)
        if result.recommendation:
            checked = result.model_grade and not result.out_of_date
            summary.support[result.support if checked else None] += 1
        if outcome := result.claimed_grade_outcome:
            summary.claimed_grades[outcome] += 1
        if rating := result.rating:
            summary.ratings = summary.ratings or RatingCounts(rating.terms, Counter(), Counter())
            summary.ratings.add(rating)
            summary.claimed_ratings.update(filter(None, [result.claimed_rating_outcome]))
        urgency = 2 if retracted or result.out_of_date else 1 if result.needs_review else 0
        if len(kept) < MOST_ITEMS:
            heapq.heappush(kept, (urgency, -position, _listed(position, result)))
        elif urgency > kept[0][0]:
            heapq.heapreplace(kept, (urgency, -position, _listed(position, result)))
    summary.listed = sorted((item for *_, item in kept), key=lambda item: item.position)
    room = MOST_CITATIONS
    for item in summary.listed:
        item.citations = deciding_first(_most_important(item.citations, room))
        room -= len(item.citations)
    _add_studies(summary, load_studies)
    return summary


def _listed(position: int, result: Result) -> ListedResult:
    """Cut a result's texts and citations down to what a report shows."""
    own = list(result.extra.items())[:MOST_OWN_COLUMNS]
    brief = result.changed(
        question=result.question and clipped(result.question, LONGEST_TEXT),
        recommendation=result.recommendation and clipped(result.recommendation, LONGEST_TEXT),
        citations=(),
        extra={clipped(name, LONGEST_TEXT): clipped(text, LONGEST_TEXT) for name, text in own},
    )
    statuses = Counter(entry.status for entry in result.citations)
    shown = _most_important(result.citations, MOST_CITATIONS_OF_AN_ITEM)
    return ListedResult(
        position, brief, item_flags(result), result.cites_retracted, statuses, shown
    )


def _most_important(citations: Sequence[CitationOutcome], most: int) -> list[CitationOutcome]:
    """Keep at most `most` citations: retracted ones first, then deciding ones."""
    if len(citations) <= most:
        return list(citations)
    return heapq.nsmallest(
        most,
        citations,
        key=lambda each: (
            not (each.is_retracted or each.changed_since),
            not each.deciding,
            is_used(each),
        ),
    )


def _add_studies(summary: ResultsSummary, load_studies: StudyLoader) -> None:
    """Load the records of the listed citations, up to the limit."""
    seen = [
        (item, entry, snapshot)
        for item in summary.listed
        for entry in item.citations
        if (snapshot := item.result.snapshot_of(entry))
    ]
    summary.studies_cut = len(seen) > MOST_STUDIES
    if shown := seen[:MOST_STUDIES]:
        records = load_studies(list({snapshot: None for *_, snapshot in shown}))
        for item, entry, snapshot in shown:
            item.studies[entry] = records[snapshot]
