"""What a reader should know about a result's citations, in words."""

from evgrade.domain.results import CitationOutcome, CitationStatus, Result

_MOST_NAMED = 5


def citation_flags(result: Result) -> list[str]:
    """Such as "retracted: 123", one for each cause, with retractions first."""
    causes: dict[str, list[str]] = {}
    for entry in result.citations:
        if entry.status is not CitationStatus.USED or entry.warning:
            causes.setdefault(citation_cause(entry), []).append(entry.citation)
    flags = []
    for cause in sorted(causes, key=lambda cause: not cause.startswith("retracted")):
        named = causes[cause]
        more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
        flags.append(f"{cause}: {', '.join(named[:_MOST_NAMED])}{more}")
    return flags


def citation_cause(entry: CitationOutcome) -> str:
    detail = entry.cause or entry.warning
    status = entry.status.replace("_", " ")
    if not detail or entry.status is CitationStatus.USED:
        return detail or status
    return f"{status}, {detail}" if "(" in detail else f"{status} ({detail})"


def study_levels(result: Result) -> list[str]:
    """Such as "Smith 2019, PMID 123: level 1, deciding", with the deciding studies first."""
    used = [each for each in result.citations if each.level and each.status is CitationStatus.USED]
    return [
        f"{each.author_year + ', ' if each.author_year else ''}PMID {each.pmid}: "
        f"level {each.level}{', deciding' if each.deciding else ''}"
        for each in sorted(used, key=lambda each: (not each.deciding, each.level))
    ]
