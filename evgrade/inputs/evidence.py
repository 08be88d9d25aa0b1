"""Reading an evidence file or a reference list, whatever its format."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter
from pathlib import Path, PurePath
from typing import BinaryIO, cast

from msgspec import structs

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import Citation, EvidenceItem, UncitedRow
from evgrade.inputs import limits
from evgrade.inputs.arguments import id_from_citations
from evgrade.inputs.assembly import build_item, citations_of
from evgrade.inputs.citations import citation_key, citation_to_cell, distinct, try_citations
from evgrade.inputs.entry import Entry, FindChoices, Purpose
from evgrade.inputs.files import InputFile, NamedStream, name_of, opened
from evgrade.inputs.formats.base import Content
from evgrade.inputs.formats.json_lines import object_entries
from evgrade.inputs.formats.registry import format_of
from evgrade.inputs.grouping import group_entries
from evgrade.inputs.problems import Problems
from evgrade.inputs.references.matching import Match, as_written, matched_entries
from evgrade.inputs.references.shared_dois import with_shared_dois_as_references
from evgrade.inputs.scales import ToldScale
from evgrade.inputs.tables.ids import with_ids_from_wording
from evgrade.inputs.text import clean
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.parsing.files import Record, read_stream


class EvidenceFile:
    """An opened file, whose format is known."""

    def __init__(self, content: Content, stem: str | None) -> None:
        self.format = format_of(content)
        self._content, self._stem = content, stem
        self._has_made_ids = False

    def items(
        self,
        *,
        each: bool = False,
        match: Match = as_written,
        choices: FindChoices | None = None,
        scale: str | None = None,
    ) -> Iterator[EvidenceItem]:
        """Yield the file's items. A reference list is one item or, with `each`, one a reference.

        The whole file is read, and `match` has had its last call, before the first item comes.
        Faults are raised together as an InputError, possibly after some items have been yielded.
        """
        problems = self._content.problems
        purpose = Purpose(each=each, choices=choices, scale=scale, makes_ids=True)
        first, entries = peek_entries(self.format.entries(self._content, purpose), problems)
        if first.needs_id:
            self._has_made_ids = True
            entries = with_ids_from_wording(entries, problems)
        yield from _items(entries, problems, match, each=each, list_id=self._stem)

    @property
    def is_draft(self) -> bool:
        """Whether its items' ids were made from their wording. Known once an item is read."""
        return self.format.is_manuscript or self._has_made_ids

    @property
    def scale(self) -> ToldScale | None:
        """The scale that a manuscript shows, once an item is read. None for any other file."""
        return self._content.scale

    @property
    def uncited(self) -> dict[str, UncitedRow]:
        """A manuscript's rows that cite nothing themselves, by id, once its items are read."""
        return self._content.uncited

    def records(self) -> Iterator[Record]:
        """Yield the PubMed records in the file, if its format holds them."""
        self._content.data.seek(0)
        return read_stream(cast(BinaryIO, self._content.data), self._content.problems.name)


@contextmanager
def open_evidence(file: InputFile, progress: Progress = SILENT) -> Iterator[EvidenceFile]:
    """Open an evidence file and detect its format."""
    stem = stem_of(file) if isinstance(file, Path | NamedStream) else None
    with opened(file) as data:
        yield EvidenceFile(Content(data, Problems(name_of(file), progress)), stem)


def read_evidence(
    file: InputFile, *, each: bool = False, progress: Progress = SILENT, match: Match = as_written
) -> Iterator[EvidenceItem]:
    """Yield the items of an evidence file of any format."""
    with open_evidence(file, progress) as evidence:
        yield from evidence.items(each=each, match=match)


def items_from_mappings(
    objects: Iterable[Mapping[str, object]],
    *,
    progress: Progress = SILENT,
    match: Match = as_written,
) -> Iterator[EvidenceItem]:
    """Yield the items of dictionaries, which are read as the objects of JSON lines are."""
    problems = Problems("The input", progress, unit="item")
    entries = object_entries(enumerate(objects, 1), Purpose(), problems)
    yield from _items(entries, problems, match, each=False, list_id=None)


def _items(
    entries: Iterator[Entry], problems: Problems, match: Match, *, each: bool, list_id: str | None
) -> Iterator[EvidenceItem]:
    """Match, group and check entries into items."""
    entries = with_shared_dois_as_references(entries, problems)
    first, entries = peek_entries(matched_entries(entries, match), problems)
    if first.id is None and not each:
        citations = _list_citations(entries, problems)
        problems.finish()
        yield EvidenceItem(list_id or id_from_citations(citations), citations)
        return
    if first.id is None:
        entries = _one_per_reference(entries)
    elif each:
        problems.note("this file's own ids are used.", Remedy.EACH_IS_FOR_LISTS)
    for group in group_entries(entries, attrgetter("id"), problems):
        item = build_item(group, problems)
        if not problems.errors:
            yield item
    problems.finish()


def stem_of(path: Path | NamedStream) -> str:
    """Return a file's name without its extension, or without both of `.csv.gz`."""
    name = PurePath(path.name)
    plain = name.with_suffix("") if name.suffix.lower() == ".gz" else name
    return clean(plain.stem).strip()[: limits.ID_CHARACTERS] or "references"


def peek_entries(entries: Iterator[Entry], problems: Problems) -> tuple[Entry, Iterator[Entry]]:
    """Return the first entry and an iterator over all of them. Refuse a file with none."""
    first = next(entries, None)
    if first is None:
        problems.finish()
        raise InputError(f"{problems.name} is empty: it holds no items and no citations.")
    return first, chain([first], entries)


def _list_citations(entries: Iterator[Entry], problems: Problems) -> tuple[Citation, ...]:
    """Gather the distinct citations of a reference list that is read as one item."""
    found: dict[int | str, Citation] = {}
    count = 0
    for entry in entries:
        if entry.id is not None:
            problems.error(entry.line, "this item has an id, but the first has none.")
        for citation in citations_of(entry, problems):
            count += 1
            found.setdefault(citation_key(citation), citation)
        if len(found) > limits.CITATIONS_PER_ITEM:
            break
    try:
        citations = distinct(found.values())
    except InputError as error:
        raise problems.fatal(entry.line, str(error), error.remedy) from error
    if count > 1 and not problems.errors:
        repeats = f" ({count - len(found):,} repeated)" if count > len(found) else ""
        problems.note(f"{count:,} references{repeats} are read as one item.", Remedy.GRADE_EACH)
    return citations


def _one_per_reference(entries: Iterator[Entry]) -> Iterator[Entry]:
    """Give each cited source of a reference list an entry and an id of its own."""
    for entry in entries:
        citations = try_citations(entry.cited)
        if citations is None or entry.id is not None:
            yield structs.replace(
                entry, id=entry.id or f"line {entry.line}"
            )  # checked like any item
            continue
        for citation in citations:
            cited = citation_to_cell(citation)
            yield structs.replace(entry, id=id_from_citations([citation]), cited=cited)
