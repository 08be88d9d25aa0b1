"""What the database knows about some citations, and what becomes of each."""

from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.findings.corrections import active_corrections
from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import (
    CORRECTION_IN_QUESTION,
    EXCLUDED_BY_PERSON,
    NO_ABSTRACT,
    NOT_ENGLISH,
    NOT_LOOKED_UP,
    PREPRINT,
    UNDER_CONCERN,
    UNREADABLE,
    CitationOutcome,
    CitationStatus,
    joined_warnings,
)
from evgrade.domain.records import RecordState
from evgrade.services.references.pending_matches import Unmatched
from evgrade.store.findings import corrections
from evgrade.store.records import links, lookups

_PMID = attrgetter("pmid")
_APPRAISED = (CitationStatus.USED, CitationStatus.EXCLUDED)
_STATUS_OF_STATE = {
    RecordState.ABSENT: CitationStatus.NOT_FOUND,
    RecordState.RETRACTED: CitationStatus.RETRACTED,
    RecordState.DELETED: CitationStatus.DELETED,
}


class ResolvedCitations(NamedTuple):
    """An item's citations, resolved."""

    outcomes: list[CitationOutcome]  # one for each citation
    used: list[int]  # the contents that count as evidence
    withdrawn_at: datetime | None
    complete: bool  # False if an outage kept a record from us

    def without(self, excluded: Container[int | None]) -> "ResolvedCitations":
        """Set aside the studies that a person has excluded from this item."""
        outcomes = [
            each._replace(status=CitationStatus.EXCLUDED, cause=EXCLUDED_BY_PERSON, warning=None)
            if each.pmid in excluded and each.status in _APPRAISED
            else each
            for each in self.outcomes
        ]
        gone = {each.content_id for each in outcomes if each.cause == EXCLUDED_BY_PERSON}
        return self._replace(outcomes=outcomes, used=[c for c in self.used if c not in gone])


class CitedRecords:
    """The stored records, statuses and corrections behind some items' citations."""

    def __init__(
        self, connection: Connection, cited: Iterable[Sequence[Citation]], job_id: int | None = None
    ) -> None:
        """Look the citations up. With `job_id`, written references' matches are loaded too."""
        citations = [citation for citations in cited for citation in citations]
        found = lookups.CitationLookup(connection, citations)
        pmids, self._pmid_of_doi, self._known = found.pmids, found.pmid_of_doi, found.known
        self.unknown_pmids, self.unknown_dois = found.unknown_pmids, found.unknown_dois
        self._unreadable = found.unreadable
        self._sharers = lookups.papers_with_dois(
            connection, [doi for doi, pmid in self._pmid_of_doi.items() if not pmid]
        )
        self._later = links.later_versions(connection, pmids)
        self._unmatched = Unmatched(connection, job_id, citations)
        self._correction_ids: dict[int, int] = {}
        self._in_question = set()
        for pmid, history in corrections.histories(connection, pmids).items():
            if standing := active_corrections(history).values():
                self._correction_ids[pmid] = history[-1].id
            if any(entry.text_changed for entry in standing):
                self._in_question.add(pmid)

    @property
    def needs_entrez(self) -> bool:
        """Whether any citation can only be resolved by asking NCBI."""
        return bool(self.unknown_pmids or self.unknown_dois or self._unmatched.open)

    def content_ids(self) -> set[int]:
        """The content ids of the cited records that are neither retracted nor deleted."""
        return {
            content_id
            for state, content_id, _ in self._known.values()
            if content_id and state is RecordState.PRESENT
        }

    def corrected_since(self, appraisals: Mapping[int, Appraisal]) -> set[int]:
        """Find the contents whose corrections have changed since these appraisals."""
        return {
            content_id
            for pmid, (_, content_id, _) in self._known.items()
            if content_id
            and content_id in appraisals
            and appraisals[content_id].correction_id != self._correction_ids.get(pmid)
        }

    def resolve(
        self, citations: Sequence[Citation], appraisals: Mapping[int, Appraisal], *, offline: bool
    ) -> ResolvedCitations:
        """Decide what becomes of each of one item's citations, and which studies count."""
        outcomes = []
        used: dict[int, None] = {}
        withdrawals = []
        complete = True
        for text, pmid, doi in citations:
            if doi and not pmid:
                pmid = self._pmid_of_doi.get(doi)
            if pmid is None or pmid not in self._known:
                outcome = self._without_record(text, pmid, doi, offline)
                complete &= outcome.status is not CitationStatus.FAILED
                outcomes.append(outcome)
                continue
            state, content_id, withdrawn_at = self._known[pmid]
            if state is not RecordState.PRESENT or content_id is None:
                outcome = CitationOutcome(text, pmid, _STATUS_OF_STATE[state], content_id)
                outcomes.append(outcome._replace(correction_id=self._correction_ids.get(pmid)))
                if withdrawn_at:
                    withdrawals.append(withdrawn_at)
                continue
            study = appraisals[content_id]
            if cause := "cited twice" if content_id in used else study.excluded:
                status, warning = CitationStatus.EXCLUDED, None
            else:
                status, warning = CitationStatus.USED, _warning(study)
                used[content_id] = None
            if pmid in self._in_question:
                warning = joined_warnings(warning, CORRECTION_IN_QUESTION)
            outcomes.append(
                CitationOutcome(
                    text, pmid, status, content_id, cause, warning, study.level, False,
                    study.correction_id,
                )
            )  # fmt: skip
        return ResolvedCitations(outcomes, list(used), max(withdrawals, default=None), complete)

    def with_later_versions(self, evidence: ResolvedCitations) -> ResolvedCitations:
        """Warn of the later versions that the item lacks, and name those of retracted papers."""
        if not self._later or self._later.keys().isdisjoint(map(_PMID, evidence.outcomes)):
            return evidence
        outcomes, cited = list(evidence.outcomes), set(map(_PMID, evidence.outcomes))
        for at, outcome in enumerate(outcomes):
            if not (later := self._later.get(outcome.pmid or 0)):
                continue
            if outcome.status is CitationStatus.RETRACTED:
                outcomes[at] = outcome._replace(warning=later.retraction_note)
            elif outcome.status in _APPRAISED and cited.isdisjoint(later.pmids):
                warning = joined_warnings(outcome.warning, later.warning)
                outcomes[at] = outcome._replace(warning=warning)
        return evidence._replace(outcomes=outcomes)

    def _without_record(
        self, text: str, pmid: int | None, doi: str | None, offline: bool
    ) -> CitationOutcome:
        """The outcome of a citation for which no record is stored."""
        if not pmid and not doi:
            return self._unmatched.outcome(text, offline=offline)
        status = CitationStatus.NOT_FOUND if pmid else CitationStatus.UNRESOLVED
        if not pmid and (sharers := self._sharers.get(doi or "")):
            cause = f"several records have this DOI: PMIDs {', '.join(map(str, sharers[:5]))}"
            return CitationOutcome(text, pmid, status, cause=cause)
        if not pmid and doi not in self.unknown_dois:
            return CitationOutcome(text, pmid, status)
        if offline:
            return CitationOutcome(text, pmid, status, warning=NOT_LOOKED_UP)
        warning = UNREADABLE if pmid in self._unreadable else None
        return CitationOutcome(text, pmid, CitationStatus.FAILED, warning=warning)


def _warning(study: Appraisal) -> str | None:
    warning = UNDER_CONCERN if study.expression_of_concern else None
    if not study.has_abstract:
        warning = joined_warnings(warning, NO_ABSTRACT)
    if study.preprint:
        warning = joined_warnings(warning, PREPRINT)
    return joined_warnings(warning, NOT_ENGLISH) if study.not_english else warning
