"""How well off-topic citations are flagged: `python -m benchmarks.accuracy.relevance`."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.corpus import Corpus, CorpusItem
from benchmarks.starter import out_of_fold_corpus
from evgrade.groups import Groups
from evgrade.learning.metrics import bootstrap_interval
from evgrade.matching.topic import StudyTerms, topic_features
from evgrade.matching.words.text_vectors import wording_terms
from evgrade.scales.sort.rules import Verdict, assess

SWAPS = 5  # for each item, of each kind
FIELDS = 20
FLAGGED_IN_TRAINING = 0.025  # of the true items, by their recommendation alone
CITATIONS = ("true", "swapped between groups", "swapped within a field")


class Item(NamedTuple):
    example: CorpusItem
    verdict: Verdict


class Pairing(NamedTuple):
    """An item's wording beside its own citations, or another's."""

    item: int
    donor: int
    citations: str
    with_question: bool
    features: NDArray[np.float64]  # a row for each deciding study


def items_of(corpus: Corpus) -> list[Item]:
    return [Item(e, assess(s.appraisal for s in e.studies)) for e in corpus.examples]


def fields_of(items: Sequence[Item]) -> list[int]:
    """Clusters of the citations' subject headings, which stand in for specialties."""
    headings = [
        [name for s in item.example.studies if s.publication for name in s.publication.mesh]
        for item in items
    ]
    vectors = TfidfVectorizer(analyzer=list, min_df=5, max_df=0.2).fit_transform(headings)
    return KMeans(FIELDS, n_init=3, random_state=0).fit_predict(vectors).tolist()


def pairings(items: Sequence[Item], folds: Sequence[int], fields: Sequence[int]) -> list[Pairing]:
    """Citations are swapped within a fold, so that no test item's records are trained on."""
    chance, found = random.Random(0), []
    cited = (study.publication for item in items for study in item.example.studies)
    records, studies = {each.pmid: each for each in cited if each}, StudyTerms()
    row_of = dict(zip(records, studies.add(records.values()).tolist(), strict=True))
    for index, (example, _) in enumerate(items):
        others = [
            other
            for other, fold in enumerate(folds)
            if fold == folds[index] and items[other].example.group != example.group
        ]
        near = [other for other in others if fields[other] == fields[index]]
        donors = ([index], *(chance.sample(of, min(SWAPS, len(of))) for of in (others, near)))
        for asked in (False, True):
            wording = wording_terms(example.question if asked else None, example.recommendation)
            for citations, group in zip(CITATIONS, donors, strict=True):
                for donor in group:
                    rows = np.array([row_of[s.pmid] for s in items[donor].verdict.deciding], int)
                    features = topic_features([wording], studies, rows, Groups.of([rows]))
                    found.append(Pairing(index, donor, citations, asked, features))
    return found


def fit(training: Sequence[Pairing]) -> tuple[NDArray[np.float64], float]:
    used = [each for each in training if each.citations in CITATIONS[:2]]
    truth = [each.citations == "true" for each in used for _ in each.features]
    model = LogisticRegression(C=30, max_iter=500).fit(np.vstack([p.features for p in used]), truth)
    weights = model.coef_[0]
    true = [
        (p.features @ weights).max() for p in used if p.citations == "true" and not p.with_question
    ]
    return weights, float(np.quantile(true, FLAGGED_IN_TRAINING))


def off_topic(items: Sequence[Item], assignments: Sequence[Sequence[int]]) -> None:
    fields = fields_of(items)
    outcomes: dict[tuple[str, bool], list[tuple[bool, str]]] = {}
    for folds in assignments:
        paired = pairings(items, folds, fields)
        for fold in set(folds):
            weights, cut = fit([each for each in paired if folds[each.item] != fold])
            for each in (each for each in paired if folds[each.item] == fold):
                outcomes.setdefault((each.citations, each.with_question), []).append(
                    ((each.features @ weights).max() < cut, items[each.item].example.group)
                )
    print("| Citations | Flagged, by the recommendation alone | With the question |\n|---|---|---|")
    for citations in CITATIONS:
        print(f"| {citations} | {share(outcomes[citations, False])} | ", end="")
        print(f"{share(outcomes[citations, True])} |")
    weights, cut = fit(paired)
    print(f"\nFitted on all items: WEIGHTS = {weights.round(2).tolist()}, cut-off {cut:.2f}\n")


def share(outcomes: Sequence[tuple[bool, str]]) -> str:
    flags = np.array([flag for flag, _ in outcomes], dtype=float)
    low, high = bootstrap_interval(flags, [group for _, group in outcomes])
    return f"{flags.mean():.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    arguments = parser.parse_args()
    corpus = out_of_fold_corpus(arguments.data, arguments.cache)
    items = items_of(corpus)
    off_topic(items, corpus.assignments)


if __name__ == "__main__":
    main()
