"""An abstract as the tagger sees it: sentences, each under a heading or none."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from evgrade.pubmed.parsing.headings import split_sections
from evgrade.pubmed.publication import Publication, Section
from evgrade.sentences.splitting import split_sentences
from evgrade.tokens import Tokens, tokeniser

# Punctuation is dropped and words are cut at it, so that raw text ("p<0.05") and text that a
# tokeniser has spaced out ("p < 0.05") give the same tokens.
_find_tokens = tokeniser(r"[^\W\d_]+|\d+(?:[.,]\d+)*|[%=<>±/(:;?]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LONGEST_HEADING = 90


@dataclass(frozen=True)
class Abstract:
    """An abstract's sentences, each with its heading."""

    sentences: tuple[str, ...]
    headings: tuple[str, ...]  # one for each sentence; "" where there is none
    structured: bool

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [tokenise(sentence) for sentence in self.sentences]

    def parts(self, most: int) -> Iterator["Abstract"]:
        """Cut the abstract into pieces of at most this many sentences."""
        for at in range(0, len(self.sentences), most):
            part = slice(at, at + most)
            yield Abstract(self.sentences[part], self.headings[part], self.structured)


def tokenise(text: str) -> list[str]:
    """Split text into lower-case words and signs. A number becomes its shape, such as 00 or 0.0."""
    return list(map(_word_or_shape, _split(text)))


def tokenise_all(texts: Iterable[str]) -> Tokens:
    """Tokenise many texts, with a row for each."""
    return Tokens.of(list(map(_split, texts))).renamed(_word_or_shape)


def _split(text: str) -> list[str]:
    text = text.lower().replace("cannot", "can not").replace("+/-", "±").replace("+ / -", "±")
    return _find_tokens(text)


def _word_or_shape(token: str) -> str:
    if not token[0].isdigit():
        return token
    if "." in token:
        return "0.0"
    return "0000" if _YEAR.fullmatch(token) else "0" * min(len(token), 3)


def split_publication(publication: Publication) -> tuple[Abstract, tuple[int, ...]]:
    """Split a record's abstract into sentences, and give the index of each one's section."""
    found = [
        (sentence, section.heading, index)
        for index, section in enumerate(publication.sections)
        for sentence in split_sentences(section.text)
    ]
    return _gather(found, any(section.heading for section in publication.sections))


def _gather(
    found: list[tuple[str, str, int]], structured: bool
) -> tuple[Abstract, tuple[int, ...]]:
    sentences, headings, places = zip(*found, strict=True) if found else ((), (), ())
    if len(set(headings) - {""}) == 1:
        headings = ("",) * len(sentences)  # a lone heading does not show where its section ends
    return Abstract(sentences, headings, structured), places


@dataclass(frozen=True)
class SplitDocument:
    """An abstract from a user's file, already split into lines of sentences and headings."""

    pmid: int | str | None
    lines: tuple[str, ...]
    structured: bool = False  # says so where the headings have been removed
    labels: tuple[tuple[str, ...], ...] = ()  # of each line, in a labelled corpus

    @cached_property
    def parsed(self) -> tuple[Abstract, tuple[int, ...]]:
        """The abstract, and for each of its sentences the index of its line."""
        found = []
        heading = ""
        for index, line in enumerate(self.lines):
            opening, text = _heading_and_text(line.strip())
            heading = opening or heading
            if text:
                found.append((text, heading, index))
        return _gather(found, self.structured or bool(heading))


def _heading_and_text(line: str) -> tuple[str, str]:
    """Split a line into its leading heading and its text. Either may be empty."""
    # Lui's rule is "only capitals". A digit marks a name or a registry number instead.
    if line.isupper() and len(line) <= _LONGEST_HEADING and not any(map(str.isdigit, line)):
        return line.rstrip(":. "), ""
    opening, _, text = line.partition(":")
    match split_sections(f"{opening.rstrip()}:"):
        case [Section(label, _, "")] if label:
            return label, text.strip()
    return "", line
