"""The levels of evidence of the American College of Cardiology and American Heart Association."""

from collections.abc import Iterator

from evgrade.domain.findings.appraisal import NOT_MET, Appraisal, Design
from evgrade.domain.findings.limitations import is_small
from evgrade.domain.ratings import ACC_AHA, ScaleTerms
from evgrade.scales.base import Claim
from evgrade.scales.designs import CONTROLLED, Body
from evgrade.scales.levels import Level, LevelScale

TERMS = ScaleTerms(
    ACC_AHA,
    "ACC/AHA",
    "level",
    {
        "A": "High-quality evidence from more than one randomised trial",
        "B-R": "Moderate-quality evidence from randomised trials",
        "B-NR": "Moderate-quality evidence from non-randomised studies",
        "C-LD": "Limited data",
        "C-EO": "Expert opinion",
    },
)
_A = "Level A needs more than one high-quality randomised trial, or a meta-analysis of such trials"
_B_R = "Level B-R needs a randomised trial or a meta-analysis of trials"
_B = "Levels B-R and B-NR need a well-run trial or non-randomised study"
_C_LD = "Level C-LD needs a study of people"


def level(body: Body) -> Level:
    trials = list(filter(_is_sound, body.trials))
    if reviews := list(filter(_is_sound, body.trial_reviews)):
        return Level("A", f"{_A}; {body.cited(reviews, 'review')}")
    if len(trials) > 1:
        return Level("A", f"{_A}; {body.cited(trials, 'trial')}")
    if body.trial_reviews:
        limited = body.listed(body.trial_reviews)
        return Level("B-R", f"{_A}; the trials are small, weak or in conflict in {limited}")
    if trials:
        sound = "trial" if trials == body.trials else "trial without clear limitations"
        return Level("B-R", f"{_A}; {body.cited(trials, sound)}")
    if studies := list(filter(_is_sound, body.other_reviews + body.non_randomised)):
        return Level("B-NR", f"{_B_R}; the best evidence cited is {body.listed(studies)}")
    others = body.other_reviews + body.non_randomised + body.of(Design.CASE_REPORT)
    if limited_studies := body.trials + others:
        return Level("C-LD", f"{_B}; size or methods limit {body.listed(limited_studies)}")
    return Level("C-EO", f"{_C_LD}; none is cited, only {body.listed(body.studies)}")


def alternatives(body: Body) -> Iterator[Level]:
    if body.trial_reviews or body.trials[1:] or body.reports_of_several_trials:
        yield Level("A", "the full texts show several trials of high quality")
    if body.reviews_that_may_hold_trials:
        yield Level("A", "the review includes several randomised trials of high quality")
    if body.trials and (body.of(*CONTROLLED) or body.other_reviews):
        yield Level("A", "high-quality registries bear the trial out")
    if body.trials or body.trial_reviews:
        yield Level("B-R", "the full text shows a trial of moderate quality")
    elif body.other_reviews or body.non_randomised:
        yield Level("B-NR", "the full text shows a well-run study")
    elif body.of(Design.OTHER):
        yield Level("C-LD", "the study of unclear design is one of people")
    if not body.trial_reviews and len(body.trials) < 2 and level(body).value != "C-EO":
        yield Level("C-LD", "the full text shows flaws")


def _is_sound(study: Appraisal) -> bool:
    """Whether the abstract shows no limitation. An open trial may be sound."""
    return not (
        is_small(study)
        or NOT_MET in (study.concealment, study.intention_to_treat, study.attrition)
        or study.review_quality == "poor"
        or study.heterogeneity == "inconsistent"
    )


_BEFORE_2015 = "The claim {} is of the scale before 2015, and is audited as {}, the least it means."
SCALE = LevelScale(
    TERMS,
    level,
    alternatives,
    {old: Claim(new, _BEFORE_2015.format(old, new)) for old, new in (("B", "B-NR"), ("C", "C-EO"))},
)
