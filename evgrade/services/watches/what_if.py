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

Addition = tuple[Sequence[Citation], int | None]
_BATCH = 1000


def grades_if_added(
    workspace: Workspace, additions: Sequence[Addition], progress: Progress = SILENT
) -> list[str | None]:
    """Predict each item's grade with one more study, from stored records. None is ungradable.

    An addition is an item's citations and a PMID, or None for the grade as it stands.
    """
    cited = [[*old, Citation(str(new), new)] if new else old for old, new in additions]
    with workspace.transaction() as connection:
        model = registry.active(connection)
    engine = GradingEngine(registry.load(workspace, model), get_reader())
    grades: list[str | None] = []
    for batch in chunked(cited, _BATCH):
        with workspace.transaction() as connection:
            records = CitedRecords(connection, batch)
        analysis.complete(workspace, records.content_ids(), model.feature_sets, progress=progress)
        with workspace.transaction() as connection:
            engine.prepare(connection, records)
        items = [PendingItem(at, 0, None, each, None, None) for at, each in enumerate(batch)]
        predicted, _ = engine.grade(items, records, offline=True, outage="")
        by_position = {each.item.position: each.grade for each in predicted}
        grades += (by_position[at] for at in range(len(batch)))
    return grades
