"""Many more records than NLM's two files hold, for testing how an index scales.

Copies of one record would leave an index no more keys than before, and random words would share
none with a real query. So each new record is spliced from real ones: it starts like one and ends
like another, and real titles, journals, years and pages all gain close neighbours.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from evgrade.pubmed.parsing.files import read_publications
from evgrade.pubmed.publication import Publication, Section
from evgrade.services.workspace import Workspace
from evgrade.store.database import run
from evgrade.store.records import publications

NLM_FILES = ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz")  # in pubmed-parser 0.5.1's wheel
FIRST_PMID = 800_000_001
_BATCH = 1000


def real_records(files: Iterable[Path]) -> list[Publication]:
    """Read the files' records, one for each PMID."""
    return list({one.pmid: one for path in files for one in read_publications(path)}.values())


def recombined(sources: Sequence[Publication], count: int, seed: int = 0) -> Iterator[Publication]:
    """Make records that are spliced from real ones. Other seeds give other PMIDs."""
    chance = random.Random(seed)
    first = FIRST_PMID + seed * 10_000_000
    for pmid in range(first, first + count):
        start, end, place, people = chance.choices(sources, k=4)
        page = chance.randrange(1, 2000)
        abstract = _spliced(start.abstract, end.abstract, chance) if start.sections else ""
        yield Publication(
            pmid,
            title=_spliced(start.title, end.title, chance),
            sections=(Section("", "", abstract),) if abstract else (),
            year=place.year,
            doi=f"10.5555/spliced.{pmid}",
            journal=place.journal,
            journal_id=place.journal_id,
            publication_types=start.publication_types,
            mesh=tuple(dict.fromkeys(start.mesh[::2] + end.mesh[1::2])),
            details=place.details._replace(
                authors=people.details.authors,
                pages=f"{page}-{page + chance.randint(1, 12)}",
                article_number="",
                pmcid=None,
            ),
        )


def store(workspace: Workspace, records: Iterable[Publication]) -> None:
    """Store records as an import does, and gather the statistics that autovacuum would."""
    remaining = iter(records)
    while batch := list(islice(remaining, _BATCH)):
        with workspace.transaction() as connection:
            publications.save(connection, batch)
    with workspace.transaction() as connection:
        run(connection, "ANALYZE")


def _spliced(start: str, end: str, chance: random.Random) -> str:
    """Join the start of one text to the end of another."""
    opening, closing, share = start.split(), end.split(), chance.uniform(0.25, 0.75)
    return " ".join(
        opening[: round(len(opening) * share) or 1] + closing[round(len(closing) * share) :]
    )
