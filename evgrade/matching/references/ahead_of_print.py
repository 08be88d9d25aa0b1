"""The numbers that a paper is cited by before it has a volume and pages.

Publishers fill the gap with zeros, and reference managers with the day on which the paper went
online and the pages of its own PDF: "2020;00:1-11", "2020;25:1-4".
"""

import re

from evgrade.matching.references.volume_pages import MONTH, YEAR, VolumePages, first_number
from evgrade.pubmed.publication import Publication

_PLACEHOLDERS = re.compile(
    rf"""(?:\bpii:?\s?)?\bS[0-9]{{4}}-[0-9]{{3}}[0-9X]\([0-9]{{2}}\)[0-9]{{5}}-[0-9X]  # a PII
      | \[?published\sonline\s(?:ahead\sof\sprint,?\s)?(?:{YEAR}\s)?{MONTH}\.?\s[0-9]{{1,2}}\b
        (?:,\s{YEAR})?\]?
      | (?<=[\s,;:(-])(?:0+|x{{2,4}}|n/a)(?![\w/]|\.[0-9])
      | (?<=[a-z]):\s?(?=[0-9]{{1,2}}\s{MONTH})  # "Online First: 25 March" is no page
      | (?<![0-9])(?:[0-9]{{1,2}}[/.]){{2}}(?={YEAR})  # the day and month of 25/3/2020
      | (?<=(?:19|20)[0-9]{{2}})[-/][01][0-9][-/][0-3][0-9](?![0-9])  # and of 2020-03-25""",
    re.IGNORECASE | re.VERBOSE,
)
_FIRST_YEAR_ONLINE = 1998
_MOST_VOLUMES_A_YEAR = 2
_LONGEST_LETTER = 3  # pages


def without_placeholders(source: str) -> str:
    """Remove, from what follows a title, the fillers and dates that would be read as pages."""
    return re.sub(r"\(\s*\)|(?<=\s)-(?=\s)", " ", _PLACEHOLDERS.sub(" ", source))


def is_provisional(cited: VolumePages, printed: VolumePages, record: Publication) -> bool:
    """Whether a cited volume and page were made up before the record was printed."""
    if cited.supplement or printed.supplement or not (cited.year and printed.year):
        return False
    online = record.details.electronic_date
    went_online_then = online is not None and online.year == cited.year
    if not cited.page:
        return bool(online and went_online_then and cited.volume == str(online.day))
    if cited.page != "1" or not _FIRST_YEAR_ONLINE <= cited.year <= printed.year:
        return False
    # A reply, a correction or a cover story may have the paper's title and authors.
    shorter, longer = sorted((_length(cited), _length(printed)))
    has_lengths = cited.last_page and (printed.last_page or _is_one_page(record))
    if has_lengths and shorter <= _LONGEST_LETTER and longer > shorter + 2:
        return False
    if not _may_be_an_earlier_volume(cited, printed):
        return True
    # A yearly report repeats its title, authors and journal, and may really start on page 1.
    return went_online_then and abs(_length(cited) - _length(printed)) <= 1


def _may_be_an_earlier_volume(cited: VolumePages, printed: VolumePages) -> bool:
    """Whether the journal could have had the cited volume in the cited year, before this one."""
    if not (cited.volume and printed.volume):
        return False
    years = (printed.year or 0) - (cited.year or 0)
    return 0 < int(printed.volume[:9]) - int(cited.volume[:9]) < _MOST_VOLUMES_A_YEAR * (years + 1)


def _is_one_page(record: Publication) -> bool:
    """Whether a record's only number is a page of an issue, and not the article's number."""
    details = record.details
    return details.pages.isdigit() and len(details.pages) < 5 and details.issue not in ("", "1")


def _length(place: VolumePages) -> int:
    """Count a paper's pages."""
    first = first_number(place.page)[:9] or "0"
    return int(place.last_page[:9] or first) - int(first) + 1
