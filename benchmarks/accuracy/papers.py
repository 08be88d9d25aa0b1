"""Print the table of docs/papers.md: Guo's graders on the SORT corpus, by `evgrade evaluate`.

python -m benchmarks.accuracy.papers ../shared/data/sort /tmp/evgrade-papers
"""

import argparse
import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchmarks.harness.timing import EVGRADE

SVM, SVMS = "guo2021-svm", "guo2021-svms"
# Each row's title, and the paper's accuracy on its development and test sets (Tables 1 and 2).
ROWS = {
    "always-b": ("Always B", "0.449", "0.486"),
    SVM: ("Best single SVM", "0.63", "0.48"),
    "guo2021-transformer": ("roberta-large", "0.58", "0.48"),
    "guo2021-transformer-cpu": ("distilroberta-base", "", ""),
    SVMS: ("Ensemble of SVMs", "", ""),
    "guo2021": ("Ensemble with roberta-large", "0.70", "0.54"),
    "guo2021-cpu": ("Ensemble with distilroberta-base", "", ""),
}


def _settings(*settings: str) -> tuple[str, ...]:
    return tuple(part for setting in settings for part in ("--set", setting))


_TOP_LAYERS = _settings("tuned_layers=2", "epochs=3", "seeds=1", "rate=1e-4")
# The evaluations for each choice of transformer. The recipes in one are compared item by item.
EVALUATIONS: dict[str, list[tuple[str, ...]]] = {
    "top-layers": [
        (SVM, "guo2021-transformer", *_TOP_LAYERS),
        (SVMS, "guo2021", *_TOP_LAYERS, *_settings("inner_folds=2")),
    ],
    "small": [(SVM, "guo2021-transformer-cpu", SVMS, "guo2021-cpu")],
    "published": [(SVM, "guo2021-transformer", SVMS, "guo2021")],
}
HEADER = (
    "| Grader | Items | Accuracy (95%) | Macro-F1 | Kappa | ECE "
    "| Paper, dev | Paper, test |\n|---|---|---|---|---|---|---|---|"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("home", type=Path, help="for a database and caches; a rerun resumes there")
    parser.add_argument(
        "--transformer",
        choices=EVALUATIONS,
        default="top-layers",
        help="roberta-large's top two layers, distilroberta-base, or all of roberta-large on a GPU",
    )
    arguments = parser.parse_args()
    os.environ.pop("EVGRADE_DATABASE_URL", None)
    os.environ["EVGRADE_HOME"] = str(arguments.home)
    evidence = arguments.corpus / "evidence.csv"
    try:
        _evgrade("import", arguments.corpus / "pubmed.xml.gz")
        _evgrade("labels", "import", evidence, "--by", "corpus")
        results = [_evaluate(evidence, *each) for each in EVALUATIONS[arguments.transformer]]
    finally:
        _evgrade("db", "stop")
    print(HEADER)
    summaries = {name: summary for result in results for name, summary in result.items()}
    print(*(_row(summaries[name]) for name in ROWS if name in summaries), sep="\n")
    print("\nPaired differences in accuracy (95%):")
    for difference in (each for summary in summaries.values() for each in summary["differences"]):
        print("- {a} − {b}: {accuracy:+.3f} ({low:+.3f} to {high:+.3f})".format_map(difference))


def _evaluate(evidence: Path, *arguments: str) -> dict[str, Any]:
    folds = "--folds", evidence, "--repeats", "1"
    out = _evgrade("evaluate", *arguments, *folds, "--offline", "--format", "jsonl")
    return {summary["recipe"]: summary for summary in map(json.loads, out.splitlines())}


def _evgrade(*arguments: str | Path) -> str:
    """Its results. Progress and errors go straight to the terminal."""
    finished = subprocess.run([*EVGRADE, *arguments], stdout=subprocess.PIPE, text=True)
    if finished.returncode:
        raise SystemExit(finished.returncode)
    return finished.stdout


def _row(summary: Mapping[str, Any]) -> str:
    title, dev, test = ROWS[summary["recipe"]]
    measures = (
        "{items} | {accuracy:.3f} ({accuracy_low:.3f}–{accuracy_high:.3f}) "
        "| {macro_f1:.3f} | {kappa:.2f} | {ece:.3f}"
    ).format_map(summary)
    return f"| {title} | {measures} | {dev} | {test} |"


if __name__ == "__main__":
    main()
