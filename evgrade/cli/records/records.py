"""Storing, showing and refreshing PubMed records."""

import shutil
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from evgrade.cli.common import Format, Out, output_format, print_lines, print_rows, workspace
from evgrade.cli.console import progress_display
from evgrade.domain.errors import EvgradeError

_COLUMNS = (
    "pmid", "title", "abstract", "year", "doi", "journal", "publication_types", "mesh",
    "retracted", "deleted", "design", "sample_size", "level", "appraisal", "sentences",
    "author_year", "url", "authors", "journal_abbreviations", "volume", "issue", "pages",
    "article_number", "electronic_date", "pmcid", "languages", "vernacular_title",
)  # fmt: skip


def import_(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="PubMed XML or MEDLINE text, .gz too, or folders."),
    ],
) -> None:
    """Store PubMed records from files."""
    from evgrade.pubmed.parsing.read_ahead import read_ahead

    # Parsing starts first, and goes on while the database's libraries load.
    with read_ahead(paths) as parsed, workspace() as opened, progress_display() as progress:
        from evgrade.services.grading.regrading import regrade_out_of_date
        from evgrade.services.records.importing import store_parsed

        counts = store_parsed(opened, parsed, progress)
        if (regrade := regrade_out_of_date(opened, progress)).items:  # a lost one too
            progress.note(str(regrade))
    print(counts)
    if counts.unreadable:
        raise typer.Exit(1)


def show(
    pmids: Annotated[
        list[str], typer.Argument(metavar="PMID|DOI...", help="One or more stored records.")
    ],
    format: Format = None,
    out: Out = None,
) -> None:
    """Show stored records with their appraisal and tagged sentences."""
    from evgrade.inputs.arguments import items_from_arguments
    from evgrade.reports.fields import record_fields
    from evgrade.services.findings import appraised_records

    format = output_format(format, out)
    citations = items_from_arguments(pmids)[0].citations
    with workspace() as opened:
        with opened.transaction() as connection:
            wanted = appraised_records.pmids_of(connection, citations)
        records = list(map(record_fields, appraised_records.current_records(opened, wanted)))
    if format == "table":
        print_lines((line for record in records for line in _lines(record)), out)
    else:
        print_rows(records, _COLUMNS, format, out)
    if missing := sorted(set(wanted) - {record["pmid"] for record in records}):
        raise EvgradeError(
            f"Not stored: {', '.join(map(str, missing))}. "
            "`evgrade grade PMID` fetches a record, and `evgrade import` reads one from a file."
        )


def refresh(
    older_than: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=36_500,
            metavar="DAYS",
            help="When a record is stale. By default EVGRADE_REFRESH_DAYS.",
        ),
    ] = None,
) -> None:
    """Fetch stale cited records again, and regrade the items whose evidence changed."""
    from evgrade.services.jobs import nightly

    with workspace() as opened, progress_display() as progress:
        summary = nightly.refresh(opened, older_than, progress)
    print(summary)


def _lines(record: Mapping[str, Any]) -> Iterator[str]:
    from evgrade.reports.wording.findings import as_typed

    width = max(60, min(shutil.get_terminal_size().columns, 120))

    def entry(name: str, text: str) -> list[str]:
        indent = " " * 22
        return textwrap.wrap(text, width, initial_indent=f"  {name:<19} ", subsequent_indent=indent)

    marks = "".join(f"[{mark.upper()}] " for mark in ("retracted", "deleted") if record[mark])
    yield from textwrap.wrap(f"PMID {record['pmid']}  {marks}{record['title']}", width)
    yield from entry("study", ", ".join(filter(None, (record["author_year"], record["url"]))))
    authors = record["authors"]
    yield from entry("authors", ", ".join(authors if len(authors) < 7 else [*authors[:6], "et al"]))
    source = (record["source"], record["doi"], record["pmcid"])
    yield from entry("source", ", ".join(filter(None, source)))
    yield from entry("types", "; ".join(record["publication_types"]))
    yield from entry("MeSH", "; ".join(record["mesh"]))
    yield from ("", "Appraisal")
    for finding in record["appraisal"]:
        name, source, text = finding["name"], finding["source"], finding["text"]
        value = as_typed(name, finding["value"]).replace("_", " ")
        if finding["unsure"]:
            value += f" (unsure; or else {as_typed(name, finding['runner_up']).replace('_', ' ')})"
        quote = f"corrected by {text}" if source == "person" else source and f"{source}: “{text}”"
        first, second = (quote, "") if text and text == finding["value"] else (value, quote)
        yield from entry(name.replace("_", " "), first)
        yield from entry("", second or "")
    yield from ("", "Sentences" if record["sentences"] else "No abstract.")
    for sentence in record["sentences"]:
        first, *others = (
            f"{label} {sentence['probabilities'][label]:.2f}" for label in sentence["labels"]
        )
        yield from entry(first, sentence["text"] + "".join(f" [also {o}]" for o in others))
    yield ""
