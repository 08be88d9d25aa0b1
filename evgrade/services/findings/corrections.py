"""Correcting a study's findings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.findings.appraisal import Appraisal, finding_label, finding_name, parse_finding
from evgrade.domain.findings.corrections import (
    CorrectionResult,
    FindingCorrection,
    StudyVersion,
    active_corrections,
    apply_corrections,
    values_of,
)
from evgrade.scales.sort.levels import with_level
from evgrade.services.findings import analysis
from evgrade.services.workspace import Workspace
from evgrade.store.findings import analyses, corrections
from evgrade.store.records import details, publications


@dataclass(frozen=True, slots=True)
class CorrectionRequest:
    """A person's correction of one finding, or its withdrawal."""

    pmid: int
    name: str
    value: str | None  # as findings are shown. None withdraws
    by: str
    why: str | None = None
    seen: StudyVersion | None = None  # without it, the face must show what was replaced


def correct(workspace: Workspace, asked: CorrectionRequest) -> CorrectionResult:
    """Record a correction or its withdrawal, which puts the citing items' results out of date."""
    name = finding_name(asked.name)
    value = None if asked.value is None else parse_finding(name, asked.value)
    with workspace.transaction() as connection:
        content_id = study_version(connection, asked.pmid).content_id
    analysis.complete(workspace, [content_id], ())
    with workspace.transaction() as connection:
        return CorrectionResult(*_record(connection, asked, name, value, content_id))


def study_version(connection: Connection, pmid: int) -> StudyVersion:
    """Give the version of a study, for a page to bring back with a correction.

    Read it before the findings that the page shows.
    """
    known = publications.look_up(connection, [pmid]).get(pmid)
    if not (known and known.content_id):
        raise NotFound(f"PMID {pmid} is not stored.", remedy=Remedy.IMPORT_RECORDS)
    history = corrections.histories(connection, [pmid]).get(pmid)
    return StudyVersion(known.content_id, history[-1].id if history else 0)


def list_corrections(
    connection: Connection, pmid: int | None = None, *, past: bool = False
) -> list[FindingCorrection]:
    """List the corrections that stand. `past` adds the replaced, the withdrawn and withdrawals."""
    entries = corrections.load_all(connection, pmid, past=past)
    names = details.author_years(connection, {entry.pmid for entry in entries})
    return [replace(entry, author_year=names.get(entry.pmid)) for entry in entries]


def _record(
    connection: Connection, asked: CorrectionRequest, name: str, value: Any, content_id: int
) -> tuple[FindingCorrection, FindingCorrection | None, tuple[int | None, int | None]]:
    pmid = asked.pmid
    seen = asked.seen or StudyVersion(content_id)
    if not corrections.lock_record(connection, pmid) == content_id == seen.content_id:
        raise Conflict(f"The record of PMID {pmid} has changed since you saw it.")
    history = corrections.histories(connection, [pmid]).get(pmid, [])
    if asked.seen:
        _refuse_unseen(history, name, asked.seen)
    standing = active_corrections(history)
    replaced = standing.pop(name, None)
    withdraws = asked.value is None
    if withdraws and not replaced:
        raise Conflict(f"PMID {pmid} has no correction of {finding_label(name)} to withdraw.")

    findings = analysis.load_findings(connection, [content_id])[content_id]
    if not (withdraws or (replaced and replaced.text_changed)):
        now_found = with_level(apply_corrections(findings, history))
        _refuse_pointless(connection, now_found, name, value)
    found = getattr(with_level(findings), name)
    corrections.append(
        connection,
        corrections.NewCorrection(
            pmid, content_id, name, value, withdraws, found, asked.by, asked.why
        ),
        values_of(standing) | ({} if withdraws else {name: value}),
    )
    now = corrections.histories(connection, [pmid])[pmid]
    before, after = (with_level(apply_corrections(findings, each)).level for each in (history, now))
    return now[-1], replaced, (before, after)


def _refuse_pointless(connection: Connection, now: Appraisal, name: str, value: Any) -> None:
    """Refuse a correction that could change nothing. Confirming what is unsure is a change."""
    if (record := publications.look_up(connection, [now.pmid])[now.pmid]).withdrawn_at:
        raise Conflict(f"PMID {now.pmid} is {record.state}, so no grade rests on its findings.")
    unsure = bool(now.unsure) if name == "level" else name in now.unsure
    # Another reader may have found otherwise, and a correction outranks it too.
    alone = name in now.corrected_by or analyses.count_readers(connection, record.content_id) == 1
    if getattr(now, name) == value and alone and not unsure:
        raise InputError(f"PMID {now.pmid} has that value for “{finding_label(name)}” already.")


def _refuse_unseen(history: Sequence[FindingCorrection], name: str, seen: StudyVersion) -> None:
    for entry in reversed(history):
        if entry.name == name and entry.id > seen.correction_id:
            raise Conflict(f"Since you saw it, {finding_label(name)} {entry.change}.")
