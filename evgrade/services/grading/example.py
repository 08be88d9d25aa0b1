"""The invented manuscript that an empty installation offers."""

from importlib.resources import files
from pathlib import Path

from evgrade.services.grading import uploads
from evgrade.services.records.importing import import_records
from evgrade.services.workspace import Workspace


def upload_example(workspace: Workspace, by: str) -> int:
    """Upload the example with its records, so that it needs no network. Give the upload's id."""
    examples = files("evgrade.examples")
    import_records(workspace, [Path(str(examples / "records.xml"))])
    content = (examples / "manuscript.docx").read_bytes()
    with workspace.transaction() as connection:
        return uploads.receive(connection, "example.docx", content, each=False, offline=True, by=by)
