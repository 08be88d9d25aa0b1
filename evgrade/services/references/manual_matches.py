"""A person's choice of record for a reference, which outranks the matcher in every later draft."""

from sqlalchemy import Connection

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import Conflict, InputError, NotFound
from evgrade.domain.grading.items import Citation
from evgrade.domain.references import Candidate, ManualMatch
from evgrade.services.workspace import Workspace
from evgrade.store.references import candidates, manual_matches

_LARGEST_PMID = 999_999_999
_MOST_CHARACTERS = 100_000


def stored_record(connection: Connection, pmid: int) -> Candidate | None:
    """Load the record of a typed PMID, for a person to confirm."""
    from evgrade.matching.references.identifying import as_candidate  # slow to import

    record = candidates.load_undeleted(connection, [pmid]).get(pmid)
    return as_candidate(record) if record else None


def fetch_record(workspace: Workspace, pmid: int) -> None:
    """Fetch the record of a typed PMID. Raises NotFound, and Entrez's errors."""
    from evgrade.services.records.fetching import fetch_missing  # slow to import

    fetch_missing(workspace, [[Citation(str(pmid), pmid, None)]])
    with workspace.transaction() as connection:
        if not stored_record(connection, pmid):
            raise NotFound(f"PMID {pmid}: there is no such record in PubMed.")


def settle(
    connection: Connection,
    reference: str,
    pmid: int | None,
    *,
    by: str,
    why: str | None = None,
    replace: bool = False,
) -> ManualMatch:
    """Record which PMID a reference means, or with None that it is a source outside PubMed.

    Another person's different choice gives way only to `replace`.
    """
    if pmid is not None and (type(pmid) is not int or not 0 < pmid <= _LARGEST_PMID):
        raise InputError(f"{pmid!r} is not a PMID.")
    before = _validate_and_lock(connection, reference, by, why)
    if before and before.pmid == pmid and (before.by != by or why in (None, before.why)):
        return before
    _check_right_to_change(before, by, replace)
    return manual_matches.add(connection, reference, pmid, by, why)


def withdraw(
    connection: Connection,
    reference: str,
    *,
    by: str,
    why: str | None = None,
    replace: bool = False,
) -> ManualMatch:
    """Leave the reference to the matcher again, and return the choice that was withdrawn."""
    if not (before := _validate_and_lock(connection, reference, by, why)):
        raise NotFound(f"Nobody has settled the reference {reference[:80]!r}.")
    _check_right_to_change(before, by, replace)
    manual_matches.withdraw(connection, reference, by, why)
    return before


def _validate_and_lock(
    connection: Connection, reference: str, by: str, why: str | None
) -> ManualMatch | None:
    """Check the input, take the lock, and return the manual match that is in force."""
    if not isinstance(reference, str) or not any(map(str.isalnum, reference)):
        raise InputError("Give the reference as it is written.")
    if not by.strip():
        raise InputError("It is not known who decided.", remedy=Remedy.SAY_WHO)
    said = f"{reference}{by}{why or ''}"
    if len(said) > _MOST_CHARACTERS:
        raise InputError(f"The reference and the reason are over {_MOST_CHARACTERS:,} characters.")
    if any(character == "\0" or "\ud800" <= character <= "\udfff" for character in said):
        raise InputError("The reference, the name or the reason holds bytes that are not text.")
    manual_matches.lock(connection)
    return manual_matches.current(connection, [reference]).get(reference)


def _check_right_to_change(before: ManualMatch | None, by: str, replace: bool) -> None:
    """Raise Conflict if another person made the choice in force, unless `replace` is given."""
    if before and before.by != by and not replace:
        raise Conflict(
            f"On {before.at:%Y-%m-%d}, {before.by} settled {before.reference[:80]!r} as {before}.",
            remedy=Remedy.REPLACE_SETTLEMENT,
        )
