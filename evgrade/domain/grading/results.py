"""The results of grading. They are msgspec structs, because bulk work makes millions of them."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

import msgspec

from evgrade.domain.claims import ClaimCheck, Stance, Support
from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.domain.grades import GRADES
from evgrade.domain.ratings import Rating
from evgrade.domain.review.causes import ReviewCause


class ResultStatus(StrEnum):
    GRADED = auto()
    UNGRADABLE = auto()
    FAILED = auto()


class ClaimedGrade(StrEnum):
    """How an author's claimed grade compares with the grades that the evidence can bear."""

    BORNE_OUT = auto()
    DISPUTED = auto()
    UNDERSTATED = auto()
    NOT_CHECKED = auto()


class CitationStatus(StrEnum):
    """Whether a citation counted as evidence and, if not, why."""

    USED = auto()
    EXCLUDED = auto()
    RETRACTED = auto()
    DELETED = auto()
    NOT_FOUND = auto()
    UNRESOLVED = auto()
    FAILED = auto()


class ChangeCause(StrEnum):
    """What has happened to a cited study since a result was made."""

    RETRACTED = auto()
    DELETED = auto()
    REINSTATED = auto()
    CORRECTED = "finding corrected"
    EXCLUDED = auto()  # from this item, by a person
    RESTORED = auto()
    JUDGED = "certainty judged"  # these two are about no one study
    NEW_SCALE = "scale changed"

    @property
    def withdraws(self) -> bool:
        return self in (ChangeCause.RETRACTED, ChangeCause.DELETED)


class InputChange(NamedTuple):
    """One reason why a result is out of date."""

    pmid: int | None
    cause: ChangeCause

    def __str__(self) -> str:
        return f"{self.pmid}: {self.cause}" if self.pmid else self.cause.value


NO_ABSTRACT = "no abstract"
UNDER_CONCERN = "expression of concern"
CORRECTION_IN_QUESTION = "its text changed after a finding was corrected"
PREPRINT = "preprint"
OFF_TOPIC = "off topic"
EXCLUDED_BY_PERSON = "does not bear on this item"  # store/views names it too
NOT_ENGLISH = "abstract not in English"
UNREADABLE = "PubMed's record cannot be read"
NOT_LOOKED_UP = "not stored, and not looked up (offline)"


class CitationOutcome(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """What became of one citation. The results that cite a study alike share one."""

    citation: str
    pmid: int | None
    status: CitationStatus
    content_id: int | None = None  # the record's content that was read
    cause: str | None = None  # why it is excluded
    warning: str | None = None
    level: int | None = None
    deciding: bool = False  # among the best studies, which decide by the rules
    correction_id: int | None = None  # the latest of the corrections laid over its findings
    author_year: str | None = None  # looked up when a result is read, and not stored with it
    changed_since: ChangeCause | None = None  # likewise
    stance: Stance | None = None  # likewise: on the item's claim
    quote: str | None = None  # the abstract's words behind the stance

    def changed(self, **values: Any) -> "CitationOutcome":
        return msgspec.structs.replace(self, **values)

    @property
    def is_retracted(self) -> bool:
        """Whether it was retracted when the result was made, or has been since."""
        return (
            self.status is CitationStatus.RETRACTED or self.changed_since is ChangeCause.RETRACTED
        )

    @property
    def still_deciding(self) -> bool:
        """Whether it decided the grade, and nothing has happened to it since."""
        return self.deciding and not self.changed_since

    @property
    def warnings(self) -> list[str]:
        return self.warning.split("; ") if self.warning else []


def joined_warnings(warning: str | None, another: str) -> str:
    return f"{warning}; {another}" if warning else another


class Driver(msgspec.Struct, frozen=True, gc=False):
    """One thing that moved a grade. A positive effect leans to A."""

    text: str
    effect: float


class StudySnapshot(NamedTuple):
    """The version of a study and its findings that one prediction used."""

    content_id: int
    appraiser: str
    level: int | None
    correction_id: int | None = None
    reader: str = DEFAULT_READER


class Result(msgspec.Struct, frozen=True, gc=False):
    """One item's grade by the model, its explanation, and any person's grade on top."""

    id: str
    model: str
    appraiser: str | None = None
    model_grade: str | None = None
    probabilities: Sequence[float] | None = None  # in the order of GRADES
    votes: Mapping[str, str] = {}
    reason: str | None = None
    citations: Sequence[CitationOutcome] = ()
    review_causes: Sequence[ReviewCause] = ()
    human_grade: str | None = None
    claimed_grade: str | None = None
    question: str | None = None
    recommendation: str | None = None
    extra: Mapping[str, str] = {}
    error: str | None = None
    rules_grade: str | None = None
    drivers: Sequence[Driver] = ()
    labelled_by: str | None = None
    why: str | None = None  # the reason for the human grade
    reader: str = DEFAULT_READER  # `appraiser` is its version
    out_of_date: Sequence[InputChange] = ()
    claimed_rating: str | None = None  # a level of evidence on another scale
    support: Support | None = None
    support_reason: str | None = None
    grade_range: str | None = None  # the letters that the evidence can bear, such as "AB"
    rating: Rating | None = None  # unless its scale is SORT

    def changed(self, **values: Any) -> "Result":
        return msgspec.structs.replace(self, **values)

    def with_claim_check(self, check: ClaimCheck | None) -> "Result":
        """This result with a check's answer, stances and cause, in place of any that it has."""
        support, reason, studies = check or (None, None, {})
        citations = [
            each.changed(stance=judged and judged.stance, quote=judged and judged.quote)
            for each in self.citations
            for judged in [studies.get(each.pmid or 0) if each.status == "used" else None]
        ]
        causes = list(self.review_causes)
        if support and (cause := support.review_cause) and not self.human_grade:
            causes = list(dict.fromkeys([cause, *causes]))
        return self.changed(
            support=support, support_reason=reason, citations=citations, review_causes=causes
        )

    def marked_out_of_date(self, changes: Sequence[InputChange]) -> "Result":
        """This result with the changes on it, on its citations and in its review causes."""
        if not changes:
            return self
        cause_of = {change.pmid: change.cause for change in changes}
        return self.changed(
            out_of_date=changes,
            citations=[c.changed(changed_since=cause_of.get(c.pmid or 0)) for c in self.citations],
            review_causes=list(dict.fromkeys([ReviewCause.OUT_OF_DATE, *self.review_causes])),
        )

    @property
    def scale_changed(self) -> bool:
        """Whether its collection has moved to another scale since it was made."""
        return any(change.cause is ChangeCause.NEW_SCALE for change in self.out_of_date)

    @property
    def cites_retracted(self) -> bool:
        return CitationStatus.RETRACTED in [each.status for each in self.citations] or any(
            change.cause is ChangeCause.RETRACTED for change in self.out_of_date
        )

    @property
    def status(self) -> ResultStatus:
        if self.model_grade:
            return ResultStatus.GRADED
        return ResultStatus.UNGRADABLE if self.error is None else ResultStatus.FAILED

    @property
    def grade(self) -> str | None:
        return self.human_grade or self.model_grade

    @property
    def bearable_grades(self) -> str:
        """The letters that a claimed grade is held against: a person's, or else the range."""
        return self.human_grade or self.grade_range or ""

    @property
    def claimed_grade_outcome(self) -> ClaimedGrade | None:
        """How the claimed grade fares, if there is one.

        A grade that is out of date checks nothing, and studies that do not show the
        recommendation bear out no grade for it.
        """
        if not self.claimed_grade:
            return None
        letters = self.bearable_grades
        if not letters or (self.out_of_date and not self.human_grade):
            return ClaimedGrade.NOT_CHECKED
        if self.claimed_grade < letters[0]:
            return ClaimedGrade.DISPUTED
        unsupported = self.support and self.support.review_cause
        if unsupported or ReviewCause.OFF_TOPIC in self.review_causes:
            return ClaimedGrade.NOT_CHECKED
        within = self.claimed_grade in letters
        return ClaimedGrade.BORNE_OUT if within else ClaimedGrade.UNDERSTATED

    @property
    def claimed_rating_outcome(self) -> ClaimedGrade | None:
        """How the claimed rating fares, if there is one, as `claimed_grade_outcome` does."""
        if not ((rating := self.rating) and rating.claimed):
            return None
        if not rating.claim_is_checked or self.out_of_date:
            return ClaimedGrade.NOT_CHECKED
        if rating.is_disputed:
            return ClaimedGrade.DISPUTED
        # A claim above our value that only an unread citation could bear is not borne out.
        unread = ReviewCause.MISSING_CITATION in self.review_causes and rating.claims_more
        if unread or ReviewCause.OFF_TOPIC in self.review_causes:
            return ClaimedGrade.NOT_CHECKED
        within = rating.claimed in rating.range
        return ClaimedGrade.BORNE_OUT if within else ClaimedGrade.UNDERSTATED

    @property
    def needs_review(self) -> bool:
        return bool(self.review_causes)

    @property
    def confidence(self) -> float | None:
        """The model's probability for its own grade."""
        if not (self.model_grade and self.probabilities):
            return None
        return self.probabilities[GRADES.index(self.model_grade)]

    def snapshot_of(self, outcome: CitationOutcome) -> StudySnapshot | None:
        """Identify the version of a cited study that this result used, if it had a record."""
        if outcome.content_id is None:
            return None
        return StudySnapshot(
            outcome.content_id,
            self.appraiser or "",
            outcome.level,
            outcome.correction_id,
            self.reader,
        )
