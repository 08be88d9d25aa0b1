"""Word stems, and a small thesaurus of clinical synonyms, classes and their members."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

PACKAGED = Path(__file__).parent / "packaged"
WORD = re.compile(r"[^\W_]+")
LONGEST_TERM = 5  # words
FUNCTION_WORDS = frozenset(
    WORD.findall(
        "a an the of in on for with without to and or but as at by from is are was were be been it "
        "its this that these those than not no do does did has have had may can should who which s"
    )
)
_BRITISH = re.compile(r"[ao](?=e\w)|(?<=\w\wo)u(?=r)")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ing|ies|ed|es|ly|ic|al|ia|[esy])$")
_KINDS = {"p": "population", "i": "intervention", "o": "outcome", "s": None}

Term = tuple[str, ...]  # its words' stems


class Entry(NamedTuple):
    kind: str | None  # population, intervention or outcome
    synonyms: list[str]
    classes: list[str]
    siblings: list[str]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """A word without its case, ending or British spelling."""
    return _ENDING.sub("", _BRITISH.sub("", word.lower()).replace("z", "s"))[:9]


def stems(text: str) -> Term:
    return tuple(map(stem, WORD.findall(text)))


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in WORD.findall(text) if word.lower() not in FUNCTION_WORDS}


@cache
def thesaurus() -> dict[Term, list[Entry]]:
    entries = defaultdict(list)
    for line in (PACKAGED / "thesaurus.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        kind, names, listed = line.split("|")
        classes = names.split("=") if names else []
        members = [each.split("=") for each in listed.split(";") if each]
        for name in classes:
            entries[stems(name)].append(Entry(_KINDS[kind], classes[:2], [], []))
        for member in members:
            siblings = [each[0] for each in members if each is not member]
            for name in member:
                entries[stems(name)].append(Entry(_KINDS[kind], member, classes, siblings))
    return dict(entries)


def find_terms(words: Sequence[str], known: Container[Term]) -> Iterator[tuple[int, Term]]:
    """Each known term among a text's stems, with the place of its first word."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_TERM, len(words)) + 1):
            if (term := tuple(words[start:end])) in known:
                yield start, term


def implied_stems(text: str) -> set[str]:
    """The stems of the synonyms and classes of the terms in a text."""
    known = thesaurus()
    terms = {term for _, term in find_terms(stems(text), known)}
    names = {name for term in terms for e in known[term] for name in (*e.synonyms, *e.classes)}
    return {each for name in names for each in stems(name)}
