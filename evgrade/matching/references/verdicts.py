"""Which record a reference means. A wrong match is worse than none, so doubt is left to people."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from evgrade.matching.references.comparison import Comparison, compare
from evgrade.matching.references.titles import Likeness
from evgrade.matching.references.volume_pages import digits, is_cochrane_number
from evgrade.pubmed.publication import Publication

_DISTINCTIVE_LETTERS = 30  # many papers share a shorter title
_MOST_YEARS_IN_PRESS = 2


class Verdict(IntEnum):
    OTHER = 0
    POSSIBLE = 1
    SAME = 2  # by title, with no page to confirm it
    CONFIRMED = 3  # by its place in the journal


class Choice(NamedTuple):
    """The record if one is certain; otherwise those that it may be, best first."""

    record: Publication | None = None
    candidates: tuple[Publication, ...] = ()
    on_its_page: bool = False


def choose(text: str, records: Iterable[Publication]) -> Choice:
    """`text` is a reference's `description`."""
    ranked = []
    for record in records:
        found = compare(text, record)
        if verdict := judge(found, record):
            # Letters on one page, or two parts of a paper, differ only in title or author.
            fit = (found.title or 0, found.author is True) if verdict is Verdict.CONFIRMED else ()
            ranked.append(((verdict, *fit), record))
    ranked.sort(key=lambda each: (each[0], -each[1].pmid), reverse=True)
    fits, ordered = [fit for fit, _ in ranked], tuple(record for _, record in ranked)
    if fits and fits[0][0] >= Verdict.SAME and fits.count(fits[0]) == 1:
        return Choice(ordered[0], on_its_page=fits[0][0] is Verdict.CONFIRMED)
    return Choice(None, ordered)


def contradicts(text: str, record: Publication) -> bool:
    """Whether a reference describes another paper than the record that its identifier names."""
    found = compare(text, record)
    page = found.page
    if judge(found, record):
        return found.may_be_about_it and page is False
    if found.other_kind:
        return True
    if found.title:
        doubts = (found.author is False, page is False, abs(found.years_apart or 0) > 1)
        return sum(doubts) + (found.title is Likeness.CLOSE) > 1
    if found.author and page:
        return False
    far_apart = abs(found.years_apart or 0) > _MOST_YEARS_IN_PRESS
    # Without a year, the words beside an identifier may be a remark, and not a name.
    other_author = found.author is False and found.years_apart is not None
    return found.other_title or page is False or far_apart or (other_author and not page)


def has_versions(record: Publication) -> bool:
    return "cochrane database" in record.journal.lower()


def judge(found: Comparison, record: Publication) -> Verdict:
    if found.other_kind:
        return Verdict.OTHER
    if has_versions(record):
        return _judge_version(found)
    if found.title is None:
        return _judge_by_place(found, record)
    same_paper = found.journal and found.title is Likeness.SAME
    if found.page and (found.volume is not False or same_paper):
        return _judge_on_page(found, record)
    return _judge_by_title(found)


def _judge_on_page(found: Comparison, record: Publication) -> Verdict:
    """The title is there, and so is the page."""
    near = found.years_apart is not None and abs(found.years_apart) <= 1
    if sum(map(bool, (found.journal, found.author, near))) < 2:
        return Verdict.POSSIBLE if found.author or found.journal else Verdict.OTHER
    is_letter = found.may_be_about_it or "Letter" in record.publication_types
    if found.author is False and (is_letter or found.title is Likeness.CLOSE):
        return Verdict.POSSIBLE
    return Verdict.CONFIRMED


def _judge_by_title(found: Comparison) -> Verdict:
    """The title is there, but the page is not given, or it or the volume differs."""
    page, volume, apart = found.page, found.volume, found.years_apart or 0
    distinctive = found.title_letters >= _DISTINCTIVE_LETTERS
    if found.author is False or abs(apart) > _MOST_YEARS_IN_PRESS + 1:
        return Verdict.OTHER
    if not found.author and not (found.journal or (distinctive and found.journal is None)):
        return Verdict.OTHER
    if page is False and (volume is False or not found.journal):
        same_source = found.journal and found.title is Likeness.SAME and abs(apart) <= 1
        return Verdict.POSSIBLE if same_source else Verdict.OTHER
    if found.title is Likeness.CLOSE:
        likely = found.author and found.journal and page is not False
        return Verdict.POSSIBLE if likely or (page is None and distinctive) else Verdict.OTHER
    if page is False or volume is False or found.may_be_about_it or found.journal is False:
        return Verdict.POSSIBLE
    if found.author and found.journal:
        # Only a paper that one side knows ahead of print can have moved by more than a year.
        moved = (not found.cited.page and apart > 0) or (not found.printed.volume and apart < 0)
        certain = abs(apart) <= (_MOST_YEARS_IN_PRESS if moved else 1) and (
            distinctive or found.title is Likeness.SAME
        )
    elif found.journal:
        in_press = apart == 1 and not found.cited.page and distinctive
        certain = (apart == 0 or in_press) and distinctive
    else:
        certain = apart == 0 and distinctive and found.title is Likeness.SAME
    return Verdict.SAME if certain else Verdict.POSSIBLE


def _judge_by_place(found: Comparison, record: Publication) -> Verdict:
    """The reference has no title, or not this one."""
    cited, printed = found.cited, found.printed
    if not (found.journal and found.page) or found.volume is False:
        return Verdict.OTHER
    if found.author is False or abs(found.years_apart or 0) > 1:
        return Verdict.OTHER
    # A supplement, and in some journals each issue, starts again at page 1.
    if cited.issue and printed.issue and cited.issue != printed.issue:
        return Verdict.POSSIBLE if found.author else Verdict.OTHER
    # Everyone translates a title in their own way.
    translated = record.title.startswith("[") and found.author
    doubts = (
        found.other_title and not translated,
        cited.supplement != printed.supplement and not cited.page[0].isalpha(),
        cited.page != printed.page and not found.author,
        cited.last_page and cited.last_page != (printed.last_page or digits(printed.page)),
        found.years_apart != 0 and not (cited.volume and printed.volume),
    )
    return Verdict.POSSIBLE if any(doubts) else Verdict.CONFIRMED


def _judge_version(found: Comparison) -> Verdict:
    """A Cochrane review keeps its number, and often its title, from one version to the next."""
    cited, printed = found.cited, found.printed
    number = cited.page == printed.page if is_cochrane_number(cited.page) and printed.page else None
    titled = found.title in (Likeness.SAME, Likeness.SHORTENED) and found.author is not False
    if number is False or not (number or (titled and (found.author or found.journal))):
        return Verdict.OTHER
    issues = [
        {part for part in (place.volume, place.issue) if 0 < len(part) < 3}
        for place in (cited, printed)
    ]
    if found.years_apart != 0 or (all(issues) and issues[0].isdisjoint(issues[1])):
        return Verdict.POSSIBLE
    if number:
        return Verdict.POSSIBLE if found.other_title and not found.author else Verdict.CONFIRMED
    return Verdict.SAME if found.journal and found.title is Likeness.SAME else Verdict.POSSIBLE
