"""Storing PubMed records from files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from evgrade.domain.errors import EvgradeError
from evgrade.domain.records import ImportCounts
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.parsing.files import read_records
from evgrade.pubmed.parsing.process_pool import Map
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications
from evgrade.store.records.publications import MirrorFile

_BATCH = 1000
Change = Publication | Deletion
Choose = Callable[[Sequence[Change]], Sequence[Change]]


def import_records(
    workspace: Workspace, paths: Sequence[Path], progress: Progress = SILENT, spread: Map = map
) -> ImportCounts:
    """Count records by outcome. A bad file is an error, raised once the others are stored."""
    counts: Counter[str] = Counter()
    errors: list[EvgradeError] = []

    def changes() -> Iterator[Change]:
        for path in paths:
            try:
                yield from _readable(path, counts, progress, spread)
            except EvgradeError as error:
                errors.append(error)

    for written in _store(workspace, _batches(changes())):
        counts.update(written)
        progress.step("Importing records", counts.total())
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


def apply_file(
    workspace: Workspace,
    path: Path,
    source: MirrorFile,
    choose: Choose | None,
    progress: Progress,
    spread: Map,
) -> ImportCounts:
    """One of the mirror's files, or what `choose` keeps of each batch of it."""
    counts: Counter[str] = Counter()
    batches = _batches(_readable(path, counts, progress, spread))
    for written in _store(workspace, batches, source, choose):
        counts.update(written)
    return ImportCounts(**counts)


def _readable(
    path: Path, counts: Counter[str], progress: Progress, spread: Map
) -> Iterator[Change]:
    for record in read_records(path, spread):
        if isinstance(record, BadRecord):
            counts["unreadable"] += 1
            progress.note(f"Skipped {record.where}: {record.problem}")
        else:
            yield record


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


def _store(
    workspace: Workspace,
    batches: Iterable[Sequence[Change]],
    source: MirrorFile | None = None,
    choose: Choose | None = None,
) -> Iterator[Counter[str]]:
    """One batch is written while the next is parsed."""

    def write(batch: Sequence[Change]) -> Counter[str]:
        batch = choose(batch) if choose else batch
        counts: Counter[str] = Counter()
        if records := [change for change in batch if isinstance(change, Publication)]:
            with workspace.transaction() as connection:
                counts = publications.save(connection, records, source=source)
        if deletions := [change for change in batch if isinstance(change, Deletion)]:
            with workspace.transaction() as connection:
                counts["deleted"] = publications.delete(connection, deletions, source)
            counts["unchanged"] += len(deletions) - counts["deleted"]
        return counts

    with ThreadPoolExecutor(1) as writer:
        writing: Future[Counter[str]] | None = None
        for batch in batches:
            if writing:
                yield writing.result()
            writing = writer.submit(write, batch)
        if writing:
            yield writing.result()
