"""Tries a model on a few invented studies whose findings and stances are known."""

import json
from collections.abc import Iterator, Mapping
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from evgrade.domain.findings.reader_check import Score
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.readers.llm.answers import ClaimAnswer, FindingsAnswer
from evgrade.readers.llm.questions import Question, claim_question, findings_question
from evgrade.readers.llm.reader import verified_judgement
from evgrade.readers.llm.verification import verified_findings

# The share of each that must be right. The studies are easy, so a capable model misses few.
_NEEDED = {"Valid answers": 1, "Quotations that held": 0.9, "Findings": 0.85, "Claims": 0.85}


class Case(NamedTuple):
    """One request, with the findings or the stance that it should give."""

    record: Publication
    claim: str | None
    expected: Mapping[str, Any]

    @property
    def question(self) -> Question:
        if self.claim:
            return claim_question(self.claim, self.record)
        return findings_question(self.record)


def known_cases() -> list[Case]:
    known = json.loads((Path(__file__).parent / "packaged" / "known_answers.json").read_bytes())
    cases = []
    for study in known["studies"]:
        record = Publication(study["pmid"], study["title"], split_sections(study["abstract"]))
        cases.append(Case(record, None, study["findings"]))
        cases += (Case(record, claim, {"stance": s}) for claim, s in study["claims"].items())
    return cases


def mark(
    cases: list[Case], answers: Mapping[Question, str], errors: Mapping[Question, str]
) -> tuple[tuple[Score, ...], tuple[str, ...]]:
    """Score the answers, and word the mistakes. The built-in reader fills in nothing."""
    marks: dict[str, list[bool]] = {name: [] for name in _NEEDED}
    mistakes = dict.fromkeys(errors.values())
    for case in cases:
        answer = answers.get(case.question)
        stated = dict(_stated(case, answer)) if answer else {}
        marks["Valid answers"].append(answer is not None)
        marks["Quotations that held"] += (value is not _UNQUOTED for value in stated.values())
        for name, right in case.expected.items():
            given = stated.get(name)
            marks["Claims" if case.claim else "Findings"].append(bool(answer) and given == right)
            if answer and given != right:
                subject = case.claim or case.record.title
                wrong = f"{name} is {right or 'not stated'}, but it gave {given or 'none'}."
                mistakes[f"“{subject}”: {wrong}"] = None
    scores = (
        Score(name, sum(own), len(own), ceil(_NEEDED[name] * len(own)))
        for name, own in marks.items()
    )
    return tuple(scores), tuple(mistakes)


_UNQUOTED = "a quotation that the record does not bear out"


def _stated(case: Case, answer: str) -> Iterator[tuple[str, Any]]:
    if case.claim:
        judged = verified_judgement(
            ClaimAnswer.model_validate_json(answer), case.claim, case.record
        )
        yield "stance", judged.stance if judged else _UNQUOTED
        return
    found = verified_findings(FindingsAnswer.model_validate_json(answer), case.record)
    yield from ((name, each.value if each else _UNQUOTED) for name, each in found.items())
