"""Studies as a page shows them, each with what a correction from that page must bring back."""

from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.findings.corrections import FindingCorrection, StudyVersion, active_corrections
from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.services.findings.appraised_records import current_records, records_as_seen
from evgrade.services.findings.corrections import study_version
from evgrade.services.workspace import Workspace
from evgrade.store.findings import corrections


class StudyCard(NamedTuple):
    """A study as a page shows it."""

    entry: CitationOutcome | None  # None where it stands alone
    record: AppraisedRecord | None
    seen: StudyVersion | None


def current_card(workspace: Workspace, pmid: int) -> StudyCard:
    """Load a study with today's findings."""
    with workspace.transaction() as connection:
        seen = study_version(connection, pmid)
    (record,) = current_records(workspace, [pmid])
    return StudyCard(None, record, seen)


def cards_as_graded(
    workspace: Workspace, result: Result, entries: Sequence[CitationOutcome]
) -> list[StudyCard]:
    """Load some of a result's citations, with the findings that its grade rests on."""
    snapshots = {entry: snapshot for entry in entries if (snapshot := result.snapshot_of(entry))}
    records = records_as_seen(workspace, set(snapshots.values()))
    with workspace.transaction() as connection:
        histories = corrections.histories(connection, {e.pmid for e in snapshots if e.pmid})
    shown = []
    for entry in entries:
        if snapshot := snapshots.get(entry):
            latest = snapshot.correction_id or _latest_without_effect(
                histories.get(entry.pmid or 0, [])
            )
            shown.append(
                StudyCard(entry, records[snapshot], StudyVersion(snapshot.content_id, latest))
            )
        else:
            shown.append(StudyCard(entry, None, None))
    return shown


def _latest_without_effect(history: Sequence[FindingCorrection]) -> int:
    """Give the id of the last entry after which no correction stood, or 0.

    A result names no correction once all are withdrawn, though its reader missed none.
    """
    clean = (
        entry.id for at, entry in enumerate(history, 1) if not active_corrections(history[:at])
    )
    return max(clean, default=0)
