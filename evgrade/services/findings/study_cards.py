"""Studies as a page shows them, each with what a correction from that page must bring back."""

from collections.abc import Sequence
from typing import NamedTuple

from evgrade.domain.findings.corrections import FindingCorrection, StudySeen, in_force
from evgrade.domain.grading.results import CitationOutcome, Result
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.services.findings.appraised_records import current_records, records_as_seen
from evgrade.services.findings.corrections import study_seen
from evgrade.services.workspace import Workspace
from evgrade.store.findings import corrections


class ShownStudy(NamedTuple):
    entry: CitationOutcome | None  # None where it stands alone
    record: AppraisedRecord | None
    seen: StudySeen | None


def as_it_is(workspace: Workspace, pmid: int) -> ShownStudy:
    with workspace.transaction() as connection:
        seen = study_seen(connection, pmid)
    (record,) = current_records(workspace, [pmid])
    return ShownStudy(None, record, seen)


def as_graded(
    workspace: Workspace, result: Result, entries: Sequence[CitationOutcome]
) -> list[ShownStudy]:
    """Some of a result's citations, with the findings that its grade rests on."""
    sightings = {entry: sighting for entry in entries if (sighting := result.sighting(entry))}
    records = records_as_seen(workspace, set(sightings.values()))
    with workspace.transaction() as connection:
        histories = corrections.histories(connection, {e.pmid for e in sightings if e.pmid})
    shown = []
    for entry in entries:
        if sighting := sightings.get(entry):
            latest = sighting.correction_id or _last_clean(histories.get(entry.pmid or 0, []))
            shown.append(
                ShownStudy(entry, records[sighting], StudySeen(sighting.content_id, latest))
            )
        else:
            shown.append(ShownStudy(entry, None, None))
    return shown


def _last_clean(history: Sequence[FindingCorrection]) -> int:
    """A result names no correction once all are withdrawn, though its reader missed none."""
    clean = (entry.id for at, entry in enumerate(history, 1) if not in_force(history[:at]))
    return max(clean, default=0)
