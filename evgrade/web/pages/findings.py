"""One study, and correcting its findings."""

from typing import Annotated

from fastapi import Form, Request, Response

from evgrade.domain.errors import InputError
from evgrade.domain.findings.appraisal import finding_name
from evgrade.domain.findings.corrections import CorrectionResult, StudyVersion
from evgrade.domain.grading.item_views import ItemQuery
from evgrade.domain.jobs import REGRADED_AT_ONCE
from evgrade.reports.wording.findings import finding_words
from evgrade.services.findings import corrections, study_cards
from evgrade.services.grading import item_lists
from evgrade.services.grading.regrading import correct_and_regrade
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.workspace import Workspace
from evgrade.web.access import Reviewer, Viewer, page_router
from evgrade.web.dependencies import CurrentWorkspace, Pmid
from evgrade.web.errors import render_refusal
from evgrade.web.pages.forms import Context, Switch, Text, Why, parse_cursor
from evgrade.web.pages.grading.items import RegradeJobIds, regrade_context
from evgrade.web.pages.template_helpers import FINDINGS, address
from evgrade.web.rendering import redirect, render

router = page_router(prefix="/studies/{pmid}")

_FORM = "findings/correct.html"


@router.get("")
def study_page(
    request: Request,
    pmid: Pmid,
    _: Viewer,
    workspace: CurrentWorkspace,
    regrading: RegradeJobIds,
    after: str = "",
) -> Response:
    study = study_cards.current_card(workspace, pmid)
    with workspace.transaction() as connection:
        shown = {
            "citing": item_lists.list_items(
                connection, ItemQuery(text=f"PMID {pmid}"), parse_cursor(after)
            ),
            "corrections": corrections.list_corrections(connection, pmid, past=True),
            **regrade_context(connection, regrading),
        }
    return render(request, "findings/study.html", study=study, **shown)


@router.get("/correction")
def correction_page(
    request: Request,
    pmid: Pmid,
    _: Reviewer,
    workspace: CurrentWorkspace,
    name: str,
    back: str = "",
) -> Response:
    """Show the form that corrects one finding. reviewing.js also puts it inside other pages."""
    return render(request, _FORM, problem=None, **_form(workspace, pmid, name, back))


@router.post("/correction")
def correct(
    request: Request,
    pmid: Pmid,
    person: Reviewer,
    workspace: CurrentWorkspace,
    name: Text,
    seen: Annotated[str, Form(pattern=r"^[0-9]{1,18}-[0-9]{1,18}$")],
    why: Why,
    value: Text = "",
    withdraw: Switch = False,
    back: Text = "",
) -> Response:
    asked = corrections.CorrectionRequest(
        pmid,
        name,
        None if withdraw else value.strip() or "none",
        person.name,
        why.strip() or None,
        StudyVersion(*map(int, seen.split("-"))),
    )
    try:
        done, regrade = correct_and_regrade(workspace, asked, at_once=REGRADED_AT_ONCE)
        if regrade.queued:
            notify_workers(workspace)
    except InputError as error:
        typed = {"value": value, "why": why}
        return render_refusal(request, error, _FORM, **_form(workspace, pmid, name, back) | typed)
    jobs = regrade.job_ids[:REGRADED_AT_ONCE]
    return redirect(
        address(back or f"/studies/{pmid}", regraded=jobs), _flash_message(done, regrade.items)
    )


def _form(workspace: Workspace, pmid: int, name: str, back: str) -> Context:
    study = study_cards.current_card(workspace, pmid)
    return {"study": study, "name": finding_name(name), "back": back, "value": None, "why": ""}


def _flash_message(done: CorrectionResult, citing: int) -> str:
    entry = done.entry
    if entry.withdraws:
        said = f"Withdrew the correction to PMID {entry.pmid} ({FINDINGS[entry.name].lower()})."
    else:
        said = f"Corrected PMID {entry.pmid}: {finding_words(entry.name, entry.value)}."
    before, after = (f"SORT level {level}" if level else "left out" for level in done.levels)
    moved = f"It stays {after}." if before == after else f"It was {before}, and is now {after}."
    return f"{said} {moved}" + ("" if citing else " No item cites it.")
