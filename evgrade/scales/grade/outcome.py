"""Choosing the outcome that GRADE's certainty is shown for, and the evidence on it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from evgrade.domain.findings.appraisal import Appraisal, Design
from evgrade.domain.ratings import ReportedResult
from evgrade.scales.designs import Body

_WORD = re.compile(r"[^\W\d_]{3,}")
_PRIMARY = re.compile(r"\b(?:primary|main) (?:\w+ )?(?:outcome|end ?point)", re.IGNORECASE)
_FIGURES = re.compile(r"\bCI\b|[0-9]\.[0-9]")
# Words of any result or any recommendation, which name no outcome. Five letters of each count.
_GENERAL = """the and for with without that this than from was were are has have had not may might
    can could should would will does did there their who which when also both but all any compared
    versus between group placebo control treatment treated therapy intervention patient participant
    people person women men adult children trial study studies evidence certainty quality high low
    very moderate risk rate ratio odds relative mean difference effect effective result reduce
    reduction increase decrease lower higher improve prevent probably likely little uncertain
    slightly significant found showed reported associated number more fewer less use used using
    recommend offer give consider outcome primary cause year month week day after before during
    whether make made lead incidence receive"""
_SYNONYMS = {"morta": "death", "died": "death", "dying": "death", "survi": "death"}


def _stems(text: str | None) -> set[str]:
    stems = (word.rstrip("s")[:5] for word in _WORD.findall((text or "").lower()))
    return {_SYNONYMS.get(stem, stem) for stem in stems}


_GENERAL_STEMS = _stems(_GENERAL)


class OutcomeEvidence(NamedTuple):
    """The studies that speak to one outcome, and the result that stands for them."""

    studies: Sequence[Appraisal]  # one review, or primary studies of one kind, the largest first
    result: ReportedResult
    randomised: bool | None  # None: a review that does not say, or of mixed designs
    also_stated: Sequence[str] = ()  # other certainties that the claim may be about
    supplemented: bool = False  # other cited studies could add to it

    @property
    def lead(self) -> Appraisal:
        return self.studies[0]

    @property
    def is_review(self) -> bool:
        return self.lead.design == Design.SYSTEMATIC_REVIEW


def choose_outcome(body: Body) -> OutcomeEvidence | None:
    """Pick the review's result that the wording is about, or else the best studies' main one."""
    reviews = [each for each in body.of(Design.SYSTEMATIC_REVIEW) if each.study_count != 0]
    found = [(each, *_result_of(each, body)) for each in reviews]
    on_trials = [each.pmid for each in body.trial_reviews + body.trials]
    # Trials outrank a review of other studies, unless that rates the evidence itself.
    if usable := [f for f in found if f[1].certainty or f[0].pmid in on_trials or not body.trials]:
        review, result, named = max(
            usable,
            key=lambda f: (f[2], bool(f[1].certainty), f[0].pmid in on_trials, f[0].year or 0),
        )
        others = [other for _, other, its_named in found if its_named == named]
        if not named:
            others += [each for one in reviews for each in body.evidence.reported.get(one.pmid, ())]
        later = [each for each in body.of(Design.RCT) if (each.year or 0) >= (review.year or 0)]
        return OutcomeEvidence(
            [review],
            result,
            {"rct": True, "trials": True, "observational": False}.get(review.reviewed_design or ""),
            [each.certainty for each in others if each.certainty],
            bool(later) or (len(reviews) > 1 and not result.certainty),
        )
    if not (studies := body.trials or body.non_randomised or body.of(Design.CASE_REPORT)):
        return None
    studies = sorted(studies, key=lambda each: -(each.sample_size or 0))
    sizes = [each.sample_size or 0 for each in studies]
    result = _main_result(studies[0])._replace(
        studies=len(studies), participants=sum(sizes) if all(sizes) else None
    )
    return OutcomeEvidence(
        studies, result, bool(body.trials), (), len(studies) > 1 or bool(reviews)
    )


def _result_of(review: Appraisal, body: Body) -> tuple[ReportedResult, bool]:
    """Give a review's result for the wording's outcome or else its main one.

    It also says whether the certainty is settled: that is, no other that is stated can be meant.
    """
    main = _main_result(review)
    if review.by_person("certainty"):
        certainty = review.certainty and review.certainty.replace("_", " ")
        return main._replace(certainty=certainty), True
    subject = _stems(f"{review.intervention} {review.comparator}") | _GENERAL_STEMS
    results = _joined_up(body.evidence.reported.get(review.pmid, ()), subject)
    # A word of the population, such as "stroke", may name an outcome too, but says less.
    wanted = _stems(body.evidence.wording) - subject
    named = _best_match(results, wanted - _stems(review.population), subject)
    rated = [each for each in results if each.certainty]
    overall = [each for each in rated if not each.outcome and not _FIGURES.search(each.sentence)]
    specific = [each for each in rated if each not in overall]
    chosen = (
        named
        or _best_match(results, wanted, subject, whole=True)
        or next((each for each in specific if _PRIMARY.search(each.clause)), None)
        or _best_match(specific, _stems(review.main_outcome) - subject, subject, whole=True)
        or next(iter(specific), None)
        or (main if main.effect else next((each for each in results if each.effect), main))
    )
    settled = bool(named)
    if not chosen.certainty and overall:  # a rating of the evidence as a whole covers it
        chosen = chosen._replace(sentence=overall[0].sentence, certainty=overall[0].certainty)
        settled = False
    if not (chosen.studies or chosen.participants):
        chosen = chosen._replace(
            studies=main.studies, participants=main.participants, is_total=main.is_total
        )
    return chosen, settled


def _joined_up(results: Sequence[ReportedResult], subject: set[str]) -> list[ReportedResult]:
    """Drop names that are no outcome's, and give an effect the rating that is stated apart."""
    results = [r if _stems(r.outcome) - subject else r._replace(outcome=None) for r in results]
    apart = {
        frozenset(_stems(each.outcome) - subject): each
        for each in reversed(results)
        if each.certainty and each.outcome and not each.effect
    }
    return [
        each._replace(sentence=rating.sentence, certainty=rating.certainty)
        if not each.certainty and (rating := apart.get(frozenset(_stems(each.outcome) - subject)))
        else each
        for each in results
    ]


def _best_match(
    results: Sequence[ReportedResult], wanted: set[str], subject: set[str], *, whole: bool = False
) -> ReportedResult | None:
    """Find the result whose outcome has most of the wanted words; with `whole`, no others."""

    def fit(result: ReportedResult) -> tuple[float, bool]:
        outcome, clause = _stems(result.outcome) - subject, _stems(result.clause) - subject
        share = len(outcome & wanted) / max(len(outcome), 1)
        if whole:
            return float(share == 1), bool(result.certainty)
        in_clause = len(clause & wanted) / max(len(clause), 1)
        return (share + in_clause) * (max(share, in_clause) >= 1 / 3), bool(result.certainty)

    best = max(results, key=fit, default=None)
    return best if best and fit(best)[0] else None


def _main_result(study: Appraisal) -> ReportedResult:
    effect = study.effect
    return ReportedResult(
        "",
        "",
        effect=effect and replace(effect, outcome=None),
        outcome=(effect and effect.outcome) or study.main_outcome,
        studies=study.study_count,
        participants=study.sample_size,
        i_squared=study.i_squared,
        is_total=(study.study_count or 0) > 1,
    )
