"""What people have said that a reference means. Entries are only appended."""

import hashlib
import re
import unicodedata
from collections.abc import Collection

from sqlalchemy import Connection

from evgrade.domain.references import ManualMatch
from evgrade.store.database import Lock, lock_until_commit, run

# Between digits a separator matters: volume 1, page 23 is not volume 12, page 3.
_SEPARATOR = re.compile(r"(?<=[0-9])([\W_]++)(?=[0-9])|[\W_]++")


def lock(connection: Connection) -> None:
    """Hold off other manual matches until commit, so that two people cannot both be first."""
    lock_until_commit(connection, Lock.SETTLEMENTS)


def add(
    connection: Connection, reference: str, pmid: int | None, by: str, why: str | None
) -> ManualMatch:
    """Store a person's choice for a reference, and return it."""
    _append(connection, reference, "record" if pmid else "outside", pmid, by, why)
    return current(connection, [reference])[reference]


def withdraw(connection: Connection, reference: str, by: str, why: str | None) -> None:
    _append(connection, reference, "withdrawn", None, by, why)


def current(connection: Connection, references: Collection[str]) -> dict[str, ManualMatch]:
    """Load the manual match that is in force for each of these references that has one."""
    hashes = {reference: _wording_hash(reference) for reference in references}
    rows = run(
        connection,
        """SELECT DISTINCT ON (wording_hash)
            wording_hash, choice, reference, pmid, settled_by, why, created_at
        FROM settlements WHERE wording_hash = ANY(:hashes) ORDER BY wording_hash, id DESC""",
        hashes=list(hashes.values()),
    )
    found = {row[0]: ManualMatch(*row[2:]) for row in rows if row.choice != "withdrawn"}
    return {reference: found[key] for reference, key in hashes.items() if key in found}


def _append(
    connection: Connection, reference: str, choice: str, pmid: int | None, by: str, why: str | None
) -> None:
    run(
        connection,
        """INSERT INTO settlements (wording_hash, reference, choice, pmid, settled_by, why)
        VALUES (:wording_hash, :reference, :choice, :pmid, :by, :why)""",
        wording_hash=_wording_hash(reference),
        reference=reference,
        choice=choice,
        pmid=pmid,
        by=by,
        why=why,
    )


def _wording_hash(reference: str) -> bytes:
    """Hash a reference, ignoring case, spaces, accents and punctuation. It is stored, so fixed."""
    folded = unicodedata.normalize("NFKD", reference.casefold())
    return hashlib.sha256(
        _SEPARATOR.sub(lambda gap: " " if gap[1] else "", folded).encode()
    ).digest()
