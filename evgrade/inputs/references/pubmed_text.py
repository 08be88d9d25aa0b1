"""PubMed's two text exports: Abstract, and Summary. Each reference ends with its PMID."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.references.identifiers import PMID, written_reference

_ABSTRACT_START = re.compile(r"([0-9]{1,6})\. (?=\S)")
_ABSTRACT_END = re.compile(rf"PMID: ({PMID})(?:\s+\[[^\]]*\])?\s*$")
_MIN_GAPS = 2  # after the source and the title; a typed reference has none
_LONGEST_SOURCE = 2_000
_SUMMARY_START = re.compile(r"([0-9]{1,6}): (?=\D)")
_PMID = re.compile(rf"PMID:\s+({PMID})\b")
_LONGEST = 100_000  # characters of one reference, with a consortium's authors


def _is_abstract_text(content: Content) -> bool:
    """Whether a file has a numbered source, paragraphs, and then a line with the PMID."""
    lines = "".join(content.head).strip().splitlines()
    end = next((at for at, text in enumerate(lines) if _ABSTRACT_END.match(text)), 0)
    if (
        not end
        or not _ABSTRACT_START.match(lines[0])
        or any(text.startswith("2. ") for text in lines[:3])
    ):
        return False
    openings = [lines[at + 1] for at in range(end) if not lines[at].strip()]
    return len(openings) >= _MIN_GAPS and not any(map(_ABSTRACT_START.match, openings[:_MIN_GAPS]))


def _abstract_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    """Yield an entry for each abstract."""
    start, number, source, in_source = 0, 0, "", False
    for line, text in enumerate(content.lines(), 1):
        if not start and (found := _ABSTRACT_START.match(text)):
            start, number, source, in_source = line, int(found[1]), "", True
            text = text[found.end() :]
        in_source = in_source and bool(text.strip())
        if in_source:
            source = f"{source} {text.strip()}"[:_LONGEST_SOURCE]
        elif end := _ABSTRACT_END.match(text):
            written = replace(written_reference(number, source.strip()), pmid=int(end[1]))
            cited = {"": written} if purpose.references else None
            yield Entry(start or line, None, "" if cited else end[1], written=cited)
            start, source = 0, ""
    if start:
        content.problems.error(start, "the reference has no PMID: the file may be cut off.")


def _is_summary_text(content: Content) -> bool:
    """Whether a file starts with a numbered reference that ends with its PMID."""
    first = re.split(r"\n\s*\n[0-9]{1,6}: ", content.opening, maxsplit=1)[0]
    return bool(
        _SUMMARY_START.match(first) and re.search(rf"\w\.\s+(?:PubMed\s+)?{_PMID.pattern}", first)
    )


def _summary_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    """Yield an entry for each summary."""
    for line, number, text in _summaries(content):
        if not (pmids := _PMID.findall(text)):
            content.problems.error(line, "the reference has no PMID: the file may be cut off.")
        elif purpose.references:
            reference = replace(written_reference(number, text), pmid=int(pmids[-1]))
            yield Entry(line, None, "", written={"": reference})
        else:
            yield Entry(line, None, pmids[-1])  # any before it is an erratum's or an update's


def _summaries(content: Content) -> Iterator[tuple[int, int, str]]:
    """Yield each summary's line, number and text."""
    start, number, text, apart = 0, 0, "", True
    for line, part in enumerate(content.lines(), 1):
        part = part.strip()
        if (found := _SUMMARY_START.match(part)) and (apart or _PMID.search(text[-200:])):
            if start:
                yield start, number, text
            start, number, text = line, int(found[1]), part[found.end() :]
        elif part:
            text = f"{text[-_LONGEST:]} {part}"
        apart = not part
    yield start, number, text


SUMMARY = Format("PubMed summary", _is_summary_text, _summary_entries)
ABSTRACT = Format("PubMed abstracts", _is_abstract_text, _abstract_entries)
