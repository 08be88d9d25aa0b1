"""The rules, modelled on SORT, that grade a body of evidence from its studies' appraisals."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evgrade.domain.findings.appraisal import (
    DIRECTIONS,
    Appraisal,
    Design,
    Heterogeneity,
    QuestionType,
)
from evgrade.domain.findings.limitations import LARGE_TRIAL
from evgrade.domain.same_study import (
    further_reports,
    reviews_of_same_trials,
    superseded,
    trial_or_review,
)

AGREEING_SHARE = 0.75
_TREATMENT = QuestionType.TREATMENT
_REVIEW = Design.SYSTEMATIC_REVIEW
_RANKS = {design: rank for rank, design in enumerate(Design)}


class Verdict(NamedTuple):
    """What SORT's rules make of a body of evidence."""

    grade: str | None  # None: there is no usable evidence
    best_level: int | None
    consistency: str  # of the deciding studies: "consistent", "inconsistent" or "unknown"
    deciding: tuple[Appraisal, ...]  # the counted studies of the best level, the best first
    counted: tuple[Appraisal, ...]  # all that are usable and not set aside
    level_counts: tuple[int, int, int]
    set_aside: Mapping[int, str]  # by PMID: "same trial as 12", "updated by 56"

    @property
    def value(self) -> str | None:
        return self.grade

    @property
    def levels_set_by_person(self) -> bool:
        """Whether a person set the level of every deciding study."""
        for study in self.deciding:
            if not study.by_person("level"):
                return False
        return bool(self.deciding)


def assess(appraisals: Iterable[Appraisal]) -> Verdict:
    """Grade a body of evidence. The best evidence decides, not the average."""
    usable = {study.pmid: study for study in appraisals if study.level is not None}
    if not usable:
        return Verdict(None, None, "unknown", (), (), (0, 0, 0), {})
    counted = tuple(sorted(usable.values(), key=_best_first))
    set_aside: dict[int, str] = {}
    if [s for s in counted if s.updates or s.updated_by or s.review_id]:
        set_aside = {old: f"updated by {new}" for old, new in superseded(usable.values()).items()}
    if len(registered := [s for s in counted if s.registry_ids and s.pmid not in set_aside]) > 1:
        for pmid, first in further_reports(registered).items():
            set_aside[pmid] = f"same {trial_or_review(usable[pmid])} as {first}"
    if len(reviews := [s for s in counted if s.design == _REVIEW and s.pmid not in set_aside]) > 1:
        for pmid, first in reviews_of_same_trials(reviews).items():
            set_aside[pmid] = f"same trials as {first}"
    if set_aside:
        counted = tuple(study for study in counted if study.pmid not in set_aside)

    levels = [study.level for study in counted]
    deciding = counted[: levels.count(levels[0])]
    consistency = consistency_of(deciding)
    grade = _grade(deciding, consistency)
    level_counts = (levels.count(1), levels.count(2), levels.count(3))
    return Verdict(grade, levels[0], consistency, deciding, counted, level_counts, set_aside)


def _grade(deciding: Sequence[Appraisal], consistency: str) -> str:
    """Choose the letter from the deciding studies' level, number and consistency."""
    best = deciding[0]
    if best.level == 3:
        return "C"
    if best.level == 2 or consistency == "inconsistent":
        return "B"
    if len(deciding) > 1 or best.design == "systematic_review" or best.validated_rule:
        return "A"
    # For one good trial alone, SORT's flowchart says B and its first example says A.
    return "A" if best.design == "rct" and (best.sample_size or 0) >= LARGE_TRIAL else "B"


def consistency_of(studies: Sequence[Appraisal]) -> str:
    """Say whether studies' findings are "consistent", "inconsistent" or "unknown"."""
    if len(studies) == 1:
        return studies[0].heterogeneity or "unknown"
    compared = studies_to_compare(studies)
    reported = [study.heterogeneity for study in compared]
    directions = list(filter(None, map(comparable_direction, compared)))
    if reported.count(Heterogeneity.INCONSISTENT) > (1 - AGREEING_SHARE) * len(compared):
        return "inconsistent"
    if len(directions) > 1:
        agreeing = max(map(directions.count, DIRECTIONS))
        return "consistent" if agreeing >= AGREEING_SHARE * len(directions) else "inconsistent"
    return "consistent" if reported == ["consistent"] else "unknown"


def comparable_direction(study: Appraisal) -> str | None:
    """Give the direction of a study's result, if it is about treatment.

    Only a treatment's: "fitness protects" and "unfitness harms" are the same prognosis.
    """
    return study.direction if study.question_type == _TREATMENT else None


def studies_to_compare(studies: Sequence[Appraisal]) -> Sequence[Appraisal]:
    """Pick the reviews if there are any, since they may well include the trials."""
    return [study for study in studies if study.design == "systematic_review"] or studies


def _best_first(study: Appraisal) -> tuple[int | None, int, int, int]:
    """Give a study's sort key: by level, then design, then size."""
    return study.level, _RANKS[study.design], -(study.sample_size or 0), study.pmid
