"""Judging claims with the language model, which is sent only wording that a person released."""

from collections.abc import Callable, Sequence

from evgrade.domain.claims import ClaimJudgement
from evgrade.domain.findings.appraisal import DEFAULT_READER
from evgrade.readers.registry import get_reader
from evgrade.services.findings.llm_requests import ModelSession, Outcomes
from evgrade.services.workspace import Workspace
from evgrade.store.claims import judgements
from evgrade.store.claims.judgements import Pair
from evgrade.store.findings import llm_requests
from evgrade.store.jobs import llm_jobs
from evgrade.store.jobs.chunks import Lease
from evgrade.store.records import publications


def judge_with_model(
    workspace: Workspace,
    lease: Lease,
    pairs: Sequence[Pair],
    own_claim: str,
    deadline: float,
    on_judged: Callable[[int], None],
) -> Outcomes[Pair, ClaimJudgement]:
    """Judge and store pairs. In a regrade, wording that was never sent is judged here instead.

    `own_claim` is evgrade's, and may always be sent.
    """
    session, builtin = ModelSession(workspace, lease, deadline), get_reader()
    with workspace.transaction() as connection:
        records = publications.load(connection, {content_id for _, content_id in pairs})
        released = {claim for claim, _ in pairs}
        if not llm_jobs.state(connection, lease.job_id).sends_new_wording:
            url = workspace.settings.reader_address or ""
            released = llm_requests.sent_before(connection, url, released) | {own_claim}
        known = judgements.load(connection, builtin.checker, pairs)

    def judge(pair: Pair) -> ClaimJudgement:
        claim, content_id = pair
        reader = session.reader if claim in released else builtin
        stored = known.get(pair) if reader is builtin else None
        judgement = stored or reader.judge_claim(claim, records[content_id])
        with workspace.transaction() as connection:
            judgements.save(connection, reader.checker, {pair: judgement})
        return judgement._replace(reader=DEFAULT_READER) if reader is builtin else judgement

    return session.run(judge, pairs, lambda _: on_judged(1))
