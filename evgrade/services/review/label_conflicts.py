"""What a decision means, given what its maker saw and what is so now."""

from collections.abc import Iterable, Iterator, Sequence

from evgrade.domain.errors import Conflict
from evgrade.domain.people.decisions import (
    Channel,
    Decision,
    ItemLabels,
    Label,
    Outcome,
    Ruling,
    Seen,
)


def rule(item: ItemLabels, decision: Decision) -> Ruling:
    """A page that is out of date is refused. A file or a sheet cannot be, so it is flagged."""
    if decision.channel is Channel.PAGE and (changed := list(changes(item, decision.seen))):
        raise Conflict(f"Item {item.name} has changed since you saw it: {'; '.join(changed)}.")
    if decision.seen.citations != item.now.citations:
        return Ruling(Outcome.OUTDATED, ["its citations changed after this was decided"])
    if item.disputed and not decision.by.may_settle:
        raise Conflict(f"Reviewers disagree about {item.name}, and an editor has to settle that.")
    if decision.grade is None:
        if item.two_reviewers and not decision.by.may_settle:
            raise Conflict(f"Item {item.name} has two reviewers, so an editor withdraws its label.")
        if not item.shown:
            raise Conflict(f"Item {item.name} has no label to withdraw.")
        return Ruling(Outcome.RECORDED, replaced=item.shown)

    standing = item.open_labels()
    if is_repeat(item, decision):
        if any(label.grade == decision.grade for label in standing):
            return Ruling(Outcome.UNCHANGED)
        return Ruling(Outcome.OUTDATED, [f"a later decision stands: {_latest(item)}"])
    replaced = [label for label in standing if _is_in_sight(label, decision)]
    opposed = [one for one in standing if one not in replaced and one.grade != decision.grade]
    if _adds_nothing(item, decision, standing, settles=not opposed):
        return Ruling(Outcome.UNCHANGED)
    remarks = list(evidence_changes(item.now, decision.seen))
    if opposed:
        remarks.append(
            f"reviewers disagree, as this was decided without sight of {listed(opposed)}"
        )
    return Ruling(
        Outcome.RECORDED, remarks, replaced or ([] if standing else item.shown), bool(opposed)
    )


def changes(item: ItemLabels, seen: Seen) -> Iterator[str]:
    """What is no longer as it was seen."""
    if seen.citations != item.now.citations:
        yield "its citations changed"
    yield from evidence_changes(item.now, seen)
    for label in item.history:
        if label.id > seen.label_id:
            yield f"it was labelled {label}" if label.grade else f"{label.by} withdrew its label"


def is_repeat(item: ItemLabels, decision: Decision) -> bool:
    """Whether this very row of a file or sheet was recorded before."""
    earlier = [label for label in item.history if label.grade == decision.grade]
    if decision.channel is Channel.SHEET:
        return any(one.seen == decision.seen and _may_be_by(one, decision) for one in earlier)
    return decision.channel is Channel.FILE and any(
        label.channel in (Channel.FILE, None)
        and label.seen.citations == decision.seen.citations
        and not _reworded(label.seen, decision.seen)
        for label in earlier
    )


def listed(labels: Iterable[Label]) -> str:
    return "; ".join(map(str, labels))


def evidence_changes(now: Seen, seen: Seen) -> Iterator[str]:
    if unseen := sorted(now.withdrawn - seen.withdrawn):
        pmids = ", ".join(map(str, unseen))
        yield f"it cites PMID {pmids}, retracted or deleted, which was not in sight"
    if _reworded(now, seen):
        yield "its recommendation changed"


def _reworded(one: Seen, other: Seen) -> bool:
    return bool(one.wording and other.wording and one.wording != other.wording)


def _is_in_sight(label: Label, decision: Decision) -> bool:
    """People know their own decisions. A login name shows only that it is one person's file."""
    if label.id <= decision.seen.label_id:
        return True
    own_file = decision.channel is Channel.FILE and label.channel in (Channel.FILE, None)
    return label.by == decision.by.name and (decision.by.named or own_file)


def _may_be_by(label: Label, decision: Decision) -> bool:
    return not decision.by.named or label.by == decision.by.name


def _adds_nothing(
    item: ItemLabels, decision: Decision, standing: Sequence[Label], *, settles: bool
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


def _latest(item: ItemLabels) -> str:
    return listed(item.open_labels()) or f"{item.history[-1].by} withdrew the label"
