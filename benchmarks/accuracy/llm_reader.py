"""Measure the language-model reader's prompts on answers that were made elsewhere.

python -m benchmarks.accuracy.llm_reader write DATA FOLDER    # the requests, with no label
python -m benchmarks.accuracy.llm_reader score DATA FOLDER    # replays FOLDER/answers
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from more_itertools import constrained_batches

from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.training.corpus import TEST_FOLD
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord
from evgrade.readers.llm.questions import Question, claim_question, findings_question

KINDS = ("true", "reversed", "shifted")
SEED, DESIGNS, SIZES, CLAIMS = 26, 100, 60, 150
_FILE_CHARACTERS = 25_000


class Claim(NamedTuple):
    kind: str
    text: str
    record: Publication


class Sample(NamedTuple):
    designs: list[LabelledRecord]
    sizes: list[LabelledRecord]
    claims: list[Claim]

    def questions(self) -> Iterator[Question]:
        yield from (findings_question(each.publication) for each in self.designs + self.sizes)
        yield from (claim_question(each.text, each.record) for each in self.claims)


def draw(corpora: Corpora) -> Sample:
    """Draw the sample. Each claim is about another study, so that none hints at another's kind."""
    rng = random.Random(SEED)
    designs = rng.sample([each for each in corpora.study_types if len(each.passages) > 1], DESIGNS)
    sizes = rng.sample([each for each in corpora.sized_trials if each.truth.totals], SIZES)
    with (corpora.folder / "sort" / "evidence.csv").open(encoding="utf-8", newline="") as file:
        items = list(csv.DictReader(file))
    folds = {int(pmid): int(item["fold_1"]) for item in items for pmid in item["pmids"].split()}
    unseen = {  # by the built-in checker
        row["pmid"]: row
        for row in corpora.rows("written", "claims")
        if folds.get(row["pmid"], row["pmid"]) % 5 == TEST_FOLD
    }
    rows = rng.sample(list(unseen.values()), CLAIMS)
    records = {
        (file, each.pmid): each
        for file in {row["file"] for row in rows}
        for each in read_publications(corpora.folder / file)
    }
    claims = [
        Claim(kind, row[kind], records[row["file"], row["pmid"]])
        for row, kind in zip(rows, KINDS * (CLAIMS // len(KINDS)), strict=True)
    ]
    return Sample(designs, sizes, claims)


def request_id(question: Question) -> str:
    return question.digest.hex()[:8]


def write(questions: Sequence[Question], folder: Path) -> None:
    """Write each kind's instructions and schema once, and its messages ordered by id."""
    for kind in {each.kind for each in questions}:
        own = sorted((each for each in questions if each.kind == kind), key=request_id)
        (folder / f"{kind}-instructions.md").write_text(own[0].instructions, encoding="utf-8")
        (folder / f"{kind}-schema.json").write_text(json.dumps(own[0].schema), encoding="utf-8")
        lines = [f'{{"id": "{request_id(each)}", "user": {each.message}}}\n' for each in own]
        for number, batch in enumerate(constrained_batches(lines, _FILE_CHARACTERS), 1):
            (folder / f"{kind}-{number:02}.jsonl").write_text("".join(batch), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("write", "score"))
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/ and claims/")
    parser.add_argument("folder", type=Path, help="of the requests; outside the project")
    arguments = parser.parse_args()
    sample = draw(Corpora(arguments.data))
    (arguments.folder / "answers").mkdir(parents=True, exist_ok=True)
    write(list(sample.questions()), arguments.folder)


if __name__ == "__main__":
    main()
