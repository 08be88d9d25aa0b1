"""Tags a user's file of records or abstracts, and reads unlabelled records for training."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar, cast

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.inputs.files import InputFile, name_of, opened
from evgrade.inputs.problems import Problems
from evgrade.progress import Progress
from evgrade.pubmed.parsing.files import Record, read_records, read_stream
from evgrade.pubmed.publication import BadRecord, Publication
from evgrade.sentences.abstracts import Abstract, SplitDocument, split_publication
from evgrade.sentences.files.documents import read_documents
from evgrade.sentences.sentence import LABELS, Sentence
from evgrade.sentences.tagger import Tagger
from evgrade.sentences.tagging import tag_documents, tag_publications

T = TypeVar("T")
_BATCH = 200
MAX_RECORDS = 50_000  # training holds their terms in memory, about 0.1 MB a record


def tag_file(source: InputFile, tagger: Tagger, progress: Progress) -> Iterator[dict[str, Any]]:
    """Tag records, JSON lines or the task's table, yielding {"pmid", "sentences"} for each."""
    for done, abstract in enumerate(_tagged(source, tagger, progress), 1):
        yield abstract
        progress.step("Tagging abstracts", done)


def _tagged(source: InputFile, tagger: Tagger, progress: Progress) -> Iterator[dict[str, Any]]:
    name = name_of(source)
    if isinstance(source, Path) and source.is_dir():
        yield from _tag_records(read_records(source), name, tagger, progress)
        return
    with opened(source) as data:
        if _holds_records(data):
            yield from _tag_records(read_stream(cast(BinaryIO, data), name), name, tagger, progress)
            return
        for batch in _batched(read_documents(data, Problems(name, progress), annotated=False)):
            for document, sentences in zip(batch, tag_documents(batch, tagger), strict=True):
                yield {"pmid": document.pmid, "sentences": list(map(_as_json, sentences))}


def _holds_records(data: IO[bytes]) -> bool:
    head = data.read(4096).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    data.seek(0)
    return head.startswith(b"<") or any(line.startswith(b"PMID-") for line in head.splitlines())


def _tag_records(
    records: Iterable[Record], name: str, tagger: Tagger, progress: Progress
) -> Iterator[dict[str, Any]]:
    for batch in _batched(_publications(records, name, progress)):
        for publication, sentences in zip(batch, tag_publications(batch, tagger), strict=True):
            headings = [section.heading or None for section in publication.sections]
            yield {
                "pmid": publication.pmid,
                "sentences": [_as_json(s) | {"heading": headings[s.section]} for s in sentences],
            }


def _as_json(sentence: Sentence) -> dict[str, Any]:
    return {
        "text": sentence.text,
        "labels": list(sentence.labels),
        "probabilities": dict(zip(LABELS, sentence.probabilities, strict=True)),
    }


def _publications(
    records: Iterable[Record], name: str, progress: Progress
) -> Iterator[Publication]:
    found = False
    for record in records:
        if isinstance(record, BadRecord):
            progress.note(f"Skipped {record.where}: {record.problem}")
        elif isinstance(record, Publication):
            found = True
            yield record
    if not found:
        raise InputError(f"{name} holds no readable PubMed record.")


def _batched(values: Iterator[T]) -> Iterator[list[T]]:
    """Group values into batches. Those read before an error are yielded before it is raised."""
    while True:
        batch: list[T] = []
        try:
            for value in islice(values, _BATCH):
                batch.append(value)
        except EvgradeError:
            yield batch
            raise
        if not batch:
            return
        yield batch


def unlabelled_abstracts(
    paths: Sequence[Path], annotated: Iterable[SplitDocument], progress: Progress
) -> list[Abstract]:
    """Read the records' abstracts, leaving out any with the PMID of an `annotated` one."""
    left_out = {str(document.pmid) for document in annotated}
    abstracts = {}
    for path in paths:
        for publication in _publications(read_records(path), name_of(path), progress):
            if publication.sections and str(publication.pmid) not in left_out:
                abstracts[publication.pmid] = split_publication(publication)[0]
                progress.step("Reading records", len(abstracts))
            if len(abstracts) > MAX_RECORDS:
                raise InputError(f"--records is over the limit of {MAX_RECORDS:,} abstracts.")
    return [abstracts[pmid] for pmid in sorted(abstracts)]
