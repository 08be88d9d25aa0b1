"""The levels of evidence of the European Society of Cardiology."""

from collections.abc import Iterator

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.domain.findings.limitations import is_small
from evgrade.domain.ratings import ESC, ScaleTerms
from evgrade.scales.base import Claim
from evgrade.scales.designs import Body, is_retrospective
from evgrade.scales.levels import Level, LevelScale

TERMS = ScaleTerms(
    ESC,
    "ESC",
    "level",
    {
        "A": "Several randomised trials, or meta-analyses",
        "B": "One randomised trial, or large non-randomised studies",
        "C": "Consensus, small or retrospective studies, or registries",
    },
)
# ESC gives no number for "large". Between these two, either level can be defended.
LARGE, PERHAPS_LARGE = 1000, 200
_A = "Level A needs several randomised trials or a meta-analysis"
_B = "Level B needs one randomised trial or large non-randomised studies"


def level(body: Body) -> Level:
    meta_analyses = [each for each in body.reviews_that_may_hold_trials if each.meta_analysis]
    if reviews := body.trial_reviews or meta_analyses:
        return Level("A", f"{_A}; {body.cited(reviews, 'review')}")
    if body.trials:
        return Level("A" if body.trials[1:] else "B", f"{_A}; {body.cited(body.trials, 'trial')}")
    if large := body.other_reviews + list(filter(_is_large, body.non_randomised)):
        return Level("B", f"{_B}; no trial is cited, so it rests on {body.listed(large)}")
    return Level("C", f"{_B}; neither is cited, only {body.listed(body.studies)}")


def alternatives(body: Body) -> Iterator[Level]:
    if body.reviews_that_may_hold_trials:
        yield Level("A", "the review includes several randomised trials")
    if any(each.meta_analysis for each in body.other_reviews):
        yield Level("A", "a meta-analysis of non-randomised studies counts")
    if body.reports_of_several_trials:
        yield Level("A", "the report covers several trials, as its registry numbers suggest")
    if any((each.sample_size or LARGE) >= PERHAPS_LARGE for each in body.non_randomised):
        yield Level("B", "a non-randomised study counts as large and sound")
    if not body.trial_reviews:
        if body.other_reviews:
            yield Level("B", "the review includes no trials")
        if all(map(is_small, body.trials)):
            yield Level("C", "the studies count as small, or as registries")


def _is_large(study: Appraisal) -> bool:
    return (study.sample_size or 0) >= LARGE and not is_retrospective(study)


_REVISED = "The claim {} is audited as B: an abstract cannot tell B1 from B2."
SCALE = LevelScale(
    TERMS, level, alternatives, {each: Claim("B", _REVISED.format(each)) for each in ("B1", "B2")}
)
