"""Taking up a folder of NLM's baseline and update files, in order and each once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, EvgradeError, InputError, NotFound
from evgrade.domain.records import AppliedFile, ImportCounts, Keep, MirrorState
from evgrade.progress import SILENT, Progress
from evgrade.pubmed import nlm_files
from evgrade.pubmed.nlm_files import Plan, Serial
from evgrade.pubmed.parsing.process_pool import parsers
from evgrade.pubmed.publication import Publication
from evgrade.pubmed.publication_status import status_links
from evgrade.services.faults import DatabaseReplaced, Suspended
from evgrade.services.records.importing import Change, Choose, apply_file
from evgrade.services.workspace import Workspace
from evgrade.store.database import Lock, try_lock
from evgrade.store.records import mirror
from evgrade.store.records.publications import MirrorFile
from evgrade.wording import counted


class Stopped(EvgradeError):
    """A file is missing or faulty. Those before it have been applied."""


def state(connection: Connection) -> MirrorState | None:
    """As the last sync left it. The folder is not looked at: it may be on another machine."""
    return mirror.state(connection)


def required_state(connection: Connection) -> MirrorState:
    if found := mirror.state(connection):
        return found
    raise NotFound("No mirror is set.", remedy=Remedy.SET_MIRROR)


def applied_files(connection: Connection, limit: int | None = None) -> list[AppliedFile]:
    """Newest first."""
    return mirror.applied_files(connection, limit)


def set_mirror(
    workspace: Workspace,
    folder: Path,
    keep: Keep | None = None,
    start: int | None = None,
    progress: Progress = SILENT,
) -> MirrorState:
    """`start` is a number in the folder's newest year. What is not given stays as it was."""
    folder = folder.absolute()
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if not (files := nlm_files.list_files(folder)):
        raise InputError(
            f"Neither {folder} nor a folder directly below it holds a file of NLM's. "
            "Those have names like pubmed26n0001.xml.gz."
        )
    first = None if start is None else Serial(max(files).year, start)
    if first and first not in files:
        raise InputError(f"{folder} does not hold {first}.")
    with _alone(workspace), workspace.transaction() as connection:
        before = mirror.state(connection)
        keep = keep or (before.keep if before else Keep.ALL)
        mirror.save(connection, str(folder), keep, first)
        if keep is Keep.ALL and not mirror.marks(connection).kept_all:
            mirror.forget_files(connection)
            progress.note("The files will be read again, for the records that were left out.")
        if gap := _plan(connection, files).gap:
            progress.note(f"A sync will stop at {gap}, which is missing.")
        if any(file.number == 1 and not nlm_files.is_baseline(files[file]) for file in files):
            progress.note(
                "The first file is not in a folder named baseline, "
                "so watches will take all records for new ones."
            )
        return required_state(connection)


def unset(workspace: Workspace) -> None:
    """The records stay, and so does the list of applied files."""
    with _alone(workspace), workspace.transaction() as connection:
        required_state(connection)
        mirror.remove(connection)


def sync(workspace: Workspace, progress: Progress = SILENT, *, again: bool = False) -> str:
    """Apply the files that are due, and say what was done. Regrades nothing."""
    with _alone(workspace):
        with workspace.transaction() as connection:
            chosen = required_state(connection)
        totals: Counter[str] = Counter()
        notes: list[str] = []
        applied, problem = 0, None
        try:
            for counts in _apply_due(workspace, chosen, again, notes, progress):
                applied += 1
                totals.update(counts._asdict())
        except (DatabaseReplaced, Suspended):
            raise
        except EvgradeError as error:
            problem = str(error)
        with workspace.transaction() as connection:
            mirror.note_end(connection, problem)
    done = f"Applied {counted(applied, 'file')} of the mirror. {ImportCounts(**totals)}"
    if problem:
        parts = [*([done] if applied else []), *notes, f"The mirror stopped: {problem}"]
        raise Stopped(" ".join(parts), remedy=Remedy.SYNC_MIRROR)
    return " ".join([done if applied else "The mirror has no new file.", *notes])


def _apply_due(
    workspace: Workspace, chosen: MirrorState, again: bool, notes: list[str], progress: Progress
) -> Iterator[ImportCounts]:
    """A file counts as applied once all of it is stored. Storing a part twice changes nothing."""
    if not (files := nlm_files.list_files(Path(chosen.folder))):
        raise EvgradeError(
            f"{chosen.folder} holds none of NLM's files. Check that it is mounted, "
            "and keep the latest file when you remove those that were applied."
        )
    with workspace.transaction() as connection:
        if again:
            mirror.forget_files(connection)
        last = mirror.marks(connection).last
        plan = _plan(connection, files)
        if again and not plan.ready:  # and the list of applied files is kept
            raise EvgradeError(f"{plan.gap} is missing, so the files cannot be read again.")
    chooser = _Chooser(workspace) if chosen.keep is Keep.CITED else None
    for done, serial in enumerate(plan.ready):
        progress.step("Applying files", done, len(plan.ready))
        nlm_files.check_md5(path := files[serial])
        source = MirrorFile(int(serial), nlm_files.is_baseline(path))
        choose = None if chooser is None else chooser.of(source)
        with parsers() as spread:
            counts = apply_file(workspace, path, source, choose, progress, spread)
        with workspace.transaction() as connection:
            mirror.note_applied(connection, serial, chosen.keep, counts)
        if last and serial.year > last.year:
            notes.append(f"The files of 20{serial.year:02} have begun.")
        last = serial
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


def _plan(connection: Connection, files: Mapping[Serial, Path]) -> Plan:
    last, start, _ = mirror.marks(connection)
    plan = nlm_files.plan(files, last, start)
    mirror.note_waiting(connection, len(plan.ready) + plan.behind_gap)
    return plan


class _Chooser:
    """Picks from a batch what is kept where not all is."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def of(self, source: MirrorFile) -> Choose:
        return self.cited if source.is_baseline else self.cited_or_news

    def cited(self, batch: Sequence[Change], besides: Iterable[int] = ()) -> list[Change]:
        records = [each for each in batch if isinstance(each, Publication)]
        # A notice or an update decides the status of the record that it links to.
        links = [link for each in records if each.corrections for link in status_links(each)]
        asked = [*(each.pmid for each in batch), *(link.earlier for link in links)]
        with self._workspace.transaction() as connection:
            pmids = mirror.stored_or_cited(connection, asked)
            dois = mirror.cited_dois(connection, [each.doi for each in records if each.doi])
        pmids.update(besides, (each.pmid for each in records if each.doi in dois))
        pmids.update([link.later for link in links if link.earlier in pmids])
        return [each for each in batch if each.pmid in pmids]

    def cited_or_news(self, batch: Sequence[Change]) -> list[Change]:
        records = [each for each in batch if isinstance(each, Publication)]
        return self.cited(batch, self._could_be_news(records) if records else ())

    @cached_property
    def _could_be_news(self) -> Callable[[Sequence[Publication]], set[int]]:
        # Imported here, because the numerical libraries would slow every look at the state.
        from evgrade.services.watches.screening import wanted_by_watches

        return wanted_by_watches(self._workspace)


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    with try_lock(workspace.engine, Lock.MIRROR) as ours:
        if not ours:
            raise Conflict("The mirror is being taken up by another process.")
        yield
