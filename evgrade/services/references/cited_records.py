"""What the database knows about some citations, and what becomes of each."""

from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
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
            each.changed(status=CitationStatus.EXCLUDED, cause=EXCLUDED_BY_PERSON, warning=None)
            if each.pmid in excluded and each.status in _APPRAISED
            else each
            for each in self.outcomes
        ]
        gone = {each.content_id for each in outcomes if each.cause == EXCLUDED_BY_PERSON}
        return self._replace(outcomes=outcomes, used=[c for c in self.used if c not in gone])


class CitedRecords:
    """The stored records, statuses and corrections behind some items' citations."""

    def __init__(
        self, connection: Connection, cited: Iterable[Iterable[Citation]], job_id: int | None = None
    ) -> None:
        """Look the citations up. With `job_id`, written references' matches are loaded too."""
        self.citations = citations = set(chain.from_iterable(cited))
        found = lookups.CitationLookup(connection, citations)
        pmids, self._pmid_of_doi, self._known = found.pmids, found.pmid_of_doi, found.known
        self.pmids = pmids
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

    def corrected_since(self, appraisal: Appraisal) -> bool:
        """Whether a cited study's corrections have changed since this appraisal."""
        return appraisal.correction_id != self._correction_ids.get(appraisal.pmid)

    def content_of(self, citation: Citation) -> int | None:
        """Give the content that a citation names, unless it is retracted or deleted."""
        record = self._known.get(self._pmid_of(citation) or 0)
        return record.content_id if record and record.state is RecordState.PRESENT else None

    def _pmid_of(self, citation: Citation) -> int | None:
        return citation.pmid or self._pmid_of_doi.get(citation.doi or "")

    def resolve(
        self, citations: Sequence[Citation], appraisals: Mapping[int, Appraisal], *, offline: bool
    ) -> ResolvedCitations:
        """Decide what becomes of each of one item's citations, and which studies count."""
        return self.combine(
            self.outcome(each, appraisals.get(self.content_of(each) or 0), {}, offline=offline)
            for each in citations
        )

    def outcome(
        self,
        citation: Citation,
        study: Appraisal | None,
        names: Mapping[int, str],
        *,
        offline: bool,
    ) -> CitationOutcome:
        """Decide what becomes of a citation on its own. `study` is that of `content_of`."""
        text, pmid = citation.text, self._pmid_of(citation)
        if pmid is None or pmid not in self._known:
            outcome = self._without_record(text, pmid, citation.doi, offline)
            return outcome.changed(author_year=names.get(pmid or 0))
        state, content_id, _ = self._known[pmid]
        if study is None:
            outcome = CitationOutcome(text, pmid, _STATUS_OF_STATE[state], content_id)
            correction_id = self._correction_ids.get(pmid)
            return outcome.changed(correction_id=correction_id, author_year=names.get(pmid))
        status = CitationStatus.EXCLUDED if study.excluded else CitationStatus.USED
        warning = None if study.excluded else _warning(study)
        if pmid in self._in_question:
            warning = joined_warnings(warning, CORRECTION_IN_QUESTION)
        return CitationOutcome(
            text, pmid, status, content_id, study.excluded, warning, study.level, False,
            study.correction_id, names.get(pmid),
        )  # fmt: skip

    def combine(self, given: Iterable[CitationOutcome]) -> ResolvedCitations:
        """Put one item's outcomes together. A study that it cites twice counts once."""
        outcomes, used, withdrawals = [], {}, []
        for each in given:
            if each.status is not CitationStatus.USED:
                if each.status not in _APPRAISED and (record := self._known.get(each.pmid or 0)):
                    withdrawals += [record.withdrawn_at] if record.withdrawn_at else []
            elif each.content_id in used:
                warning = (
                    CORRECTION_IN_QUESTION if CORRECTION_IN_QUESTION in each.warnings else None
                )
                each = each.changed(
                    status=CitationStatus.EXCLUDED, cause="cited twice", warning=warning
                )
            else:
                used[each.content_id or 0] = True
            outcomes.append(each)
        complete = CitationStatus.FAILED not in [each.status for each in outcomes]
        return ResolvedCitations(outcomes, list(used), max(withdrawals, default=None), complete)

    def may_arrive(self, citation: Citation) -> bool:
        """Whether NCBI has yet to be asked for a citation's record."""
        if citation.pmid or citation.doi:
            return citation.pmid in self.unknown_pmids or citation.doi in self.unknown_dois
        return bool(self._unmatched.open)

    def has_later_versions(self, outcome: CitationOutcome) -> bool:
        return outcome.pmid in self._later

    def with_later_versions(self, evidence: ResolvedCitations) -> ResolvedCitations:
        """Warn of the later versions that the item lacks, and name those of retracted papers."""
        if not self._later or self._later.keys().isdisjoint(map(_PMID, evidence.outcomes)):
            return evidence
        outcomes, cited = list(evidence.outcomes), set(map(_PMID, evidence.outcomes))
        for at, outcome in enumerate(outcomes):
            if not (later := self._later.get(outcome.pmid or 0)):
                continue
            if outcome.status is CitationStatus.RETRACTED:
                outcomes[at] = outcome.changed(warning=later.retraction_note)
            elif outcome.status in _APPRAISED and cited.isdisjoint(later.pmids):
                warning = joined_warnings(outcome.warning, later.warning)
                outcomes[at] = outcome.changed(warning=warning)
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
