"""A body of evidence sorted by design, with each study counted once, and words for it."""

from collections import Counter
from collections.abc import Sequence

from evgrade.domain.findings.appraisal import DESIGNS, Appraisal, Design, ReviewedDesign
from evgrade.domain.findings.limitations import ADEQUATE_SIZE
from evgrade.domain.same_study import further_reports, superseded
from evgrade.scales.base import Evidence
from evgrade.wording import counted

CONTROLLED = (Design.NONRANDOMISED_TRIAL, Design.COHORT)
_NON_RANDOMISED = (*CONTROLLED, Design.CASE_CONTROL, Design.CROSS_SECTIONAL)
_MOST_NAMED = 4
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DESIGN_NAMES = {
    Design.RCT: "randomised trial",
    Design.NONRANDOMISED_TRIAL: "non-randomised trial",
    Design.COHORT: "cohort study",
    Design.CASE_CONTROL: "case-control study",
    Design.CROSS_SECTIONAL: "cross-sectional study",
    Design.CASE_REPORT: "case report or series",
    Design.OPINION: "opinion piece",
    Design.ANIMAL: "animal study",
    Design.IN_VITRO: "laboratory study",
    Design.OTHER: "design unclear",
}
_REVIEWED = {
    ReviewedDesign.RCT: "randomised trials",
    ReviewedDesign.TRIALS: "trials",
    ReviewedDesign.OBSERVATIONAL: "observational studies",
    ReviewedDesign.MIXED: "studies of mixed designs",
    None: "studies",
}


class Body:
    """An item's studies by kind, the largest first in each."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        replaced = superseded(evidence.studies)
        current = sorted((s for s in evidence.studies if s.pmid not in replaced), key=_best_first)
        self._further = further_reports(current)
        self.studies = [each for each in current if each.pmid not in self._further]

        reviews = [each for each in self.of(Design.SYSTEMATIC_REVIEW) if each.study_count != 0]
        of_trials = (ReviewedDesign.RCT, ReviewedDesign.TRIALS)
        pooling = [each for each in reviews if each.study_count != 1]
        self.trial_reviews = [each for each in pooling if each.reviewed_design in of_trials]
        # A review that found one trial is as good as that trial.
        self.trials = self.of(Design.RCT) or [
            each for each in reviews if each.study_count == 1 and each.reviewed_design in of_trials
        ][:1]  # fmt: skip
        self.other_reviews = [each for each in reviews if each.reviewed_design not in of_trials]
        self.non_randomised = self.of(*_NON_RANDOMISED) + [
            each for each in self.of(Design.OTHER) if (each.sample_size or 0) >= ADEQUATE_SIZE
        ]

    def of(self, *designs: Design) -> list[Appraisal]:
        return [each for each in self.studies if each.design in designs]

    @property
    def reviews_that_may_hold_trials(self) -> list[Appraisal]:
        observed = ReviewedDesign.OBSERVATIONAL
        return [each for each in self.other_reviews if each.reviewed_design != observed]

    @property
    def reports_of_several_trials(self) -> list[Appraisal]:
        """The trial reports that give two numbers from one registry."""
        return [
            each
            for each in self.trials
            if max(Counter(number[:3] for number in each.registry_ids).values(), default=0) > 1
        ]

    def cited(self, studies: Sequence[Appraisal], one: str, many: str = "") -> str:
        """Write "one trial is cited, in two reports: Smith 2004 (…)"."""
        count, pmids = len(studies), {each.pmid for each in studies}
        what = f"{one} is" if count == 1 else f"{many or one + 's'} are"
        reports = count + sum(first in pmids for first in self._further.values())
        repeated = f", in {_number(reports)} reports" if reports > count else ""
        return f"{_number(count)} {what} cited{repeated}: {self.listed(studies)}"

    def listed(self, studies: Sequence[Appraisal]) -> str:
        """Name the first few studies, each with its design and size."""
        named = [f"{self.evidence.name_of(s)} ({describe(s)})" for s in studies[:_MOST_NAMED]]
        more = len(studies) - len(named)
        return ", ".join(named) + (f" and {more:,} more" if more else "")


def describe(study: Appraisal) -> str:
    """Say what a study is: "randomised trial, 620 participants"."""
    size = study.sample_size and counted(study.sample_size, "participant")
    return f"{design_name(study)}, {size}" if size else design_name(study)


def design_name(study: Appraisal) -> str:
    """Name a study's design, and for a review what it includes."""
    if study.design != Design.SYSTEMATIC_REVIEW:
        name = _DESIGN_NAMES.get(study.design) or study.design.replace("_", " ")
        return f"retrospective {name}" if is_retrospective(study) and "cohort" in name else name
    kind = "meta-analysis" if study.meta_analysis else "systematic review"
    if study.study_count in (0, 1):
        return f"{kind} that found {'one study' if study.study_count else 'no studies'}"
    count = f"{study.study_count:,} " if study.study_count else ""
    known = count or study.reviewed_design
    return f"{kind} of {count}{_REVIEWED[study.reviewed_design]}" if known else kind


def is_retrospective(study: Appraisal) -> bool:
    return study.timing == "retrospective" or study.design == Design.CASE_CONTROL


def _best_first(study: Appraisal) -> tuple[int, int, int]:
    return DESIGNS.index(study.design), -(study.sample_size or 0), study.pmid


def _number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"
