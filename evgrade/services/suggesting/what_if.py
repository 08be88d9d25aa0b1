"""The grade that an item would get with one more study. Nothing about the item is stored."""

from collections.abc import Sequence
from itertools import islice

from evgrade.domain.grades import GRADES
from evgrade.domain.items import Citation
from evgrade.graders.base import Case
from evgrade.progress import SILENT, Progress
from evgrade.services.grading.citations import CitedRecords
from evgrade.services.models import library
from evgrade.services.records import analysis
from evgrade.services.workspace import Workspace
from evgrade.sort.rules import assess

Addition = tuple[Sequence[Citation], int | None]
_BATCH = 500


def grades_if_added(
    workspace: Workspace, additions: Sequence[Addition], progress: Progress = SILENT
) -> list[str | None]:
    """By the active model, from stored records alone. None is ungradable.

    An addition is an item's citations and a PMID, or None for the grade as it stands.
    """
    cited = [[*old, Citation(str(new), new)] if new else old for old, new in additions]
    with workspace.transaction() as connection:
        model = library.active(connection)
        records = CitedRecords(connection, cited)
    grader, content_ids = library.load(workspace, model), records.content_ids()
    analysis.complete(workspace, content_ids, model.feature_sets, progress=progress)

    appraisals, encoded = {}, {}
    waiting = iter(content_ids)
    while batch := list(islice(waiting, _BATCH)):
        with workspace.transaction() as connection:
            studies = analysis.load_studies(
                connection, batch, model.feature_sets, text=grader.needs_text
            )
        appraisals |= {content_id: study.appraisal for content_id, study in studies.items()}
        encoded |= dict(zip(studies, grader.encode(list(studies.values())), strict=True))

    grades: list[str | None] = []
    for start in range(0, len(cited), _BATCH):
        used = [
            records.resolve(citations, appraisals, offline=True).used
            for citations in cited[start : start + _BATCH]
        ]
        cases = [
            Case([encoded[key] for key in keys], assess(appraisals[key] for key in keys))
            for keys in used
            if keys
        ]
        given = iter(grader.predict(cases).grades.tolist() if cases else ())
        grades += [GRADES[next(given)] if keys else None for keys in used]
    return grades
