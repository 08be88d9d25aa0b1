"""The references that people have chosen for recommendations that cite none. Only appended."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.items import ReferenceChoice
from evgrade.domain.people.decisions import wording_digest
from evgrade.store.database import Lock, lock_until_commit, run


def lock(connection: Connection) -> None:
    """Hold off other choices until commit, so that two people cannot both be first."""
    lock_until_commit(connection, Lock.SETTLEMENTS)


def add(connection: Connection, recommendation: str, references: Sequence[str], by: str) -> None:
    """Store a choice. One without references withdraws the choice before it."""
    run(
        connection,
        """INSERT INTO reference_choices (wording, recommendation, reference_texts, chosen_by)
        VALUES (:wording, :recommendation, CAST(:references AS text[]), :by)""",
        wording=wording_digest(recommendation),
        recommendation=recommendation,
        references=list(references),
        by=by,
    )


def latest(connection: Connection, recommendations: Collection[str]) -> dict[str, ReferenceChoice]:
    """Load the latest choice for each of these wordings that has one."""
    digests = {text: wording_digest(text) for text in recommendations}
    rows = run(
        connection,
        """SELECT DISTINCT ON (wording) wording, id, reference_texts, chosen_by
        FROM reference_choices WHERE wording = ANY(CAST(:digests AS bytea[]))
        ORDER BY wording, id DESC""",
        digests=list(digests.values()),
    )
    found = {wording: ReferenceChoice(*choice) for wording, *choice in rows}
    return {text: found[digest] for text, digest in digests.items() if digest in found}
