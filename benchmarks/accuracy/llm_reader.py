"""Measure the language-model reader's prompts on answers that were made elsewhere.

python -m benchmarks.accuracy.llm_reader write DATA FOLDER    # the requests, with no label
python -m benchmarks.accuracy.llm_reader score DATA FOLDER    # replays FOLDER/answers
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from more_itertools import constrained_batches

from benchmarks.accuracy.appraisal import TOLD_APART
from benchmarks.accuracy.claims import KINDS, share
from benchmarks.accuracy.finder_folds import appraise_unseen, fold_of, trained_folds
from evgrade.domain.claims import ClaimJudgement
from evgrade.domain.findings.appraisal import Appraisal
from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.training.corpus import TEST_FOLD
from evgrade.readers.builtin.linear_model import Models
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord
from evgrade.readers.builtin.training.designs import human_designs
from evgrade.readers.llm.answers import FindingsAnswer
from evgrade.readers.llm.client import BadAnswer, ChatClient
from evgrade.readers.llm.merging import merge
from evgrade.readers.llm.questions import Question, claim_question, findings_question
from evgrade.readers.llm.reader import Ask, LlmReader
from evgrade.readers.llm.verification import verified_findings
from evgrade.readers.registry import get_reader
from evgrade.services.claims.support import JudgedStudy, check_support
from tests.support.chat import ChatStandIn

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


@contextmanager
def replaying(questions: Sequence[Question], folder: Path) -> Iterator[Ask]:
    """Serve the answers from the stand-in, to the product's own client."""
    files = sorted(folder.glob("answers/*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines() if line]
    by_id = {row["id"]: row["answer"] for row in rows}
    answers = {each.message: by_id[request_id(each)] for each in questions}
    with ChatStandIn(lambda request: answers[request.message]) as server:
        client = ChatClient(server.url, "replayed", None, timeout=30, answer_tokens=4000)
        with closing(client):
            yield lambda question: client.ask(question).answer


def score_findings(sample: Sample, ask: Ask, folds: Sequence[Models]) -> None:
    """The built-in reader, also where it fills the model's gaps, never saw the record."""
    held: list[bool] = []
    for title, records, is_right in (
        ("Design", sample.designs, _has_right_design),
        ("Sample size", sample.sizes, lambda study, truth: study.sample_size in truth.totals),
    ):
        own, merged, by_model = [], [], 0
        for record, builtin in zip(records, appraise_unseen(records, folds), strict=True):
            own.append(is_right(builtin, record.truth))
            try:
                answer = FindingsAnswer.model_validate_json(
                    ask(findings_question(record.publication))
                )
            except BadAnswer:
                print(f"An invalid answer counts as wrong: {record.publication.title}")
                merged.append(False)
                continue
            stated = verified_findings(answer, record.publication)
            study = merge(record.publication, record.passages, stated, folds[fold_of(record)])
            merged.append(is_right(study, record.truth))
            held += map(bool, stated.values())
            by_model += bool(stated.get(title.lower().replace(" ", "_")))
        print(f"| {title} right | {share(own)} | {share(merged)}; {by_model} by the model |")
    print(f"| Findings whose quotation held | | {share(held)} |")


def _has_right_design(study: Appraisal, label: str) -> bool:
    truth, found = (
        each if each in TOLD_APART else None for each in (human_designs(label)[0], study.design)
    )
    return truth == found


def score_claims(claims: Sequence[Claim], ask: Ask) -> None:
    readers = get_reader(), LlmReader("replayed", ask)
    judged = [[each.judge_claim(c.text, c.record) for each in readers] for c in claims]
    for kind in KINDS:
        own = [both for claim, both in zip(claims, judged, strict=True) if claim.kind == kind]
        flags = (share(list(map(_is_flagged, column))) for column in zip(*own, strict=True))
        print(f"| {kind.capitalize()} claims flagged | {' | '.join(flags)} |")
    print(f"| Stances whose quotation held | | {share([j.reader == 'llm' for _, j in judged])} |")


def _is_flagged(judgement: ClaimJudgement) -> bool:
    support = check_support([JudgedStudy(0, judgement)]).support
    return bool(support and support.review_cause)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("write", "score"))
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/ and claims/")
    parser.add_argument("folder", type=Path, help="of the requests; outside the project")
    parser.add_argument("--cache", type=Path, help="keeps the built-in reader's folds")
    arguments = parser.parse_args()
    sample = draw(corpora := Corpora(arguments.data))
    if arguments.step == "write":
        (arguments.folder / "answers").mkdir(parents=True, exist_ok=True)
        return write(list(sample.questions()), arguments.folder)
    with replaying(list(sample.questions()), arguments.folder) as ask:
        print("| | Built-in | Language model |\n|---|---|---|")
        score_findings(sample, ask, trained_folds(corpora, arguments.cache))
        score_claims(sample.claims, ask)


if __name__ == "__main__":
    main()
