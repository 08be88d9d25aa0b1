"""Recovers the sections of an abstract whose headings are written in line."""

import re
from collections.abc import Iterator

from evgrade.pubmed.publication import Section

FILLER_LABELS = frozenset({"UNLABELLED", "UNASSIGNED"})  # NLM's, for a part that has no heading

_LONGEST_HEADING = 90
_LONGEST_SEARCH = 100_000  # characters; several times the longest real abstract
_COLON = re.compile(": ")
_SENTENCE_END = re.compile(r"""[.?!:]["'”)\]]* """)
_CAPITALS = re.compile(r"(?<![^ ])[A-Z][A-Z ,&/'’()-]*(?<! )$")
_TOPIC = (
    r"(?:abstract|aim|analys[ei]s|background|case|conclusion|context|criteria|data|design|discussion"
    r"|eligibility|evidence|exposure|finding|funding|hypothesis|implication|importance"
    r"|interpretation|intervention|introduction|limitation|material|measure|measurement|method"
    r"|methodology|objective|outcome|participant|patient|population|purpose|rationale"
    r"|recommendation|registration|relevance|result|search|selection|setting|significance|source"
    r"|subject|summary|goal|object|problem)s?"
)
_JOINER = r"(?:and|&|main|primary|key|study|trial|clinical|statistical|authors'|extraction)"
_NAMES_A_TOPIC = re.compile(rf"\b{_TOPIC}\b", re.IGNORECASE)
_ONLY_TOPICS = re.compile(rf"(?:(?:{_TOPIC}|{_JOINER})[ ,/]+)*{_TOPIC}", re.IGNORECASE)


def split_sections(abstract: str) -> tuple[Section, ...]:
    """Split an abstract at its in-line headings. Joined again, the sections give it back."""
    sections = []
    label, position = "", 0
    for start, colon in _find_headings(abstract):
        sections.append(Section(label, "", abstract[position:start].strip()))
        label, position = abstract[start:colon], colon + 1
        if label in FILLER_LABELS:
            label = ""
    sections.append(Section(label, "", abstract[position:].strip()))
    return tuple(section for section in sections if section.heading or section.text)


def _find_headings(abstract: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each heading's start and of its colon."""
    is_structured = False
    floor = 0
    for colon in _COLON.finditer(abstract + " ", 0, _LONGEST_SEARCH):
        end = colon.start()
        start = max(floor, end - _LONGEST_HEADING)
        opens_sentence = start == floor
        for sentence_end in _SENTENCE_END.finditer(abstract, start, end):
            start, opens_sentence = sentence_end.end(), True
        floor = colon.end()
        capitals = _CAPITALS.search(abstract, start, end)
        heading = capitals[0] if capitals else abstract[start:end]
        opens_sentence = opens_sentence and end - len(heading) == start
        if capitals and opens_sentence:
            # An acronym can open a sentence too, so unknown capitals need company or length.
            found = bool(_NAMES_A_TOPIC.search(heading)) or len(heading) > (
                5 if is_structured else 9
            )
        else:
            found = bool((capitals or opens_sentence) and _ONLY_TOPICS.fullmatch(heading))
        if found and heading[0].isupper():
            is_structured = True
            yield end - len(heading), end
