"""A result as programs get it, in JSON and in Python. Its keys are public: only add to them."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from evgrade.domain.grading.results import CitationOutcome, Driver, Result
from evgrade.memo import Memo
from evgrade.pubmed.publication import pubmed_url
from evgrade.reports.fields import Fields, change_fields, rating_fields
from evgrade.reports.tables.values import without_line_ends

_ENCODER = msgspec.json.Encoder()


class _PublicResult(msgspec.Struct, gc=False):
    id: str
    status: str
    grade: str | None
    model_grade: str | None
    human_grade: str | None
    claimed_grade: str | None
    probabilities: Mapping[str, float] | None
    model: str
    votes: Mapping[str, str]
    reason: str | None
    needs_review: bool
    review_causes: Sequence[str]
    question: str | None
    recommendation: str | None
    extra: Mapping[str, str]
    publications: list[Any]
    error: str | None
    appraiser: str | None
    rules_grade: str | None
    grade_range: list[str] | None
    drivers: Sequence[Driver]
    labelled_by: str | None
    why: str | None
    out_of_date: list[Fields]
    reader: str
    claimed_rating: str | None
    support: str | None
    support_reason: str | None
    rating: Fields | None


def result_fields(result: Result) -> Fields:
    """Convert a result to its public dictionary."""
    return msgspec.to_builtins(_public(result, _citation_fields))


def result_lines(results: Sequence[Result]) -> bytes:
    """Encode results as JSON, a line for each."""
    public = [_public(result, _citation_json) for result in results]
    return without_line_ends(_ENCODER.encode_lines(public))


def _public(result: Result, citations: Memo[CitationOutcome, Any]) -> _PublicResult:
    chances, letters = result.probabilities, result.grade_range
    return _PublicResult(
        id=result.id,
        status=result.status,
        grade=result.human_grade or result.model_grade,
        model_grade=result.model_grade,
        human_grade=result.human_grade,
        claimed_grade=result.claimed_grade,
        probabilities={"A": chances[0], "B": chances[1], "C": chances[2]} if chances else None,
        model=result.model,
        votes=result.votes,
        reason=result.reason,
        needs_review=bool(result.review_causes),
        review_causes=list(result.review_causes),
        question=result.question,
        recommendation=result.recommendation,
        extra=result.extra,
        publications=list(citations.map(result.citations)),
        error=result.error,
        appraiser=result.appraiser,
        rules_grade=result.rules_grade,
        grade_range=list(letters) if letters else None,
        drivers=list(result.drivers),
        labelled_by=result.labelled_by,
        why=result.why,
        out_of_date=change_fields(result.out_of_date) if result.out_of_date else [],
        reader=result.reader,
        claimed_rating=result.claimed_rating,
        support=result.support,
        support_reason=result.support_reason,
        rating=rating_fields(result.rating) if result.rating else None,
    )


def _public_citation(outcome: CitationOutcome) -> Fields:
    entry = {
        "citation": outcome.citation,
        "pmid": outcome.pmid,
        "status": outcome.status,
        "author_year": outcome.author_year,
        "url": outcome.pmid and pubmed_url(outcome.pmid),
        "level": outcome.level,
        "deciding": outcome.deciding,
        "stance": outcome.stance,
        "quote": outcome.quote,
    }
    if outcome.cause:
        entry["cause"] = outcome.cause
    if outcome.warning:
        entry["warning"] = outcome.warning
    return entry


# Many results share each citation.
_citation_fields = Memo(_public_citation)


@Memo
def _citation_json(outcome: CitationOutcome) -> msgspec.Raw:
    return msgspec.Raw(_ENCODER.encode(_public_citation(outcome)))
