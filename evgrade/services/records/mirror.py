"""Applying a folder of NLM's baseline and update files, in order and each once."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, EvgradeError, InputError, NotFound
from evgrade.domain.records import AppliedFile, ImportCounts, MirrorKeep, MirrorState
from evgrade.progress import SILENT, Progress
from evgrade.pubmed import nlm_files
from evgrade.pubmed.nlm_files import FileNumber, SyncPlan
from evgrade.pubmed.publication import Publication
from evgrade.pubmed.publication_status import status_links
from evgrade.services.errors import DatabaseReplaced, Suspended
from evgrade.services.records.importing import Change, apply_file
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, try_lock
from evgrade.store.records import mirror
from evgrade.store.records.publications import MirrorSource
from evgrade.wording import counted

NewsFilter = Callable[[Sequence[Publication]], set[int]]  # picks the PMIDs that could be news


class SyncStopped(EvgradeError):
    """A sync met a missing or faulty file. Those before it have been applied."""


def state(connection: Connection) -> MirrorState | None:
    """Read the mirror's state as the last sync left it. The folder may be on another machine."""
    return mirror.state(connection)


def required_state(connection: Connection) -> MirrorState:
    """Read the mirror's state, or raise NotFound if no mirror is set."""
    if found := mirror.state(connection):
        return found
    raise NotFound("No mirror is set.", remedy=Remedy.SET_MIRROR)


def applied_files(connection: Connection, limit: int | None = None) -> list[AppliedFile]:
    """List the files that have been applied, newest first."""
    return mirror.applied_files(connection, limit)


def set_mirror(
    workspace: Workspace,
    folder: Path,
    keep: MirrorKeep | None = None,
    start: int | None = None,
    progress: Progress = SILENT,
) -> MirrorState:
    """Set the mirror's folder and options. Those that are not given stay as they were.

    `start` is a number in the folder's newest year.
    """
    folder = folder.absolute()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if not (files := nlm_files.list_files(folder)):
        raise InputError(
            f"Neither {folder} nor a folder directly below it holds a file of NLM's. "
            "Those have names like pubmed26n0001.xml.gz."
        )
    first = None if start is None else FileNumber(max(files).year, start)
    if first and first not in files:
        raise InputError(f"{folder} does not hold {first}.")
    with _mirror_lock(workspace), workspace.transaction() as connection:
        before = mirror.state(connection)
        keep = keep or (before.keep if before else MirrorKeep.ALL)
        mirror.save_settings(connection, str(folder), keep, first)
        if keep is MirrorKeep.ALL and not mirror.position(connection).kept_all:
            mirror.forget_applied_files(connection)
            progress.note("The files will be read again, for the records that were left out.")
        if gap := _plan_and_count_waiting(connection, files).gap:
            progress.note(f"A sync will stop at {gap}, which is missing.")
        if any(file.number == 1 and not nlm_files.is_baseline(files[file]) for file in files):
            progress.note(
                "The first file is not in a folder named baseline, "
                "so watches will take all records for new ones."
            )
        return required_state(connection)


def unset(workspace: Workspace) -> None:
    """Stop mirroring. The records stay, and so does the list of applied files."""
    with _mirror_lock(workspace), workspace.transaction() as connection:
        required_state(connection)
        mirror.remove(connection)


def sync(
    workspace: Workspace,
    news_filter: NewsFilter,
    progress: Progress = SILENT,
    *,
    again: bool = False,
) -> str:
    """Apply the files that are due, and say what was done. Regrades nothing."""
    with _mirror_lock(workspace):
        with workspace.transaction() as connection:
            chosen = required_state(connection)
        totals: Counter[str] = Counter()
        notes: list[str] = []
        applied, problem = 0, None
        try:
            for counts in _apply_due_files(workspace, chosen, news_filter, again, notes, progress):
                applied += 1
                totals.update(counts._asdict())
        except (DatabaseReplaced, Suspended):
            raise
        except EvgradeError as error:
            problem = str(error)
        with workspace.transaction() as connection:
            mirror.record_sync_end(connection, problem)
    done = f"Applied {counted(applied, 'file')} of the mirror. {ImportCounts(**totals)}"
    if problem:
        parts = [*([done] if applied else []), *notes, f"The mirror stopped: {problem}"]
        raise SyncStopped(" ".join(parts), remedy=Remedy.SYNC_MIRROR)
    return " ".join([done if applied else "The mirror has no new file.", *notes])


def _apply_due_files(
    workspace: Workspace,
    chosen: MirrorState,
    news_filter: NewsFilter,
    again: bool,
    notes: list[str],
    progress: Progress,
) -> Iterator[ImportCounts]:
    """Apply each file that is due, and yield its counts. Storing a part twice changes nothing."""
    if not (files := nlm_files.list_files(Path(chosen.folder))):
        raise EvgradeError(
            f"{chosen.folder} holds none of NLM's files. Check that it is mounted, "
            "and keep the latest file when you remove those that were applied."
        )
    with workspace.transaction() as connection:
        if again:
            mirror.forget_applied_files(connection)
        last = mirror.position(connection).last
        plan = _plan_and_count_waiting(connection, files)
        if again and not plan.ready:  # and the list of applied files is kept
            raise EvgradeError(f"{plan.gap} is missing, so the files cannot be read again.")
    for done, file_number in enumerate(plan.ready):
        progress.step("Applying files", done, len(plan.ready))
        nlm_files.check_md5(path := files[file_number])
        source = MirrorSource(int(file_number), nlm_files.is_baseline(path))
        choose = None
        if chosen.keep is MirrorKeep.CITED:
            choose = partial(_cited_or_news, workspace, None if source.is_baseline else news_filter)
        counts = apply_file(workspace, path, source, choose, progress)
        with workspace.transaction() as connection:
            mirror.record_applied_file(connection, file_number, chosen.keep, counts)
        if last and file_number.year > last.year:
            notes.append(f"The files of 20{file_number.year:02} have begun.")
        last = file_number
        yield counts
    if plan.gap:
        raise EvgradeError(
            f"{plan.gap} is missing, which holds up {counted(plan.behind_gap, 'later file')}."
        )
    if plan.ready:
        progress.step("Applying files", len(plan.ready), len(plan.ready))
        # A record can leave between two years with no deletion, but only PubMed can confirm it.
        with workspace.transaction() as connection:
            if dropped := mirror.make_dropped_stale(connection, plan.ready[-1].year):
                notes.append(
                    f"This year's files lack {counted(dropped, 'cited record')}, "
                    "which the next refresh asks PubMed about."
                )


def _plan_and_count_waiting(connection: Connection, files: Mapping[FileNumber, Path]) -> SyncPlan:
    last, start, _ = mirror.position(connection)
    plan = nlm_files.plan_sync(files, last, start)
    mirror.set_waiting_count(connection, len(plan.ready) + plan.behind_gap)
    return plan


def _cited_or_news(
    workspace: Workspace, news_filter: NewsFilter | None, batch: Sequence[Change]
) -> list[Change]:
    """Keep a batch's stored and cited records, their notices and updates, and possible news."""
    records = [each for each in batch if isinstance(each, Publication)]
    links = [link for each in records if each.corrections for link in status_links(each)]
    asked = [*(each.pmid for each in batch), *(link.earlier for link in links)]
    with workspace.transaction() as connection:
        pmids = mirror.stored_or_cited(connection, asked)
        dois = mirror.cited_dois(connection, [each.doi for each in records if each.doi])
    pmids.update(each.pmid for each in records if each.doi in dois)
    pmids.update([link.later for link in links if link.earlier in pmids])
    if news_filter and records:
        pmids |= news_filter(records)
    return [each for each in batch if each.pmid in pmids]


@contextmanager
def _mirror_lock(workspace: Workspace) -> Iterator[None]:
    with try_lock(workspace.engine, Lock.MIRROR) as ours:
        if not ours:
            raise Conflict("The mirror is being taken up by another process.")
        yield
