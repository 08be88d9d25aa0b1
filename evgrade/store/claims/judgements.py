"""Readers' judgements of a claim beside a study, kept so that no pair is judged twice."""

import hashlib
from collections.abc import Collection, Mapping

from sqlalchemy import Connection, text

from evgrade.domain.claims import ClaimJudgement, Stance
from evgrade.store.database import numbers, run

Pair = tuple[str, int]  # a claim, and the id of a record's content


def _digest(claim: str) -> bytes:
    return hashlib.sha256(claim.encode()).digest()


def load(
    connection: Connection, checker: str, pairs: Collection[Pair]
) -> dict[Pair, ClaimJudgement]:
    """Load the judgements that this checker has already made of these pairs."""
    claims = {_digest(claim): claim for claim, _ in pairs}
    rows = run(
        connection,
        """SELECT claim, revision_id, stance, sure, quote, difference, phrase, reader
        FROM unnest(CAST(:claims AS bytea[]), CAST(:contents AS bigint[]))
            AS pairs(claim, revision_id)
        JOIN claim_judgements USING (claim, revision_id) WHERE checker = :checker""",
        claims=[_digest(claim) for claim, _ in pairs],
        contents=numbers(content_id for _, content_id in pairs),
        checker=checker,
    )
    return {
        (claims[digest], content_id): ClaimJudgement(Stance(stance), *rest)
        for digest, content_id, stance, *rest in rows
    }


def save(connection: Connection, checker: str, judged: Mapping[Pair, ClaimJudgement]) -> None:
    """Store judgements, in one order so that two writers of the same pairs cannot deadlock."""
    connection.execute(
        text("""INSERT INTO claim_judgements
            (claim, revision_id, checker, stance, sure, quote, difference, phrase, reader)
        VALUES (:claim, :content, :checker, :stance, :sure, :quote, :difference, :phrase, :reader)
        ON CONFLICT DO NOTHING"""),
        [
            {"claim": _digest(claim), "content": content_id, "checker": checker} | each._asdict()
            for (claim, content_id), each in sorted(judged.items())
        ],
    )
