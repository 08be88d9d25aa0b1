"""The queue's step that checks the claims of graded items."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from more_itertools import chunked
from sqlalchemy import Connection

from evgrade.domain.claims import ClaimCheck, ClaimJudgement, Stance
from evgrade.domain.findings.appraisal import Appraisal, Direction
from evgrade.domain.grading.results import OFF_TOPIC, CitationOutcome, CitationStatus
from evgrade.domain.jobs import Queue
from evgrade.readers.registry import StudyReader, get_reader
from evgrade.services.claims.support import JudgedStudy, check_support
from evgrade.services.findings import analysis
from evgrade.services.workspace import Workspace
from evgrade.store.claims import checks, judgements
from evgrade.store.claims.judgements import Pair
from evgrade.store.grading.outcomes import load_outcomes
from evgrade.store.jobs import chunks
from evgrade.store.jobs.chunks import Lease
from evgrade.store.records import details, publications

# Judged beside a study whose direction a person has corrected, to see how the reader reads that.
_IT_WORKS = "The treatment is effective."
_ON_IT_WORKS: dict[Direction | None, Stance] = {
    Direction.BENEFIT: Stance.SUPPORTS,
    Direction.NO_DIFFERENCE: Stance.OPPOSES,
    Direction.HARM: Stance.OPPOSES,
}
_PAIRS_PER_THREAD = 4  # between two stores
_MOST_THREADS = 8  # of a command. Each of a worker's processes has one


def check_chunk(
    workspace: Workspace, lease: Lease, deadline: float, on_judged: Callable[[int], None]
) -> int:
    """Check a chunk's claims and count them, or hand it back with what was judged by `deadline`."""
    reader = get_reader(lease.reader, lease.reader_model)
    with workspace.transaction() as connection:
        pending = checks.pending(connection, lease.job_id, lease.first, lease.last)
        cited = [_used(load_outcomes(*each.outcomes)) for each in pending]
        contents = {content_id: o.pmid for used in cited for content_id, o in used.items()}
        appraisals = analysis.load_appraisals(connection, contents, reader)
        names = details.author_years(connection, contents.values())
        pairs = [(each.claim, c) for each, used in zip(pending, cited, strict=True) for c in used]
        pairs += [(_IT_WORKS, c) for c, study in appraisals.items() if study.by_person("direction")]
        judged = judgements.load(connection, reader.checker, pairs)

    unjudged = [pair for pair in dict.fromkeys(pairs) if pair not in judged]
    errors: dict[Pair, str] = {}
    if lease.reader_model:
        from evgrade.services.claims.llm_checking import judge_with_model  # loads httpx

        found, errors, _ = judge_with_model(
            workspace, lease, unjudged, _IT_WORKS, deadline, on_judged
        )
    else:
        threads = min(os.cpu_count() or 1, _MOST_THREADS) if lease.foreground else 1
        found = {}
        for batch in chunked(unjudged, threads * _PAIRS_PER_THREAD):
            if found and time.monotonic() > deadline:
                break
            found |= _judge(workspace, reader, batch, threads)
            on_judged(len(batch))
    if len(found) + len(errors) < len(unjudged):
        with workspace.transaction() as connection:
            chunks.release(connection, lease, Queue.CLAIMS)
        return 0
    judged |= found

    def check(claim: str, used: Mapping[int, CitationOutcome]) -> ClaimCheck:
        for content_id in used:
            if error := errors.get((claim, content_id)) or errors.get((_IT_WORKS, content_id)):
                return _failed(error)
        return check_support(
            [
                JudgedStudy(
                    each.pmid or 0,
                    _unless_overruled(judged, claim, content_id, appraisals.get(content_id)),
                    each.deciding,
                    OFF_TOPIC in each.warnings,
                    appraisals.get(content_id),
                    names.get(each.pmid or 0),
                )
                for content_id, each in used.items()
            ]
        )

    checked = [(each, check(each.claim, used)) for each, used in zip(pending, cited, strict=True)]
    with workspace.transaction() as connection:
        if not chunks.close(connection, lease):
            return 0
        checks.save(connection, lease.job_id, reader.checker, checked)
    return len(checked)


def fail_chunk(connection: Connection, lease: Lease, error: str) -> int:
    """Record that a closed chunk's claims could not be checked. Their grades stand."""
    pending = checks.pending(connection, lease.job_id, lease.first, lease.last)
    checks.save(connection, lease.job_id, None, ((each, _failed(error)) for each in pending))
    return len(pending)


def _failed(error: str) -> ClaimCheck:
    return ClaimCheck(None, f"The claim could not be checked: {error}", {})


def _used(outcomes: Sequence[CitationOutcome]) -> dict[int, CitationOutcome]:
    return {o.content_id: o for o in outcomes if o.status is CitationStatus.USED and o.content_id}


def _judge(
    workspace: Workspace, reader: StudyReader, pairs: Sequence[Pair], threads: int
) -> dict[Pair, ClaimJudgement]:
    with workspace.transaction() as connection:
        records = publications.load(connection, {content_id for _, content_id in pairs})
    with ThreadPoolExecutor(threads) as pool:
        found = pool.map(lambda pair: reader.judge_claim(pair[0], records[pair[1]]), pairs)
        judged = dict(zip(pairs, found, strict=True))
    with workspace.transaction() as connection:
        judgements.save(connection, reader.checker, judged)
    return judged


def _unless_overruled(
    judged: Mapping[Pair, ClaimJudgement], claim: str, content_id: int, study: Appraisal | None
) -> ClaimJudgement:
    """A person's direction outranks the reader's own view of the study's result."""
    judgement = judged[claim, content_id]
    if not (study and study.by_person("direction")) or judgement.stance is Stance.NEITHER:
        return judgement
    own_view, persons = judged[_IT_WORKS, content_id].stance, _ON_IT_WORKS.get(study.direction)
    if own_view is persons:
        return judgement
    if persons is None or own_view is Stance.NEITHER:
        return ClaimJudgement(Stance.NEITHER, sure=False)
    flipped = Stance.OPPOSES if judgement.stance is Stance.SUPPORTS else Stance.SUPPORTS
    return ClaimJudgement(flipped, judgement.sure)
