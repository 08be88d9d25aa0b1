"""What a job changed: grades before and after, and the causes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evgrade.domain.claims import Support
from evgrade.domain.grading.results import EXCLUDED_BY_PERSON, CitationOutcome, CitationStatus
from evgrade.domain.ratings import NOT_CHECKED, SORT, ScaleTerms

_MOST_STUDIES_NAMED = 5
_WITHDRAWN = (CitationStatus.RETRACTED, CitationStatus.DELETED)


def no_value(scale: str) -> str:
    """What a result without a grade, or without a rating, is called."""
    return "ungradable" if scale == SORT else NOT_CHECKED


class ChangeSummary(NamedTuple):
    """A job's items that had a result before, counted by their values before and after."""

    terms: ScaleTerms
    moves: Counter[tuple[str | None, str | None]]
    causes: Counter[str]  # of those that changed

    @property
    def scale(self) -> str:
        return self.terms.name

    @property
    def compared(self) -> int:
        return self.moves.total()

    @property
    def changed(self) -> int:
        return self.causes.total()

    @property
    def values(self) -> list[str | None]:
        """The scale's values, best first, and then None if any item had or has no value."""
        missing = [None] if any(None in move for move in self.moves) else []
        return [*self.terms.values, *missing]


class GradingInputs(NamedTuple):
    """What made one result."""

    model: str
    reader: str  # with its version
    scale: ScaleTerms
    judgement_ids: Sequence[int]
    citations: Sequence[CitationOutcome]

    def differences_from(self, earlier: "GradingInputs") -> list[str]:
        """Say, in sentences, how these inputs differ from those of an earlier result."""
        found = _citation_differences(earlier.citations, self.citations)
        if self.scale != earlier.scale:
            old, new = earlier.scale.title, self.scale.title
            found.append(f"The scale changed from {old} to {new}.")
        elif self.judgement_ids != earlier.judgement_ids:
            found.append("People's judgements of the certainty changed.")
        if self.model != earlier.model:
            found.append(f"The model changed from {earlier.model} to {self.model}.")
        if self.reader != earlier.reader:
            found.append(f"The reader changed from {earlier.reader} to {self.reader}.")
        return found


class GradeChange(NamedTuple):
    """An item whose grade a job changed. On another scale than SORT, it is its rating."""

    position: int
    item_id: int
    name: str
    recommendation: str | None
    before: str | None
    after: str | None
    cause: str  # the main one
    human_grade: str | None  # which stands today, whatever the model says
    support: Support | None  # as that job found it
    earlier_job_id: int
    earlier: GradingInputs
    inputs: GradingInputs

    @property
    def grade(self) -> str | None:
        return self.after

    @property
    def details(self) -> str:
        inputs = self.inputs
        if inputs.scale.name != SORT:  # no model takes part in a rating
            inputs = inputs._replace(model=self.earlier.model)
        return " ".join(inputs.differences_from(self.earlier))


def _citation_differences(
    earlier: Sequence[CitationOutcome], later: Sequence[CitationOutcome]
) -> list[str]:
    by_event: dict[str, dict[str, None]] = {}
    for event, study in _citation_events(earlier, later):
        name = f"PMID {study.pmid}" if study.pmid else f"“{study.citation[:80]}”"
        by_event.setdefault(event, {})[name] = None
    sentences = []
    for event, names in by_event.items():
        more = len(names) - _MOST_STUDIES_NAMED
        rest = f" and {more:,} more" if more > 0 else ""
        sentences.append(f"{event}: {', '.join(list(names)[:_MOST_STUDIES_NAMED])}{rest}.")
    return sentences


def _citation_events(
    earlier: Sequence[CitationOutcome], later: Sequence[CitationOutcome]
) -> Iterator[tuple[str, CitationOutcome]]:
    if earlier == later:
        return
    # A study may be cited in other words now, and a DOI may have found its record since.
    by_pmid = {each.pmid: each for each in reversed(earlier) if each.pmid}
    by_text = {each.citation: each for each in earlier}
    kept: set[int | str] = set()
    for new in later:
        if not (old := by_pmid.get(new.pmid or 0) or by_text.get(new.citation)):
            yield "Added", new
        elif (key := old.pmid or old.citation) not in kept:
            kept.add(key)
            if event := _event(old, new):
                yield event, new
    yield from (("Removed", old) for old in earlier if (old.pmid or old.citation) not in kept)


def _event(old: CitationOutcome, new: CitationOutcome) -> str | None:
    if new.status in _WITHDRAWN:
        return new.status.capitalize() if new.status is not old.status else None
    if old.status in _WITHDRAWN:
        return "Reinstated"
    if (excluded := new.cause == EXCLUDED_BY_PERSON) != (old.cause == EXCLUDED_BY_PERSON):
        return "Excluded by a person" if excluded else "Restored by a person"
    if new.correction_id != old.correction_id:
        return "Finding corrected" if new.correction_id else "Correction withdrawn"
    if new.content_id and new.content_id != old.content_id:
        return "Record revised" if old.content_id else "Record found"
    return None
