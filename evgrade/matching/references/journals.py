"""Recognising a record's journal in a reference: in full, abbreviated or as initials."""

import re
from collections.abc import Sequence

from evgrade.matching.references.text import words
from evgrade.pubmed.publication import Publication

_SMALL_WORDS = frozenset(
    {"the", "of", "and", "for", "in", "on", "de", "der", "fur", "und", "la", "et", "des", "di", "s"}
)
_QUALIFIER = re.compile(r"\s*(?:[(:=;\[]|\. ).*")  # "Lancet (London, England)"
_PARENTHESES = re.compile(r"\([^()]*\)?")
_LOST_SPACE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\b[A-Z])(?=[A-Z][a-z])")
# Known by initials that NLM's own names for them do not spell.
_ALSO_CALLED = {"jama": "j am med assoc", "bmj": "br med j", "cmaj": "can med assoc j"}


def words_before_journal(text: str, record: Publication) -> list[str] | None:
    """List the words before the record's journal in a text that ends with it, or else None."""
    for written in dict.fromkeys((text, _PARENTHESES.sub(" ", text))):
        given = _significant_words(written)
        lengths = [
            length
            for name in _journal_names_as_words(record)
            if (length := _words_spelling_name(given, name))
        ]
        if lengths:
            return given[: -max(lengths)]
    return None


def starts_with_journal(text: str, record: Publication) -> bool:
    """Whether the text begins with the journal's name, or with two words or more of it.

    It is looser than the above, for use where the title has been found.
    """
    given = _significant_words(text)
    for name in _journal_names_as_words(record):
        if any(
            _words_spelling_name(given[:length], name) == length
            for length in range(2, len(given) + 1)
        ):
            return True
        if 2 <= len(given) < len(name) and all(map(_abbreviates, given, name)):
            return True
    return False


def _journal_names_as_words(record: Publication) -> list[list[str]]:
    names = [*record.details.journal_abbreviations[:1], record.journal]
    names += [_QUALIFIER.sub("", name) for name in names]
    names += [_ALSO_CALLED[name.lower()] for name in names if name.lower() in _ALSO_CALLED]
    return [name for name in map(_significant_words, dict.fromkeys(names)) if name]


def _significant_words(text: str) -> list[str]:
    return [word for word in words(_LOST_SPACE.sub(" ", text)) if word not in _SMALL_WORDS]


def _words_spelling_name(given: Sequence[str], name: Sequence[str]) -> int:
    """Count how many of the last words spell the journal's name; 0 if they do not."""
    if len(name) > 1 and len(given) >= len(name):
        if all(map(_abbreviates, given[-len(name) :], name)):
            return len(name)
    elif given and len(given[-1]) > 3 and len(name) == 1 and name[0].startswith(given[-1]):
        return 1
    if len(name) > 4 and len(given) > len(name):  # a long name, with one word too many
        last = given[-len(name) - 1 :]
        if any([*last[:n], *last[n + 1 :]] == list(name) for n in range(1, len(name))):
            return len(last)
    spellings = {"".join(name)}
    if len(name) > 2:
        spellings.add("".join(word[0] for word in name))
    lengths = range(1, min(len(given), len(name) + 3) + 1)
    return next((length for length in lengths if "".join(given[-length:]) in spellings), 0)


def _abbreviates(one: str, other: str) -> bool:
    """Whether either word abbreviates the other, as "natl" does "national"."""
    short, long = sorted((one, other), key=len)
    if long.startswith(short):
        return True
    return len(short) > 3 and long.startswith(short[:-1]) and short[-1] == long[-1]
