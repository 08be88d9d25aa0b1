"""A job of any size, boiled down in one pass to its counts and the items that a page can hold."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from evgrade.domain.grades import GRADES
from evgrade.domain.results import CitationOutcome, CitationStatus, Result, ResultStatus, Sighting

MOST_ITEMS = 2_000
MOST_CITATIONS_OF_AN_ITEM = 100
MOST_STUDIES = 3_000  # with title, appraisal and abstract
MOST_CITATIONS = 15_000  # the rest of these have a link only
LONGEST_TEXT = 1_500

OUTCOMES = (*GRADES, ResultStatus.UNGRADABLE, ResultStatus.FAILED)


@dataclass(slots=True)
class Listed:
    position: int
    result: Result
    left_out: list[CitationStatus]  # the statuses of citations that were not used
    cited: int
    used: int
    retracted: bool
    citations: list[CitationOutcome]  # those shown


@dataclass(slots=True)
class Digest:
    total: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)  # a grade, or why there is none
    citations: Counter[str] = field(default_factory=Counter)
    to_review: int = 0
    cite_retracted: int = 0
    by_people: int = 0
    listed: list[Listed] = field(default_factory=list)

    @property
    def sightings(self) -> list[Sighting]:
        """The study behind each listed citation that has one, in the order of the page."""
        seen = (item.result.sighting(each) for item in self.listed for each in item.citations)
        return [sighting for sighting in seen if sighting]


def digest_results(results: Iterable[Result]) -> Digest:
    digest = Digest()
    kept: list[tuple[int, int, Listed]] = []  # a heap, with the first to give way on top
    for position, result in enumerate(results):
        statuses = [entry.status for entry in result.citations]
        retracted = CitationStatus.RETRACTED in statuses
        digest.total += 1
        digest.statuses[result.status] += 1
        digest.outcomes[result.grade or result.status] += 1
        digest.citations.update(statuses)
        digest.to_review += bool(result.needs_review)
        digest.cite_retracted += retracted
        digest.by_people += bool(result.human_grade)
        urgency = 2 if retracted else 1 if result.needs_review else 0
        if len(kept) < MOST_ITEMS:
            heapq.heappush(kept, (urgency, -position, _listed(position, result, statuses)))
        elif urgency > kept[0][0]:
            heapq.heapreplace(kept, (urgency, -position, _listed(position, result, statuses)))
    digest.listed = sorted((item for *_, item in kept), key=lambda item: item.position)
    room = MOST_CITATIONS
    for item in digest.listed:
        del item.citations[room:]
        room -= len(item.citations)
    return digest


def _listed(position: int, result: Result, statuses: list[CitationStatus]) -> Listed:
    shown = list(result.citations)
    if len(shown) > MOST_CITATIONS_OF_AN_ITEM:
        shown.sort(key=lambda entry: entry.status is not CitationStatus.RETRACTED)
    question, recommendation = _shortened(result.question), _shortened(result.recommendation)
    return Listed(
        position,
        result._replace(question=question, recommendation=recommendation, citations=(), extra={}),
        sorted(set(statuses) - {CitationStatus.USED}),
        len(statuses),
        statuses.count(CitationStatus.USED),
        CitationStatus.RETRACTED in statuses,
        shown[:MOST_CITATIONS_OF_AN_ITEM],
    )


def _shortened(text: str | None) -> str | None:
    return f"{text[:LONGEST_TEXT]} […]" if text and len(text) > LONGEST_TEXT else text
