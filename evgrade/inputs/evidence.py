"""Reading an evidence file or a reference list, whatever its format."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from pathlib import Path

from evgrade.domain.errors import InputError
from evgrade.domain.items import Citation, EvidenceItem
from evgrade.inputs import limits
from evgrade.inputs.arguments import id_from_citations
from evgrade.inputs.assembly import assemble, citations_of
from evgrade.inputs.citations import citations_cell, distinct, identity, try_citations
from evgrade.inputs.columns import Entry, Purpose
from evgrade.inputs.formats import read_entries
from evgrade.inputs.grouping import grouped
from evgrade.inputs.problems import Problems
from evgrade.inputs.source import Source, clean, name_of, opened
from evgrade.progress import SILENT, Progress


def read_evidence(
    source: Source, *, each: bool = False, progress: Progress = SILENT
) -> Iterator[EvidenceItem]:
    """The file's items, in order. A reference list is one item or, with `each`, one a reference.

    Faults are raised together as an InputError, possibly after some items have been yielded.
    """
    problems = Problems(name_of(source), progress)
    with opened(source) as data:
        first, entries = peeked(read_entries(data, Purpose(each=each), problems), problems)
        is_list = first[1] is None
        if is_list and not each:
            item = _whole_list(entries, source, problems)
            problems.finish()
            yield item
            return
        if is_list:
            entries = _one_per_reference(entries)
        elif each:
            problems.note("--each is for reference lists; this file's own ids are used.")
        for group in grouped(entries, itemgetter(1), problems):
            item = assemble(group, problems)
            if not problems.errors:
                yield item
    problems.finish()


def stem_of(path: Path) -> str:
    """A file's name without its extension, or without both of `.csv.gz`."""
    plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    return clean(plain.stem).strip()[: limits.ID_CHARACTERS] or "references"


def peeked(entries: Iterator[Entry], problems: Problems) -> tuple[Entry, Iterator[Entry]]:
    """The first entry, and all of them. A file with none is refused."""
    first = next(entries, None)
    if first is None:
        problems.finish()
        raise InputError(f"{problems.name} is empty: it holds no items and no citations.")
    return first, chain([first], entries)


def _whole_list(entries: Iterator[Entry], source: Source, problems: Problems) -> EvidenceItem:
    found: dict[int | str, Citation] = {}
    count = 0
    for entry in entries:
        if entry[1] is not None:
            problems.error(entry[0], "this item has an id, but the first has none.")
        for citation in citations_of(entry, problems):
            count += 1
            found.setdefault(identity(citation), citation)
        if len(found) > limits.CITATIONS_PER_ITEM:
            break
    try:
        citations = distinct(found.values())
    except InputError as error:
        raise problems.fatal(entry[0], str(error)) from error
    if count > 1 and not problems.errors:
        repeats = f" ({count - len(found):,} repeated)" if count > len(found) else ""
        problems.note(
            f"{count:,} references{repeats} are read as one item; --each grades them one by one."
        )
    item_id = stem_of(source) if isinstance(source, Path) else id_from_citations(citations)
    return EvidenceItem(item_id, citations)


def _one_per_reference(entries: Iterator[Entry]) -> Iterator[Entry]:
    for entry in entries:
        citations = try_citations(entry[2])
        if citations is None or entry[1] is not None:
            yield entry[0], entry[1] or f"line {entry[0]}", *entry[2:]  # checked like any item
            continue
        for citation in citations:
            cited = citations_cell([citation.text])
            yield entry[0], id_from_citations([citation]), cited, *entry[3:]
