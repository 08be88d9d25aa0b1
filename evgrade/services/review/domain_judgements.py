"""Storing a person's judgement of one of GRADE's domains, and undoing it."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import Conflict
from evgrade.domain.review.decisions import PROFILE, JudgeDomain, Undo, profile_number
from evgrade.domain.review.history import (
    CertaintyJudgement,
    DecisionResult,
    ItemDecisions,
    Outcome,
)
from evgrade.store.review import certainty


def record_judgements(
    connection: Connection, decided: Sequence[tuple[ItemDecisions, JudgeDomain]]
) -> list[DecisionResult]:
    """Store each judgement or withdrawal, and name the judgement that it replaces."""
    results = []
    for item, decision in decided:
        earlier = item.judgements.get(decision.domain)
        if not (decision.judgement or earlier):
            raise Conflict(f"Nobody has judged {decision.domain.words} for {item.name!r}.")
        if decision.basis and profile_number(decision.basis) != decision.seen.latest.get(PROFILE):
            raise Conflict(
                f"Item {item.name} has changed since you saw it: its rating now rests on other "
                "studies, or on another outcome."
            )
        certainty.append(connection, decision)
        replaced = [earlier] if earlier else []
        results.append(DecisionResult(Outcome.RECORDED, replaced=replaced, needs_regrade=True))
    return results


def undo_judgement(
    connection: Connection, item: ItemDecisions, judgement: CertaintyJudgement, undo: Undo
) -> bool:
    certainty.mark_undone(connection, judgement)
    return True
