"""Invented labelled items whose grade follows from their studies' design, so it can be learnt."""

import random
from functools import cache

from evgrade.graders.base import Example
from evgrade.graders.studies import analyse
from tests.support.invented.records import invented

KINDS_BY_GRADE = (("systematic_review", "rct"), ("cohort",), ("case_report", "narrative_review"))


def invented_examples(n, feature_sets, seed=0):
    """Grades come in turn, and each two items share a group. Other seeds share no PMID or group."""
    return list(_examples(n, tuple(feature_sets), seed))


@cache
def _examples(n, feature_sets, seed):
    rng = random.Random(seed)
    pmids = iter(range(910_000_001 + 100_000 * seed, 10**9))
    cited = [
        [invented(next(pmids), rng.choice(KINDS_BY_GRADE[i % 3])) for _ in range(rng.randint(1, 3))]
        for i in range(n)
    ]
    studies = iter(analyse([publication for item in cited for publication in item], feature_sets))
    return tuple(
        Example(f"{seed}-{i}", tuple(next(studies) for _ in item), i % 3, f"{seed}-{i // 2}")
        for i, item in enumerate(cited)
    )
