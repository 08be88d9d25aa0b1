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
TRANSFORMER, ENSEMBLE = "guo2021-transformer-cpu", "guo2021-cpu"
# Each row's title, and the paper's accuracy on its development and test sets (Tables 1 and 2).
ROWS = {
    "always-b": ("Always B", "0.449", "0.486"),
    SVM: (f"Best single SVM, `{SVM}`", "0.63", "0.48"),
    TRANSFORMER: (f"Transformer, `{TRANSFORMER}`", "0.58", "0.48"),
    SVMS: (f"Ensemble of SVMs, `{SVMS}`", "", ""),
    ENSEMBLE: (f"Whole ensemble, `{ENSEMBLE}`", "0.70", "0.54"),
}
HEADER = (
    "| Grader | Protocol | Items | Accuracy (95%) | Macro-F1 | Kappa | ECE "
    "| Paper, dev | Paper, test |\n|---|---|---|---|---|---|---|---|---|"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("home", type=Path, help="for a database and caches; a rerun resumes there")
    parser.add_argument(
        "--slow-folds", type=int, choices=range(1, 6), default=5, help="folds for the slow recipes"
    )
    arguments = parser.parse_args()
    os.environ.pop("EVGRADE_DATABASE_URL", None)
    os.environ["EVGRADE_HOME"] = str(arguments.home)
    evidence = arguments.corpus / "evidence.csv"
    slow = ("--repeats", "1", "--only-folds", str(arguments.slow_folds))
    try:
        _evgrade("import", arguments.corpus / "pubmed.xml.gz")
        _evgrade("labels", "import", evidence, "--by", "corpus")
        results = [
            _evaluate(evidence, SVM),
            _evaluate(evidence, SVM, TRANSFORMER, SVMS, ENSEMBLE, *slow),
        ]
    finally:
        _evgrade("db", "stop")
    print(HEADER)
    for result in results:
        print(*(_row(result[name]) for name in ROWS if name in result), sep="\n")
    print("\nPaired differences in accuracy (95%), on the folds of the slow recipes:")
    for summary in results[-1].values():
        for difference in summary["differences"]:
            print("- {a} − {b}: {accuracy:+.3f} ({low:+.3f} to {high:+.3f})".format_map(difference))


def _evaluate(evidence: Path, *arguments: str) -> dict[str, Any]:
    out = _evgrade("evaluate", *arguments, "--folds", evidence, "--offline", "--format", "jsonl")
    return {summary["recipe"]: summary for summary in map(json.loads, out.splitlines())}


def _evgrade(*arguments: str | Path) -> str:
    """Its results. Progress and errors go straight to the terminal."""
    finished = subprocess.run([*EVGRADE, *arguments], stdout=subprocess.PIPE, text=True)
    if finished.returncode:
        raise SystemExit(finished.returncode)
    return finished.stdout


def _row(summary: Mapping[str, Any]) -> str:
    title, dev, test = ROWS[summary["recipe"]]
    protocol = summary["protocol"].replace(" grouped cross-validation", "")
    measures = (
        "{items} | {accuracy:.3f} ({accuracy_low:.3f}–{accuracy_high:.3f}) "
        "| {macro_f1:.3f} | {kappa:.2f} | {ece:.3f}"
    ).format_map(summary)
    return f"| {title} | {protocol} | {measures} | {dev} | {test} |"


if __name__ == "__main__":
    main()
