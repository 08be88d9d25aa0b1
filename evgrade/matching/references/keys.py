"""How stored records are found for a reference.

A record has two keys, which an index keeps in alphabetical order. A reference does not say where
its title begins, so each likely beginning is looked up, and the few keys on either side of it are
the candidates. That takes the same time however many records share a title's first words.

The keys are stored: after a change to them, records must be imported again to be found.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from evgrade.matching.references import volume_pages
from evgrade.matching.references.parts import split_reference
from evgrade.matching.references.text import letters, without_additions, words
from evgrade.matching.references.volume_pages import VolumePages
from evgrade.pubmed.publication import Publication

_TITLE_LETTERS = 60
_SHARED_LETTERS = 12
_JOURNAL_LETTERS = 8
_CHANCE_LETTERS = 8  # by which a key may run on into what follows a shortened title
_ALIKE = 80  # out of 100
_MOST_BEGINNINGS = 24
_ARTICLES = ("a", "an", "the")
_BEGINNING = re.compile(r"""^|[.,:;?!)\]"]+\s*|\b(?:[A-Z]{1,3}|[0-9]{4}[a-z]?|al)\s+(?=[A-Z])""")
_AUTHOR = re.compile(r"(?:[\w'-]+,? ){0,3}(?:[A-Z]\.?[ -]?){1,3},|[\w'-]+ [A-Z]{1,3}\.|et al\b")
_END = re.compile(r"""[.?!"]|$""")


class SearchKeys(NamedTuple):
    title: str
    place: str | None


class Probe(NamedTuple):
    """A search for the keys nearest to `near` among those that start with `prefix`."""

    prefix: str
    near: str


def keys_of(record: Publication) -> SearchKeys:
    """Make the two keys by which a record is found: by title, and by volume and page."""
    place = volume_pages.of_record(record)
    journal = next(iter(record.details.journal_abbreviations), record.journal)
    return SearchKeys(
        f"{_title_key(without_additions(record.title))} {record.year or ''}",
        _volume_page_key(place, place.year) + letters(journal)[:_JOURNAL_LETTERS]
        if place.page
        else None,
    )


def title_probes(text: str) -> set[Probe]:
    """Make a search for each place where a normalised reference's title may begin."""
    year = volume_pages.of_reference(text).year or min(volume_pages.years_in(text), default="")
    beginnings = [each.end() for each in _BEGINNING.finditer(text)]
    beginnings = [start for start in beginnings if not _AUTHOR.match(text, start)]
    probes = set()
    for start in beginnings[:1] + beginnings[1:][-_MOST_BEGINNINGS:]:
        rest = text[start : start + 3 * _TITLE_LETTERS]
        if len(key := _title_key(rest)) >= _SHARED_LETTERS and not key[:5].isdigit():
            probes.add(Probe(key[:_SHARED_LETTERS], f"{key} {year}"))
        sentence = _title_key(_END.split(rest, 1)[0])
        if 3 < len(sentence) < _TITLE_LETTERS and not sentence[:5].isdigit():
            probes.add(Probe(f"{sentence} ", f"{sentence} {year}"))
    return probes


def volume_page_probes(text: str) -> set[Probe]:
    """Make the searches for a normalised reference's volume and page, in its year and beside it."""
    _, journal, place = split_reference(text)
    if not (place.page and place.year):
        return set()
    prefixes = (_volume_page_key(place, place.year + shift) for shift in (-1, 0, 1))
    return {Probe(prefix, prefix + letters(journal)[:_JOURNAL_LETTERS]) for prefix in prefixes}


def worth_comparing(probe: Probe, found: Sequence[tuple[str, int]]) -> list[tuple[int, int]]:
    """Keep the found keys that are closest to a probe, as (letters shared, PMID).

    The more records are stored, the more start as the reference does and then go another way. Those
    are left out if another follows it clearly further, as each would cost a full comparison.
    """
    shared = [Prefix.similarity(key, probe.near) for key, _ in found]
    least = max(shared, default=0) - _CHANCE_LETTERS
    return [
        (count, pmid)
        for count, (key, pmid) in zip(shared, found, strict=True)
        if count >= least or _is_alike(key.partition(" ")[0], probe.near)
    ]


def _is_alike(title: str, written: str) -> bool:
    """Whether a title key begins the written text, but for a slip or a word."""
    return fuzz.ratio(title, written[: len(title)]) >= _ALIKE


def _title_key(text: str) -> str:
    parts = words(text[: 3 * _TITLE_LETTERS])
    return "".join(parts[1:] if parts and parts[0] in _ARTICLES else parts)[:_TITLE_LETTERS]


def _volume_page_key(place: VolumePages, year: int | None) -> str:
    volume = "" if volume_pages.is_cochrane_number(place.page) else place.volume
    return f"{year} {volume[:9]} {volume_pages.first_number(place.page)[:20]} "
