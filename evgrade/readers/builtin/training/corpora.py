"""Loads the labelled corpora that train and score the finders."""

import csv
import gzip
import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import WHOLE_RECORD
from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.text.counts import Count, find_counts
from evgrade.readers.builtin.text.passages import Passage, make_passage, read_passages
from evgrade.sentences.tagging import tag_publications

SORT_RECORDS = "sort/pubmed.xml.gz"
_NO_OUTCOMES = ("total-participants", "intervention-participants", "control-participants")


class LabelledRecord(NamedTuple):
    """A record's passages and counts, with its label."""

    publication: Publication
    passages: list[Passage]
    counts: list[Count]
    truth: Any = None
    group: str = ""  # records of one group are never split between training and scoring

    @property
    def own(self) -> list[Passage]:
        return [each for each in self.passages if each.own]


class TrialSizes(NamedTuple):
    """The sizes that people marked in an abstract."""

    totals: frozenset[int]
    arms: tuple[int, ...]


def is_withheld(file: str, pmid: int) -> bool:
    """Whether a record belongs to the independent test, from which no finder may learn."""
    return file != SORT_RECORDS and pmid % 4 == 0


class Corpora:
    """The corpora under a folder with appraisal/, claims/, pubmed/ and sort/."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def rows(self, name: str, folder: str = "appraisal") -> list[dict[str, Any]]:
        path = self.folder / folder / f"{name}.jsonl.gz"
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines]

    def _usable(self, file: str) -> dict[int, Publication]:
        found = read_publications(self.folder / file)
        return {each.pmid: each for each in found if not is_withheld(file, each.pmid)}

    @cached_property
    def model_labelled(self) -> list[LabelledRecord]:
        """The model-labelled records. Those that are cited for one question share a group."""
        with (self.folder / "sort" / "evidence.csv").open(encoding="utf-8", newline="") as file:
            items = list(csv.DictReader(file))
        groups = {int(pmid): item["group"] for item in items for pmid in item["pmids"].split()}
        rows = self.rows("model_labelled")
        files = {file: self._usable(file) for file in {row["file"] for row in rows}}
        found = [files[row["file"]][row["pmid"]] for row in rows]
        return [
            each._replace(group=groups.get(each.publication.pmid, each.group))
            for each in as_records(found, rows)
        ]

    @cached_property
    def phrased(self) -> list[LabelledRecord]:
        """The records with model-labelled phrases. One that has two sets is given twice."""
        records = {each.publication.pmid: each for each in self.model_labelled}
        return [
            records[row["pmid"]]._replace(truth=row | {"main_outcome": row["outcome"]})
            for row in self.rows("written", "claims")
        ]

    @cached_property
    def marked_outcomes(self) -> list[LabelledRecord]:
        """Trials with the list of outcomes that people marked in each."""
        rows = [
            (row, [span["text"] for span in row["spans"] if span["label"] not in _NO_OUTCOMES])
            for name in ("trial_spans", "comet_outcomes")
            for row in self.rows(name)
        ]
        rows = [(row, outcomes) for row, outcomes in rows if outcomes]
        return as_records([_from_text(row) for row, _ in rows], [marked for _, marked in rows])

    @cached_property
    def indexed(self) -> list[LabelledRecord]:
        """Records with no other annotation than NLM's tags."""
        taken = {
            row["pmid"] for name in ("study_type", "model_labelled") for row in self.rows(name)
        }
        found = self._usable("pubmed/mixed.xml.gz") | self._usable("pubmed/clinical.nbib.gz")
        return as_records([each for pmid, each in found.items() if pmid not in taken])

    @cached_property
    def study_types(self) -> list[LabelledRecord]:
        return self._abstracts("study_type")

    @cached_property
    def trial_results(self) -> list[LabelledRecord]:
        return self._abstracts("trial_result")

    def _abstracts(self, name: str) -> list[LabelledRecord]:
        rows = self.rows(name)
        found = [
            Publication(row.get("pmid", -number), row["title"], split_sections(row["abstract"]))
            for number, row in enumerate(rows, 1)
        ]
        return as_records(found, [row["label"] for row in rows])

    @cached_property
    def sized_trials(self) -> list[LabelledRecord]:
        rows = self.rows("trial_spans")
        found = list(map(_from_text, rows))
        trials = [
            TrialSizes(
                frozenset(marked_numbers(row, "total-participants")),
                tuple(marked_numbers(row, "intervention-participants", "control-participants")),
            )
            for row in rows
        ]
        return as_records(found, trials)

    @cached_property
    def review_claims(self) -> list[LabelledRecord]:
        """A sentence of each study behind a review's claim."""
        return [
            _sentence(int(study["pmid"]), study["text"], "conclusion", study["direction"], review)
            for row in self.rows("agreement")
            for review in row["id"].split("_")[:1]
            for study in row["studies"]
            if study["direction"] != "n/a"
        ]

    @cached_property
    def result_sentences(self) -> list[LabelledRecord]:
        return [
            _sentence(
                -int(row["pmcid"]), row["text"], "results", row["label"], f"PMC{row['pmcid']}"
            )
            for row in self.rows("findings")
        ]


def as_records(found: Sequence[Publication], truths: Sequence[Any] = ()) -> list[LabelledRecord]:
    """Tag publications, split them into passages, and pair each with its label."""
    passages = map(read_passages, found, tag_publications(found))
    return [
        LabelledRecord(publication, own, find_counts(own), truth, str(publication.pmid))
        for publication, own, truth in zip(
            found, passages, truths or [None] * len(found), strict=True
        )
    ]


def marked_numbers(row: dict[str, Any], *kinds: str) -> Iterator[int]:
    """List the numbers in a row's spans of these kinds."""
    for span in row["spans"]:
        if span["label"] in kinds:
            numbers = make_passage(span["text"], "methods", WHOLE_RECORD).numbers
            yield from (int(number.value) for number in numbers[:1])


def _sentence(number: int, text: str, part: str, truth: str, group: str) -> LabelledRecord:
    return LabelledRecord(
        Publication(number),
        [replace(make_passage(text, part, WHOLE_RECORD), own=True)],
        [],
        truth,
        group,
    )


def _from_text(row: dict[str, Any]) -> Publication:
    title, abstract = re.split(r"\.\s|$", row["text"], maxsplit=1)
    return Publication(int(row["pmid"]), title, split_sections(abstract.strip()))
