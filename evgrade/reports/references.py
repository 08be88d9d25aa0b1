"""Matches as the plain dictionaries that programs get, and as rows for people."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from evgrade.domain.references import Match, MatchStatus
from evgrade.pubmed.publication import pubmed_url
from evgrade.wording import counted

MATCH_COLUMNS = (
    "number", "reference", "pmid", "status", "candidates", "note", "author_year", "title", "url",
    "outside_pubmed", "settled_by",
)  # fmt: skip
READING_COLUMNS = ("number", "status", "pmid", "reference", "found")


def match_fields(match: Match) -> dict[str, Any]:
    """Convert a reference's match to its public dictionary."""
    return {
        "number": match.number,
        "reference": match.reference,
        "pmid": match.pmid,
        "status": str(match.status),
        "candidates": [candidate.pmid for candidate in match.candidates],
        "note": match.note,
        "author_year": match.record and match.record.author_year,
        "title": match.record and match.record.title,
        "url": match.pmid and pubmed_url(match.pmid),
        "outside_pubmed": match.outside_pubmed,
        "settled_by": match.settled_by,
    }


def reading_row(match: Match) -> dict[str, Any]:
    """Make a match's row for the terminal, with enough of each record to check it."""
    found = [match.note or ""]
    if record := match.record:
        found.insert(0, f"{record.author_year or record.title}, {record.source}.")
    elif match.outside_pubmed:
        found.insert(0, "A source outside PubMed.")
    else:
        found += (f"Perhaps {each}." for each in match.candidates if str(each) not in found[0])
    return match_fields(match) | {"found": " ".join(filter(None, found))}


def tally(matches: Sequence[Match]) -> str:
    """Say in a sentence how many references were matched, ambiguous or not found."""
    counts = Counter("outside" if match.outside_pubmed else match.status for match in matches)
    words = {
        MatchStatus.MATCHED: "matched",
        MatchStatus.AMBIGUOUS: "ambiguous",
        "outside": "outside PubMed",
        MatchStatus.NO_MATCH: "with no match",
        MatchStatus.FAILED: "failed",
    }
    parts = ", ".join(f"{counts[key]:,} {word}" for key, word in words.items() if counts[key])
    wrong = sum(match.wrong_identifier for match in matches)
    warning = f" Check the identifier of {counted(wrong, 'reference')}." if wrong else ""
    return f"{counted(len(matches), 'reference')}: {parts or 'none to match'}.{warning}"
