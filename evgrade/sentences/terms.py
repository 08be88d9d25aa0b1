"""The kinds of terms that describe a sentence. Lengths and positions are terms too, in bins."""

import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from evgrade.sentences.abstracts import Abstract, tokenise
from evgrade.sentences.cues import cue_class

Terms = list[list[str]]  # of each sentence


def _bigrams(tokens: list[str]) -> list[str]:
    return list(map(" ".join, pairwise(["^", *tokens])))


def _cue_bigrams(abstract: Abstract) -> Terms:
    """Bigrams in which a cue word stands for its class: "NUMBER PEOPLE", "were ALLOCATED"."""
    generalised = [list(map(_class_or_word, tokens)) for tokens in abstract.tokens]
    return [[*filter(str.isupper, tokens), *_bigrams(tokens)] for tokens in generalised]


@lru_cache(maxsize=1 << 16)
def _class_or_word(token: str) -> str:
    return cue_class(token).upper() or token


def _lemma_pos(abstract: Abstract) -> Terms:
    from simplemma import lemmatize

    return [
        _bigrams(
            [
                f"{lemmatize(token, lang='en').lower()}/{tag}"
                for token, tag in zip(tokens, _parts_of_speech(tokens), strict=True)
            ]
        )
        for tokens in abstract.tokens
    ]


def _pos(abstract: Abstract) -> Terms:
    return [
        [*_bigrams(tags), *map(" ".join, zip(tags, tags[1:], tags[2:], strict=False))]
        for tags in map(_parts_of_speech, abstract.tokens)
    ]


def _parts_of_speech(tokens: list[str]) -> list[str]:
    return [tag for _, tag in _lexicon_tagger().find_tags(tokens)]


@cache
def _lexicon_tagger() -> Any:
    from textblob.en import parser  # slow to import, and the packaged tagger does without

    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        parser.find_tags(["a"])  # the first use reads the lexicon, and never closes its file
    return parser


def _sentence_length(abstract: Abstract) -> Terms:
    lengths = [len(tokens) for tokens in abstract.tokens]
    longest = max([1, *lengths])
    return [[f"{min(length // 4, 12)}", f"{5 * length // longest}/5"] for length in lengths]


def _position(abstract: Abstract) -> Terms:
    count = len(abstract.sentences)
    return [
        [f"{min(at, 15)}", f"-{min(count - at, 15)}", f"{10 * at // count}/10"]
        for at in range(count)
    ]


def _throughout(describe: Callable[[Abstract], object]) -> Callable[[Abstract], Terms]:
    return lambda abstract: [[str(describe(abstract))]] * len(abstract.sentences)


TERM_KINDS: dict[str, Callable[[Abstract], Terms]] = {
    "words": lambda abstract: abstract.tokens,
    "lemma-pos": _lemma_pos,
    "pos": _pos,
    "heading": lambda abstract: list(map(tokenise, abstract.headings)),
    "sentence-length": _sentence_length,
    "position": _position,
    "abstract-length": _throughout(lambda abstract: min(len(abstract.sentences) // 2, 12)),
    "structured": _throughout(lambda abstract: abstract.structured),
    # Beyond the paper's:
    "cue-bigrams": _cue_bigrams,
    "openings": lambda abstract: [
        [*tokens[:5], *_bigrams(tokens[:1])] for tokens in abstract.tokens
    ],
    # Words again, but with the vocabulary of unlabelled records, and fitted through word vectors.
    "word-vectors": lambda abstract: abstract.tokens,
}
