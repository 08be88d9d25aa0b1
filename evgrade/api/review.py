"""People's decisions."""

from evgrade.api.arguments import as_text
from evgrade.api.common import Warnings, opened_workspace
from evgrade.domain.errors import InputError


def set_label(
    item: str,
    grade: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> str | None:
    """Record a person's grade for an item, and give the label that it replaces.

    With the `seen` of a review sheet or the API, it raises Conflict if anything has changed since.
    """
    if not isinstance(grade, str):
        raise InputError("A grade is A, B or C.")
    return _label(item, grade, collection, by, why, seen)


def withdraw_label(
    item: str,
    *,
    collection: str | None = None,
    by: str | None = None,
    why: str | None = None,
    seen: str | None = None,
) -> str | None:
    """Take an item's label back, and give it."""
    return _label(item, None, collection, by, why, seen)


def undo_decision(
    item: str,
    *,
    decision_id: str | None = None,
    collection: str | None = None,
    by: str | None = None,
) -> str:
    """Take back your latest decision about an item, and give its id.

    It raises Conflict if `decision_id` names another, or the latest has been undone.
    """
    from evgrade.services.review import decisions

    name, decision_id, collection, by = map(as_text, (item, decision_id, collection, by))
    who = decisions.named_or_logged_in(by)
    with opened_workspace() as workspace:
        undone = decisions.undo(
            workspace, name or "", decision_id, collection=collection, by=who, progress=Warnings()
        )
    return undone.decision_id


def _label(item: str, grade: str | None, *options: str | None) -> str | None:
    from evgrade.services.review import decisions

    name, collection, by, why, seen = map(as_text, (item, *options))
    who = decisions.named_or_logged_in(by)
    with opened_workspace() as workspace, workspace.transaction() as connection:
        before, result = decisions.set_label(
            connection, name or "", grade, collection=collection, by=who, why=why, seen=seen
        )
    return next((each.grade for each in reversed(before.shown) if each in result.replaced), None)
