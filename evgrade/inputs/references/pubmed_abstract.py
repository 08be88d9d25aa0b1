"""PubMed's Abstract text: a numbered source, paragraphs, and last the PMID on a line of its own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.references.identifiers import PMID, written_reference

_START = re.compile(r"([0-9]{1,6})\. (?=\S)")
_END = re.compile(rf"PMID: ({PMID})(?:\s+\[[^\]]*\])?\s*$")
_FEWEST_GAPS = 2  # after the source and the title; a typed reference has none
_LONGEST_SOURCE = 2_000


def _recognises(content: Content) -> bool:
    lines = "".join(content.head).strip().splitlines()
    end = next((at for at, text in enumerate(lines) if _END.match(text)), 0)
    if not end or not _START.match(lines[0]) or any(text.startswith("2. ") for text in lines[:3]):
        return False
    openings = [lines[at + 1] for at in range(end) if not lines[at].strip()]
    return len(openings) >= _FEWEST_GAPS and not any(map(_START.match, openings[:_FEWEST_GAPS]))


def _entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    start, number, source, in_source = 0, 0, "", False
    for line, text in enumerate(content.lines(), 1):
        if not start and (found := _START.match(text)):
            start, number, source, in_source = line, int(found[1]), "", True
            text = text[found.end() :]
        in_source = in_source and bool(text.strip())
        if in_source:
            source = f"{source} {text.strip()}"[:_LONGEST_SOURCE]
        elif end := _END.match(text):
            written = replace(written_reference(number, source.strip()), pmid=int(end[1]))
            cited = {"": written} if purpose.references else None
            yield Entry(start or line, None, "" if cited else end[1], written=cited)
            start, source = 0, ""
    if start:
        content.problems.error(start, "the reference has no PMID: the file may be cut off.")


FORMAT = Format("PubMed abstracts", _recognises, _entries)
