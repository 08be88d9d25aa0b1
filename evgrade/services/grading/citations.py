"""What the database knows about some citations, and the account given of each."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from evgrade.domain.findings import Appraisal
from evgrade.domain.items import Citation
from evgrade.store import lookups, publications
from evgrade.store.predictions import Entry

NO_ABSTRACT = "no abstract"
UNDER_CONCERN = "expression of concern"
NOT_LOOKED_UP = "not stored, and not looked up (offline)"
_STATUS_OF_STATE = {"absent": "not_found", "retracted": "retracted", "deleted": "deleted"}


class Account(NamedTuple):
    entries: list[Entry]  # one for each citation
    used: list[int]  # the revisions that count as evidence
    withdrawn_at: datetime | None
    complete: bool  # False if an outage kept a record from us


class Catalogue:
    def __init__(self, connection: Connection, cited: Iterable[Sequence[Citation]]) -> None:
        citations = [citation for citations in cited for citation in citations]
        dois = {doi for _, pmid, doi in citations if doi and not pmid}
        self._pmid_of_doi = lookups.look_up_dois(connection, dois)
        pmids = {pmid for _, pmid, _ in citations if pmid}
        pmids.update(pmid for pmid in self._pmid_of_doi.values() if pmid)
        self._known = publications.look_up(connection, pmids)
        self.unknown_pmids = pmids - self._known.keys()
        self.unknown_dois = dois - self._pmid_of_doi.keys()

    @property
    def needs_entrez(self) -> bool:
        return bool(self.unknown_pmids or self.unknown_dois)

    def revisions(self) -> set[int]:
        """Those of the records that stand."""
        return {
            revision
            for state, revision, _ in self._known.values()
            if revision and state == "present"
        }

    def account(
        self, citations: Sequence[Citation], appraisals: Mapping[int, Appraisal], *, offline: bool
    ) -> Account:
        entries: list[Entry] = []
        used: dict[int, None] = {}
        withdrawals = []
        complete = True
        for text, pmid, doi in citations:
            if doi and not pmid:
                pmid = self._pmid_of_doi.get(doi)
            entry: Entry = {"citation": text, "pmid": pmid, "status": "used"}
            entries.append(entry)
            if pmid is None or pmid not in self._known:
                entry["status"] = "not_found" if pmid else "unresolved"
                if pmid or doi in self.unknown_dois:
                    complete = offline
                    entry.update({"warning": NOT_LOOKED_UP} if offline else {"status": "failed"})
                continue
            state, revision, withdrawn_at = self._known[pmid]
            if revision:
                entry["revision"] = revision
            if state != "present" or revision is None:
                entry["status"] = _STATUS_OF_STATE[state]
                if withdrawn_at:
                    withdrawals.append(withdrawn_at)
            elif revision in used:
                entry.update(status="excluded", cause="cited twice")
            elif cause := appraisals[revision].excluded:
                entry.update(status="excluded", cause=cause)
            else:
                used[revision] = None
                if appraisals[revision].expression_of_concern:
                    entry["warning"] = UNDER_CONCERN
                elif not appraisals[revision].has_abstract:
                    entry["warning"] = NO_ABSTRACT
        return Account(entries, list(used), max(withdrawals, default=None), complete)
