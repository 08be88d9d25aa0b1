"""Handing the references that lack a PMID to whoever can find it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from msgspec import structs

from evgrade.domain.grading.items import Citation
from evgrade.domain.references import WrittenReference
from evgrade.inputs.citations import cell_of_reference, citation_to_cell, try_citations
from evgrade.inputs.entry import Entry
from evgrade.inputs.references.identifiers import pmcid_of

# Gives the same references back, in order, with the identifiers that they should be cited by.
Match = Callable[[Sequence[WrittenReference]], Sequence[WrittenReference]]

_BATCH = 2_000  # entries that wait for one call


def as_written(references: Sequence[WrittenReference]) -> Sequence[WrittenReference]:
    """Return the references unchanged: the Match that looks nothing up."""
    return references


def matched_entries(entries: Iterable[Entry], match: Match) -> Iterator[Entry]:
    """Yield the entries, citing what their written references and PMCIDs were matched to."""
    waiting: list[Entry] = []
    for entry in entries:
        if "MC" in entry.cited or "mc" in entry.cited:
            entry = _with_pmcids(entry)
        if not waiting and not entry.written:
            yield entry
            continue
        waiting.append(entry)
        if len(waiting) == _BATCH:
            yield from _matched(waiting, match)
            waiting = []
    yield from _matched(waiting, match)


def _with_pmcids(entry: Entry) -> Entry:
    """Mark an entry's PMCIDs as references to look up."""
    if entry.written or "pmc" not in entry.cited.lower():
        return entry
    written = {
        citation_to_cell(citation): WrittenReference(entry.line, pmcid, pmcid=pmcid)
        for citation in try_citations(entry.cited) or ()
        if not citation.pmid and (pmcid := pmcid_of(citation.text))
    }
    return structs.replace(entry, written=written or None)


def _matched(entries: Sequence[Entry], match: Match) -> Iterator[Entry]:
    """Match a batch of entries' references in one call, and rewrite their cells."""
    asked = {
        (cell, one): replace(one, cited_as=citations[0].text)
        for entry in entries
        for cell, one in (entry.written or {}).items()
        if (citations := try_citations(cell))
    }
    answers = dict(zip(asked, match(list(asked.values())), strict=True)) if asked else {}

    def spelling(citation: Citation, entry: Entry) -> str:
        """Write a citation's cell, with the identifier that it was matched to."""
        cell = citation_to_cell(citation)
        if not entry.written or cell not in entry.written:
            return cell
        answer = answers[cell, entry.written[cell]]
        return cell_of_reference(answer) if answer.pmid or answer.doi else cell

    for entry in entries:
        reported = False
        if entry.written and (citations := try_citations(entry.cited)):
            reported = match is not as_written and all(
                one.pmid or one.doi or citation_to_cell(one) in entry.written for one in citations
            )
            entry = structs.replace(
                entry, cited="; ".join(spelling(one, entry) for one in citations)
            )
        yield structs.replace(entry, written={} if reported else None)
