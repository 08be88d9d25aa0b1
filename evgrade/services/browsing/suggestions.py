"""Setting aside the suggestions that only fill the list, as they do where little is stored."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.studies.suggestions import Suggestion
from evgrade.matching.likeness.arrivals import Subjects
from evgrade.services.suggesting.subjects import standing_records, subjects_of
from evgrade.store.suggesting import items


def by_relatedness(
    connection: Connection, item_id: int, suggestions: Sequence[Suggestion]
) -> tuple[list[Suggestion], list[Suggestion]]:
    """Those that are close enough for a watch to list, and the rest."""
    subjects = subjects_of(connection, items.load(connection, [item_id]))
    records = standing_records(connection, [each.pmid for each in suggestions])
    related = {each.pmid for each in suggestions if each.updates or each.same_trial_as}
    if subjects and records:
        related |= {each.pmid for each in Subjects(subjects).close_to(list(records.values()))}
    return (
        [each for each in suggestions if each.pmid in related],
        [each for each in suggestions if each.pmid not in related],
    )
