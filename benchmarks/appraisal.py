"""Measure appraisal against human labels and NLM's tags: `python -m benchmarks.appraisal DATA`."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score

from evgrade.appraisal.appraise import appraise
from evgrade.appraisal.finders.design import REMAINING, design_scores, text_design
from evgrade.appraisal.finders.direction import direction_scores, find_direction
from evgrade.appraisal.finders.size import find_sample_size, size_candidates
from evgrade.appraisal.finders.tags import design_tag
from evgrade.appraisal.linear import packaged
from evgrade.appraisal.training import corpora
from evgrade.appraisal.training import rebuild as training
from evgrade.domain.findings import DIRECTIONS, Appraisal
from evgrade.learning.folds import connected_groups
from evgrade.sentences.tagging import tag_publications
from evgrade.sort.reason import explain
from evgrade.sort.rules import assess, consistency_of

FOLDS = 5
NOISY_LABEL = "Human-RCT-non-intervention"
WEAK_TAGS = ("Humans", "Prospective Studies", "Follow-Up Studies", "Retrospective Studies")


class Tagged(NamedTuple):
    pmid: int
    truth: str
    found: str


class Scored(NamedTuple):
    claim: training.Claim
    group: int
    scores: list[float]

    @property
    def given(self) -> str | None:
        finding = find_direction(self.claim.sentence, self.scores, self.claim.corpus != "agreement")
        return finding.value if finding else None


def macro_f1(truth: Sequence, found: Sequence) -> float:
    return f1_score(truth, found, labels=np.unique(truth), average="macro", zero_division=0)


def report(
    name: str,
    truth: Sequence,
    found: Sequence,
    groups: Sequence | None = None,
    metric: Callable = accuracy_score,
) -> None:
    """The figure, its 95% interval by resampling groups, and the commonest label's figure."""
    labels = {label: code for code, label in enumerate(dict.fromkeys([*truth, *found]))}
    right, given = (np.array([labels[each] for each in column]) for column in (truth, found))
    keys = np.array(range(len(truth)) if groups is None else groups)
    members = [np.flatnonzero(keys == key) for key in np.unique(keys)]
    draws = np.random.default_rng(0).integers(len(members), size=(400, len(members)))
    picks = (np.concatenate([members[index] for index in draw]) for draw in draws)
    low, high = np.percentile([metric(right[pick], given[pick]) for pick in picks], (2.5, 97.5))
    commonest = metric(right, np.full_like(right, np.bincount(right).argmax()))
    print(
        f"{name}: {metric.__name__} {metric(right, given):.3f} ({low:.3f} to {high:.3f}), "
        f"n={len(truth)}, commonest label {commonest:.3f}"
    )


def per_class(truth: Sequence[str], found: Sequence[str]) -> None:
    counts = Counter(truth)
    scores = f1_score(truth, found, labels=list(counts), average=None, zero_division=0)
    for (label, count), score in zip(counts.items(), scores, strict=True):
        print(f"  {label}: F1 {score:.2f}, n={count}")


def folds_of(groups: Sequence[int]) -> list[int]:
    order = np.random.default_rng(1).permutation(max(groups) + 1)
    return [int(order[group] % FOLDS) for group in groups]


def design(data: Path) -> None:
    def scored(name: str) -> str:
        return "remaining" if name in REMAINING else name

    records = corpora.labelled_abstracts(data, "study_type")
    samples = training.design_samples(
        records + corpora.indexed_records(data), training.graded_pmids(data)
    )
    folds = folds_of(connected_groups([[each.publication.pmid] for each in records]))
    found = [""] * len(records)
    for fold in range(FOLDS):
        tested = [index for index, each in enumerate(folds) if each == fold]
        unseen = {str(records[index].publication.pmid) for index in tested}
        model = training.fit_design([each for each in samples if each.record not in unseen])
        for index in tested:
            passages = records[index].passages
            found[index] = scored(text_design(passages, design_scores(passages, model)))
    truth = [scored(training.human_designs(each.label)[0]) for each in records]
    report("Design from text, cross-validated", truth, found, metric=macro_f1)
    per_class(truth, found)
    kept = [index for index, each in enumerate(records) if each.label != NOISY_LABEL]
    truth, found = [truth[index] for index in kept], [found[index] for index in kept]
    report(f"  without {NOISY_LABEL}", truth, found, metric=macro_f1)


def tags(data: Path) -> None:
    records = corpora.publications(data / "sort" / "pubmed.xml.gz")
    sentences = tag_publications(records)
    appraise(records[:1], sentences[:1])
    started = time.process_time()
    appraisals = appraise(records, sentences)
    print(f"CPU time: {(time.process_time() - started) / len(records) * 1000:.2f} ms a record")
    print(f"Excluded: {sum(bool(each.excluded) for each in appraisals)} of {len(records)}")
    _time_rules(data, {each.pmid: each for each in appraisals})
    tagged = [
        Tagged(record.pmid, tag.designs[0], appraisal.text_design)
        for record, appraisal in zip(records, appraisals, strict=True)
        if record.sections and (tag := design_tag(record)) and tag.name not in WEAK_TAGS
    ]
    counts = Counter(each.truth for each in tagged)
    tagged = [each for each in tagged if counts[each.truth] >= 10]
    # In 2011 NLM had no "Systematic Review" type, and tagged those as plain reviews.
    lenient = [
        each._replace(truth=each.found)
        if (each.truth, each.found) == ("narrative_review", "systematic_review")
        else each
        for each in tagged
    ]
    for name, pairs in {
        "Design from text, against NLM's tags": tagged,
        "  even PMIDs": [each for each in tagged if each.pmid % 2 == 0],
        "  if a Review may be systematic": lenient,
    }.items():
        _, truth, found = zip(*pairs, strict=True)
        report(name, truth, found)
        report(name, truth, found, metric=macro_f1)
        if pairs is tagged:
            per_class(truth, found)


def _time_rules(data: Path, appraisals: dict[int, Appraisal]) -> None:
    lines = (data / "sort" / "evidence.txt").read_text().splitlines()
    bodies = [[appraisals[int(pmid)] for pmid in line.split()[2:]] for line in lines]
    started = time.process_time()
    for body in bodies:
        explain(assess(body), "B")
    print(f"Rules and reason: {(time.process_time() - started) / len(bodies) * 1e6:.0f} µs an item")


def size(data: Path) -> None:
    trials = [t for t in corpora.sized_trials(data) if corpora.is_held_out(t) and t.label.totals]
    ranked, largest = [], []
    for _, passages, label in trials:
        finding = find_sample_size(passages, packaged("size"))
        ranked.append(finding is not None and finding.value in label.totals)
        counts = [each.value for each in size_candidates(passages) if "#people" in each.terms]
        largest.append(max(counts, default=0) in label.totals)
    for name, right in (("Sample size", ranked), ("  the largest count of people", largest)):
        report(f"{name}, held-out trials", [True] * len(right), right)


def direction(data: Path) -> None:
    claims = list(training.direction_claims(data))
    groups = connected_groups([[each.group, each.record] for each in claims])
    folds = folds_of(groups)
    models = [
        training.fit_direction(c for c, fold in zip(claims, folds, strict=True) if fold != tested)
        for tested in range(FOLDS)
    ]
    scored = [
        Scored(claim, group, direction_scores(claim.sentence, models[fold]))
        for claim, group, fold in zip(claims, groups, folds, strict=True)
    ]
    for corpus, labels in training.HUMAN_DIRECTIONS.items():
        answers = {name: answer for answer in labels.values() for name in answer}
        own = [each for each in scored if each.claim.corpus == corpus]
        truth = [each.claim.directions for each in own]
        found = [answers[DIRECTIONS[np.argmax(each.scores)]] for each in own]
        report(f"Direction, {corpus}", truth, found, [each.group for each in own])
        right = [each.given in each.claim.directions for each in own if each.given]
        print(f"  gives a direction for {len(right) / len(own):.3f}, right {np.mean(right):.3f}")
    _agreement(data, (each for each in scored if each.claim.corpus == "agreement"))


def _agreement(data: Path, scored: Iterator[Scored]) -> None:
    """Whether the rules call a claim's studies inconsistent where people saw a contradiction."""
    truth, groups, by_model, by_people, by_dissent = [], [], [], [], []
    for row in corpora.rows(data, "agreement"):
        studies = [next(scored) for study in row["studies"] if study["direction"] != "n/a"]
        if len(studies) > 1:
            truth.append(row["relation"] == "contradiction")
            groups.append(studies[0].group)
            by_model.append(_inconsistent([each.given for each in studies]))
            by_people.append(_inconsistent([each.claim.directions[0] for each in studies]))
            by_dissent.append(len({each.given for each in studies} - {None}) > 1)
    report("Agreement, claims with two studies or more", truth, by_model, groups)
    report("  given people's directions", truth, by_people, groups)
    report("  if any dissent counted", truth, by_dissent, groups)


def _inconsistent(directions: Sequence[str | None]) -> bool:
    studies = [Appraisal(pmid, direction=each) for pmid, each in enumerate(directions)]
    return consistency_of(studies) == "inconsistent"


def main() -> None:
    parts = {part.__name__: part for part in (design, tags, size, direction)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
