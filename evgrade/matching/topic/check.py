"""An item's wording against its studies. The outcome is a flag, and never part of a grade."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, Heterogeneity, QuestionType
from evgrade.matching.topic.opposition import StudyText, opposed
from evgrade.matching.topic.relevance import is_about
from evgrade.matching.topic.stance import Stance, is_hedged, stance
from evgrade.matching.words.terms import METHOD_TERMS
from evgrade.matching.words.text_vectors import TextVector, text_vector, wording_terms
from evgrade.scales.sort.rules import Verdict


class WordingCheck(NamedTuple):
    strays: tuple[int, ...] = ()  # the PMIDs off topic, if all the deciding studies are
    opposed: bool = False


def check_wording(
    question: str | None,
    recommendation: str | None,
    verdict: Verdict,
    texts: Mapping[int, StudyText],
) -> WordingCheck:
    """`texts` has each counted study, by PMID. Wording that names no subject is let be."""
    wording = _gist(question, recommendation)
    if wording.weights.keys() <= METHOD_TERMS or not verdict.deciding:
        return WordingCheck()
    deciding = [each for each in verdict.deciding if is_about(wording, texts[each.pmid].gist)]
    side = _contestable_side(recommendation, deciding) if recommendation else None
    if deciding and not side:
        return WordingCheck()

    others = verdict.counted[len(verdict.deciding) :]
    lesser = [each for each in others if is_about(wording, texts[each.pmid].gist)]
    if not deciding:
        return WordingCheck(tuple(each.pmid for each in verdict.counted if each not in lesser))
    advice = _gist(None, recommendation)
    if side is None or not advice.weights:
        return WordingCheck()
    groups = ([(each, texts[each.pmid]) for each in group] for group in (deciding, lesser))
    return WordingCheck(opposed=opposed(side, advice, *groups))


def _contestable_side(recommendation: str, deciding: Sequence[Appraisal]) -> Stance | None:
    """None unless studies of treatment could oppose it. "May help" is fair if trials conflict."""
    treats = any(each.question_type == QuestionType.TREATMENT for each in deciding)
    mixed = any(each.heterogeneity == Heterogeneity.INCONSISTENT for each in deciding)
    return _stance(recommendation) if treats and not (mixed and is_hedged(recommendation)) else None


@lru_cache(maxsize=4096)
def _gist(question: str | None, recommendation: str | None) -> TextVector:
    return text_vector(wording_terms(question, recommendation))


@lru_cache(maxsize=4096)
def _stance(recommendation: str) -> Stance | None:
    return stance(recommendation)
