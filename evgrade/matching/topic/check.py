"""An item's wording against its studies. The outcome is a flag, and never part of a grade."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from evgrade.domain.findings import QuestionType
from evgrade.matching.topic.opposition import StudyText, opposed
from evgrade.matching.topic.relevance import is_about
from evgrade.matching.topic.stance import Stance, stance
from evgrade.matching.words.gist import Gist, gist, wording_terms
from evgrade.matching.words.terms import METHOD_TERMS
from evgrade.sort.rules import Verdict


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
    treats = any(each.question_type == QuestionType.TREATMENT for each in deciding)
    side = _stance(recommendation) if recommendation and treats else None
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


@lru_cache(maxsize=4096)
def _gist(question: str | None, recommendation: str | None) -> Gist:
    return gist(wording_terms(question, recommendation))


@lru_cache(maxsize=4096)
def _stance(recommendation: str) -> Stance | None:
    return stance(recommendation)
