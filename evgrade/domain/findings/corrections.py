"""People's corrections of what the appraiser found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from evgrade.domain.findings.appraisal import Appraisal, finding_label


@dataclass(frozen=True, slots=True)
class FindingCorrection:
    """One entry in a record's history of corrections."""

    id: int
    pmid: int
    name: str
    value: Any
    withdraws: bool
    found: Any  # the appraiser's value at the time
    by: str
    why: str | None
    created_at: datetime
    text_changed: bool  # the title or the abstract is no longer the one that was read
    author_year: str | None = None  # looked up for a list, and not stored with it

    @property
    def signature(self) -> str:
        """Who made it, when and why."""
        return f"{self.by}, {self.created_at:%Y-%m-%d}" + (f": {self.why}" if self.why else "")

    @property
    def change(self) -> str:
        """What happened to the finding, for someone who saw it before."""
        if self.withdraws:
            return f"had its correction taken back ({self.signature})"
        return f"was corrected to {finding_label(str(self.value))} ({self.signature})"


class StudyVersion(NamedTuple):
    """A study as a person saw it: its record's content, and its latest correction."""

    content_id: int
    correction_id: int = 0


class Regraded(NamedTuple):
    """An item that was regraded after a change to a study, with its grades."""

    collection: str
    id: str
    before: str | None  # the model's grades
    after: str | None
    human_grade: str | None


class CorrectionResult(NamedTuple):
    """What a correction, or its withdrawal, did."""

    entry: FindingCorrection
    replaced: FindingCorrection | None
    levels: tuple[int | None, int | None]  # before and after


def active_corrections(history: Iterable[FindingCorrection]) -> dict[str, FindingCorrection]:
    """Give the correction that stands for each finding, from one record's history, oldest first."""
    latest = {entry.name: entry for entry in history}
    return {name: entry for name, entry in latest.items() if not entry.withdraws}


def values_of(standing: Mapping[str, FindingCorrection]) -> dict[str, Any]:
    return {name: entry.value for name, entry in standing.items()}


def apply_corrections(findings: Appraisal, history: Sequence[FindingCorrection]) -> Appraisal:
    """Give the findings with people's corrections in place. The level is left to be derived."""
    if not (standing := active_corrections(history)):
        return findings
    return findings.corrected(values_of(standing)).changed(
        correction_id=history[-1].id,
        corrected_by={name: entry.signature for name, entry in standing.items()},
    )
