"""How well the flags on the wording do: `python -m benchmarks.accuracy.relevance`."""

import argparse
import csv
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
from evgrade.learning.metrics import bootstrap_interval
from evgrade.matching.topic.check import check_wording
from evgrade.matching.topic.opposition import StudyText
from evgrade.matching.topic.relevance import signs
from evgrade.matching.words.text_vectors import text_vector, wording_terms
from evgrade.scales.sort.rules import Verdict, assess

SWAPS = 5  # for each item, of each kind
FIELDS = 20
FLAGGED_IN_TRAINING = 0.025  # of the true items, by their recommendation alone
CITATIONS = ("true", "swapped between groups", "swapped within a field")


class Item(NamedTuple):
    example: CorpusItem
    verdict: Verdict
    texts: dict[int, StudyText]


class Pairing(NamedTuple):
    """An item's wording beside its own citations, or another's."""

    item: int
    donor: int
    citations: str
    with_question: bool
    signs: NDArray[np.float64]  # a row for each deciding study


def items_of(corpus: Corpus) -> list[Item]:
    texts = {
        study.appraisal.pmid: StudyText(study.publication, study.sentences)
        for example in corpus.examples
        for study in example.studies
        if study.publication
    }
    return [Item(e, assess(s.appraisal for s in e.studies), texts) for e in corpus.examples]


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
    for index, (example, _, texts) in enumerate(items):
        others = [
            other
            for other, fold in enumerate(folds)
            if fold == folds[index] and items[other].example.group != example.group
        ]
        near = [other for other in others if fields[other] == fields[index]]
        donors = ([index], *(chance.sample(of, min(SWAPS, len(of))) for of in (others, near)))
        for asked in (False, True):
            wording = text_vector(
                wording_terms(example.question if asked else None, example.recommendation)
            )
            for citations, group in zip(CITATIONS, donors, strict=True):
                for donor in group:
                    rows = [
                        signs(wording, texts[s.pmid].gist) for s in items[donor].verdict.deciding
                    ]
                    found.append(Pairing(index, donor, citations, asked, np.array(rows)))
    return found


def fit(training: Sequence[Pairing]) -> tuple[NDArray[np.float64], float]:
    used = [each for each in training if each.citations in CITATIONS[:2]]
    truth = [each.citations == "true" for each in used for _ in each.signs]
    model = LogisticRegression(C=30, max_iter=500).fit(np.vstack([p.signs for p in used]), truth)
    weights = model.coef_[0]
    true = [
        (p.signs @ weights).max() for p in used if p.citations == "true" and not p.with_question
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
                    ((each.signs @ weights).max() < cut, items[each.item].example.group)
                )
    print("| Citations | Flagged, by the recommendation alone | With the question |\n|---|---|---|")
    for citations in CITATIONS:
        print(f"| {citations} | {share(outcomes[citations, False])} | ", end="")
        print(f"{share(outcomes[citations, True])} |")
    weights, cut = fit(paired)
    print(f"\nFitted on all items: WEIGHTS = {weights.round(2).tolist()}, cut-off {cut:.2f}\n")


def opposition(items: Sequence[Item], reversed_advice: Path | None) -> None:
    def flagged(item: Item, question: str | None, advice: str | None) -> tuple[bool, str]:
        return check_wording(question, advice, item.verdict, item.texts).opposed, item.example.group

    def report(name: str, advised: Sequence[tuple[Item, str | None]]) -> None:
        alone = share([flagged(item, None, advice) for item, advice in advised])
        asked = share([flagged(item, item.example.question, advice) for item, advice in advised])
        print(f"| {name} ({len(advised)}) | {alone} | {asked} |")

    print("| Advice | Opposed, by the recommendation alone | With the question |\n|---|---|---|")
    true = [(item, item.example.recommendation) for item in items]
    report("true, all groups", true)
    report("true, odd groups", [each for each in true if int(each[0].example.group) % 2])
    if reversed_advice:
        by_id = {item.example.id: item for item in items}
        with reversed_advice.open(encoding="utf-8", newline="") as file:
            report("reversed", [(by_id[id], text) for id, text in csv.reader(file, "excel-tab")])


def share(outcomes: Sequence[tuple[bool, str]]) -> str:
    flags = np.array([flag for flag, _ in outcomes], dtype=float)
    low, high = bootstrap_interval(flags, [group for _, group in outcomes])
    return f"{flags.mean():.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    parser.add_argument("--reversed", type=Path, help="lines of an item's id, a tab, and advice")
    arguments = parser.parse_args()
    corpus = out_of_fold_corpus(arguments.data, arguments.cache)
    items = items_of(corpus)
    off_topic(items, corpus.assignments)
    opposition(items, arguments.reversed)


if __name__ == "__main__":
    main()
