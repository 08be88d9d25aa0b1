"""Reads PubMed records from files and folders, telling formats apart by their content."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.pubmed.parsing.medline import RECORD_START, read_medline
from evgrade.pubmed.parsing.process_pool import Map
from evgrade.pubmed.parsing.streams import Window
from evgrade.pubmed.parsing.xml import Record, read_xml
from evgrade.pubmed.publication import BadRecord, Publication
from evgrade.text_files import CutOffFile

__all__ = ["CutOffFile", "read_records", "read_stream"]

MAX_BAD_RECORDS_IN_A_ROW = 10_000
MAX_REPEATS = 200  # repeats pack into almost nothing, and each costs the importer a transaction
_PMIDS_REMEMBERED = 10_000  # more than gzip can refer back to, and memory stays flat


def read_records(path: Path, spread: Map = map) -> Iterator[Record]:
    """Streams a file, or all files in and below a folder in the order of their names."""
    try:
        if path.is_dir():
            yield from _read_folder(path, spread)
        else:
            with path.open("rb") as stream:
                yield from read_stream(stream, str(path), spread)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def read_publications(path: Path) -> list[Publication]:
    """The readable records alone, and all at once: for training, not for users' files."""
    return [record for record in read_records(path) if isinstance(record, Publication)]


def read_stream(stream: BinaryIO, name: str, spread: Map = map) -> Iterator[Record]:
    """Streams PubMed XML or MEDLINE text, gzipped or not. `name` is for messages."""
    bad_in_a_row = 0
    for record in _limit_repeats(_read_either_format(Window(stream, name), spread), name):
        bad_in_a_row = bad_in_a_row + 1 if isinstance(record, BadRecord) else 0
        if bad_in_a_row > MAX_BAD_RECORDS_IN_A_ROW:
            raise InputError(
                f"{name} has more than {MAX_BAD_RECORDS_IN_A_ROW:,} unreadable records in a row. "
                "Check that it is a PubMed file."
            )
        yield record


def _limit_repeats(records: Iterator[Record], name: str) -> Iterator[Record]:
    seen: Counter[int] = Counter()
    for record in records:
        if not isinstance(record, BadRecord):
            if len(seen) == _PMIDS_REMEMBERED:
                seen.clear()
            seen[record.pmid] += 1
            if seen[record.pmid] > MAX_REPEATS:
                raise InputError(
                    f"{name} has PMID {record.pmid} more than {MAX_REPEATS} times. "
                    "Export it from PubMed again."
                )
        yield record


def _read_either_format(window: Window, spread: Map) -> Iterator[Record]:
    window.extend()
    if window.data.lstrip().startswith(b"<"):
        return read_xml(window, spread)
    if RECORD_START.search(window.data):
        return read_medline(window)
    problem = "is neither PubMed XML nor MEDLINE text" if window.data.strip() else "is empty"
    raise InputError(
        f"{window.name} {problem}. In PubMed, choose Save and the format PubMed to get records."
    )


def _read_folder(folder: Path, spread: Map) -> Iterator[Record]:
    """A faulty file is one bad record here: a folder of <pmid>.xml holds a record per file."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    if not paths:
        raise InputError(f"The folder {folder} holds no files.")
    for path in paths:
        try:
            yield from read_records(path, spread)
        except EvgradeError as error:
            yield BadRecord(str(path), str(error))
