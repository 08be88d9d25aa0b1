"""A record's title and sentences as passages, tokenised once and shared by every finder."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from evgrade.domain.findings.appraisal import TITLE, Source
from evgrade.groups import Groups
from evgrade.pubmed.publication import Publication
from evgrade.readers.appraised_record import sentence_sources
from evgrade.readers.builtin.text.cues import Cues, find_cues
from evgrade.readers.builtin.text.numbers import FIGURE, Number, find_numbers, standardise_figures
from evgrade.sentences.sentence import LABELS, Sentence
from evgrade.tokens import Tokens, tokeniser

# Tokens. No real sentence is longer, and finders may scan a passage once for each number in it.
LONGEST_PASSAGE = 400
_STEM = 7  # letters
_UNTAGGED = (0.0,) * len(LABELS)
_find_tokens = tokeniser(
    r"[a-z][a-z0-9]*"
    rf"|{FIGURE}"
    r"|[%=(),;:/<>±?]"
    r"|-(?:(?<=[0-9]-)|(?=[0-9]))"  # a hyphen matters only beside a figure: "12-week", "18-65"
)
_RESPELLINGS = (
    ("mised", "mized"),
    ("lised", "lized"),
    ("dised", "dized"),
    ("isation", "ization"),
    ("aem", "em"),
    ("rhoea", "rhea"),
    ("pnoea", "pnea"),
    ("+/-", "±"),
    ("²", "2"),
    ("[", "("),
    ("]", ")"),
)
# The first part whose word is in the heading, so that "Main outcome measures" is no result.
_HEADINGS = (
    ("conclusion", ("conclusion", "interpretation", "implication", "discussion")),
    ("results", ("result", "finding", "synthesis")),
    ("aim", ("objective", "aim", "purpose", "question")),
    ("background", ("background", "introduction", "context", "rationale", "importance")),
    ("notes", ("funding", "registration", "copyright")),
)


class Passage(Struct, frozen=True):
    """The title or one sentence, with its tokens, cues and numbers."""

    source: Source
    part: str  # title, background, aim, methods, results, conclusion or notes
    heading: str
    roles: tuple[str, ...]  # the PIBOSO classes that the tagger gave it
    chances: tuple[float, ...]  # of every class, in the order of LABELS
    text: str
    tokens: list[str]
    stems: list[str]  # of each token: its first letters, or "0" for a figure
    cues: Cues
    numbers: list[Number]
    own: bool  # about this study, not about earlier or wished-for ones

    def words_before(self, index: int, count: int) -> list[str]:
        return self.tokens[max(index - count, 0) : index]

    def token(self, index: int) -> str:
        return self.tokens[index] if 0 <= index < len(self.tokens) else ""


class PassageBatch:
    """Many records' passages, each record's title first, with their stems as arrays."""

    def __init__(self, records: Sequence[Sequence[Passage]]) -> None:
        self.records, self.groups = records, Groups.of(records)
        self.passages = list(chain.from_iterable(records))
        self.stems = Tokens.of(
            [each.stems for each in self.passages]
        )  # with a row for each passage
        # With a row for each record.
        self.distinct_stems, self.stem_counts = self.stems.regrouped(self.groups.owner).counted()
        self.own = [[each for each in passages if each.own] for passages in records]
        is_own = np.array([each.own for each in self.passages], bool)
        # With a row for each of the own passages.
        self.own_stems = self.stems.in_rows(is_own).regrouped(is_own.cumsum() - 1)

    def repeated_stems(self, least: int) -> Tokens:
        """Give the stems that each record has at least so many times."""
        return self.distinct_stems.where(self.stem_counts >= least)


class Finding(NamedTuple):
    """One finder's answer."""

    value: Any
    source: Source
    runner_up: tuple[Any, ...] = ()  # holds one value if the finder is unsure


Findings = dict[str, Finding | None]


def tokenise(text: str) -> list[str]:
    """Split text into lower-case words, figures and signs, in American spelling."""
    text = standardise_figures(text).lower()
    for written, standard in _RESPELLINGS:
        text = text.replace(written, standard)
    return _find_tokens(text)


def read_passages(publication: Publication, sentences: Sequence[Sentence]) -> list[Passage]:
    """Make a passage of the title and of each sentence."""
    passages = [make_passage(publication.title, "title", TITLE)]
    parts = [_part_by_heading(heading, category) for heading, category, _ in publication.sections]
    sources = sentence_sources(publication, sentences)
    for index, (sentence, source) in enumerate(zip(sentences, sources, strict=True)):
        part = parts[sentence.section] or _part_by_roles(sentence, index, len(sentences))
        heading = publication.sections[sentence.section].heading.lower()
        passages.append(make_passage(sentence.text, part, source, heading, sentence))
    return passages


def make_passage(
    text: str, part: str, source: Source, heading: str = "", tagged: Sentence | None = None
) -> Passage:
    """Tokenise text and find its cues and numbers."""
    tokens = tokenise(text)[:LONGEST_PASSAGE]
    cues = find_cues(tokens)
    if part == "title" and _announces_protocol(tokens):
        cues.setdefault("protocol", [tokens.index("protocol")])
    if part == "background" and ("own" in cues or tokens[:1] == ["to"]):
        part = "aim"
    if part in ("aim", "conclusion"):
        own = "wished" not in cues and ("own" in cues or "earlier" not in cues)
    else:
        own = part not in ("background", "notes")
    roles, chances = (tagged.labels, tagged.probabilities) if tagged else ((), _UNTAGGED)
    stems = ["0" if "0" <= token < ":" else token[:_STEM] for token in tokens]
    numbers = find_numbers(tokens)
    return Passage(source, part, heading, roles, chances, text, tokens, stems, cues, numbers, own)


def _announces_protocol(title: list[str]) -> bool:
    """Whether a title names a protocol: "...: a trial protocol", but not "a weaning protocol"."""
    if ":" not in title:
        return False
    subtitle = [word for word in title[title.index(":") + 1 :] if word not in ("a", "the")]
    return title[-1] == "protocol" or subtitle[:2] in (["protocol", "for"], ["protocol", "of"])


def first_with_cue(passages: Iterable[Passage], *cues: str) -> Passage | None:
    """Return the first passage that has one of the cues."""
    for each in passages:
        for cue in cues:
            if cue in each.cues:
                return each
    return None


def finding_if_cued(value: Any, passages: Iterable[Passage], *cues: str) -> Finding | None:
    """Return `value` as a finding that quotes the first passage with one of the cues, if any."""
    found = first_with_cue(passages, *cues)
    return Finding(value, found.source) if found else None


@lru_cache(maxsize=1024)
def _part_by_heading(label: str, category: str) -> str | None:
    """Tell from a section's heading which part of the abstract it is."""
    for heading in (label.lower(), category.lower()):
        for part, words in _HEADINGS:
            if any(word in heading for word in words):
                return part
    return "methods" if label else None


def _part_by_roles(sentence: Sentence, index: int, count: int) -> str:
    """Tell an unheaded sentence's part of the abstract from its labels and position."""
    if index >= max(count - 2, 2) and "study design" not in sentence.labels:
        return "conclusion"
    if "outcome" in sentence.labels:
        return "results"
    return "background" if sentence.labels == ("background",) else "methods"
