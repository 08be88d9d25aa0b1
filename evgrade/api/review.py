"""People's decisions."""

from evgrade.api.arguments import as_text
from evgrade.api.common import opened_workspace
from evgrade.domain.errors import InputError


def set_label(
    item: str,
    grade: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
) -> str | None:
    """Record a person's grade for an item, and give the label that it replaces."""
    if not isinstance(grade, str):
        raise InputError("A grade is A, B or C.")
    return _label(item, grade, collection, by, why)


def withdraw_label(
    item: str, *, collection: str | None = None, by: str | None = None, why: str | None = None
) -> str | None:
    """Take an item's label back, and give it."""
    return _label(item, None, collection, by, why)


def _label(
    item: str, grade: str | None, collection: str | None, by: str | None, why: str | None
) -> str | None:
    from evgrade.services.review import decisions
    from evgrade.services.review.people import named_or_logged_in

    name, collection, by, why = map(as_text, (item, collection, by, why))
    with opened_workspace() as workspace, workspace.transaction() as connection:
        who = named_or_logged_in(by)
        _, ruling = decisions.set_label(
            connection, name or "", grade, collection=collection, by=who, why=why
        )
    return ruling.replaced[-1].grade if ruling.replaced else None
