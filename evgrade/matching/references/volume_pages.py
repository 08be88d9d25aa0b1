"""Parsing a paper's year, volume, issue and pages, as in "2016 Apr 23;387(10029):1723-31"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from evgrade.matching.references.text import to_ascii
from evgrade.pubmed.publication import Publication

MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?
    |sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|spring|summer|fall|autumn|winter)
    (?![a-z])"""
_DAY = r"[0-3]?[0-9](?![0-9])"
YEAR = r"(?:1[89]|20)[0-9]{2}(?![0-9])"
_NUMBER = r"[a-z]{0,8}[0-9]++(?>(?:[a-z]{1,4}[0-9]++)?)(?:-?[a-z](?![a-z0-9]))?"
_PART = re.compile(
    rf"""[\s.,;:]*+(?:
        (?P<date>(?:(?<![0-9:-])(?<!:\s){_DAY}\s)?{MONTH}(?:\s?[-/]\s?{MONTH})?\.?
            (?:\s?{_DAY}(?:-{_DAY})?(?![(:]))?)
      | \(\s?(?:{MONTH}[a-z0-9\s.,-]{{0,12}}?)?(?P<dated>{YEAR})[a-z]?\s?\)
      | \((?P<issue>[^()]{{1,24}})\)
      | (?P<supplement>suppl(?:ement)?\.?\s?(?:[0-9]{{1,3}}(?![0-9-])[a-z]?|[ivx]+\b|[a-z]\b)?)
      | (?:no|issue|pt|part)\.?\s?(?P<numbered>[0-9]{{1,5}})
      | (?P<label>vol(?:ume)?|pp?|pages?|art(?:icle)?(?:\.?\s?(?:no|number|id))?|pii)(?![a-z0-9])
      | (?P<number>{_NUMBER})(?:\s?(?:-{{1,2}}|\.\.\.)\s?(?P<last>{_NUMBER}))?
      | \)
    )""",
    re.VERBOSE,
)
_START = re.compile(
    rf"\(\s?{YEAR} | {YEAR} | \b(?:vol(?:ume)?\.?\s?|cd|{MONTH}\.?\s?)?[0-9]", re.VERBOSE
)
_YEARS = re.compile(rf"(?<![0-9]){YEAR}")
_IS_YEAR = re.compile(rf"({YEAR})[a-z]?").fullmatch
_PAGE_MARK = re.compile(r"(?:[0-9)]\s?:|\bpp?\.?)\s?$")
_DIGITS = re.compile(r"[0-9]+")
_COCHRANE = re.compile(r"\b(?:cd|mr)[0-9]{6}\b")
_PAGES = re.compile(rf"({_NUMBER})(?:\s?-\s?({_NUMBER}))?")


class VolumePages(NamedTuple):
    """A paper's year, volume, issue and pages, each "" if not given. `start` is their offset."""

    year: int | None = None
    volume: str = ""
    issue: str = ""
    page: str = ""
    last_page: str = ""
    supplement: bool = False
    start: int = 0


def is_cochrane_number(page: str) -> bool:
    return bool(_COCHRANE.fullmatch(page))


def same_volume(cited: VolumePages, printed: VolumePages) -> bool | None:
    """Whether two volumes agree. None if either is not given."""
    return cited.volume == printed.volume if cited.volume and printed.volume else None


def same_page(cited: VolumePages, printed: VolumePages) -> bool | None:
    """Whether two first pages agree. None if either is not given, or may be provisional."""
    if not cited.page or not printed.page:
        return None
    if first_number(cited.page) == first_number(printed.page):
        return True
    # Pages are provisional until there is a volume, and a paper that has a number in place of
    # pages is often cited by its own, "1-12".
    own_pages = cited.page == "1" and cited.last_page and not printed.last_page
    return None if own_pages or not (cited.volume and printed.volume) else False


def years_in(text: str) -> set[int]:
    return set(map(int, _YEARS.findall(text)))


def first_number(text: str) -> str:
    """Take a text's first number, without leading zeros: "83-A" is 83, and "e0142" is 142."""
    found = _DIGITS.search(text)
    return found[0].lstrip("0") or "0" if found else ""


def of_record(record: Publication) -> VolumePages:
    """Read the year, volume, issue and pages of a record."""
    details = record.details
    pages = _PAGES.match(to_ascii(details.pages or details.article_number).lower())
    page, last = (pages[1], pages[2] or "") if pages else ("", "")
    if not page and (review := _COCHRANE.search(record.doi or "")):
        page = review[0]
    volume, issue = details.volume.lower(), details.issue.lower()
    return VolumePages(
        record.year,
        "" if volume.startswith("suppl") else first_number(volume),
        "" if issue.startswith("suppl") else first_number(issue),
        page,
        _expand_last_page(page, last),
        "suppl" in volume + issue,
    )


def find_all(text: str) -> Iterator[VolumePages]:
    """Read each run of numbers in a text as volume and pages, also those in a title."""
    text, position = text.lower(), 0
    while start := _START.search(text, position):
        parts, position = [], start.start()
        while part := _PART.match(text, position):
            parts.append(part)
            position = part.end()
        position = max(position, start.end())
        yield _interpret_run(parts, text)._replace(start=start.start())


def of_reference(text: str) -> VolumePages:
    """Find a reference's volume and pages: the last of its most complete runs of numbers."""
    places = list(find_all(text))[::-1]
    nowhere = VolumePages(start=len(text))
    return max(places, key=lambda p: bool(p.page) + bool(p.page and p.volume), default=nowhere)


def _interpret_run(parts: list[re.Match[str]], text: str) -> VolumePages:
    """Decide which numbers of a run are the year, the volume, the issue and the pages."""
    year, issue, supplement = None, "", False
    numbers: list[re.Match[str]] = []
    is_page = False  # whether the first of the numbers is marked as one
    has_dated = any(part["dated"] for part in parts)
    for part in parts:
        if number := part["number"]:
            marked = bool(_PAGE_MARK.search(text, max(part.start() - 4, 0), part.start("number")))
            dated = _IS_YEAR(number)
            # A volume or a page can look like a year: "2019;2019:77", "12, 1987 (2020)".
            is_volume = year and text.startswith((":", "("), part.end())
            is_numbering = (part["last"] and (numbers or not year)) or (has_dated and numbers)
            if dated and not (marked or is_volume or is_numbering):
                year = int(dated[1]) if not (year and numbers) else year
            else:
                looks_like_page = marked or number[0].isalpha() or len(number) > 4
                is_page = is_page or (not numbers and looks_like_page)
                numbers.append(part)
        elif part["dated"]:
            year = int(part["dated"])
        elif len(numbers) < 2:
            label = part["issue"] or part["numbered"] or part["supplement"] or ""
            supplement = supplement or "suppl" in label
            issue = issue or ("" if label.startswith("suppl") else first_number(label))
    if not numbers:
        return VolumePages(year, issue=issue)
    first = numbers[0]
    if len(numbers) == 1 and not (is_page or first["last"]):
        return VolumePages(year, first_number(first["number"]), issue, supplement=supplement)
    has_volume = len(numbers) > 1 and first["number"][0].isdigit()
    pages = numbers[1] if has_volume else first
    return VolumePages(
        year,
        first_number(first["number"]) if has_volume else "",
        issue,
        pages["number"],
        _expand_last_page(pages["number"], pages["last"] or ""),
        supplement,
    )


def _expand_last_page(first: str, last: str) -> str:
    """Write a shortened last page in full: that of "1723-31" is 1731."""
    first, last = first_number(first), first_number(last)
    return first[: max(len(first) - len(last), 0)] + last if last else ""
