"""A study's findings in a reader's words, each with what it rests on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import (
    EXCLUDED_BY_PERSON,
    LLM_READER,
    NOT_REPORTED,
    Appraisal,
    QuotedFinding,
)
from evgrade.domain.findings.limitations import CLINICAL_STUDIES
from evgrade.readers.appraised_record import AppraisedRecord, shown_findings

_DESIGNS = {
    "rct": "randomised trial",
    "nonrandomised_trial": "non-randomised trial",
    "case_control": "case-control study",
    "cross_sectional": "cross-sectional study",
    "cohort": "cohort study",
    "case_report": "case report or series",
    "animal": "animal study",
    "in_vitro": "laboratory study",
    "other": "other design",
}
# For each finding, the value that speaks for the study and the one that speaks against it.
_FOR_AND_AGAINST: Mapping[str, Mapping[Any, str]] = {
    "outcome_type": {
        "patient_oriented": "patient-oriented outcomes",
        "disease_oriented": "disease-oriented outcomes only",
    },
    "blinding": {"met": "blinded", "not_met": "not blinded"},
    "concealment": {"met": "allocation concealed", "not_met": "allocation not concealed"},
    "intention_to_treat": {"met": "intention to treat", "not_met": "no intention to treat"},
    "attrition": {"met": "over 80% followed up", "not_met": "many lost to follow-up"},
    "heterogeneity": {"consistent": "results agree", "inconsistent": "results conflict"},
    "review_quality": {"good": "rates its studies good", "poor": "rates its studies weak"},
    "study_quality": {"good": "good quality overall", "limited": "limited quality overall"},
}
_TONES = {
    (name, value): tone
    for name, sides in _FOR_AND_AGAINST.items()
    for value, tone in zip(sides, ("for", "against"), strict=True)
}
_PHRASES: Mapping[str, Mapping[Any, str]] = {
    "direction": {
        "benefit": "found a benefit",
        "no_difference": "found no difference",
        "harm": "found harm",
    },
    "reviewed_design": {
        "rct": "reviews randomised trials",
        "trials": "reviews trials",
        "observational": "reviews observational studies",
        "mixed": "reviews trials and observational studies",
    },
    "excluded": {EXCLUDED_BY_PERSON: "left out of the evidence"},
    "double_blind": {True: "double-blind"},
    "placebo_controlled": {True: "placebo-controlled"},
    "meta_analysis": {True: "meta-analysis"},
    "cochrane": {True: "Cochrane review"},
    "validated_rule": {True: "validated decision rule"},
}
_PATTERNS = {
    "level": "level {}",
    "excluded": "left out: {}",
    "sample_size": "n = {:,}",
    "study_count": "studies included: {:,}",
    "question_type": "about {}",
    "timing": "{}",
    "certainty": "{} certainty (GRADE)",
    "effect": "{}",
    "i_squared": "I² = {:g}%",
}
_DAYS_IN_A_MONTH = 30.44
_SUBJECTS = {"attrition": "loss to follow-up", "registry_ids": "registry number"}
_PHRASE_FINDINGS = ("population", "intervention", "comparator", "main_outcome")
_SOURCES = {
    "sentence": "From the abstract",
    "title": "From the title",
    "tag": "From PubMed's indexing",
    "person": "Corrected by",
}


class FindingText(NamedTuple):
    """A finding as people are shown it, with its quotation and any doubt."""

    name: str
    value: Any
    words: str
    tone: str  # "for", "against", "plain", or "unknown" where the record does not say
    source: str | None  # as in QuotedFinding
    quote: str | None
    sentence: int | None  # which of the abstract's it rests on
    doubt: str | None
    reader: str | None = None  # only where a language model read the study too

    @property
    def by_person(self) -> bool:
        return self.source == "person"

    @property
    def found_by(self) -> str | None:
        """The heading that it stands under, where two readers' findings are listed together."""
        if self.by_person or not self.reader:
            return None
        if self.tone == "unknown":
            return "Found by neither"
        return (
            f"Found by the {'language model' if self.reader == LLM_READER else 'built-in reader'}"
        )

    @property
    def origin(self) -> str:
        """The words that introduce the quotation, such as "From the abstract"."""
        if self.source:
            return _SOURCES[self.source]
        if self.tone == "unknown":
            return "Not found in the record, which does not mean that it was not done"
        return "Judged from the record as a whole"


def design_name(design: str) -> str:
    """Name a study design in plain words."""
    return _DESIGNS.get(design, design.replace("_", " "))


def as_typed(name: str, value: Any) -> str:
    """Write a finding's value as a person would type it in a correction."""
    if name == "excluded" and value in (None, EXCLUDED_BY_PERSON):
        value = bool(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "none" if value is None else str(value)


def finding_words(name: str, value: Any) -> str:
    """Put a finding and its value as a short phrase, such as "not blinded"."""
    subject = _SUBJECTS.get(name, name.replace("_", " "))
    if isinstance(value, list | tuple):
        return f"{subject}: {', '.join(map(str, value))}"
    if name == "design":
        return design_name(value)
    if words := (_FOR_AND_AGAINST.get(name) or _PHRASES.get(name, {})).get(value):
        return words
    if value is None:
        return "counts as evidence" if name == "excluded" else f"{subject} not found"
    if value == NOT_REPORTED:
        return f"{subject} not reported"
    if value is True or name == "conclusion":
        return subject
    if name in _PHRASE_FINDINGS:  # 0.2.0 stored whole sentences, which the quotation shows
        return subject if value.endswith(".") else f"{subject}: {value}"
    if name == "follow_up_months":
        return f"followed for {_duration(value)}"
    if value is False:
        return f"{subject}: no"
    plain = value.replace("_", " ") if isinstance(value, str) else value
    return _PATTERNS.get(name, subject + ": {}").format(plain)


def _duration(months: float) -> str:
    """Put a number of months as days, weeks, months or years."""
    if months < 0.45:
        number, unit = round(months * _DAYS_IN_A_MONTH, 1), "day"
    elif months < 12 and months % 1:
        number, unit = round(months * _DAYS_IN_A_MONTH / 7), "week"
    else:
        number, unit = (
            (round(months / 12, 1), "year") if months >= 24 else (round(months, 1), "month")
        )
    return f"{number:g} {unit}{'' if number == 1 else 's'}"


def finding_texts(record: AppraisedRecord) -> list[FindingText]:
    """Word all of a record's findings: corrections first, and what is not reported last."""
    sentences = record.quoted_sentences()
    quoted = {finding.name: finding for finding in record.findings}
    worded = [
        _finding_text(quoted[name], tone, sentences.get(name))
        for name, tone in finding_tones(record.appraisal).items()
    ]
    if any(source.reader for source in record.appraisal.sources.values()):
        readers = {finding.name: finding.reader for finding in record.findings}
        worded = [each._replace(reader=readers[each.name]) for each in worded]
    return sorted(
        worded,
        key=lambda each: (not each.by_person, each.tone == "unknown", each.reader != LLM_READER),
    )


def finding_tones(study: Appraisal) -> dict[str, str]:
    """Say whether each finding speaks for or against the study, with corrections first."""
    shown = shown_findings(study)
    corrected = [name for name in shown if study.by_person(name)]
    tones = {
        name: _TONES.get((name, value), "unknown" if value == NOT_REPORTED else "plain")
        if isinstance(value := getattr(study, name), str)
        else "plain"
        for name in corrected + shown
        if name not in ("level", "text_design") or name in corrected
    }
    if "outcome_type" in tones and study.design not in CLINICAL_STUDIES and study.level != 1:
        # An editorial is no better for being about what matters to patients.
        tones["outcome_type"] = "plain"
    return tones


def _finding_text(finding: QuotedFinding, tone: str, sentence: int | None) -> FindingText:
    name, value = finding.name, finding.value
    doubt = None
    if finding.unsure:
        other = finding.runner_up
        doubt = "Unsure." if other is None else f"Unsure; or else: {finding_words(name, other)}."
    words = finding_words(name, value)
    return FindingText(name, value, words, tone, finding.source, finding.text, sentence, doubt)
