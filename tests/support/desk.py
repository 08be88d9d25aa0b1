"""Grading and deciding through the services, for tests of rules rather than of wording."""

import io

from sqlalchemy import text

from evgrade.domain.review.decisions import Decider
from evgrade.inputs.files import NamedStream
from evgrade.services.findings.corrections import CorrectionRequest
from evgrade.services.grading import regrading, submission
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.item_details import get_item
from evgrade.services.grading.item_lookup import item_id_of
from evgrade.services.grading.results import stream_results
from evgrade.services.models import registry
from evgrade.services.records.importing import import_records
from evgrade.services.review import decisions
from evgrade.services.review.label_import import import_labels
from tests.support.invented.records import to_xml

ANN, BO = Decider("Ann", may_settle=False), Decider("Bo", may_settle=False)
EDITOR = Decider("Eve")


class Desk:
    """Works on the collection `items`, with the rules as the active model."""

    def __init__(self, workspace, folder):
        self.workspace, self._records = workspace, folder / "records.xml"
        self.call(registry.promote, "sort-rules")

    def call(self, service, *arguments, **options):
        with self.workspace.transaction() as connection:
            return service(connection, *arguments, **options)

    def sql(self, query):
        return self.call(lambda connection: list(map(tuple, connection.execute(text(query)))))

    def store(self, *records):
        self._records.write_bytes(to_xml(records))
        import_records(self.workspace, [self._records])

    def submit(self, *items, model=None):
        """Grade items, given as the API takes them, and give their results."""
        given = submission.ItemObjects(items)
        asked = submission.Submission(given, offline=True, collection="items", model=model)
        return self._run(submission.submit(self.workspace, asked, foreground=True))

    def regrade(self):
        (job_id,) = regrading.create_regrading_jobs(
            self.workspace, "items", only_changed=False, offline=True, foreground=True
        )
        return self._run(job_id)

    def correct(self, pmid, name, value, by="Ann", **options):
        asked = CorrectionRequest(pmid, name, value, by, **options)
        return regrading.correct_and_regrade(self.workspace, asked)[1]

    def item(self, name="one"):
        return self.call(get_item, self.call(item_id_of, name, None))

    def decide(self, by, grade, item="one", why=None):
        return self.call(decisions.set_label, item, grade, by=by, why=why)[1]

    def undo(self, by, item="one"):
        decisions.undo(self.workspace, item, None, by=by)

    def import_labels(self, table, by="the desk"):
        file = NamedStream(io.BytesIO(table.encode()), "labels.csv")
        return self.call(import_labels, file, collection="items", by=Decider(by), why=None)

    def _run(self, job_id):
        return list(stream_results(self.workspace, run_in_foreground(self.workspace, job_id)))
