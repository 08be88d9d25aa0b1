"""Keeping apart an export's papers that share a DOI, as a supplement's abstracts do."""

import tempfile
from collections.abc import Iterator
from itertools import chain

from msgspec import json, structs

from evgrade.inputs.citations import cell_of_title
from evgrade.inputs.entry import Entry
from evgrade.inputs.problems import Problems, quoted


def with_shared_dois_as_references(entries: Iterator[Entry], problems: Problems) -> Iterator[Entry]:
    """Yield the entries, leaving for the matcher those whose DOI stands under several titles."""
    for entry in entries:
        if entry.described:
            yield from _checked(chain([entry], entries), problems)
            return
        yield entry


def _checked(entries: Iterator[Entry], problems: Problems) -> Iterator[Entry]:
    """Hold the entries in a temporary file until it is known which DOIs are shared."""
    titles: dict[str, int] = {}  # as hashes, to save memory
    shared: set[str] = set()
    with tempfile.TemporaryFile() as spool:
        for entry in entries:
            spool.write(json.encode(entry) + b"\n")
            if (paper := entry.described) and paper.doi and paper.title:
                title = hash("".join(filter(str.isalnum, paper.title.casefold())))
                if titles.setdefault(paper.doi, title) != title:
                    shared.add(paper.doi)
        spool.seek(0)
        for entry in map(json.Decoder(Entry).decode, spool):
            paper, entry.described = entry.described, None
            if paper and paper.doi in shared and paper.title and not paper.pmid:
                problems.warn(
                    "references that share a DOI",
                    entry.line,
                    f"the DOI {quoted(paper.doi)} is also under another title, "
                    "so this reference is matched by its words.",
                )
                cited = cell_of_title(paper.title, entry.line)
                entry = structs.replace(entry, cited=cited, written={cited: paper})
            yield entry
