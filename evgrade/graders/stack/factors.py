"""A stack's traits in a clinician's words, grouped into the factors that drivers name.

A factor's effect is what its traits add to the scores, against evidence that lacks them. Factors
that share traits exclude each other, so that every trait is counted once.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evgrade.graders.stack.statements import STATEMENTS
from evgrade.learning.calibration import Array

# Each trait's value in the items: for a study trait, its mean over the item's studies,
# and under "best ..." its maximum.
Values = Mapping[str, Array]


class Factor(NamedTuple):
    """A group of traits that a driver names as one."""

    text: str
    traits: tuple[str, ...] = ()
    applies: Callable[[Values], Array] | None = None  # to which items; by default to all


def _in_all_or_some(text: str, trait: str) -> tuple[Factor, Factor]:
    """Make two factors of one trait: found in all of an item's studies, or only in some."""
    return (
        Factor(text, (trait,), lambda values: values[trait] == 1),
        Factor(f"{text} in some studies", (trait,), lambda values: values[trait] < 1),
    )


def _all_small(values: Values) -> Array:
    """Mark the items in which no study has over 100 participants."""
    return (values["size"] < 0) & (values["best size"] <= 0)


_BEST_DESIGNS = ("review", "rct", "review or rct")
_SIZES = ("size", "size stated", "rct size", "review size")
_LEVELS = ("level 1", "level 3", "rules say A", "rules say C")

FINDINGS = (
    Factor("systematic-review evidence", _BEST_DESIGNS, lambda v: v["rct"] == 0),
    Factor(
        "randomised-trial evidence",
        _BEST_DESIGNS,
        lambda v: (v["rct"] > 0) & (v["review"] == 0),
    ),
    Factor(
        "systematic-review plus randomised-trial evidence",
        _BEST_DESIGNS,
        lambda v: (v["rct"] > 0) & (v["review"] > 0),
    ),
    Factor("evidence from non-randomised trials", ("other trial",)),
    Factor("observational evidence", ("observational", "cohort")),
    Factor("case reports or series among the citations", ("case report",)),
    Factor(
        "guidelines, narrative reviews or opinion among the citations", ("guideline", "opinion")
    ),
    Factor("animal or laboratory work among the citations", ("bench",)),
    Factor("the small number of participants", _SIZES, _all_small),
    Factor("the number of participants", _SIZES, lambda v: ~_all_small(v)),
    *_in_all_or_some("patient-oriented outcomes", "patient-oriented"),
    *_in_all_or_some("disease-oriented outcomes", "disease-oriented"),
    Factor("few participants with disease-oriented outcomes", ("small surrogate studies",)),
    *_in_all_or_some("follow-up of six months or more", "long follow-up"),
    Factor("a question of diagnosis", ("diagnosis",)),
    Factor("a question of prognosis", ("prognosis",)),
    Factor("the direction of the findings", ("benefit", "no difference")),
    Factor("what is reported of blinding, concealment, analysis and drop-outs", ("criteria",)),
    *_in_all_or_some("double blinding", "double-blind"),
    *_in_all_or_some("placebo control", "placebo"),
    *_in_all_or_some("multicentre recruitment", "multicentre"),
    *_in_all_or_some("a prospective design", "prospective"),
    *_in_all_or_some("a retrospective design", "retrospective"),
    Factor("a reference standard or a validated rule", ("reference standard",)),
    Factor("the number of studies reviewed", ("studies reviewed",)),
    Factor("a review limited to randomised trials", ("review of trials",)),
    Factor("a review that found no studies", ("empty review",)),
    Factor("a review with consistent results", ("review consistent",)),
    Factor("a review with inconsistent results", ("review inconsistent",)),
    Factor("a review that calls its evidence weak", ("review of poor studies",)),
    Factor("a meta-analysis", ("meta-analysis",)),
    Factor("a Cochrane review", ("cochrane",)),
    Factor("findings that agree", ("consistent",)),
    Factor("findings that conflict", ("inconsistent",)),
    Factor("the number of studies cited", ("single study", "studies")),
    Factor("several level 1 studies", ("several good studies",)),
    Factor("the studies' SORT levels", _LEVELS),
    *(Factor(statement.text, (name,)) for name, statement in STATEMENTS.items()),
)
WORDING = Factor("the abstracts' overall wording (no nameable finding)")
TYPICAL_OF_B = Factor("findings that are typical of grade B")  # favours neither A nor C
BASE_MODEL = Factor("the base model's own score (no nameable finding)")
FLOOR = Factor("SORT's floor: no A on level 3 evidence alone")
SET_LEVEL = Factor("the level that a person set")
FACTORS = (*FINDINGS, TYPICAL_OF_B, WORDING, BASE_MODEL, FLOOR, SET_LEVEL)
TEXTS = tuple(factor.text for factor in FACTORS)
# A reason gives only causes that are read reliably, and that a reader can check at a glance.
_CAUSES = {
    "systematic-review evidence": "a systematic review",
    "randomised-trial evidence": "a randomised trial",
    "systematic-review plus randomised-trial evidence": "a systematic review and a trial",
    "observational evidence": "observational studies",
    "guidelines, narrative reviews or opinion among the citations": "expert opinion is cited",
    "animal or laboratory work among the citations": "animal or laboratory work is cited",
    "the small number of participants": "few participants",
    "few participants with disease-oriented outcomes": "few participants",
    "the number of studies reviewed": "the number of studies reviewed",
    "double blinding": "double blinding",
    "placebo control": "placebo control",
    "multicentre recruitment": "multicentre recruitment",
    "a review that found no studies": "a review that found no studies",
    "a review with inconsistent results": "a review whose studies vary",
    "a review that calls its evidence weak": "a review that reports weaknesses",
    "a meta-analysis": "a meta-analysis",
    "a Cochrane review": "a Cochrane review",
    "the number of studies cited": "the number of studies cited",
}
CAUSES = tuple(map(_CAUSES.get, TEXTS))


class Attribution:
    """Shares the appraisal member's scores out among FINDINGS.

    `weights` has a row for each of `columns`; `by_design` names the terms that are weighed already.
    """

    def __init__(self, columns: Sequence[str], weights: Array, by_design: Sequence[str]) -> None:
        self._columns = {name: columns.index(name) for name in columns}
        self._columns |= {f"best {name}": at for at, name in enumerate(columns)}
        names = (*columns, *by_design)
        belongs = np.array([[name in factor.traits for factor in FINDINGS] for name in names])
        weights = np.vstack([weights, np.tile([1.0, 0.0], (len(by_design), 1))])
        self._weights = belongs[:, :, None] * weights[:, None, :]

    def logits(self, traits: Array, strengths: Array, slopes: Array) -> Array:
        """Compute what each finding adds to each item's logits, as (items, FINDINGS, grades).

        `strengths` has the terms by design, and `slopes` turns scores into logits.
        """
        weights = np.tensordot(self._weights, slopes, axes=1)
        shares = np.tensordot(weights, np.hstack([traits, strengths]), axes=(0, 1))
        values = {name: traits[:, column] for name, column in self._columns.items()}
        for at, factor in enumerate(FINDINGS):
            if factor.applies:
                shares[at] = np.where(factor.applies(values), shares[at], 0)
        return shares.transpose(2, 0, 1)
