"""Matching written references, and settling them by hand."""

import os
from collections.abc import Iterable
from typing import Any

from evgrade.api.arguments import PathLike, as_path, as_text
from evgrade.api.common import Warnings, opened_workspace


def match(references: PathLike | Iterable[str], *, offline: bool = False) -> list[dict[str, Any]]:
    """Find the PMIDs of the references in a file, or in a list of texts."""
    from evgrade.inputs.references.reading import read_reference_list, references_from_texts
    from evgrade.reports.references import match_fields
    from evgrade.services.references.matching import match_references

    with opened_workspace() as workspace:
        if isinstance(references, str | os.PathLike):
            written = read_reference_list(as_path(references), Warnings())
        else:
            written = references_from_texts(references)
        found = match_references(workspace, written, offline=offline, progress=Warnings())
    return list(map(match_fields, found))


def settle_reference(
    reference: str,
    pmid: int | str | None,
    *,
    by: str | None = None,
    why: str | None = None,
    replace: bool = False,
) -> None:
    """Say which record a reference means, or with None that it is a source outside PubMed."""
    from evgrade.inputs.citations import parse_pmid
    from evgrade.services.references import manual_matches
    from evgrade.services.review.decisions import named_or_logged_in

    by, why = as_text(by), as_text(why)
    pmid = None if pmid is None else parse_pmid(pmid)
    with opened_workspace() as workspace, workspace.transaction() as connection:
        name = named_or_logged_in(by).name
        manual_matches.settle(connection, reference, pmid, by=name, why=why, replace=replace)


def unsettle_reference(
    reference: str, *, by: str | None = None, why: str | None = None, replace: bool = False
) -> None:
    """Leave a settled reference to the matcher again."""
    from evgrade.services.references import manual_matches
    from evgrade.services.review.decisions import named_or_logged_in

    by, why = as_text(by), as_text(why)
    with opened_workspace() as workspace, workspace.transaction() as connection:
        name = named_or_logged_in(by).name
        manual_matches.withdraw(connection, reference, by=name, why=why, replace=replace)
