"""Field values, cleaned in one way whichever format they came in."""

import re
from collections.abc import Iterable
from datetime import date

from evgrade.pubmed.publication import RecordLink

# The links that bear on a paper's standing, by MEDLINE tag. Citations and readers' letters do not.
CORRECTION_KINDS = {
    "RIN": "RetractionIn",
    "ROF": "RetractionOf",
    "PRIN": "PartialRetractionIn",
    "PROF": "PartialRetractionOf",
    "EIN": "ErratumIn",
    "EFR": "ErratumFor",
    "UIN": "UpdateIn",
    "UOF": "UpdateOf",
    "ECI": "ExpressionOfConcernIn",
    "ECF": "ExpressionOfConcernFor",
    "CRI": "CorrectedandRepublishedIn",
    "CRF": "CorrectedandRepublishedFrom",
    "RRI": "RetractedandRepublishedIn",
    "RRF": "RetractedandRepublishedFrom",
    "RPI": "RepublishedIn",
    "RPF": "RepublishedFrom",
    "CON": "CommentOn",
}
_PMID = re.compile(r"0*([1-9][0-9]{0,8})")
_VERSION = re.compile(r"[1-9][0-9]{0,3}")
_YEAR = re.compile(r"(?<![0-9])(?:1[6-9]|2[01])[0-9]{2}(?![0-9])")
_DOI = re.compile(r"10\.[0-9.]{4,20}/\S{1,300}$")
_PMCID = re.compile(r"(?:PMC)?([0-9]{1,9})(?:\.[0-9]+)?", re.IGNORECASE)
_ARTICLE_NUMBER = re.compile(r"(?!S[0-9])[A-Za-z]{0,8}[0-9]{1,20}(?:-[0-9]{2})?")
_NO_TITLE = re.compile(
    r"\[?(?:not available|in process citation|no title available)\.?\]?\.?", re.I
)
# A DataBank also names gene and protein databases, which say nothing about a trial's identity.
_REGISTRIES = frozenset(
    {
        "anzctr", "chictr", "clinicaltrials.gov", "cris", "ctis", "ctri", "drks", "eu-ctr",
        "eudract", "irct", "isrctn", "itmctr", "japiccti", "jmacct", "jprn", "jrct", "lbctr",
        "ntr", "pactr", "rebec", "repec", "rpcec", "slctr", "tctr", "umin ctr", "umin-ctr",
    }
)  # fmt: skip


class UnreadableRecord(ValueError):
    """One record is faulty. The message says how."""


def clean(text: str | None) -> str:
    """Put text on one line, with single spaces."""
    if not text:
        return ""
    if text.isprintable() and "  " not in text:  # the usual case, and much quicker
        return text.strip()
    return " ".join(text.split())


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Drop the empty and the repeated names, keeping the order."""
    return tuple(dict.fromkeys(filter(None, names)))


def optional_pmid(text: str | None) -> int | None:
    """Parse a PMID, or return None if the text is not one."""
    match = _PMID.fullmatch(clean(text))
    return int(match[1]) if match else None


def parse_pmid(text: str | None) -> int:
    number = optional_pmid(text)
    if number is None:
        shown = clean(text)[:40]
        raise UnreadableRecord(f"{shown!r} is not a PMID" if shown else "it has no PMID")
    return number


def parse_version(text: str | None) -> int:
    if text and not _VERSION.fullmatch(text.strip()):
        raise UnreadableRecord(f"{text[:40]!r} is not a version number")
    return int(text or 1)


def first_year(text: str | None) -> int | None:
    """Find the first year in a date such as "Winter 2009-2010"."""
    match = _YEAR.search(text or "")
    return int(match[0]) if match else None


def parse_date(year: str, month: str, day: str) -> date | None:
    try:
        return date(int(year), int(month), int(day))
    except (ValueError, OverflowError):
        return None


def first_doi(candidates: Iterable[str | None]) -> str | None:
    """Return the first candidate that is a DOI, in lower case."""
    for candidate in candidates:
        if match := _DOI.search(clean(candidate)):
            return match[0].lower()
    return None


def choose_title(english: str, vernacular: str) -> str:
    """Take the English title, or else the original one. "[Not Available]" is no title."""
    return next(
        (each for each in (english, vernacular) if each and not _NO_TITLE.fullmatch(each)), ""
    )


def parse_pmcid(text: str | None) -> str | None:
    match = _PMCID.fullmatch(clean(text))
    return f"PMC{match[1]}" if match else None


def join_authors(people: Iterable[str], groups: Iterable[str]) -> tuple[str, ...]:
    """List people and then groups, as MEDLINE text does not say where a group stands."""
    return (*filter(None, people), *distinct(group.rstrip(".") for group in groups))


def article_number(locations: Iterable[str]) -> str:
    """Pick an article number such as "e62051" from among publishers' file names and codes."""
    return next((each for each in locations if _ARTICLE_NUMBER.fullmatch(each)), "")


def registry_ids(accessions: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Pick the trial registrations from (data bank, accession number) pairs."""
    return distinct(number.upper() for bank, number in accessions if bank.lower() in _REGISTRIES)


def sorted_links(corrections: Iterable[RecordLink]) -> tuple[RecordLink, ...]:
    """Sort links and drop repeats, as the two formats list them differently."""
    return tuple(sorted(set(corrections), key=lambda link: (link.kind, link.pmid or 0)))
