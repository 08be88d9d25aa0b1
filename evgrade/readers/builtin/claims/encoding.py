"""A claim and a study as the network's input: the chosen passage's tokens, and their marks."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from evgrade.readers.builtin.claims.thesaurus import WORD, content_stems, implied_stems, stem

# The base model's three outputs, and one for a claim that is true but for one phrase.
CLASSES = ("opposes", "supports", "silent", "shifted")
DIFFERENCES = (None, "population", "intervention", "outcome")
MAX_TOKENS = 256
MAX_CLAIM_TOKENS = 96
MAX_SENTENCES = 80
_MAX_SENTENCE_TOKENS = 96
_CLS, _SEP = 1, 2
_STATISTICS = re.compile(r" ?[(\[](?=[^()\[\]]*\d)(?=[^()]*?(?:[=<>%]|CI))[^()]{1,200}?[)\]]")
_STATED_GRADE = re.compile(
    r"\s*[(\[]\s*(?:SORT?|LOE|(?i:strength of recommendation|grade|level of evidence|evidence "
    r"(?:level|rating)))\b[^()]{0,300}[)\]]|\s*[(\[][ABC][)\]]\W*$"
)


class Mark(IntEnum):
    """Whether a token's word is also in the other text."""

    STUDY = 0
    STUDY_SHARED = 1
    CLAIM = 2
    CLAIM_SHARED = 3
    CLAIM_IMPLIED = 4  # by a MeSH heading, a synonym, a class or initials


@dataclass(frozen=True)
class StudyText:
    """What the checker reads of a record. Its conclusion starts at sentence `conclusion`."""

    title: str
    sentences: tuple[str, ...]
    conclusion: int
    mesh: tuple[str, ...] = ()
    results: int = 0  # the first sentence of the results, if a heading names them

    @cached_property
    def text(self) -> str:
        return " ".join((self.title, *self.sentences))

    @cached_property
    def sentence_stems(self) -> list[set[str]]:
        return [content_stems(each) for each in self.sentences]

    @cached_property
    def stems(self) -> set[str]:
        return {stem(word) for word in WORD.findall(self.text)}

    @cached_property
    def implied(self) -> set[str]:
        headings = " ".join(self.mesh)
        return content_stems(headings) | implied_stems(f"{self.text} {headings}")

    @cached_property
    def initials(self) -> str:
        return "".join(word[0] for word in WORD.findall(self.text)).upper()

    def mark(self, word: str) -> Mark:
        """The mark of a claim's word."""
        if stem(word) in self.stems:
            return Mark.CLAIM_SHARED
        letters = word.removesuffix("s")
        spelt_out = len(letters) > 2 and letters.isupper() and letters in self.initials
        return Mark.CLAIM_IMPLIED if spelt_out or stem(word) in self.implied else Mark.CLAIM

    def overlaps(self, claim: str) -> list[dict[str, float]]:
        """For each sentence, the claim's stems in it. One in few sentences weighs more."""
        wanted = content_stems(claim) | implied_stems(claim)
        shared = [sorted(each & wanted) for each in self.sentence_stems]
        counts = Counter(each for found in shared for each in found)
        return [{each: counts[each] ** -0.5 for each in found} for found in shared]


class Encoded(NamedTuple):
    tokens: list[int]
    marks: list[int]
    claim_start: int  # the place of the claim's first token
    claim_offsets: list[tuple[int, int]]  # its tokens' characters


def plain_claim(wording: str) -> str:
    """A recommendation without any grade that it names, and no longer than can be read."""
    return " ".join(_STATED_GRADE.sub("", wording[:4000]).split())


class Encoder:
    def __init__(self, tokenizer: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))

    def encode(self, claim: str, study: StudyText) -> Encoded:
        ids, offsets, words = self._split(claim, MAX_CLAIM_TOKENS)
        shared = content_stems(claim)
        tokens, marks = [_CLS], [Mark.STUDY.value]
        for part_ids, part_words in self._passage(claim, study, MAX_TOKENS - len(ids) - 3):
            tokens += part_ids
            marks += [Mark.STUDY_SHARED if stem(w) in shared else Mark.STUDY for w in part_words]
        claim_marks = [study.mark(word) if word else Mark.CLAIM_SHARED for word in words]
        return Encoded(
            [*tokens, _SEP, *ids, _SEP],
            [*marks, Mark.STUDY, *claim_marks, Mark.STUDY],
            len(tokens) + 1,
            offsets,
        )

    def _passage(
        self, claim: str, study: StudyText, room: int
    ) -> list[tuple[list[int], list[str]]]:
        """The title, the conclusion, then the sentences that add most of the claim's words."""
        title, _, title_words = self._split(study.title, _MAX_SENTENCE_TOKENS)
        room -= len(title)
        overlaps = study.overlaps(claim)
        covered = content_stems(study.title)

        def worth(place: int) -> float:
            words = sum(w * (1 if s in covered else 2.5) for s, w in overlaps[place].items())
            closing = 4 / (1 + place - study.conclusion) + 1 if place >= study.conclusion else 0
            return words + closing + place / len(overlaps)

        chosen = {}
        left = list(range(len(overlaps)))
        while left and room > 8:
            left.remove(place := max(left, key=worth))
            text = _STATISTICS.sub("", study.sentences[place][:1500])
            ids, _, words = self._split(text, _MAX_SENTENCE_TOKENS)
            if len(ids) <= room:
                chosen[place] = (ids, words)
                room -= len(ids)
                covered |= overlaps[place].keys()
        return [(title, title_words), *(chosen[place] for place in sorted(chosen))]

    def _split(self, text: str, most: int) -> tuple[list[int], list[tuple[int, int]], list[str]]:
        """A text's first tokens, their characters, and the word that each ends in."""
        found = self._tokenizer.encode(text, add_special_tokens=False)
        offsets = found.offsets[:most]
        word_at = [""] * (len(text) + 1)
        for word in WORD.finditer(text):
            word_at[word.start() + 1 : word.end() + 1] = [word[0]] * len(word[0])
        return found.ids[:most], offsets, [word_at[end] for _, end in offsets]
