"""Storing PubMed records from files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from evgrade.domain.errors import EvgradeError
from evgrade.domain.records import ImportCounts
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.files import read_records
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications

_BATCH = 1000
Change = Publication | Deletion


def import_records(
    workspace: Workspace, paths: Sequence[Path], progress: Progress = SILENT
) -> ImportCounts:
    """Count records by outcome. A bad file is an error, raised once the others are stored."""
    counts: Counter[str] = Counter()
    errors: list[EvgradeError] = []

    def changes() -> Iterator[Change]:
        for path in paths:
            try:
                for record in read_records(path):
                    if isinstance(record, BadRecord):
                        counts["unreadable"] += 1
                        progress.note(f"Skipped {record.where}: {record.problem}")
                    else:
                        yield record
            except EvgradeError as error:
                errors.append(error)

    # One batch is written while the next is parsed.
    with ThreadPoolExecutor(1) as writer:
        writing: Future[Counter[str]] | None = None
        for batch in _batches(changes()):
            if writing:
                counts.update(writing.result())
                progress.step("Importing records", counts.total())
            writing = writer.submit(_write, workspace, batch)
        if writing:
            counts.update(writing.result())
    outcome = ImportCounts(**counts)
    if errors:
        stored = [f"Stored all the same: {outcome}"] if counts.total() else []
        worst = max(errors, key=lambda error: error.exit_code)
        worst.args = ("\n".join([*map(str, errors), *stored]),)
        raise worst
    return outcome


def import_first(workspace: Workspace, paths: Sequence[Path], progress: Progress) -> None:
    """Store the records that come with a request."""
    if paths:
        progress.note(f"Imported {import_records(workspace, paths, progress)}")


def _batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """A PMID that comes again starts a new batch, so that its changes apply in the file's order."""
    batch: dict[int, Change] = {}
    for change in changes:
        if change.pmid in batch or len(batch) == _BATCH:
            yield list(batch.values())
            batch = {}
        batch[change.pmid] = change
    if batch:
        yield list(batch.values())


def _write(workspace: Workspace, batch: Sequence[Change]) -> Counter[str]:
    with workspace.transaction() as connection:
        counts = publications.save(connection, [c for c in batch if isinstance(c, Publication)])
    if deletions := [change for change in batch if isinstance(change, Deletion)]:
        with workspace.transaction() as connection:
            counts["deleted"] = publications.delete(connection, deletions)
        counts["unchanged"] += len(deletions) - counts["deleted"]
    return counts
