"""The labelled corpora, read into passages."""

import gzip
import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from evgrade.appraisal.text.passages import Passage, passage, read
from evgrade.pubmed.files import read_records
from evgrade.pubmed.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.sentences.tagging import tag_publications


class Record(NamedTuple):
    publication: Publication
    passages: list[Passage]
    label: Any = None


class Trial(NamedTuple):
    """The sizes that people marked in an abstract."""

    totals: frozenset[int]
    arms: tuple[int, ...]


def rows(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / "appraisal" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def publications(path: Path) -> list[Publication]:
    return [record for record in read_records(path) if isinstance(record, Publication)]


def as_records(found: Sequence[Publication], labels: Sequence[Any] = ()) -> list[Record]:
    tagged = zip(found, tag_publications(found), labels or [None] * len(found), strict=True)
    return [Record(each, read(each, sentences), label) for each, sentences, label in tagged]


def labelled_abstracts(data: Path, name: str) -> list[Record]:
    """`study_type` or `trial_result`."""
    table = rows(data, name)
    found = [
        Publication(row.get("pmid", index), row["title"], split_sections(row["abstract"]))
        for index, row in enumerate(table)
    ]
    return as_records(found, [row["label"] for row in table])


def indexed_records(data: Path) -> list[Record]:
    """Records that NLM has tagged, apart from those with a human label."""
    taken = {row["pmid"] for row in rows(data, "study_type")}
    files = (data / "pubmed" / "mixed.xml.gz", data / "pubmed" / "clinical.nbib.gz")
    found = {each.pmid: each for path in files for each in publications(path)}
    return as_records([each for pmid, each in found.items() if pmid not in taken])


def sized_trials(data: Path) -> list[Record]:
    table = rows(data, "trial_spans")
    found = []
    for row in table:
        title, _, abstract = row["text"].partition(". ")
        found.append(Publication(row["pmid"], title, split_sections(abstract.strip())))
    labels = [
        Trial(
            frozenset(_marked(row, "total-participants")),
            tuple(_marked(row, "intervention-participants", "control-participants")),
        )
        for row in table
    ]
    return as_records(found, labels)


def is_held_out(record: Record) -> bool:
    """A third of the sized trials is for scoring only."""
    return hashlib.sha256(str(record.publication.pmid).encode()).digest()[0] % 3 == 0


def _marked(row: dict[str, Any], *labels: str) -> Iterator[int]:
    for span in row["spans"]:
        if span["label"] in labels:
            numbers = passage(span["text"], "methods", {}).numbers
            yield from (int(number.value) for number in numbers[:1])
