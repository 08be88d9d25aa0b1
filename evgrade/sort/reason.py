"""A verdict in words. It states only what the appraisals found."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evgrade.domain.findings import (
    DESIGNS,
    DISEASE_ORIENTED,
    MET,
    NOT_MET,
    PATIENT_ORIENTED,
    TRIAL_CRITERIA,
    Appraisal,
)
from evgrade.sort.levels import CLINICAL_STUDIES, STUDIES_OF_PEOPLE, is_small
from evgrade.sort.rules import Verdict

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_NOUNS = {
    "systematic_review": ("systematic review", "systematic reviews"),
    "rct": ("RCT", "RCTs"),
    "nonrandomised_trial": ("non-randomised trial", "non-randomised trials"),
    "cohort": ("cohort study", "cohort studies"),
    "case_control": ("case-control study", "case-control studies"),
    "cross_sectional": ("cross-sectional study", "cross-sectional studies"),
    "case_report": ("case report or series", "case reports or series"),
    "guideline": ("guideline", "guidelines"),
    "narrative_review": ("narrative review", "narrative reviews"),
    "opinion": ("opinion piece", "opinion pieces"),
    "animal": ("animal study", "animal studies"),
    "in_vitro": ("laboratory study", "laboratory studies"),
}
_UNCLEAR = ("study of unclear design", "studies of unclear design")
_REVIEWED = {
    "rct": _NOUNS["rct"],
    "trials": ("trial", "trials"),
    "observational": ("observational study", "observational studies"),
}
_STUDIES = ("study", "studies")
_FAILED = {
    "blinding": "not blinded",
    "concealment": "allocation not concealed",
    "intention_to_treat": "no intention-to-treat analysis",
    "attrition": "high loss to follow-up",
}


def explain(verdict: Verdict, model_grade: str) -> str:
    """The evidence in SORT's terms, and a warning if it does not support the model's grade."""
    if verdict.grade is None:
        return "No usable evidence."
    deciding = verdict.deciding
    summary = ", ".join(filter(None, (_name(verdict), _size(deciding), _outcomes(deciding))))
    text = "; ".join((summary, *_limits(verdict), *_remarks(verdict)))
    text = f"{text[0].upper()}{text[1:]}."
    if model_grade == verdict.grade:
        return text
    grades = f"the model gives {model_grade} and the rules give {verdict.grade}"
    return f"{text} The model and the SORT rules disagree: {grades}."


def _count(number: int, nouns: tuple[str, str], *adjectives: str) -> str:
    figure = _NUMBERS[number] if number < len(_NUMBERS) else f"{number:,}"
    return " ".join(filter(None, (figure, *adjectives, nouns[number != 1])))


def _join(parts: Sequence[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def _name(verdict: Verdict) -> str:
    deciding = verdict.deciding
    if len(deciding) == 1 and deciding[0].design == "systematic_review":
        return _name_review(deciding[0])
    by_design: dict[str, list[Appraisal]] = {}
    for study in deciding:
        by_design.setdefault(study.design, []).append(study)
    agreeing = "agreeing" if len(by_design) == 1 and _all_agree(verdict) else ""
    return _join(
        [
            _count(len(studies), _nouns(studies), agreeing, _shared_trait(studies))
            for design in DESIGNS
            if (studies := by_design.get(design))
        ]
    )


def _nouns(studies: Sequence[Appraisal]) -> tuple[str, str]:
    if all(study.cochrane for study in studies):
        return "Cochrane review", "Cochrane reviews"
    if all(study.design == "case_report" and study.sample_size for study in studies):
        return "case series", "case series"
    return _NOUNS.get(studies[0].design, _UNCLEAR)


def _all_agree(verdict: Verdict) -> bool:
    first, *others = verdict.deciding
    return (
        verdict.best_level != 3
        and verdict.consistency == "consistent"
        and bool(others)
        and all(study.direction == first.direction for study in others)
    )


def _shared_trait(studies: Sequence[Appraisal]) -> str:
    first = studies[0]
    if first.design == "rct" and all(study.double_blind for study in studies):
        return "double-blind"
    if first.design == "rct" and all(study.placebo_controlled for study in studies):
        return "placebo-controlled"
    if first.design == "cohort" and all(study.timing == first.timing for study in studies):
        return first.timing or ""
    return ""


def _name_review(review: Appraisal) -> str:
    kind = "meta-analysis" if review.meta_analysis else "systematic review"
    name = "a Cochrane review" if review.cochrane else f"a {kind}"
    nouns = _REVIEWED.get(review.reviewed_design or "", _STUDIES)
    if review.study_count == 0:
        return f"{name} that found no {nouns[1]}"
    if review.study_count:
        name += f" of {_count(review.study_count, nouns)}"
    elif nouns != _STUDIES:
        name += f" of {nouns[1]}"
    return f"{name} with consistent results" if review.heterogeneity == "consistent" else name


def _size(studies: Sequence[Appraisal]) -> str:
    studies = [study for study in studies if study.design in STUDIES_OF_PEOPLE]
    sizes = [study.sample_size for study in studies if study.sample_size]
    if not sizes:
        return ""
    # A review may include the other studies, so their patients cannot be added up.
    overlap = any(study.design == "systematic_review" for study in studies)
    total = max(sizes) if overlap else sum(sizes)
    partial = len(studies) > 1 and (overlap or len(sizes) < len(studies))
    return f"{'at least ' if partial else ''}{total:,} patient{'s' if total > 1 else ''}"


def _outcomes(studies: Sequence[Appraisal]) -> str:
    clinical = [s for s in studies if s.design in CLINICAL_STUDIES and s.study_count != 0]
    if not clinical:
        return ""
    counts = {
        "patient-oriented outcomes": sum(s.outcome_type == PATIENT_ORIENTED for s in clinical),
        "only disease-oriented outcomes": sum(s.outcome_type == DISEASE_ORIENTED for s in clinical),
        "about diagnosis": sum(s.question_type == "diagnosis" for s in clinical),
    }
    commonest = max(counts, key=counts.__getitem__)
    if not counts[commonest]:
        return "type of outcome unclear"
    return _in_some(commonest, counts[commonest], clinical)


def _in_some(finding: str, count: int, studies: Sequence[Appraisal]) -> str:
    return finding if count == len(studies) else f"{finding} ({count} of {len(studies)} studies)"


def _limits(verdict: Verdict) -> Iterator[str]:
    """What holds the grade down, or why a single study is enough."""
    deciding = verdict.deciding
    if verdict.best_level == 3:
        empty = sum(study.study_count == 0 for study in deciding)
        if empty and len(deciding) > 1:
            yield f"{_count(empty, ('review', 'reviews'))} found no studies"
        elif not any(study.design in CLINICAL_STUDIES for study in deciding):
            yield "level 3 evidence only"
        return
    if verdict.consistency == "inconsistent":
        reported = any(study.heterogeneity == "inconsistent" for study in deciding)
        yield "heterogeneous or conflicting results" if reported else "their findings conflict"
    if verdict.best_level == 2:
        counts = Counter(weakness for study in deciding for weakness in _weaknesses(study))
        if counts:
            yield ", ".join(_in_some(name, n, deciding) for name, n in counts.most_common(3))
    elif len(deciding) == 1 and deciding[0].design != "systematic_review":
        if verdict.grade == "B":
            yield "no second level 1 study confirms it"
        elif deciding[0].validated_rule:
            yield "it validates a decision rule"
        else:
            yield "a level 1 trial that is enough on its own"


def _weaknesses(study: Appraisal) -> Iterator[str]:
    if not study.has_abstract:
        yield "no abstract"
        return
    if study.review_quality == "poor":
        yield "reviewers call the evidence weak"
    if study.design in ("rct", "systematic_review") and is_small(study):
        yield "small sample"
    if study.design == "systematic_review":
        yield from _review_weaknesses(study)
    elif study.design != "rct":
        yield from _observational_weaknesses(study)
    else:
        if study.sample_size is None:
            yield "size not found"
        criteria = {name: getattr(study, name) for name in TRIAL_CRITERIA}
        yield from (_FAILED[name] for name, value in criteria.items() if value == NOT_MET)
        if not {MET, NOT_MET} & set(criteria.values()):
            yield "no quality safeguards reported"


def _review_weaknesses(review: Appraisal) -> Iterator[str]:
    if review.question_type != "treatment":
        if review.review_quality is None:
            yield "quality of the included studies not reported"
    elif review.reviewed_design == "mixed":
        yield "not limited to randomised trials"
    elif review.reviewed_design is None:
        yield "design of the included studies not found"


def _observational_weaknesses(study: Appraisal) -> Iterator[str]:
    """Randomisation is no criterion for diagnosis or prognosis, so other things must be said."""
    if study.question_type == "treatment" or study.design == "case_control":
        return
    if is_small(study):
        yield "small sample"
    if study.question_type == "diagnosis" and not study.reference_standard:
        yield "no reference standard reported"
    elif study.attrition == NOT_MET:
        yield _FAILED["attrition"]
    elif study.timing is None:
        yield "not reported as prospective"


def _remarks(verdict: Verdict) -> Iterator[str]:
    """What else a reader of the citations should know."""
    if weaker := len(verdict.counted) - len(verdict.deciding):
        yield f"also {_count(weaker, ('source', 'sources'), 'lower-level')}"
    repeats = sum(cause.startswith("same trial") for cause in verdict.set_aside.values())
    if repeats:
        yield f"{_count(repeats, ('report', 'reports'), 'further')} of the same trial not counted"
    if superseded := len(verdict.set_aside) - repeats:
        yield f"{_count(superseded, ('version', 'versions'), 'superseded')} not counted"
    for study in verdict.deciding:
        if study.withdrawn:
            yield f"PMID {study.pmid} has been withdrawn"
        elif study.updated_by:
            yield f"PMID {study.pmid} has since been updated by {max(study.updated_by)}"
