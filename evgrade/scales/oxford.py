"""The Oxford Centre for Evidence-Based Medicine's levels of 2011, for questions of treatment."""

from collections.abc import Iterator

from evgrade.domain.findings.appraisal import RATIOS, Appraisal, Design, QuestionType
from evgrade.domain.findings.limitations import CLINICAL_STUDIES
from evgrade.domain.ratings import OXFORD, ScaleTerms
from evgrade.scales.base import Claim
from evgrade.scales.designs import CONTROLLED, Body
from evgrade.scales.levels import Level, LevelScale

TERMS = ScaleTerms(
    OXFORD,
    "Oxford",
    "level",
    {
        "1": "A systematic review of randomised trials",
        "2": "A randomised trial",
        "3": "A controlled cohort study",
        "4": "A case series or a case-control study",
        "5": "Reasoning from mechanism, or opinion",
    },
)
DRAMATIC_RATIO = 5
_NEEDS = {
    "1": "Level 1 needs a systematic review of randomised trials",
    "2": "Level 2 needs a randomised trial",
    "3": "Level 3 needs a controlled cohort study",
    "4": "Level 4 needs a case series or a case-control study",
}
_OF_2009 = {"1A": "1", "1B": "2", "1C": "4", "2A": "3", "2B": "3", "2C": "4", "3A": "4", "3B": "4"}
_ROMAN = ("I", "II", "III", "IV", "V")


def level(body: Body) -> Level:
    clinical = body.of(*CLINICAL_STUDIES)
    if clinical and all(map(_asks_another_question, clinical)):
        questions = " and ".join(sorted({each.question_type for each in clinical}))
        return Level(None, f"the studies are about {questions}, and only treatment is covered")
    if body.trial_reviews:
        return Level("1", f"{_NEEDS['1']}; {body.cited(body.trial_reviews, 'review')}")
    if body.trials:
        return Level("2", f"{_NEEDS['1']}; {body.cited(body.trials, 'trial')}")
    if cohorts := body.other_reviews + body.of(*CONTROLLED):
        return Level("3", f"{_NEEDS['2']}; the best evidence cited is {body.listed(cohorts)}")
    if series := body.non_randomised + body.of(Design.CASE_REPORT):
        return Level("4", f"{_NEEDS['3']}; the best evidence cited is {body.listed(series)}")
    return Level("5", f"{_NEEDS['4']}; none is cited, only {body.listed(body.studies)}")


def alternatives(body: Body) -> Iterator[Level]:
    if body.reviews_that_may_hold_trials:
        yield Level("1", "the review includes randomised trials")
    if any(map(_asks_another_question, body.of(*CLINICAL_STUDIES))):
        yield Level("1", "the question is one of diagnosis or prognosis, which are not covered")
    if any(map(_has_dramatic_effect, body.other_reviews + body.non_randomised)):
        yield Level("2", f"an effect of {DRAMATIC_RATIO}-fold or more counts as dramatic")
    if body.of(Design.OTHER):
        yield Level("4", "the study of unclear design is a case series")
    if (value := level(body).value) in ("1", "2", "3"):
        yield Level(str(int(value or 0) + 1), "it is graded down for quality or imprecision")


def _asks_another_question(study: Appraisal) -> bool:
    randomised = study.design == Design.RCT or study.reviewed_design == "rct"
    return study.question_type != QuestionType.TREATMENT and not randomised


def _has_dramatic_effect(study: Appraisal) -> bool:
    if not study.effect or study.effect.measure not in RATIOS or study.effect.includes_no_effect:
        return False
    return not 1 / DRAMATIC_RATIO < study.effect.estimate < DRAMATIC_RATIO


def _spellings() -> Iterator[tuple[str, Claim]]:
    for number, numeral in enumerate(_ROMAN, 1):
        yield numeral, Claim(str(number))
    for old, new in _OF_2009.items():
        claim = Claim(new, f"The claim {old.lower()} is of 2009, and is audited as {new} of 2011.")
        yield old, claim
        yield _ROMAN[int(old[0]) - 1] + old[1], claim


SCALE = LevelScale(TERMS, level, alternatives, dict(_spellings()))
