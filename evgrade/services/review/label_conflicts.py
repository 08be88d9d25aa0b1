"""Whether a person's grade is recorded, which labels it replaces, and which it disputes."""

from collections.abc import Iterable, Sequence

from evgrade.domain.errors import Conflict
from evgrade.domain.review.decisions import Channel, SetGrade
from evgrade.domain.review.history import DecisionResult, ItemDecisions, Label, Outcome
from evgrade.services.review.changes import evidence_changes, is_reworded, unseen_decisions


def resolve(item: ItemDecisions, decision: SetGrade) -> DecisionResult:
    """Work out what a grade does to an item's labels, without storing anything.

    A row of a file or a sheet cannot be sent back to look again, so it is reported or flagged.
    """
    if decision.seen.citations != item.now.citations:
        return DecisionResult(Outcome.OUTDATED, ["its citations changed after this was decided"])
    if item.disputed and not decision.by.may_settle:
        raise Conflict(f"Reviewers disagree about {item.name}, and an editor has to settle that.")
    if decision.grade is None:
        if item.two_reviewers and not decision.by.may_settle:
            raise Conflict(f"Item {item.name} has two reviewers, so an editor withdraws its label.")
        if not item.shown:
            raise Conflict(f"Item {item.name} has no label to withdraw.")
        return DecisionResult(Outcome.RECORDED, replaced=item.shown)

    standing = item.open_labels()
    if was_imported_before(item, decision):
        if any(label.grade == decision.grade for label in standing):
            return DecisionResult(Outcome.UNCHANGED)
        latest = join_labels(standing) or f"{item.labels[-1].by} withdrew the label"
        return DecisionResult(Outcome.OUTDATED, [f"a later decision stands: {latest}"])
    later = unseen_decisions(item, decision.seen, None)
    if missed := [change for by, change in later if not decision.by.is_called(by)]:
        return DecisionResult(Outcome.OUTDATED, missed)
    replaced = [label for label in standing if _was_seen(label, decision)]
    opposed = [one for one in standing if one not in replaced and one.grade != decision.grade]
    if _adds_nothing(item, decision, standing, settles=not opposed):
        return DecisionResult(Outcome.UNCHANGED)
    remarks = list(evidence_changes(item.now, decision.seen))
    if opposed:
        remarks.append(
            f"reviewers disagree, as this was decided without seeing {join_labels(opposed)}"
        )
    return DecisionResult(
        Outcome.RECORDED, remarks, replaced or ([] if standing else item.shown), bool(opposed)
    )


def was_imported_before(item: ItemDecisions, decision: SetGrade) -> bool:
    """Whether this very row of a file or sheet has already been recorded as a label."""
    earlier, seen = [label for label in item.labels if label.grade == decision.grade], decision.seen
    if decision.channel is Channel.SHEET:
        return any(seen.is_stored_as(one.seen) and _may_be_by(one, decision) for one in earlier)
    return decision.channel is Channel.FILE and any(
        label.channel is Channel.FILE
        and label.seen.citations == seen.citations
        and not is_reworded(label.seen, seen)
        for label in earlier
    )


def join_labels(labels: Iterable[object]) -> str:
    return "; ".join(map(str, labels))


def _was_seen(label: Label, decision: SetGrade) -> bool:
    """Whether the decider knew the label: it was shown, or is their own.

    A login name may be shared, so it shows only that two files are one person's.
    """
    if label.id <= decision.seen.label_id:
        return True
    own_file = decision.channel is Channel.FILE and label.channel is Channel.FILE
    return decision.by.is_called(label.by) and (decision.by.named or own_file)


def _may_be_by(label: Label, decision: SetGrade) -> bool:
    return not decision.by.named or decision.by.is_called(label.by)


def _adds_nothing(
    item: ItemDecisions, decision: SetGrade, standing: Sequence[Label], *, settles: bool
) -> bool:
    """Whether a row only says again what stands. Another person's agreement is worth keeping."""
    if decision.channel not in (Channel.SHEET, Channel.FILE) or not standing:
        return False
    label = standing[-1]
    if label.grade != decision.grade or not _may_be_by(label, decision):
        return False
    if settles and any(each.grade != label.grade for each in standing):
        return False
    if decision.why and decision.channel is Channel.SHEET and decision.why != label.why:
        return False
    questions = set(evidence_changes(item.now, label.seen))
    return questions <= set(evidence_changes(item.now, decision.seen))
