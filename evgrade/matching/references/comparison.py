"""Comparing a reference with a record, field by field."""

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from evgrade.matching.references import ahead_of_print, journals, volume_pages
from evgrade.matching.references.text import (
    letters,
    to_ascii,
    without_additions,
    without_remarks,
    words,
)
from evgrade.matching.references.titles import TitleMatch, find_title
from evgrade.matching.references.volume_pages import VolumePages
from evgrade.pubmed.publication import Publication, surname

# Papers about a paper, which often repeat its title.
_KINDS = {
    "erratum": r"\b(?:errat(?:um|a)|corrigend(?:um|a)|addendum|correction(?: to\b|\s?[:.\]]))",
    "retraction": r"\bretraction\b|\bexpression of concern\b",
    "letter": r"\bre\s?:|\brepl(?:y|ies)\b|\bcomment(?:s|ary)? (?:on|to)\b|\bletter to\b"
    r"|\bresponse to (?:the )?(?:letter|comment)|\bauthors?'?s? response\b",
    "protocol": r"\bprotocol\b|\brationale\b|\b(?:study|trial) design\b|\banalysis plan\b",
}
_KIND = re.compile("|".join(f"(?P<{name}>{cue})" for name, cue in _KINDS.items()), re.IGNORECASE)
_NOTICES = {
    "Published Erratum": "erratum",
    "Retraction of Publication": "retraction",
    "Retraction Notice": "retraction",
    "Expression of Concern": "retraction",
    "Clinical Trial Protocol": "protocol",
    "Comment": "letter",
    "ErratumFor": "erratum",
    "RetractionOf": "retraction",
    "CommentOn": "letter",
}
_SEQUEL = re.compile(
    r"follow-?\s?up|update|\bpart\b|secondary|post[- ]hoc|baseline|[0-9]-year", re.I
)
_GROUP = re.compile(
    r"group|investigators|committee|collaborat|societ|association|task force|college|consorti"
    r"|organi[sz]ation|cent(?:er|re)s?\b|network|panel|trialists|academy|institute|council",
    re.IGNORECASE,
)
_SHARE_OF_TITLE_WORDS = 0.6


class Comparison(NamedTuple):
    """What a reference and a record agree on. None means that one of the two does not say."""

    title: TitleMatch | None  # None if the record's title is not in the reference
    title_letters: int
    other_title: bool  # the reference has a title, and it is not the record's
    other_kind: bool  # one is a letter, erratum, retraction or protocol, and the other is not
    may_be_about_it: bool  # the record is such a paper or a sequel, and no wording confirms that
    author: bool | None
    journal: bool | None
    years_apart: int | None  # positive if the record is the later
    cited: VolumePages
    printed: VolumePages
    page: bool | None
    volume: bool | None


def compare(text: str, record: Publication) -> Comparison:
    """Compare a normalised reference with a record's title, author, journal, year and pages."""
    found = find_title(text, record)
    before, after, outside_title = "", text, text
    if found:
        before, after = text[: found.start], ahead_of_print.without_placeholders(text[found.end :])
        outside_title = f"{before} {text[found.end :]}"
    cited = volume_pages.of_reference(after)
    source = without_remarks(after[: cited.start])
    unexplained = journals.words_before_journal(source, record)
    if unexplained is None:  # "Periodontology 2000"
        unexplained = journals.words_before_journal(after[: cited.start + 4], record)
    journal: bool | None = unexplained is not None
    between = None if record.is_book else unexplained
    if unexplained is None:
        unexplained = words(source)
        journal = bool(found) and journals.starts_with_journal(source, record)
        journal = journal or (record.is_book and letters(record.journal) in letters(after))
        journal = journal if any(map(str.isalpha, unexplained)) else None
    if found:
        closeness: TitleMatch | None = found.closeness
        if between and _unexplained_words(between, record) and not _GROUP.search(source):
            closeness = TitleMatch.CLOSE  # the reference's title goes on
        # Where the title comes first, the authors follow it.
        author = _first_author_agrees(before if words(before) else " ".join(between or ()), record)
        other_title = False
    else:
        if not cited.page and not cited.volume:  # the year may stand before the title
            unexplained = words(without_remarks(text)) if not journal else unexplained
        closeness, other_title = _title_by_words(unexplained, record, bool(journal))
        author = _first_author_agrees(text, record) if unexplained else None
    if found and found.closeness > TitleMatch.CLOSE:  # only the rest can differ
        written, actual = _notice_kinds_in(outside_title), _notice_kinds_in(found.left_out)
        shared = _notice_kinds_in(record.title) - actual
    else:
        written, actual, shared = (
            _notice_kinds_in(text),
            _notice_kinds_in(without_additions(record.title)),
            set(),
        )
    tagged = {_NOTICES[tag] for tag in _types_and_link_kinds(record) if tag in _NOTICES}
    unnamed = (actual | tagged) - written - shared
    printed = volume_pages.of_record(record)
    page = volume_pages.same_page(cited, printed)
    is_same_paper = closeness is TitleMatch.SAME and author and journal
    if is_same_paper and not page:
        year = cited.year or max(volume_pages.years_in(outside_title), default=None)
        if ahead_of_print.is_provisional(cited._replace(year=year), printed, record):
            cited, page = VolumePages(year, start=cited.start), None
    # A tag of letter or protocol is only a doubt: authors cite such papers by their bare titles.
    is_notice = bool(unnamed & (actual | {"erratum", "retraction"}))
    return Comparison(
        title=closeness,
        title_letters=len(letters(text[found.start : found.end])) if found else 0,
        other_title=other_title,
        other_kind=bool(
            closeness and (written - actual - tagged - shared or (is_notice and not page))
        ),
        may_be_about_it=bool(unnamed or (found and _is_sequel(found.left_out, text, record))),
        author=author,
        journal=journal,
        years_apart=_years_apart(cited, outside_title, record),
        cited=cited,
        printed=printed,
        page=page,
        volume=volume_pages.same_volume(cited, printed),
    )


def _is_sequel(left_out: str, text: str, record: Publication) -> bool:
    """Whether the part of the title that the reference lacks marks a sequel or a new edition."""
    is_another_edition = record.year in volume_pages.years_in(left_out) - volume_pages.years_in(
        text
    )
    return is_another_edition or bool(_SEQUEL.search(left_out))


def _types_and_link_kinds(record: Publication) -> tuple[str, ...]:
    if (
        "Editorial" in record.publication_types
    ):  # unlike a reply, it has other authors than the paper
        return ()
    return (*record.publication_types, *(link.kind for link in record.corrections))


def _notice_kinds_in(text: str) -> set[str]:
    """Name the kinds of notice, such as erratum or letter, that a text has cues for."""
    return {str(cue.lastgroup) for cue in _KIND.finditer(to_ascii(text))}


def _unexplained_words(given: list[str], record: Publication) -> list[str]:
    """Pick the words that are neither numbers, initials nor the record's authors."""
    names = letters(" ".join(record.details.authors))
    return [word for word in given if len(word) > 3 and word.isalpha() and word not in names]


def _title_by_words(
    given: list[str], record: Publication, journal_is_removed: bool
) -> tuple[TitleMatch | None, bool]:
    """Judge a reworded or absent title by shared words: its match, and whether it is another's."""
    foreign = _unexplained_words(given, record)
    if len(foreign) < (1 if journal_is_removed and record.details.authors else 4):
        return None, False
    title = set(words(f"{record.title} {record.details.vernacular_title}"))
    shared = sum(word in title for word in foreign)
    if shared >= 2 and shared >= _SHARE_OF_TITLE_WORDS * len(foreign):
        return TitleMatch.CLOSE, False
    return None, True


def _first_author_agrees(text: str, record: Publication) -> bool | None:
    """Whether the text opens with the record's first author, or with a group among its authors."""
    authors = record.details.authors
    opening = [word for word in words(without_remarks(text)) if not word.isdigit()]
    if not authors or not opening:
        return None
    name = letters(surname(authors[0]))
    first_words = opening[: 3 + len(words(authors[0]))]
    if name in first_words[:3] or (len(name) > 3 and "".join(opening).startswith(name)):
        return True
    if len(name) > 4 and fuzz.partial_ratio(name, "".join(first_words)) >= 85:
        return True
    if len(opening[0]) > 2 and opening[0] in words(surname(authors[0])):  # half of a double name
        return True
    # Journals and NLM differ on whether a group or its first member comes first.
    if _GROUP.search(text.partition(",")[0]) or _GROUP.search(authors[0]):
        return None
    return False


def _years_apart(cited: VolumePages, text: str, record: Publication) -> int | None:
    """Give the least gap from a year in the reference to the record's print or online year."""
    written = {cited.year} if cited.year else set()
    written |= volume_pages.years_in(text) - volume_pages.years_in(
        f"{cited.page} {cited.last_page}"
    )
    online = record.details.electronic_date
    actual = [year for year in (record.year, online and online.year) if isinstance(year, int)]
    return min((a - w for a in actual for w in written), key=abs, default=None)
