"""People's corrections of findings."""

from typing import Any

from evgrade.api.arguments import as_text
from evgrade.api.common import opened_workspace


def set_finding(
    pmid: int | str, name: str, value: object, *, by: str | None = None, why: str | None = None
) -> list[dict[str, Any]]:
    """Correct a study's finding. Gives the regraded items, with their old and new grades."""
    return _correct(pmid, name, str(value), by, why)


def withdraw_finding(
    pmid: int | str, name: str, *, by: str | None = None, why: str | None = None
) -> list[dict[str, Any]]:
    """Take a correction back. Gives the regraded items, as `set_finding` does."""
    return _correct(pmid, name, None, by, why)


def list_findings(pmid: int | str | None = None) -> list[dict[str, Any]]:
    """The corrections that stand, of one study or of all."""
    from evgrade.inputs.citations import parse_pmid
    from evgrade.reports.fields import correction_fields
    from evgrade.services.findings.corrections import list_corrections

    wanted = None if pmid is None else parse_pmid(pmid)
    with opened_workspace() as workspace, workspace.transaction() as connection:
        return list(map(correction_fields, list_corrections(connection, wanted)))


def _correct(
    pmid: int | str, name: str, value: str | None, by: str | None, why: str | None
) -> list[dict[str, Any]]:
    from evgrade.inputs.citations import parse_pmid
    from evgrade.services.findings.corrections import CorrectionRequest
    from evgrade.services.grading.regrading import correct_and_regrade
    from evgrade.services.review.decisions import named_or_logged_in

    by, why = as_text(by), as_text(why)
    with opened_workspace() as workspace:
        asked = CorrectionRequest(
            parse_pmid(pmid), str(name), value, named_or_logged_in(by).name, why
        )
        return [item._asdict() for item in correct_and_regrade(workspace, asked)[1].regraded]
