"""Ranking the studies that an item does not cite."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.matching.similarity.matrices import (
    largest_products,
    log_counts,
    number_terms,
    unit_rows,
)
from evgrade.matching.similarity.related_reports import CitedStudies
from evgrade.matching.similarity.subject import Subject
from evgrade.matching.words.text_vectors import record_terms
from evgrade.matching.words.vocabulary import packaged_vocabulary
from evgrade.pubmed.publication import Publication

_NEAREST = 3
_WORDING_SHARE = 0.3
_PRIOR_RECORDS = 20  # how many candidates the packaged vocabulary counts for
_LARGE_SAMPLE = 2000
_BEST_OTHER = 0.99  # a score of 1 is kept for a newer version


class RankedStudy(NamedTuple):
    """An uncited study with its score, and how it relates to the cited ones."""

    study: Appraisal
    score: float
    updates: int | None
    outdated: bool
    same_trial_as: int | None


class Merits(NamedTuple):
    """What makes a study worth more than its similarity. Each is from 0 to 1."""

    level: float
    size: float
    same_design: float  # the share of the cited studies that have its design
    same_outcomes: float


# `python -m benchmarks.suggestions` fits these.
WEIGHTS = Merits(level=0.11, size=0.16, same_design=0.3, same_outcomes=0.13)
NEAREST_SHARE = 0.3


def similarities(subject: Subject, candidates: Sequence[Publication]) -> dict[int, float]:
    """Score each candidate from 0 to 1, by TF-IDF cosines to the cited records and the wording.

    Terms are weighted by their rarity among the candidates. All of those may name the disease, so
    what tells them apart is the drug, the patients and the outcome.
    """
    cited = len(subject.cited)
    records = [*subject.records, *(record_terms(each, headings=False) for each in candidates)]
    columns = number_terms([*records, subject.wording])
    counts = log_counts([*records, subject.wording], columns)
    vocabulary = packaged_vocabulary()
    expected = _PRIOR_RECORDS * np.exp(-vocabulary.idf[vocabulary.rows_of(list(columns))])
    frequency = np.bincount(counts.indices, minlength=len(columns)) + expected
    rows = unit_rows(counts, 1 + np.log((len(records) + _PRIOR_RECORDS + 1) / (frequency + 1)))

    known, unknown = rows[:cited], rows[cited:-1]
    cosines = unknown @ rows[[-1]].toarray()[0]
    if cited and candidates:
        centre = known.sum(axis=0)
        to_centre = unknown @ centre / (np.linalg.norm(centre) or 1)
        to_nearest = largest_products(unknown, known, _NEAREST).mean(axis=1)
        to_cited = (1 - NEAREST_SHARE) * to_centre + NEAREST_SHARE * to_nearest
        share = _WORDING_SHARE if subject.wording else 0
        cosines = (1 - share) * to_cited + share * cosines
    return dict(zip((each.pmid for each in candidates), cosines.tolist(), strict=True))


def rank(
    studies: Sequence[Appraisal],
    similarity: Mapping[int, float],
    cited: Sequence[Appraisal],
    updates: Mapping[int, int],
) -> list[RankedStudy]:
    """Rank studies, best first. Newer versions of cited reviews lead; what cannot count is last."""
    ranked, known = [], CitedStudies(cited)
    for study, found in zip(studies, merits(studies, cited), strict=True):
        outdated = known.supersede(study)
        if study.pmid in updates:
            worth = 1.0
        elif outdated or study.level is None:
            worth = 0.0
        else:
            worth = min(score(similarity[study.pmid], found, WEIGHTS), _BEST_OTHER)
        ranked.append(
            RankedStudy(study, worth, updates.get(study.pmid), outdated, known.same_trial_as(study))
        )
    return sorted(ranked, key=_sort_key, reverse=True)


def _sort_key(ranked: RankedStudy) -> tuple[float, bool, int, int]:
    study = ranked.study
    return (
        ranked.score,
        study.level is not None and not ranked.outdated,
        study.year or 0,
        study.pmid,
    )


def merits(studies: Sequence[Appraisal], cited: Sequence[Appraisal]) -> list[Merits]:
    """Rate each study's level and size, and how far it shares the cited design and outcomes."""
    count = len(cited) or 1
    designs = Counter(each.design for each in cited)
    outcomes = Counter(each.outcome_type for each in cited)
    return [
        Merits(
            level=(3 - (study.level or 3)) / 2,
            size=math.log1p(min(study.sample_size or 0, _LARGE_SAMPLE)) / math.log1p(_LARGE_SAMPLE),
            same_design=designs[study.design] / count,
            same_outcomes=outcomes[study.outcome_type] / count,
        )
        for study in studies
    ]


def score(like: float, found: Merits, weights: Merits) -> float:
    """Combine similarity and merits, from 0 to 1. A great trial of something else stays low."""
    gain = sum(weight * merit for weight, merit in zip(weights, found, strict=True))
    return like * (1 + gain) / (1 + sum(weights))
