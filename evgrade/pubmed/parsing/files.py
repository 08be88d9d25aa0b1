"""Reads PubMed records from files and folders, telling formats apart by their content."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.pubmed.parsing.medline import RECORD_START, read_medline
from evgrade.pubmed.parsing.streams import ByteWindow
from evgrade.pubmed.parsing.xml import Record, read_xml
from evgrade.pubmed.publication import BadRecord, Publication
from evgrade.text_files import CutOffFile

__all__ = ["CutOffFile", "read_records", "read_stream"]

MAX_BAD_RECORDS_IN_A_ROW = 10_000
MAX_REPEATS = 200  # repeats pack into almost nothing, and each costs the importer a transaction
_PMIDS_REMEMBERED = 10_000  # more than gzip can refer back to, and memory stays flat


def read_records(path: Path) -> Iterator[Record]:
    """Stream the records of a file, or of all files in and below a folder in name order."""
    try:
        if path.is_dir():
            yield from _read_folder(path)
        else:
            with path.open("rb") as stream:
                yield from read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def read_publications(path: Path) -> list[Publication]:
    """List the readable records of a file, skipping the rest: for training, not users' files."""
    return [record for record in read_records(path) if isinstance(record, Publication)]


def read_stream(stream: BinaryIO, name: str) -> Iterator[Record]:
    """Streams PubMed XML or MEDLINE text, gzipped or not. `name` is for messages."""
    bad_in_a_row = 0
    for record in _limit_repeats(_read_xml_or_medline(ByteWindow(stream, name)), name):
        bad_in_a_row = bad_in_a_row + 1 if isinstance(record, BadRecord) else 0
        if bad_in_a_row > MAX_BAD_RECORDS_IN_A_ROW:
            raise InputError(
                f"{name} has more than {MAX_BAD_RECORDS_IN_A_ROW:,} unreadable records in a row. "
                "Check that it is a PubMed file."
            )
        yield record


def _limit_repeats(records: Iterator[Record], name: str) -> Iterator[Record]:
    """Pass records on, and refuse a file that has one PMID more than MAX_REPEATS times."""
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


def _read_xml_or_medline(window: ByteWindow) -> Iterator[Record]:
    window.extend()
    if window.data.lstrip().startswith(b"<"):
        return read_xml(window)
    if RECORD_START.search(window.data):
        return read_medline(window)
    problem = "is neither PubMed XML nor MEDLINE text" if window.data.strip() else "is empty"
    raise InputError(
        f"{window.name} {problem}. In PubMed, choose Save and the format PubMed to get records."
    )


def _read_folder(folder: Path) -> Iterator[Record]:
    """Stream the records of a folder's files. A faulty file counts as one bad record."""
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(part[0] == "." for part in path.relative_to(folder).parts)
    )
    if not paths:
        raise InputError(f"The folder {folder} holds no files.")
    for path in paths:
        try:
            yield from read_records(path)
        except EvgradeError as error:
            yield BadRecord(str(path), str(error))
