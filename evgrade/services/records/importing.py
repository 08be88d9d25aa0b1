"""Storing PubMed records from files."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from evgrade.domain.errors import EvgradeError
from evgrade.domain.records import ImportCounts
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.parsing.read_ahead import Parsed, read_ahead
from evgrade.pubmed.publication import BadRecord, Deletion, Publication
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications
from evgrade.store.records.publications import EncodedRecords, MirrorSource

_BATCH = 1000
Change = Publication | Deletion
Choose = Callable[[Sequence[Change]], Sequence[Change]]


def import_records(
    workspace: Workspace, paths: Sequence[Path], progress: Progress = SILENT
) -> ImportCounts:
    """Store the records of files and count them by outcome. A bad file raises after the others."""
    with read_ahead(paths) as parsed:
        return store_parsed(workspace, parsed, progress)


def store_parsed(
    workspace: Workspace, parsed: Iterable[Parsed], progress: Progress
) -> ImportCounts:
    """Do as `import_records` does, with files whose reading has already begun."""
    counts: Counter[str] = Counter()
    errors: list[EvgradeError] = []
    changes = _readable(parsed, counts, errors, progress)
    for written in _write_batches(workspace, _batches(changes)):
        counts.update(written)
        progress.step("Importing records", counts.total())
    outcome = ImportCounts(**counts)
    if errors:
        stored = [f"Stored all the same: {outcome}"] if counts.total() else []
        worst = max(errors, key=lambda error: error.exit_code)
        worst.args = ("\n".join([*map(str, errors), *stored]),)
        raise worst
    return outcome


def import_with_request(workspace: Workspace, paths: Sequence[Path], progress: Progress) -> None:
    """Import the record files that come with a request, if any, and report the counts."""
    if paths:
        progress.note(f"Imported {import_records(workspace, paths, progress)}")


def apply_file(
    workspace: Workspace,
    path: Path,
    source: MirrorSource,
    choose: Choose | None,
    progress: Progress,
) -> ImportCounts:
    """Store one of the mirror's files, or what `choose` keeps of each batch of it."""
    counts: Counter[str] = Counter()
    errors: list[EvgradeError] = []
    with read_ahead([path]) as parsed:
        batches = _batches(_readable(parsed, counts, errors, progress))
        for written in _write_batches(workspace, batches, source, choose):
            counts.update(written)
    if errors:
        raise errors[0]
    return ImportCounts(**counts)


def _readable(
    parsed: Iterable[Parsed], counts: Counter[str], errors: list[EvgradeError], progress: Progress
) -> Iterator[Change]:
    """Yield the records and deletions, counting the bad records and keeping the files' errors."""
    for each in parsed:
        if isinstance(each, BadRecord):
            counts["unreadable"] += 1
            progress.note(f"Skipped {each.where}: {each.problem}")
        elif isinstance(each, EvgradeError):
            errors.append(each)
        else:
            yield each


def _batches(changes: Iterable[Change]) -> Iterator[list[Change]]:
    """Group changes into batches of distinct PMIDs, so that they apply in the file's order."""
    batch: dict[int, Change] = {}
    for change in changes:
        if change.pmid in batch or len(batch) == _BATCH:
            yield list(batch.values())
            batch = {}
        batch[change.pmid] = change
    if batch:
        yield list(batch.values())


def _write_batches(
    workspace: Workspace,
    batches: Iterable[Sequence[Change]],
    source: MirrorSource | None = None,
    choose: Choose | None = None,
) -> Iterator[Counter[str]]:
    """Write each batch while the next is parsed and encoded, and yield its counts."""

    def write(encoded: EncodedRecords, deletions: Sequence[Deletion]) -> Counter[str]:
        counts: Counter[str] = Counter()
        if encoded.records:
            with workspace.transaction() as connection:
                counts = publications.save(connection, encoded, source=source)
        if deletions:
            with workspace.transaction() as connection:
                counts["deleted"] = publications.delete(connection, deletions, source)
            counts["unchanged"] += len(deletions) - counts["deleted"]
        return counts

    with ThreadPoolExecutor(1) as writer:
        writing: Future[Counter[str]] | None = None
        for batch in batches:
            if choose and writing:
                writing.result()  # the choice depends on what is stored
            changes = choose(batch) if choose else batch
            encoded = publications.encode(one for one in changes if isinstance(one, Publication))
            deletions = [one for one in changes if isinstance(one, Deletion)]
            if writing:
                yield writing.result()
            writing = writer.submit(write, encoded, deletions)
        if writing:
            yield writing.result()
