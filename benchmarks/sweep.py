"""Time Guo's sweep of 2,540 SVM fits against plain scikit-learn, on one fold of the corpus.

python -m benchmarks.sweep ../shared/data/sort
"""

import argparse
import random
import time
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.svm import SVC

from benchmarks.corpus import load_corpus
from evgrade.graders.guo.svm_bank import winning_grades
from evgrade.graders.guo.training.sweep import (
    CLASS_WEIGHTS,
    DESIGNS,
    FEATURE_GROUPS,
    GRID,
    Split,
    Sweep,
)

TARGET = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--sample", type=int, default=40, help="plain fits to time")
    arguments = parser.parse_args()
    corpus = load_corpus(arguments.corpus, FEATURE_GROUPS)
    folds = np.array(corpus.assignments[0])
    split = Split(np.flatnonzero(folds != folds.min()), np.flatnonzero(folds == folds.min()))

    start = time.process_time()
    sweep = Sweep(corpus.examples, FEATURE_GROUPS)
    swept = [winning_grades(sweep.try_grid(design, split)) for design in DESIGNS]
    ours = time.process_time() - start

    fits = len(DESIGNS) * len(GRID)
    seconds, agreeing = [], []
    for fit in random.Random(0).sample(range(fits), arguments.sample):
        member, point = divmod(fit, len(GRID))
        design, (cost, kernel) = DESIGNS[member], GRID[point]
        rows = sparse.hstack([sweep.rows[name] for name in design.feature_sets], format="csr")
        train, held_out = rows[split.train], rows[split.held_out]
        svc = SVC(C=cost, kernel=kernel, class_weight=CLASS_WEIGHTS if design.weighted else None)
        start = time.process_time()
        predicted = svc.fit(train, sweep.grades[split.train]).predict(held_out)
        seconds.append(time.process_time() - start)
        agreeing.extend(predicted == swept[member][point])
    plain = float(np.mean(seconds)) * fits
    error = float(np.std(seconds)) / len(seconds) ** 0.5 * fits

    print(f"{fits} fits on {len(split.train)} items, each grading {len(split.held_out)}; CPU time")
    print(f"sweep, with its vectors and Gram matrices: {ours:.0f} s")
    print(
        f"plain SVC, from {len(seconds)} sampled fits: {plain:.0f} s (standard error {error:.0f})"
    )
    print(f"equal predictions: {sum(agreeing)} of {len(agreeing)}")
    print(f"{plain / ours:.0f} times faster (target: {TARGET})")
    raise SystemExit(plain / ours < TARGET)


if __name__ == "__main__":
    main()
