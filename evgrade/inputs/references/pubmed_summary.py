"""PubMed's Summary text: numbered references, each of which ends with its PMID."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.references.identifiers import PMID, written_reference

_START = re.compile(r"([0-9]{1,6}): (?=\D)")
_PMID = re.compile(rf"PMID:\s+({PMID})\b")
_LONGEST = 100_000  # characters of one reference, with a consortium's authors


def _recognises(content: Content) -> bool:
    first = re.split(r"\n\s*\n[0-9]{1,6}: ", content.opening, maxsplit=1)[0]
    return bool(_START.match(first) and re.search(rf"\w\.\s+(?:PubMed\s+)?{_PMID.pattern}", first))


def _entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    for line, number, text in _references(content):
        if not (pmids := _PMID.findall(text)):
            content.problems.error(line, "the reference has no PMID: the file may be cut off.")
        elif purpose.references:
            reference = replace(written_reference(number, text), pmid=int(pmids[-1]))
            yield Entry(line, None, "", written={"": reference})
        else:
            yield Entry(line, None, pmids[-1])  # any before it is an erratum's or an update's


def _references(content: Content) -> Iterator[tuple[int, int, str]]:
    start, number, text, apart = 0, 0, "", True
    for line, part in enumerate(content.lines(), 1):
        part = part.strip()
        if (found := _START.match(part)) and (apart or _PMID.search(text[-200:])):
            if start:
                yield start, number, text
            start, number, text = line, int(found[1]), part[found.end() :]
        elif part:
            text = f"{text[-_LONGEST:]} {part}"
        apart = not part
    yield start, number, text


FORMAT = Format("PubMed summary", _recognises, _entries)
