"""Importing PubMed records."""

from evgrade.api.arguments import PathLike, as_paths
from evgrade.api.common import Warnings, opened_workspace


def import_records(*paths: PathLike) -> dict[str, int]:
    """Store PubMed records from files or folders, and count them by outcome."""
    from evgrade.services.grading.regrading import regrade_out_of_date
    from evgrade.services.records import importing

    files = [path for given in paths for path in as_paths(given)]
    with opened_workspace() as workspace:
        counts = importing.import_records(workspace, files, Warnings())
        if (regrade := regrade_out_of_date(workspace, Warnings())).items:  # a lost one too
            Warnings().note(str(regrade))
    return counts._asdict()
