"""Sets the cut-off below which a study does not bear a claim out."""

import numpy as np

from evgrade.readers.builtin.claims.checker import Checker
from evgrade.readers.builtin.claims.training.corpus import CALIBRATION_FOLD, Corpus

FALSE_ALARMS = 0.06


def choose_cut_off(checker: Checker, corpus: Corpus) -> float:
    """The highest that flags so few true claims, be they model-written or a journal's."""

    def belief(claim: str, pmid: int) -> float:
        return checker.score(claim, corpus.studies[pmid]).belief

    written = [belief(e.true, e.pmid) for e in corpus.written if e.fold == CALIBRATION_FOLD]
    published = [
        max(belief(each.claim, citation.pmid) for citation in each.citations)
        for each in corpus.published
        if each.fold == CALIBRATION_FOLD and each.verdict == "supported"
    ]
    return round(min(float(np.quantile(each, FALSE_ALARMS)) for each in (written, published)), 3)
