"""What a reader should know about a result before trusting it, in words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evgrade.domain.claims import Stance
from evgrade.domain.grading.results import (
    CORRECTION_IN_QUESTION,
    EXCLUDED_BY_PERSON,
    NO_ABSTRACT,
    OFF_TOPIC,
    UNDER_CONCERN,
    ChangeCause,
    CitationOutcome,
    CitationStatus,
    Result,
)
from evgrade.domain.records import NEWER_VERSION
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.wording.grades import SCALE_CHANGED
from evgrade.reports.wording.studies import citation_cause, is_used

MOST_NAMED = 5
CORRECTED = "finding corrected by a person"
MISSING = (CitationStatus.NOT_FOUND, CitationStatus.UNRESOLVED, CitationStatus.FAILED)


class Flag(NamedTuple):
    """A warning on an item, with its meaning and the studies that it is about."""

    name: str
    tone: str  # "bad", "warn", or "note" for what needs no review
    meaning: str
    studies: Sequence[CitationOutcome]  # the first few that it is about
    more: int


def _has(*statuses: CitationStatus) -> Callable[[CitationOutcome], bool]:
    """Make a test for citations that have one of these statuses."""
    return lambda entry: entry.status in statuses


def _warned(words: str) -> Callable[[CitationOutcome], bool]:
    """Make a test for citations whose warning has these words."""
    return lambda entry: words in (entry.warning or "")


MEANINGS = {
    ReviewCause.CLOSE_CALL: "Another grade is nearly as likely.",
    ReviewCause.MODEL_AND_RULES_DISAGREE: "The SORT rules alone give another grade.",
    ReviewCause.CLAIM_DISPUTED: "The claimed grade is above what the evidence can bear.",
    ReviewCause.RATING_DISPUTED: "The claimed rating is above what the evidence can bear.",
    ReviewCause.JUDGEMENT_LAPSED: "A person judged a domain for other evidence. Judge it again.",
    ReviewCause.NO_EVIDENCE: "None of the citations could be used.",
    ReviewCause.RETRACTED_CITATION: "Retracted work is left out of the evidence.",
    ReviewCause.MISSING_CITATION: "Not every citation could be read, so evidence may be lacking.",
    ReviewCause.UNDER_CONCERN: "A journal has raised a concern about a study that still counts.",
    ReviewCause.NO_ABSTRACT: "A study was judged by its title and indexing alone.",
    ReviewCause.NEWER_VERSION: "A cited paper has been updated or republished since.",
    ReviewCause.PREPRINT: "A preprint has not been peer reviewed.",
    ReviewCause.NOT_ENGLISH: "Findings are read reliably only from English.",
    ReviewCause.OFF_TOPIC: "None of the deciding studies seems to be about this recommendation.",
    ReviewCause.FINDINGS_OPPOSE: "A cited study seems to have found the opposite of this claim.",
    ReviewCause.CLAIM_NOT_SHOWN: "No cited abstract seems to show this claim. A full text may.",
    ReviewCause.REWORDED_SINCE_EXCLUSION: "A study was excluded for another wording, and still is.",
    ReviewCause.EXCLUSION_SINCE_LABEL: "The person who graded it saw other studies counted.",
    ReviewCause.NEW_EVIDENCE: "A study that is not cited may bear on this item.",
    ReviewCause.ACCEPTED_STUDY_MISSING: "A study that a person accepted is no longer cited.",
    ReviewCause.CORRECTION_IN_QUESTION: "The correction stands, but was made to an earlier text.",
    ReviewCause.CITATIONS_CHANGED: "A person graded other citations; that grade no longer counts.",
    ReviewCause.WITHDRAWN_SINCE_LABEL: "The person who graded it did not see this withdrawal.",
    ReviewCause.RECOMMENDATION_CHANGED: "The person who graded it saw another wording.",
    ReviewCause.REVIEWERS_DISAGREE: "People gave different grades; the later one is shown.",
    ReviewCause.AWAITS_SECOND: "One person has decided. That grade is hidden until another has.",
}
_ABOUT: dict[str, Callable[[CitationOutcome], bool]] = {
    ReviewCause.RETRACTED_CITATION: _has(CitationStatus.RETRACTED),
    ReviewCause.MISSING_CITATION: _has(*MISSING, CitationStatus.DELETED),
    ReviewCause.WITHDRAWN_SINCE_LABEL: _has(CitationStatus.RETRACTED, CitationStatus.DELETED),
    ReviewCause.UNDER_CONCERN: _warned(UNDER_CONCERN),
    ReviewCause.NO_ABSTRACT: _warned(NO_ABSTRACT),
    ReviewCause.CORRECTION_IN_QUESTION: _warned(CORRECTION_IN_QUESTION),
    ReviewCause.NEWER_VERSION: _warned(NEWER_VERSION),
    ReviewCause.PREPRINT: _warned("preprint"),
    ReviewCause.NOT_ENGLISH: _warned("not in English"),
    ReviewCause.OFF_TOPIC: _warned(OFF_TOPIC),
    ReviewCause.OUT_OF_DATE: lambda entry: bool(entry.changed_since),
    ReviewCause.FINDINGS_OPPOSE: lambda entry: entry.stance is Stance.OPPOSES,
    ReviewCause.REWORDED_SINCE_EXCLUSION: lambda entry: entry.cause == EXCLUDED_BY_PERSON,
}
_CHANGES = {
    ChangeCause.CORRECTED: "a finding was corrected",
    ChangeCause.JUDGED: "a person's judgement of its certainty has changed",
    ChangeCause.NEW_SCALE: SCALE_CHANGED,
}
_GRAVE = (
    ReviewCause.OUT_OF_DATE,
    ReviewCause.RETRACTED_CITATION,
    ReviewCause.WITHDRAWN_SINCE_LABEL,
)


def item_flags(result: Result) -> list[Flag]:
    """List an item's flags: its causes for review, the gravest first, and any corrections."""
    causes = list(result.review_causes)
    retracted = any(entry.status is CitationStatus.RETRACTED for entry in result.citations)
    if retracted and ReviewCause.RETRACTED_CITATION not in causes:
        causes.append(ReviewCause.RETRACTED_CITATION)
    flags = [
        _flag(
            cause,
            "bad" if cause in _GRAVE else "warn",
            _changes_since(result) if cause == ReviewCause.OUT_OF_DATE else MEANINGS.get(cause, ""),
            list(filter(_ABOUT[cause], result.citations)) if cause in _ABOUT else [],
        )
        for cause in sorted(causes, key=lambda cause: cause not in _GRAVE)
    ]
    if corrected := [entry for entry in result.citations if entry.correction_id]:
        flags.append(_flag(CORRECTED, "note", "The model's grade follows it.", corrected))
    return flags


def _changes_since(result: Result) -> str:
    """Say what has put a result out of date."""
    causes = dict.fromkeys(change.cause for change in result.out_of_date)
    said = " and ".join(_CHANGES.get(cause, f"a cited study was {cause}") for cause in causes)
    return f"Since the model's grade was made, {said or 'something that it rests on has changed'}."


def _flag(name: str, tone: str, meaning: str, studies: Sequence[CitationOutcome]) -> Flag:
    return Flag(str(name), tone, meaning, studies[:MOST_NAMED], max(len(studies) - MOST_NAMED, 0))


def citation_flags(result: Result) -> list[str]:
    """List a result's problem citations by cause, such as "retracted: 123 (Smith 2019)"."""
    causes: dict[str, list[CitationOutcome]] = {}
    for entry in result.citations:
        if not is_used(entry) or entry.warning or entry.changed_since:
            causes.setdefault(citation_cause(entry), []).append(entry)
        if entry.correction_id:
            causes.setdefault(CORRECTED, []).append(entry)
    flags = []
    for cause in sorted(causes, key=lambda cause: not cause.startswith("retracted")):
        entries = causes[cause]
        more = f" and {len(entries) - MOST_NAMED:,} more" if len(entries) > MOST_NAMED else ""
        flags.append(f"{cause}: {', '.join(map(_cited, entries[:MOST_NAMED]))}{more}")
    return flags


def _cited(entry: CitationOutcome) -> str:
    """Name a citation by PMID and author, or else as it was written."""
    return f"{entry.pmid} ({entry.author_year})" if entry.author_year else entry.citation
