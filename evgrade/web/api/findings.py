"""What was found in a study, and people's corrections of it."""

import json
from operator import attrgetter
from typing import Annotated

from fastapi import Path, Query

from evgrade.domain.findings.appraisal import CORRECTABLE
from evgrade.domain.findings.corrections import StudyVersion
from evgrade.domain.jobs import REGRADED_AT_ONCE
from evgrade.reports.fields import correction_fields, record_fields
from evgrade.services.findings import corrections
from evgrade.services.findings.appraised_records import current_records
from evgrade.services.findings.corrections import CorrectionRequest
from evgrade.services.grading.regrading import correct_and_regrade
from evgrade.services.jobs.jobs import notify_workers
from evgrade.services.workspace import Workspace
from evgrade.web.access import Reviewer, Viewer
from evgrade.web.api.routing import (
    JSON_BODY,
    PAGE,
    Cursor,
    Fields,
    Limit,
    api_router,
    cursor_number,
    page,
)
from evgrade.web.api.schemas import findings as schemas
from evgrade.web.api.schemas.common import Why
from evgrade.web.dependencies import LAST_PMID, CurrentWorkspace, Pmid, Transaction

router = api_router("Studies and findings")
Name = Annotated[str, Path(json_schema_extra={"enum": list(CORRECTABLE)})]


@router.get("/studies/{pmid}", response_model=schemas.Study)
def get_study(_: Viewer, workspace: CurrentWorkspace, pmid: Pmid) -> Fields:
    """A stored record, with each finding and the words behind it."""
    with workspace.transaction() as connection:
        seen = corrections.study_version(connection, pmid)
    [record] = current_records(workspace, [pmid])
    return record_fields(record) | {"seen": "-".join(map(str, seen))}


@router.get("/findings", response_model=schemas.Corrections)
def list_corrections(
    _: Viewer,
    connection: Transaction,
    pmid: Annotated[int | None, Query(ge=1, le=LAST_PMID)] = None,
    limit: Limit = PAGE,
    cursor: Cursor = None,
) -> Fields:
    """The findings that people have corrected, oldest first."""
    after, by_age = cursor_number(cursor) or 0, attrgetter("id")
    later = [each for each in corrections.list_corrections(connection, pmid) if each.id > after]
    return page("findings", sorted(later, key=by_age), limit, correction_fields, by_age)


@router.put(
    "/studies/{pmid}/findings/{name}", response_model=schemas.Corrected, dependencies=[JSON_BODY]
)
def correct_finding(
    person: Reviewer, workspace: CurrentWorkspace, pmid: Pmid, name: Name, new: schemas.NewValue
) -> Fields:
    """Correct a finding, set the level, or exclude the study.

    Up to 500 items that cite it are regraded before the reply, and more by the workers. If the
    record or this finding has changed since `seen`, the reply is 409.
    """
    value = new.value if isinstance(new.value, str) else json.dumps(new.value)
    return _correct(
        workspace, CorrectionRequest(pmid, name, value, person.name, new.why, _seen(new.seen))
    )


@router.delete("/studies/{pmid}/findings/{name}", response_model=schemas.Corrected)
def withdraw_correction(
    person: Reviewer,
    workspace: CurrentWorkspace,
    pmid: Pmid,
    name: Name,
    seen: Annotated[str, Query(pattern=schemas.STUDY_SEEN, description="From the study.")],
    why: Why = None,
) -> Fields:
    """Let the appraiser's finding count again, and regrade."""
    return _correct(workspace, CorrectionRequest(pmid, name, None, person.name, why, _seen(seen)))


def _seen(token: str) -> StudyVersion:
    return StudyVersion(*map(int, token.split("-")))


def _correct(workspace: Workspace, asked: CorrectionRequest) -> Fields:
    done, regrade = correct_and_regrade(workspace, asked, at_once=REGRADED_AT_ONCE)
    if regrade.queued:
        notify_workers(workspace)
    return {
        "level_before": done.levels[0],
        "level": done.levels[1],
        "citing": regrade.items,
        "job_ids": regrade.job_ids,
        "regraded": [item._asdict() for item in regrade.regraded],
    }
