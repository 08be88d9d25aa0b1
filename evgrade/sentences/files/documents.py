"""Reads abstracts that are already split: JSON lines, or the ALTA 2012 task's table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from evgrade.domain.errors import InputError
from evgrade.inputs.files import name_of, opened
from evgrade.inputs.formats.base import Content
from evgrade.inputs.formats.json_lines import json_values
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.tables.reading import table_or_lines
from evgrade.inputs.tables.table import Table
from evgrade.inputs.text import clean
from evgrade.progress import SILENT, Progress
from evgrade.sentences.abstracts import SplitDocument
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.tagger import LONGEST_ABSTRACT

_SHAPE = '{"pmid": 1, "sentences": [{"text": "..."}]}'
_TEXT_COLUMNS = ("document", "sentence", "text")
_LABEL_COLUMNS = ("label", "prediction")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,18})(?:[.,]0*)?")
_TRUTH = {"0": False, "1": True, "false": False, "true": True}


def read_corpus(path: Path, progress: Progress = SILENT) -> list[SplitDocument]:
    """Read a file of labelled abstracts."""
    problems = Problems(name_of(path), progress)
    with opened(path) as data:
        return list(read_documents(data, problems, annotated=True))


def read_documents(
    data: IO[bytes], problems: Problems, *, annotated: bool
) -> Iterator[SplitDocument]:
    """Read split abstracts from JSON lines or a table. If `annotated`, labels are required."""
    content = table_or_lines(Content(data, problems), _header_score)
    read = (
        _from_table(content, problems, annotated)
        if isinstance(content, Table)
        else _from_json(content, problems, annotated)
    )
    found = False
    for document in read:
        found = True
        yield document
    problems.finish()
    if not found:
        raise InputError(f"{problems.name} holds no abstracts.")


def _from_json(
    lines: Iterator[str], problems: Problems, annotated: bool
) -> Iterator[SplitDocument]:
    found = False
    try:
        for line, value in json_values(lines, problems):
            found = found or isinstance(value, dict)
            try:
                yield _json_document(value, annotated)
            except InputError as error:
                problems.error(line, str(error))
        problems.finish()
    except InputError as error:
        if found:
            raise
        records = "" if annotated else "PubMed records, "
        raise InputError(
            f"{str(error).splitlines()[0]}\nExpected {records}JSON lines such as {_SHAPE}, or a "
            "table with the columns Prediction, Label, Document, Sentence and Text."
        ) from error


def _json_document(value: Any, annotated: bool) -> SplitDocument:
    fields = _lower_keys(value)
    if not isinstance(fields.get("sentences"), list):
        raise InputError(f"expected an object such as {_SHAPE}.")
    pmid = fields.get("pmid")
    if isinstance(pmid, bool) or not isinstance(pmid, int | str | None):
        raise InputError('"pmid" must be a whole number or text.')
    structured = fields.get("structured") or False
    if structured not in (True, False):
        raise InputError('"structured" must be true or false.')
    texts, labels = [], []
    for number, entry in enumerate(fields["sentences"], 1):
        sentence = {"text": entry} if isinstance(entry, str) else _lower_keys(entry)
        if not isinstance(sentence.get("text"), str):
            raise InputError(f'sentence {number} needs a "text", in quotes.')
        texts.append(clean(sentence["text"]))
        if annotated:
            given = sentence.get("labels")
            if not isinstance(given, list):
                raise InputError(f'sentence {number} needs "labels", such as ["outcome"].')
            labels.append(tuple(map(_category, given)))
    _check_length(len(texts), annotated)
    pmid = clean(pmid) if isinstance(pmid, str) else pmid
    return SplitDocument(pmid, tuple(texts), bool(structured), tuple(labels))


def _lower_keys(value: Any) -> dict[str, Any]:
    return {k.strip().lower(): v for k, v in value.items()} if isinstance(value, dict) else {}


def _category(name: Any) -> str:
    label = re.sub(r"[\s_-]+", " ", name.strip().lower()) if isinstance(name, str) else ""
    if label not in LABELS:
        shown = quoted(name) if isinstance(name, str) else "this value"
        raise InputError(f"{shown} is not a label. Choose from: {', '.join(LABELS)}.")
    return label


def _check_length(sentences: int, annotated: bool) -> None:
    # Training sums all prior sentences for each one, which grows with the square of the length.
    if annotated and sentences > LONGEST_ABSTRACT:
        raise InputError(f"a labelled abstract is over the limit of {LONGEST_ABSTRACT} sentences.")


def _header_score(cells: Sequence[str]) -> int:
    """Count the task's column names in a row, to find the header."""
    found = len({*_TEXT_COLUMNS, *_LABEL_COLUMNS} & {cell.strip().lower() for cell in cells})
    return found if found > 1 else 0


@dataclass
class _Line:
    text: str
    labels: dict[str, bool] = field(default_factory=dict)


def _from_table(table: Table, problems: Problems, annotated: bool) -> Iterator[SplitDocument]:
    """Read the task's table, which has a row for each sentence and label, in any order."""
    header = [name.lower() for name in table.header]
    needed = _TEXT_COLUMNS + (_LABEL_COLUMNS if annotated else ())
    if missing := [name.title() for name in needed if name not in header]:
        raise problems.fatal(table.line, f"the header lacks: {', '.join(missing)}.")
    columns = [header.index(name) for name in needed]
    documents: dict[int | str, dict[int, _Line]] = {}
    for line, cells in table.filled_rows(problems):
        try:
            _add_row(documents, *(cells[column] for column in columns))
        except InputError as error:
            problems.error(line, str(error))
    problems.finish()
    for pmid, numbered in documents.items():
        lines = [numbered[number] for number in sorted(numbered)]
        labels = tuple(tuple(filter(one.labels.get, LABELS)) for one in lines if annotated)
        yield SplitDocument(pmid, tuple(one.text for one in lines), labels=labels)


def _add_row(
    documents: dict[int | str, dict[int, _Line]], name: str, number: str, text: str, *gold: str
) -> None:
    position, pmid = _WHOLE_NUMBER.fullmatch(number), _WHOLE_NUMBER.fullmatch(name)
    if not name or not position:
        raise InputError("each row needs a Document, and a whole number under Sentence.")
    lines = documents.setdefault(int(pmid[1]) if pmid else name, {})
    line = lines.setdefault(int(position[1]), _Line(text))
    if line.text.split() != text.split():
        raise InputError(f"sentence {number} of {quoted(name)} had another text in an earlier row.")
    if gold:
        _check_length(len(lines), annotated=True)
        whole = _WHOLE_NUMBER.fullmatch(gold[1])
        applies = _TRUTH.get(whole[1] if whole else gold[1].lower())
        if applies is None:
            raise InputError(f"Prediction must be the true value, 0 or 1, not {quoted(gold[1])}.")
        if line.labels.setdefault(_category(gold[0]), applies) != applies:
            raise InputError(f"an earlier row gives this sentence's {gold[0]} the other value.")
