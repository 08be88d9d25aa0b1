"""What abstracts commonly state, as named traits that are read off their stored stems.

These are the parts of the wording that can be given a name. A saved stack lists the statements
that it reads, so add and never change.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from evgrade.graders.base import Counts
from evgrade.graders.features.counts import count_ngrams, find_terms
from evgrade.graders.features.sets import split_stems
from evgrade.learning.calibration import Array

FEATURE_SET = "stems@1"


class Statement(NamedTuple):
    """Something that an abstract may say, and the phrases by which it is recognised."""

    text: str  # as a driver names it
    sign: int  # +1 if it can only strengthen evidence, -1 if it can only weaken it, else 0
    phrases: str  # of one or two words each
    closing: bool = False  # whether only the abstract's last sentences count


STATEMENTS = {
    "intervals": Statement("results with confidence intervals", 1, "ci, confidence interval"),
    "pooling": Statement("pooled results", 1, "pooled, pooling, meta analysis, random effects"),
    "number needed": Statement("a number needed to treat", 1, "number needed, nnt"),
    "placebo named": Statement("mention of a placebo or sham", 1, "placebo, sham"),
    "events": Statement(
        "mention of deaths or major clinical events",
        1,
        "death, deaths, mortality, myocardial infarction, stroke, survival, fracture",
    ),
    "symptoms": Statement("mention of symptoms or quality of life", 1, "symptoms, pain, of life"),
    "primary care": Statement(
        "a primary-care or community setting",
        1,
        "primary care, general practice, family practice, population based, community based",
    ),
    "literature": Statement(
        "mention of a literature search", 1, "evidence based, medline, literature"
    ),
    "measurements": Statement(
        "mention of laboratory or physiological measures",
        -1,
        "cholesterol, mineral density, bone density, mmol, mg dl, serum, plasma, mm hg, kg",
    ),
    "small studies": Statement(
        "mention of small or preliminary studies",
        -1,
        "small sample, small number, small trials, small studies, were small, pilot, "
        "preliminary, one trial",
    ),
    "advice": Statement(
        "mention of recommendations or consensus",
        -1,
        "should be, recommend, consensus, panel, expert, guideline",
    ),
    "insufficient": Statement(
        "a conclusion that the evidence is insufficient",
        -1,
        "insufficient, inconclusive, unclear, uncertain, little evidence, limited evidence, "
        "not enough, lack of",
        closing=True,
    ),
    "more research": Statement(
        "a call for more research",
        -1,
        "further research, further studies, further trials, more research, future research, "
        "are needed, is needed",
        closing=True,
    ),
    "hedging": Statement(
        "a tentative conclusion", -1, "may, might, could, suggest, appear, seems", closing=True
    ),
    "drugs": Statement(
        "mention of drugs or doses",
        0,
        "mg, dose, doses, drug, drugs, once daily, twice daily, inhibitor, agonist",
    ),
    "lifestyle": Statement(
        "mention of diet, training or counselling",
        0,
        "diet, diets, dietary, training, programme, counselling, education, behavioural",
    ),
    "crossover": Statement("a crossover design", 0, "crossover, cross over"),
}


def find_statements(vectors: Sequence[Counts], names: Sequence[str]) -> Array:
    """Mark which of the named statements each abstract makes, as (abstracts, names)."""
    wanted = np.unique(np.concatenate([_term_keys(name) for name in STATEMENTS]))
    rows, columns, _ = find_terms(vectors, wanted)
    keys = wanted[columns]
    found = np.zeros((len(vectors), len(names)))
    for column, name in enumerate(names):
        found[rows[np.isin(keys, _term_keys(name))], column] = 1
    return found


@cache
def _term_keys(name: str) -> Array:
    """Hash a statement's phrases as the feature set does."""
    statement, keys = STATEMENTS[name], []
    for phrase in statement.phrases.split(", "):
        stems = split_stems(phrase)
        fields = [[], stems] if statement.closing else [stems]
        shorter = count_ngrams(fields, len(stems) - 1).keys
        keys.append(np.setdiff1d(count_ngrams(fields, len(stems)).keys, shorter))
    return np.concatenate(keys)
