"""A job's references that NCBI was not asked about when the job was made."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import NOT_LOOKED_UP, CitationOutcome, CitationStatus
from evgrade.domain.references import MatchStatus
from evgrade.inputs.citations import citation_of_match, distinct
from evgrade.progress import Progress
from evgrade.services.references.matcher import Matcher
from evgrade.services.workspace import Workspace
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.references import job_matches


class Unmatched:
    """What is stored about a job's citations that have neither a PMID nor a DOI."""

    def __init__(
        self, connection: Connection, job_id: int | None, cited: Iterable[Citation]
    ) -> None:
        texts = {text for text, pmid, doi in cited if not pmid and not doi}
        self._known = job_matches.latest(connection, job_id, texts) if job_id else {}
        # One that a later job has matched is open too, for the items that do not yet say so.
        self.open = {
            text: reference
            for text, (reference, match, provisional) in self._known.items()
            if match.status in (MatchStatus.FAILED, MatchStatus.MATCHED) and not provisional
        }

    def outcome(self, text: str, *, offline: bool) -> CitationOutcome:
        """Give the status of one such citation, with its cause or warning."""
        unresolved = CitationOutcome(text, None, CitationStatus.UNRESOLVED)
        if text not in self._known:
            return unresolved
        _, match, provisional = self._known[text]
        if text in self.open and not offline:
            return unresolved.changed(status=CitationStatus.FAILED)
        if text in self.open or (provisional and not (match.outside_pubmed or match.candidates)):
            return unresolved.changed(warning=NOT_LOOKED_UP)
        return unresolved.changed(cause=match.fate)


def match_what_is_open(
    workspace: Workspace, job_id: int, items: Sequence[PendingItem], progress: Progress
) -> None:
    """Ask NCBI about the items' unmatched references, and make the items cite what is matched.

    Raises Entrez's errors, having kept what it learnt.
    """
    with workspace.transaction() as connection:
        unmatched = Unmatched(connection, job_id, (c for item in items for c in item.citations))
    if not unmatched.open:
        return
    matcher = Matcher(workspace, progress, offline=False)
    matcher(list(unmatched.open.values()))
    found = {
        reference.cited_as: citation_of_match(reference, match.pmid)
        for reference, match, _ in matcher.outcomes
        if match.pmid
    }
    cited = {
        item.position: distinct(found.get(each.text, each) for each in item.citations)
        for item in items
        if any(each.text in found for each in item.citations)
    }
    with workspace.transaction() as connection:
        if cited:
            job_matches.replace_citations(connection, job_id, cited)
        matcher.keep(connection, job_id)
    if matcher.outage:
        raise matcher.outage
