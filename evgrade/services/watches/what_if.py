"""The grade that an item would get with one more study. Nothing about the item is stored."""

from collections.abc import Sequence

from more_itertools import chunked

from evgrade.domain.grading.items import Citation
from evgrade.progress import SILENT, Progress
from evgrade.readers.registry import get_reader
from evgrade.services.findings import analysis
from evgrade.services.grading.engine import GradingEngine
from evgrade.services.models import registry
from evgrade.services.references.cited_records import CitedRecords
from evgrade.services.workspace import Workspace
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.watches.cited_items import CitingItem

Addition = tuple[CitingItem, int | None]
_BATCH = 1000


def grades_if_added(
    workspace: Workspace, additions: Sequence[Addition], progress: Progress = SILENT
) -> list[str | None]:
    """Predict each item's grade with one more study, from stored records. None is ungradable.

    An addition is an item and a PMID, or None for the grade as it stands.
    """
    pending = [_with_addition(at, *each) for at, each in enumerate(additions)]
    with workspace.transaction() as connection:
        model = registry.active(connection)
    engine = GradingEngine(registry.load(workspace, model), get_reader())
    grades: list[str | None] = []
    for batch in chunked(pending, _BATCH):
        with workspace.transaction() as connection:
            records = CitedRecords(connection, (each.citations for each in batch))
        analysis.complete(workspace, records.content_ids(), model.feature_sets, progress=progress)
        with workspace.transaction() as connection:
            evidence = engine.prepare(connection, batch, records, offline=True)
        assert evidence, "its studies have just been appraised"
        grades += engine.predict_grades(evidence)
    return grades


def _with_addition(position: int, item: CitingItem, pmid: int | None) -> PendingItem:
    citations = [*item.citations, Citation(str(pmid), pmid)] if pmid else item.citations
    excluded = dict.fromkeys(item.excluded, False)
    return PendingItem(position, 0, None, citations, None, None, excluded=excluded)
