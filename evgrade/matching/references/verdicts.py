"""Which record a reference means. A wrong match is worse than none, so doubt is left to people."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from evgrade.matching.references.comparison import Comparison, compare
from evgrade.matching.references.titles import TitleMatch
from evgrade.matching.references.volume_pages import first_number, is_cochrane_number
from evgrade.pubmed.publication import Publication

_DISTINCTIVE_LETTERS = 30  # many papers share a shorter title
_MOST_YEARS_IN_PRESS = 2


class MatchStrength(IntEnum):
    """How sure it is that a reference means a record."""

    OTHER = 0
    POSSIBLE = 1
    SAME = 2  # by title, with no page to confirm it
    CONFIRMED = 3  # by its place in the journal


class TextMatch(NamedTuple):
    """The record that a reference's text certainly means, or else its candidates, best first."""

    record: Publication | None = None
    candidates: tuple[Publication, ...] = ()
    on_its_page: bool = False


def match_by_text(text: str, records: Iterable[Publication]) -> TextMatch:
    """Pick the record that a normalised reference means, without using its identifiers."""
    ranked = []
    for record in records:
        found = compare(text, record)
        if verdict := match_strength(found, record):
            # Letters on one page, or two parts of a paper, differ only in title or author.
            fit = (
                (found.title or 0, found.author is True)
                if verdict is MatchStrength.CONFIRMED
                else ()
            )
            ranked.append(((verdict, *fit), record))
    ranked.sort(key=lambda each: (each[0], -each[1].pmid), reverse=True)
    fits, ordered = [fit for fit, _ in ranked], tuple(record for _, record in ranked)
    if fits and fits[0][0] >= MatchStrength.SAME and fits.count(fits[0]) == 1:
        return TextMatch(ordered[0], on_its_page=fits[0][0] is MatchStrength.CONFIRMED)
    return TextMatch(None, ordered)


def contradicts(text: str, record: Publication) -> bool:
    """Whether a reference describes another paper than the record that its identifier names."""
    found = compare(text, record)
    page = found.page
    if match_strength(found, record):
        return found.may_be_about_it and page is False
    if found.other_kind:
        return True
    if found.title:
        doubts = (found.author is False, page is False, abs(found.years_apart or 0) > 1)
        return sum(doubts) + (found.title is TitleMatch.CLOSE) > 1
    if found.author and page:
        return False
    far_apart = abs(found.years_apart or 0) > _MOST_YEARS_IN_PRESS
    # Without a year, the words beside an identifier may be a remark, and not a name.
    other_author = found.author is False and found.years_apart is not None
    return found.other_title or page is False or far_apart or (other_author and not page)


def is_cochrane_review(record: Publication) -> bool:
    return "cochrane database" in record.journal.lower()


def match_strength(found: Comparison, record: Publication) -> MatchStrength:
    """Rate how sure a comparison makes it that the reference means the record."""
    if found.other_kind:
        return MatchStrength.OTHER
    if is_cochrane_review(record):
        return _strength_of_cochrane_version(found)
    if found.title is None:
        return _strength_by_volume_pages(found, record)
    same_paper = found.journal and found.title is TitleMatch.SAME
    if found.page and (found.volume is not False or same_paper):
        return _strength_by_title_and_page(found, record)
    return _strength_by_title(found)


def _strength_by_title_and_page(found: Comparison, record: Publication) -> MatchStrength:
    """Rate a match in which both the title and the page agree."""
    near = found.years_apart is not None and abs(found.years_apart) <= 1
    if sum(map(bool, (found.journal, found.author, near))) < 2:
        return MatchStrength.POSSIBLE if found.author or found.journal else MatchStrength.OTHER
    is_letter = found.may_be_about_it or "Letter" in record.publication_types
    if found.author is False and (is_letter or found.title is TitleMatch.CLOSE):
        return MatchStrength.POSSIBLE
    return MatchStrength.CONFIRMED


def _strength_by_title(found: Comparison) -> MatchStrength:
    """Rate a match in which the title agrees, but volume and page are missing or differ."""
    page, volume, apart = found.page, found.volume, found.years_apart or 0
    distinctive = found.title_letters >= _DISTINCTIVE_LETTERS
    if found.author is False or abs(apart) > _MOST_YEARS_IN_PRESS + 1:
        return MatchStrength.OTHER
    if not found.author and not (found.journal or (distinctive and found.journal is None)):
        return MatchStrength.OTHER
    if page is False and (volume is False or not found.journal):
        same_source = found.journal and found.title is TitleMatch.SAME and abs(apart) <= 1
        return MatchStrength.POSSIBLE if same_source else MatchStrength.OTHER
    if found.title is TitleMatch.CLOSE:
        likely = found.author and found.journal and page is not False
        return (
            MatchStrength.POSSIBLE
            if likely or (page is None and distinctive)
            else MatchStrength.OTHER
        )
    if page is False or volume is False or found.may_be_about_it or found.journal is False:
        return MatchStrength.POSSIBLE
    if found.author and found.journal:
        # Only a paper that one side knows ahead of print can have moved by more than a year.
        moved = not (found.cited if apart > 0 else found.printed).volume
        certain = abs(apart) <= (_MOST_YEARS_IN_PRESS if moved else 1) and (
            distinctive or found.title is TitleMatch.SAME
        )
    elif found.journal:
        in_press = apart == 1 and not found.cited.page and distinctive
        certain = (apart == 0 or in_press) and distinctive
    else:
        certain = apart == 0 and distinctive and found.title is TitleMatch.SAME
    return MatchStrength.SAME if certain else MatchStrength.POSSIBLE


def _strength_by_volume_pages(found: Comparison, record: Publication) -> MatchStrength:
    """Rate a match by journal, volume and page, for a reference that lacks the record's title."""
    cited, printed = found.cited, found.printed
    if not (found.journal and found.page) or found.volume is False:
        return MatchStrength.OTHER
    if found.author is False or abs(found.years_apart or 0) > 1:
        return MatchStrength.OTHER
    # A supplement, and in some journals each issue, starts again at page 1.
    if cited.issue and printed.issue and cited.issue != printed.issue:
        return MatchStrength.POSSIBLE if found.author else MatchStrength.OTHER
    # Everyone translates a title in their own way.
    translated = record.title.startswith("[") and found.author
    doubts = (
        found.other_title and not translated,
        cited.supplement != printed.supplement and not cited.page[0].isalpha(),
        cited.page != printed.page and not found.author,
        cited.last_page and cited.last_page != (printed.last_page or first_number(printed.page)),
        found.years_apart != 0 and not (cited.volume and printed.volume),
    )
    return MatchStrength.POSSIBLE if any(doubts) else MatchStrength.CONFIRMED


def _strength_of_cochrane_version(found: Comparison) -> MatchStrength:
    """Rate a match with a Cochrane review, whose versions share a number and often a title."""
    cited, printed = found.cited, found.printed
    number = cited.page == printed.page if is_cochrane_number(cited.page) and printed.page else None
    titled = found.title in (TitleMatch.SAME, TitleMatch.SHORTENED) and found.author is not False
    if number is False or not (number or (titled and (found.author or found.journal))):
        return MatchStrength.OTHER
    issues = [
        {part for part in (place.volume, place.issue) if 0 < len(part) < 3}
        for place in (cited, printed)
    ]
    if found.years_apart != 0 or (all(issues) and issues[0].isdisjoint(issues[1])):
        return MatchStrength.POSSIBLE
    if number:
        return (
            MatchStrength.POSSIBLE
            if found.other_title and not found.author
            else MatchStrength.CONFIRMED
        )
    return (
        MatchStrength.SAME
        if found.journal and found.title is TitleMatch.SAME
        else MatchStrength.POSSIBLE
    )
