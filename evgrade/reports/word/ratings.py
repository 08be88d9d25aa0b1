"""The audit's tables of ratings: claimed against found, and GRADE's evidence profile."""

from collections.abc import Sequence

from evgrade.domain.ratings import NOT_CHECKED, Domain, Rating, RatingCounts
from evgrade.reports.summary import ListedResult
from evgrade.reports.word.document import Cell, WordDocument
from evgrade.reports.wording import ratings
from evgrade.reports.wording.rich_text import QUIET, STRONG, WARNING, Span, wording_of
from evgrade.wording import clipped

_OWN_COLUMN = (Domain.RISK_OF_BIAS, Domain.INCONSISTENCY, Domain.INDIRECTNESS, Domain.IMPRECISION)
_PROFILE = {"Row and outcome": 14.5, "Studies and participants": 12}
_PROFILE |= {"Risk of bias": 9, "Inconsistency": 13.7, "Indirectness": 12.6, "Imprecision": 12}
_PROFILE |= {"Other": 11, "Effect": 10.5, "Certainty": 10, "What it means": 12}


def add_claimed_against_found(document: WordDocument, counts: RatingCounts) -> None:
    """Add the table that counts rows by their claimed and their found rating."""

    def cell(pair: tuple[str | None, str | None]) -> Cell:
        disputed = counts.disputed[pair]
        count = f"{counts.items[pair]:,}" if counts.items[pair] else "–"
        return [[count, Span(f" ({disputed:,} disputed)" if disputed else "", WARNING)]]

    headings = [f"Found {value}" if value else NOT_CHECKED.capitalize() for value in counts.found]
    document.table(
        dict.fromkeys([f"Claimed {counts.terms}", *headings], 1),
        (
            [[Span(claimed or "No claim", STRONG)], *(cell((claimed, v)) for v in counts.found)]
            for claimed in counts.claims
        ),
    )


def add_evidence_profile(document: WordDocument, items: Sequence[ListedResult]) -> None:
    """Add GRADE's evidence profile, a row for each item that has one, with its footnotes."""
    notes: dict[str, int] = {}
    rows = [
        _profile_row(item, rating, notes)
        for item in items
        if (rating := item.result.rating) and rating.profile
    ]
    if not rows:
        return
    document.new_page("Evidence profile")
    document.table(_PROFILE, rows)
    for note, number in notes.items():
        document.paragraph(f"[{number}] {note}", "Table Text")


def _profile_row(item: ListedResult, rating: Rating, notes: dict[str, int]) -> list[Cell]:
    """Make one row of the profile, and add its footnotes to `notes`."""
    assert rating.profile
    profile = rating.profile

    def noted(text: str, note: str, style: str | None = None) -> Cell:
        mark = f" [{notes.setdefault(note, len(notes) + 1)}]" if note else ""
        return [[Span(text, style), Span(mark, QUIET)]]

    def domain_cell(domain: Domain, label: str = "") -> Cell:
        judged = rating.domains[domain]
        note = f"Judged by {judged.by}. {judged.reason}" if judged.by else judged.reason
        lowers = ratings.domain_tone(domain, judged) == "warn"
        return noted(label + judged.judgement, note, STRONG if lowers else None)

    others = [domain for domain in ratings.shown_domains(rating) if domain not in _OWN_COLUMN]
    stated = rating.reason if rating.stated_by else ""
    return [
        [
            Span(f"{item.position + 1}. {profile.outcome or 'Outcome not named'}", STRONG),
            Span(clipped(wording_of(item), 80), QUIET),
        ],
        [
            ratings.studies_text(profile),
            f"n = {profile.participants:,}" if profile.participants else None,
        ],
        *map(domain_cell, _OWN_COLUMN),
        [line for domain in others for line in domain_cell(domain, f"{domain.words}: ")],
        [ratings.effect_text(profile) or "–"],
        [ratings.symbols(rating.value or ""), *noted(ratings.value_text(rating), stated, STRONG)],
        [profile.statement or "–"],
    ]
