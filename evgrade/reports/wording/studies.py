"""How a cited study is named, and what became of it."""

from collections.abc import Callable, Iterable

from evgrade.domain.findings.appraisal import BY_PERSON, NOT_REPORTED
from evgrade.domain.grading.results import CitationOutcome, CitationStatus, Result
from evgrade.memo import Memo
from evgrade.readers.appraised_record import AppraisedRecord, plain_value, shown_findings
from evgrade.reports.wording.findings import finding_tones, finding_words
from evgrade.scales.sort.levels import shortfalls, study_level

_UNSTATED = (None, NOT_REPORTED)


def study_name(entry: CitationOutcome) -> str:
    """Name a study as "Smith 2019", or else by its PMID, or else as it was cited."""
    return entry.author_year or (f"PMID {entry.pmid}" if entry.pmid else entry.citation)


def named_with_pmid(entry: CitationOutcome) -> str:
    """Name a study with its PMID, for where there can be no link."""
    return f"{entry.author_year}, PMID {entry.pmid}" if entry.author_year else study_name(entry)


def is_used(entry: CitationOutcome) -> bool:
    """Whether a citation counted as evidence."""
    return entry.status is CitationStatus.USED


def is_appraised(entry: CitationOutcome) -> bool:
    """Whether its findings bear on the grade, if only by excluding it."""
    return entry.status in (CitationStatus.USED, CitationStatus.EXCLUDED)


def deciding_first(citations: Iterable[CitationOutcome]) -> list[CitationOutcome]:
    """Sort citations: deciding ones, the rest by level, then those that were left out."""
    return sorted(
        citations,
        key=lambda each: (
            not each.deciding,
            (each.level or 4) if is_used(each) else 5,
            not each.is_retracted,
        ),
    )


def change_note(entry: CitationOutcome) -> str | None:
    """Say how a study has put its result out of date: "retracted since it was graded"."""
    return f"{entry.changed_since} since it was graded" if entry.changed_since else None


def citation_cause(entry: CitationOutcome) -> str:
    """Say why a citation was left out, or what to beware of in it."""
    if note := change_note(entry):
        return note
    detail = entry.cause or entry.warning
    status = entry.status.replace("_", " ")
    if not detail or is_used(entry):
        return detail or status
    return f"{status}, {detail}" if "(" in detail else f"{status} ({detail})"


def level_or_status(entry: CitationOutcome) -> str:
    """Give a citation's part in the grade, such as "level 1, deciding" or "retracted"."""
    if entry.changed_since or not is_used(entry):
        return citation_cause(entry)
    parts = (f"level {entry.level}" if entry.level else "used", entry.deciding and "deciding")
    return ", ".join(part for part in (*parts, entry.warning) if part)


@Memo
def _with_level(entry: CitationOutcome) -> str:
    notes = f"level {entry.level}", entry.still_deciding and "deciding", change_note(entry)
    return f"{study_name(entry)}: {', '.join(note for note in notes if note)}"


def study_levels(result: Result, most: int, link: Callable[[int], str]) -> list[str]:
    """List a result's studies as "Smith 2019: level 1, deciding (its link)", the best first."""
    used = [each for each in result.citations if each.level and is_used(each)]
    used.sort(key=lambda each: (not each.deciding, each.level))
    named = [f"{_with_level[each]} ({link(each.pmid or 0)})" for each in used[:most]]
    return [*named, f"and {len(used) - most:,} more"] if len(used) > most else named


def level_limitations(record: AppraisedRecord) -> list[str]:
    """List why a study is not level 1, unless a person or earlier rules gave its level."""
    appraisal = record.appraisal
    if appraisal.by_person("level") or study_level(appraisal) != appraisal.level:
        return []
    return list(map(str, shortfalls(appraisal)))


def quality_summary(record: AppraisedRecord) -> str:
    """Sum up a study's quality: "Strengths: blinded. Limits: small sample. Not reported: …"."""
    study = record.appraisal
    worded: dict[str, list[str]] = {"for": [], "against": [], "unknown": []}
    unsure = []
    for name, tone in finding_tones(study).items():
        if tone != "plain" or name in study.unsure:
            words = finding_words(name, value := plain_value(getattr(study, name)))
            if tone != "plain":
                worded[tone].append(words)
            if name in study.unsure and value not in _UNSTATED:
                unsure.append(words)
    strengths, limits = worded["for"], level_limitations(record) or worded["against"]
    unreported = [words.removesuffix(" not reported") for words in worded["unknown"]]
    parts = {"Strengths": strengths, "Limits": limits, "Not reported": unreported}
    certainty = record.appraisal.certainty
    parts |= {
        "GRADE certainty": [certainty.replace("_", " ")] if certainty else [],
        "Unsure": unsure,
    }
    return " ".join(f"{label}: {', '.join(words)}." for label, words in parts.items() if words)


def correction_notes(record: AppraisedRecord) -> list[str]:
    """List people's corrections of a study, such as "not blinded (corrected by Ann…)"."""
    study = record.appraisal
    if BY_PERSON not in study.sources.values():
        return []
    return [
        f"{finding_words(name, plain_value(getattr(study, name)))} "
        f"(corrected by {study.corrected_by.get(name) or 'a person'})"
        for name in filter(study.by_person, shown_findings(study))
    ]
