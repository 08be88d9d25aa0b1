"""What becomes of a decision in a collection that asks for two."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.people.decisions import Decision, ItemLabels, Outcome, Ruling
from evgrade.domain.review.two_reviewers import HeldDecision
from evgrade.services.review.label_conflicts import changes, evidence_changes
from evgrade.store.review import held_decisions, labels


def needs_a_second(item: ItemLabels, decision: Decision) -> bool:
    """An editor alone settles a disagreement, or overrules a label that is not in question."""
    if not (item.two_reviewers and decision.grade):
        return False
    standing = item.open_labels()
    if not (standing and decision.by.may_settle):
        return True
    return not item.disputed and any(evidence_changes(item.now, standing[-1].seen))


def is_current(item: ItemLabels, entry: HeldDecision) -> bool:
    return not any(changes(item, entry.decision.seen))


def hold_or_pair(
    connection: Connection, item: ItemLabels, decision: Decision, held: Sequence[HeldDecision]
) -> Ruling:
    """The item is locked. Both decisions become labels once they are about the same evidence."""
    if changed := list(changes(item, decision.seen)):
        return Ruling(Outcome.OUTDATED, changed)
    current = [entry for entry in held if is_current(item, entry)]
    own = [entry for entry in held if entry.decision.by.name == decision.by.name]
    first = next((entry for entry in current if entry not in own), None)
    if not first:
        said = decision.grade, decision.why
        if any((e.decision.grade, e.decision.why) == said for e in own if e in current):
            return Ruling(Outcome.UNCHANGED)
        held_decisions.close(connection, own)
        held_decisions.hold(connection, decision, item.revision)
        return Ruling(Outcome.HELD)

    held_decisions.close(connection, [entry for entry in held if entry is not first])
    held_decisions.close(connection, [first], second=decision)
    alone = Ruling(Outcome.RECORDED, replaced=item.shown)
    ruling = alone._replace(paired_with=first.decision)
    if first.decision.grade != decision.grade:
        other = f"{first.decision.by.name} decided {first.decision.grade}"
        ruling = ruling._replace(remarks=[f"reviewers disagree, as {other}"], disputed=True)
    labels.append(connection, [(item, first.decision, alone)])
    return ruling
