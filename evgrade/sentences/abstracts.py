"""An abstract as the tagger sees it: sentences, each under a heading or none."""

import re
from dataclasses import dataclass
from functools import cached_property

from evgrade.pubmed.publication import Publication
from evgrade.sentences.splitting import split_sentences

# Punctuation is dropped and words are cut at it, so that raw text ("p<0.05") and text that a
# tokeniser has spaced out ("p < 0.05") give the same tokens.
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|[%=<>±/(:;?]")
_YEAR = re.compile(r"(?:19|20)\d\d")


@dataclass(frozen=True)
class Abstract:
    sentences: tuple[str, ...]
    headings: tuple[str, ...]  # one for each sentence; "" where there is none
    structured: bool

    @cached_property
    def tokens(self) -> list[list[str]]:
        return [tokenise(sentence) for sentence in self.sentences]


def tokenise(text: str) -> list[str]:
    """Lower-case words and signs. A number becomes its shape: 0, 00, 000, 0.0 or 0000 (a year)."""
    text = text.lower().replace("cannot", "can not").replace("+/-", "±").replace("+ / -", "±")
    return [_shape(token) if token[0].isdigit() else token for token in _TOKEN.findall(text)]


def _shape(number: str) -> str:
    if "." in number:
        return "0.0"
    return "0000" if _YEAR.fullmatch(number) else "0" * min(len(number), 3)


def split_publication(publication: Publication) -> tuple[Abstract, tuple[int, ...]]:
    """The record's abstract, and for each sentence the index of its section."""
    found = [
        (sentence, section.label, index)
        for index, section in enumerate(publication.sections)
        for sentence in split_sentences(section.text)
    ]
    sentences, headings, sections = zip(*found, strict=True) if found else ((), (), ())
    return Abstract(sentences, headings, any(headings)), sections
