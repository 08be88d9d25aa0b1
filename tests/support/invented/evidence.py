"""Invented records, and evidence files that cite them."""

import random

from tests.support.commands import write
from tests.support.invented.records import invented

FIRST = 900_000_001
_KINDS = ("rct", "systematic_review", "cohort", "case_report", "narrative_review")


def records(count, first=FIRST):
    return [invented(first + n, _KINDS[n % len(_KINDS)]) for n in range(count)]


def evidence_file(name, items, cited):
    chance = random.Random(0)
    pmids = [str(record.pmid) for record in cited]
    lines = (f"{n:05} {' '.join(chance.sample(pmids, chance.randint(1, 3)))}" for n in range(items))
    return write(name, "\n".join(lines))


def teachable(count, first=FIRST, shuffled=False):
    """Records, and labels in a house style that the starter does not know: weak is strong."""
    style = {"case_report": "A", "systematic_review": "B", "rct": "C"}
    kinds = [list(style)[n % 3] for n in range(count)]
    grades = [style[kind] for kind in kinds]
    if shuffled:
        random.Random(1).shuffle(grades)
    lines = "".join(f"item-{first + n} {grade} {first + n}\n" for n, grade in enumerate(grades))
    return [invented(first + n, kind) for n, kind in enumerate(kinds)], lines


def outcomes(results):
    """What must not depend on how a job was run."""
    return [(r["id"], r["status"], r["grade"], r["probabilities"], r["reason"]) for r in results]
