"""What has changed about an item since a person saw it."""

from collections.abc import Iterator

from evgrade.domain.findings.appraisal import finding_label
from evgrade.domain.review.decisions import Decider, ItemVersion
from evgrade.domain.review.history import ItemDecisions, Label


def changes_since(item: ItemDecisions, seen: ItemVersion, viewer: Decider | None) -> list[str]:
    """Describe every change that bears on a decision. Only `viewer` is told of their held ones."""
    changes = ["its citations changed"] if seen.citations != item.now.citations else []
    if not changes and (restored := sorted(seen.withdrawn - item.now.withdrawn)):
        changes.append(f"PMID {', '.join(map(str, restored))} was reinstated")
    changes += evidence_changes(item.now, seen)
    changes += (label.change_for(viewer) for label in item.labels if label.id > seen.label_id)
    return changes + [change for _, change in unseen_decisions(item, seen, viewer)]


def evidence_changes(now: ItemVersion, seen: ItemVersion) -> Iterator[str]:
    """Describe the changes that put a label in question: withdrawn citations, and new wording."""
    if unseen := sorted(now.withdrawn - seen.withdrawn):
        pmids = ", ".join(map(str, unseen))
        yield f"a cited study was retracted or deleted (PMID {pmids})"
    if is_reworded(now, seen):
        yield "its recommendation changed"


def is_reworded(one: ItemVersion, other: ItemVersion) -> bool:
    return bool(one.wording and other.wording and one.wording != other.wording)


def unseen_decisions(
    item: ItemDecisions, seen: ItemVersion, viewer: Decider | None
) -> Iterator[tuple[str, str]]:
    """Yield the maker and a description of each later correction or decision, labels aside."""
    if not seen.latest:
        return
    for correction in item.corrections:
        if correction.id > seen.latest.get("correction", 0):
            name = finding_label(correction.name)
            yield correction.by, f"{name} of PMID {correction.pmid} {correction.change}"
    for entry in item.stored:
        unseen = not isinstance(entry, Label) and entry.id > seen.latest.get(entry.kind, 0)
        if unseen and (change := entry.change_for(viewer)):
            yield entry.by, change
