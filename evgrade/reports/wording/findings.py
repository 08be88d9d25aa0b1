"""A study's appraisal in a reader's words."""

from collections.abc import Iterable
from typing import NamedTuple

from evgrade.domain.findings import QuotedFinding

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
_FOR_AND_AGAINST = {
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
}
_CRITERIA = {
    "blinding": "blinding",
    "concealment": "concealment",
    "intention_to_treat": "intention to treat",
    "attrition": "follow-up",
}


class Worded(NamedTuple):
    words: str
    tone: str  # "for", "against" or "unknown"
    quote: str | None  # the text that it rests on


def design_name(design: str) -> str:
    return _DESIGNS.get(design, design.replace("_", " "))


def worded_findings(findings: Iterable[QuotedFinding]) -> list[Worded]:
    """Those that bear on a study's level, with what it does not report last."""
    worded, unreported = [], []
    for finding in findings:
        name, value = finding.name, finding.value
        wordings = _FOR_AND_AGAINST.get(name, {})
        if value in wordings:
            tone = "for" if value == next(iter(wordings)) else "against"
            worded.append(Worded(wordings[value], tone, finding.text))
        elif name in _CRITERIA:
            unreported.append(_CRITERIA[name])
    if unreported:
        worded.append(Worded(f"not reported: {', '.join(unreported)}", "unknown", None))
    return worded
