"""Text with emphasis and links, and how documents name an item or a citation in it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from evgrade.domain.grading.results import CitationOutcome
from evgrade.domain.references import Match
from evgrade.pubmed.publication import pubmed_url
from evgrade.reports.summary import ListedResult
from evgrade.reports.wording.studies import study_name
from evgrade.wording import clipped

STRONG, WARNING, QUIET = "Strong", "Intense Emphasis", "Subtle Emphasis"  # as Word names them


class Span(NamedTuple):
    """A run of text, with its character style or link."""

    text: str
    style: str | None = None
    url: str | None = None


References = Mapping[str, Match]  # a manuscript's, by the citation that stands for each
Parts = list[str | Span]


def wording_of(item: ListedResult) -> str:
    """Give an item's recommendation, or else its question, or else its id."""
    return item.result.recommendation or item.result.question or item.result.id


def cited_as(entry: CitationOutcome, references: References) -> Parts:
    """Name a citation as "Smith 2019 [12]", with its link and the manuscript's number."""
    match = references.get(entry.citation)
    if entry.pmid:
        name = Span(study_name(entry), url=pubmed_url(entry.pmid))
        return [name, f"\u00a0[{match.number}]"] if match else [name]
    return [f"Reference {match.number}" if match else clipped(entry.citation.rstrip("."), 120)]


def all_cited_as(entries: Iterable[CitationOutcome], references: References) -> Parts:
    """Name several citations, with semicolons between them."""
    return [part for entry in entries for part in ("; ", *cited_as(entry, references))][1:]
