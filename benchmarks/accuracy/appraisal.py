"""Measure the findings by cross-validation: `python -m benchmarks.accuracy.appraisal DATA`."""

import argparse
import hashlib
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.accuracy.finder_folds import FOLDS, appraise_unseen, fold_of, trained_folds
from evgrade.domain.findings.appraisal import DIRECTIONS, NOT_REPORTED, Appraisal, Design
from evgrade.domain.findings.limitations import CLINICAL_STUDIES
from evgrade.graders.studies import analyse
from evgrade.learning.metrics import bootstrap_interval
from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.finders.direction import describe_direction
from evgrade.readers.builtin.finders.phrases import (
    PHRASE_FINDINGS,
    passages_to_search,
    score_phrases,
)
from evgrade.readers.builtin.linear_model import Models, packaged_models
from evgrade.readers.builtin.reader import appraise_passages
from evgrade.readers.builtin.text.passages import Findings
from evgrade.readers.builtin.training.corpora import (
    Corpora,
    LabelledRecord,
    as_records,
    marked_numbers,
)
from evgrade.readers.builtin.training.designs import human_designs
from evgrade.readers.builtin.training.samples import HUMAN_DIRECTIONS

Truth = Mapping[str, Any]
NOISY_CLASS = "Human-RCT-non-intervention"
# The designs that people told apart. All others are one class to them.
TOLD_APART = (
    *("rct", "systematic_review", "narrative_review", "case_report"),
    *("protocol", "animal", "in_vitro"),
)


def _clinical(truth: Truth) -> bool:
    return truth["design"] in CLINICAL_STUDIES


def _review(truth: Truth) -> bool:
    return truth["design"] == Design.SYSTEMATIC_REVIEW


def _trial(truth: Truth) -> bool:
    return truth["design"] == Design.RCT


# Each row of the table: its title, its finding, and the records on which it is scored.
ROWS: Sequence[tuple[str, str, Callable[[Truth], Any]]] = (
    ("Level", "level", lambda t: t["design"] != Design.PROTOCOL),
    ("Outcome type", "outcome_type", lambda t: _clinical(t) and t["outcome_type"]),
    (
        "– the disease-oriented",
        "outcome_type",
        lambda t: _clinical(t) and t["outcome_type"] == "disease_oriented",
    ),
    ("Design", "design", lambda t: True),
    ("Question type", "question_type", lambda t: _clinical(t) and t["question_type"] != "other"),
    (
        "Direction",
        "direction",
        lambda t: (_trial(t) or _review(t)) and t["direction"] in DIRECTIONS,
    ),
    ("Sample size", "sample_size", _clinical),
    ("Study count", "study_count", _review),
    ("Reviewed design", "reviewed_design", _review),
    ("Attrition", "attrition", _trial),
    ("Heterogeneity", "heterogeneity", _review),
    ("– where stated", "heterogeneity", lambda t: _review(t) and t["heterogeneity"]),
    ("Review's own verdict", "review_quality", _review),
    ("– where stated", "review_quality", lambda t: _review(t) and t["review_quality"]),
)


def accuracy(right: Sequence[float], groups: Sequence[str]) -> str:
    """With its 95% interval, by resampling groups."""
    low, high = bootstrap_interval(np.array(right), groups)
    return f"{np.mean(right):.3f} ({low:.2f}–{high:.2f})"


def _commonest(truths: Sequence[Any]) -> str:
    return f"{max(Counter(truths).values()) / len(truths):.2f}"


def _is_right(found: Appraisal, truth: Truth, name: str) -> bool:
    value = getattr(found, name)
    return (None if value == NOT_REPORTED else value) == truth[name]


def findings(corpora: Corpora, folds: Sequence[Models]) -> None:
    records = corpora.model_labelled
    tagged, untagged = appraise_unseen(records, folds), appraise_unseen(records, folds, tags=False)
    modern = np.array([not each.truth["file"].startswith("sort") for each in records])
    unread = np.array([each.publication.pmid % 5 == 0 for each in records])
    print(
        "| Finding | Records | Commonest value | Accuracy | 2011 | Modern | Modern, no tags "
        "| PMIDs divisible by 5 | Unsure | Right if sure; if unsure |"
    )
    for title, name, is_scored in ROWS:
        scored = np.array([bool(is_scored(each.truth)) for each in records])
        right, bare = (
            np.array([_is_right(a, r.truth, name) for a, r in zip(found, records, strict=True)])
            for found in (tagged, untagged)
        )
        own = [each for each, wanted in zip(records, scored, strict=True) if wanted]
        parts = (right[scored & ~modern], right[scored & modern], bare[scored & modern])
        cells = [
            title,
            f"{len(own):,}",
            _commonest([each.truth[name] for each in own]),
            accuracy(right[scored].tolist(), [each.group for each in own]),
            *(f"{part.mean():.2f}" for part in (*parts, right[scored & unread])),
        ]
        if (unsure := scored & [name in each.unsure for each in tagged]).any():
            sure = right[scored & ~unsure].mean()
            cells += f"{unsure.sum() / len(own):.0%}", f"{sure:.2f}; {right[unsure].mean():.2f}"
        print(f"| {' | '.join(cells)} |")


def design(corpora: Corpora, folds: Sequence[Models]) -> None:
    records = corpora.study_types
    truth, found = (
        np.array([each if each in TOLD_APART else "remaining" for each in designs])
        for designs in (
            [human_designs(record.truth)[0] for record in records],
            [each.design for each in appraise_unseen(records, folds)],
        )
    )
    clean = np.flatnonzero([record.truth != NOISY_CLASS for record in records])
    for name, kept in (("Design", np.arange(len(records))), (f"  without {NOISY_CLASS}", clean)):
        picks = [kept, *np.random.default_rng(0).choice(kept, (200, len(kept)))]
        score, *drawn = (f1_score(truth[at], found[at], average="macro") for at in picks)
        low, high = np.percentile(drawn, (2.5, 97.5))
        print(f"{name}: macro-F1 {score:.3f} ({low:.3f}–{high:.3f}), n={len(kept)}")


def direction(corpora: Corpora, folds: Sequence[Models]) -> None:
    for corpus, allowed in HUMAN_DIRECTIONS.items():
        records = getattr(corpora, corpus)
        design = Design.RCT if corpus == "trial_results" else Design.OTHER
        right = []
        for record in records:
            terms = describe_direction(record.own, design)
            [margins] = folds[fold_of(record)]["direction"].margins([terms])
            right.append(DIRECTIONS[margins[: len(DIRECTIONS)].argmax()] in allowed[record.truth])
        score = accuracy(right, [record.group for record in records])
        baseline = _commonest([allowed[record.truth] for record in records])
        print(f"Direction, {corpus}: {score}, n={len(records)}, commonest {baseline}")


def numbered_trials(corpora: Corpora) -> list[LabelledRecord]:
    """The trials of `trial_numbers`, less the citation and authors that their text opens with."""
    rows, found = corpora.rows("trial_numbers"), []
    for row in rows:
        titles = (span for span in row["spans"] if span["label"] == "Title")
        title: Truth = next(titles, {"end": 0})
        text = row["text"][title["end"] :]
        opening = re.search(r"\b(BACKGROUND|OBJECTIVE|AIM|PURPOSE|CONTEXT|INTRODUCTION)", text)
        abstract = split_sections(text[opening.start() if opening else 0 :])
        found.append(Publication(int(row["pmid"]), title.get("text", ""), abstract))
    return as_records(found, rows)


def size(corpora: Corpora, folds: Sequence[Models]) -> None:
    marked = [(each, each.truth.totals) for each in corpora.sized_trials]
    # The first appraiser was scored on this third, and trained on the rest.
    third = [pair for pair in marked if hashlib.sha256(pair[0].group.encode()).digest()[0] % 3 == 0]
    numbered = [
        (r, set(marked_numbers(r.truth, "NumberPatientsCT"))) for r in numbered_trials(corpora)
    ]
    for name, trials in (
        ("trial_spans", marked),
        ("its third", third),
        ("trial_numbers", numbered),
    ):
        right, largest, groups = [], [], []
        for trial, totals in trials:
            if totals:
                [found] = appraise_unseen([trial], folds)
                people = [each.value for each in trial.counts if each.kind == "PEOPLE"]
                right.append(found.sample_size in totals)
                largest.append(max(people, default=0) in totals)
                groups.append(trial.group)
        baseline = f"the largest count of people {np.mean(largest):.2f}"
        print(f"Sample size, {name}: {accuracy(right, groups)}, n={len(right)}, {baseline}")


def effect(corpora: Corpora, folds: Sequence[Models]) -> None:
    """Neither corpus marks which effect is the main one, nor every effect."""
    rows = corpora.rows("effect_ratios")
    texts = [row["text"].split("\n") for row in rows]
    records = as_records(
        [Publication(1, own[0], split_sections(" ".join(own[1:]))) for own in texts]
    )
    right, groups, given = [], [], 0
    for row, record in zip(rows, records, strict=True):
        marks = [(s["label"], s["text"]) for s in row["spans"] if s["label"] in ("RR", "OR", "HR")]
        marked = {(kind, value) for kind, text in marks for value in _figures(text)}
        main = appraise_passages(record.publication, record.passages, packaged_models()).effect
        given += main is not None
        if marked:
            right.append(main is not None and (main.measure, main.estimate) in marked)
            groups.append(row["pmid"])
    print(f"Main effect is a marked ratio: {accuracy(right, groups)}, n={len(right)}")
    print(f"  an effect is given for {given} of {len(rows)}")


def interval(corpora: Corpora, folds: Sequence[Models]) -> None:
    right, groups, given = [], [], 0
    for trial in numbered_trials(corpora):
        spans = (s for s in trial.truth["spans"] if s["label"].startswith("ConfInterval"))
        if marked := [set(_figures(span["text"])) for span in spans]:
            main = appraise_passages(trial.publication, trial.passages, packaged_models()).effect
            ends = {abs(end) for end in (main.low, main.high) if end is not None} if main else set()
            right.append(bool(ends) and any(ends <= each for each in marked))
            groups.append(trial.group)
            given += bool(ends)
    print(f"Main interval is a marked one: {accuracy(right, groups)}, n={len(right)}")
    print(f"  of the {given} that are given, {sum(right)}")


def phrases(corpora: Corpora, folds: Sequence[Models]) -> None:
    """Score the phrases on every fold but the first, on which the settings were chosen."""
    from evgrade.readers.builtin.training import phrases as training  # imports torch

    vectors = training.pretrain(corpora)
    scored: list[tuple[LabelledRecord, Findings]] = []
    for fold in range(1, FOLDS):
        seen = [each for each in corpora.phrased if fold_of(each) != fold]
        network = training.fit_phrases(seen, corpora.marked_outcomes, vectors)
        scored += [
            (each, next(score_phrases([passages_to_search(each.own)], network)).findings)
            for each in corpora.phrased
            if fold_of(each) == fold
        ]
    groups = [record.group for record, _ in scored]
    for name in PHRASE_FINDINGS:
        pairs = [(record, found[name], record.truth[name]) for record, found in scored]
        scores = [training.token_f1(one.value if one else None, right) for _, one, right in pairs]
        titles = [training.token_f1(record.publication.title, right) for record, _, right in pairs]
        placebo = [training.token_f1("placebo", right) for *_, right in pairs]
        print(
            f"{name}: token F1 {accuracy(scores, groups)}, n={len(scores)}, "
            f"the title {np.mean(titles):.2f}, always placebo {np.mean(placebo):.2f}"
        )


def _figures(text: str) -> list[float]:
    return [float(each) for each in re.findall(r"[0-9]*\.?[0-9]+", text.replace("·", "."))]


def speed(corpora: Corpora, folds: Sequence[Models]) -> None:
    records = [each.publication for each in corpora.model_labelled]
    analyse(records[:1], ())
    started = time.process_time()
    analyse(records, ())
    print(f"Tagged and appraised: {len(records) / (time.process_time() - started):.0f} a second")


def main() -> None:
    measures = findings, design, direction, size, effect, interval, phrases, speed
    parts = {part.__name__: part for part in measures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    parser.add_argument("--cache", type=Path, help="keeps the folds' finders for the next run")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    arguments = parser.parse_args()
    corpora = Corpora(arguments.data)
    folds = trained_folds(corpora, arguments.cache)
    for name in arguments.only:
        parts[name](corpora, folds)


if __name__ == "__main__":
    main()
