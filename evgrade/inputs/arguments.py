"""Citations given on the command line."""

import hashlib
from collections.abc import Sequence

from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import Citation, EvidenceItem
from evgrade.inputs.citations import citation_key, parse_citations, try_citations
from evgrade.inputs.entry import Entry
from evgrade.inputs.references.matching import Match, as_written, matched_entries
from evgrade.inputs.text import clean

_LONGEST_PLAIN_ID = 60


def is_citation(text: str) -> bool:
    """Whether an argument is one or more citations, and so not the name of a file."""
    # A shell splits `PMID: 123` in two.
    return text.lower() in ("pmid:", "pmcid:", "doi:") or bool(try_citations(clean(text)))


def items_from_arguments(
    arguments: Sequence[str], *, each: bool = False, match: Match = as_written
) -> list[EvidenceItem]:
    """Make one item of the citations in the arguments or, with `each`, one item of each."""
    spaced = [text if text.endswith(":") else f"{text};" for text in arguments]
    (entry,) = matched_entries([Entry(1, None, clean(" ".join(spaced)))], match)
    citations = parse_citations(entry.cited)
    if not citations:
        raise InputError("Give an evidence file, or at least one PMID or DOI.")
    groups = [(citation,) for citation in citations] if each else [citations]
    return [EvidenceItem(id_from_citations(group), group) for group in groups]


def id_from_citations(citations: Sequence[Citation]) -> str:
    """Make an id that is the same for the same sources, in any order or spelling."""
    names = sorted(str(citation_key(citation)) for citation in citations)
    whole = "+".join(names)
    if len(whole) <= _LONGEST_PLAIN_ID:
        return whole
    digest = hashlib.sha256(whole.encode()).hexdigest()[:10]
    more = f"+{len(names) - 1}more" if len(names) > 1 else ""
    return f"{names[0][:40]}{more}-{digest}"
