"""A reference's likely parts, for asking NCBI. A wrong guess costs a request, never a match."""

import re
from typing import NamedTuple

from evgrade.matching.references import volume_pages
from evgrade.matching.references.text import without_remarks, words

_SURNAME = r"(?:(?:[a-z]{2,3}\s){0,2}[A-Z][\w'-]++\s?){1,3}"
_INITIALS = r"(?:[A-Z](?![a-z])\.?[\s-]?){1,4}"
_AUTHORS = re.compile(
    rf"""(?>(?:(?:{_SURNAME},?\s?{_INITIALS}(?:Jr|[23][nr]d)?
            (?:(?<=\.)|(?<=\.\s)|(?=[,.;&(]|and\b|et\s?al))
          | et\s?al\b)[\s,.;&]*+(?:and\s)?)*)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"""(?:^|\s)["'](.{20,}?)[,.]?["'](?=[\s,.]|$)""")
_YEAR_FIRST = re.compile(r"^[\s.,]*\(?(?:1[89]|20)[0-9]{2}[a-z]?[).][\s.,:]*")
_STOP = re.compile(r"(?<!\bvs)[.?!]\s*(?=[a-z]?[A-Z\[-])")


class ReferenceParts(NamedTuple):
    """A reference's title, journal, volume and pages. Each is "" where it cannot be told."""

    title: str
    journal: str
    place: volume_pages.VolumePages


def split_reference(text: str) -> ReferenceParts:
    """Guess the title, journal, volume and pages of a normalised reference."""
    place = volume_pages.of_reference(text)
    # With nothing after it but words, a year stands before the title.
    has_tail = place.page or len(words(text[place.start :])) < 10
    head = text[: place.start] if has_tail and not _year_precedes_title(text, place) else text
    if not place.year:
        place = place._replace(year=min(volume_pages.years_in(head), default=None))
    if quoted := _QUOTED.search(head):
        return ReferenceParts(quoted[1], _clean_journal_name(head[quoted.end() :]), place)
    rest = without_authors(head)
    rest = rest if words(rest) else head  # "Biochem J." looks like an author
    sentences = [each for each in _STOP.split(rest) if words(without_remarks(each))]
    # An abbreviated journal's parts are short, and come last.
    last = len(sentences) - 1
    first = 1 if rest != head else 0  # after authors comes a title, be it one word
    while last > first and _is_abbreviation(sentences[last - 1]):
        last -= 1
    if last <= 0 and not (place.page or place.volume):
        return ReferenceParts(
            next(iter(sentences), ""), _clean_journal_name(" ".join(sentences[1:])), place
        )
    title = max(sentences[:last], key=len, default="")
    return ReferenceParts(title.strip(), _clean_journal_name(" ".join(sentences[last:])), place)


def without_authors(text: str) -> str:
    """Remove the people's names that open a reference, and a year that follows them."""
    authors = _AUTHORS.match(text)
    return _YEAR_FIRST.sub("", text[authors.end() if authors else 0 :])


def _year_precedes_title(text: str, place: volume_pages.VolumePages) -> bool:
    return not place.page and bool(_AUTHORS.fullmatch(text, 0, place.start))


def _is_abbreviation(sentence: str) -> bool:
    return len(words(sentence)) <= 2 and not any(word.islower() for word in sentence.split())


def _clean_journal_name(text: str) -> str:
    return " ".join(re.sub(r"[^\w&'()-]+", " ", without_remarks(text)).split())
