"""How well the claim check does on its held-out fold: `python -m benchmarks.accuracy.claims`."""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import binomtest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from evgrade.domain.claims import ClaimCheck, Support
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.claims.checker import packaged_checker
from evgrade.readers.builtin.claims.encoding import StudyText
from evgrade.readers.builtin.claims.study_text import study_text
from evgrade.readers.builtin.claims.training.calibration import FALSE_ALARMS
from evgrade.readers.builtin.claims.training.corpus import CALIBRATION_FOLD, TEST_FOLD, Corpus
from evgrade.readers.builtin.claims.training.edits import differing_spans
from evgrade.readers.builtin.claims.training.reading import read_corpus, read_rows
from evgrade.services.claims.support import JudgedStudy, check_support

KINDS = ("true", "reversed", "shifted")
_QUESTION = re.compile(r"(?:Is|Are) (.*) higher, lower, or the same when comparing (.*) to (.*)\?")
_CLAIMS = {
    "higher": "{} is higher with {} than with {}.",
    "lower": "{} is lower with {} than with {}.",
    "no difference": "{} is no different with {} than with {}.",
}
_WRONG = {"higher": "lower", "lower": "higher", "no difference": "lower"}


def check(claim: str, studies: Iterable[StudyText]) -> ClaimCheck:
    """Every study counts as deciding, which can only add flags."""
    judged = (packaged_checker().judge(claim, each) for each in studies)
    return check_support([JudgedStudy(*each) for each in enumerate(judged)])


def share(flags: Sequence[bool]) -> str:
    if not flags:
        return "none"
    low, high = binomtest(sum(flags), len(flags)).proportion_ci(method="wilson")
    return f"{np.mean(flags):.1%} ({low:.0%} to {high:.0%}) of {len(flags)}"


def report(name: str, checks: Sequence[ClaimCheck]) -> None:
    flagged = share([bool(each.support and each.support.review_cause) for each in checks])
    counts = ", ".join(f"{sum(c.support is each for c in checks)} {each}" for each in Support)
    print(f"| {name} | {flagged} | {counts} |", flush=True)


def written(corpus: Corpus, fold: int) -> None:
    rows = [each for each in corpus.written if each.fold == fold]
    null = [corpus.directions.get(each.pmid) in ("no_difference", "harm") for each in rows]
    for kind in KINDS:
        checks = [check(getattr(each, kind), [corpus.studies[each.pmid]]) for each in rows]
        report(kind, checks)
        report("  of null or harmful studies", [c for c, n in zip(checks, null, strict=True) if n])
    named = [(e, c.studies[0]) for e, c in zip(rows, checks, strict=True) if c.studies[0].phrase]
    words = [
        bool(set(str(judged.phrase).split()) & set(row.shifted[start:end].split()))
        for row, judged in named
        for start, end in differing_spans(row.true, row.shifted)[1:]
    ]
    kinds = [row.shift == judged.difference for row, judged in named]
    print(f"| A difference is named | {len(named)} | words {share(words)}; kind {share(kinds)} |")


def published(corpus: Corpus, fold: int) -> None:
    for verdict in ("supported", "partly", "unsupported"):
        rows = [each for each in corpus.published if each.fold == fold and each.verdict == verdict]
        checks = [check(e.claim, [corpus.studies[c.pmid] for c in e.citations]) for e in rows]
        report(f"journal's, {verdict}", checks)


def claim_only(corpus: Corpus, fold: int) -> None:
    """A baseline that sees no study, with its cut-off set in the same way."""
    training = corpus.without({CALIBRATION_FOLD, TEST_FOLD}).written
    model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=3))
    claims = [getattr(each, kind) for each in training for kind in KINDS]
    model.fit(claims, [kind == "true" for _ in training for kind in KINDS])

    def beliefs(kind: str, of_fold: int) -> np.ndarray:
        chosen = [getattr(each, kind) for each in corpus.written if each.fold == of_fold]
        return model.predict_proba(chosen)[:, 1]

    cut_off = np.quantile(beliefs("true", CALIBRATION_FOLD), FALSE_ALARMS)
    for kind in KINDS:
        print(f"| claim only, {kind} | {share((beliefs(kind, fold) < cut_off).tolist())} | |")


def questions(data: Path) -> None:
    """Cochrane authors' answers that need no full text, and a wrong answer to each."""
    right: list[ClaimCheck] = []
    wrong: list[ClaimCheck] = []
    for row in read_rows(data, "claims/questions"):
        parts = _QUESTION.fullmatch(row["question"])
        if parts and row["answer"] in _CLAIMS and row["fulltext_required"] == "no":
            outcome, *arms = parts.groups()
            studies = [
                study_text(Publication(0, each["title"], split_sections(each["abstract"])))
                for each in row["studies"]
            ]
            for checks, answer in ((right, row["answer"]), (wrong, _WRONG[row["answer"]])):
                claim = _CLAIMS[answer].format(outcome[0].upper() + outcome[1:], *arms)
                checks.append(check(claim, studies))
    report("Cochrane's answer", right)
    report("a wrong answer", wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--development", action="store_true", help="score the cut-off's own fold")
    parser.add_argument("--questions", action="store_true", help="score people's answers instead")
    arguments = parser.parse_args()
    print("| Claims | Flagged (95% interval) | Answers |\n|---|---|---|")
    if arguments.questions:
        return questions(arguments.data)
    corpus = read_corpus(arguments.data)
    for part in (written, published, claim_only):
        part(corpus, CALIBRATION_FOLD if arguments.development else TEST_FOLD)


if __name__ == "__main__":
    main()
