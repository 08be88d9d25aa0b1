import pytest
from sqlalchemy import text

from evgrade.pubmed.publication import Deletion
from evgrade.services.grading import regrading, submission
from evgrade.services.grading.foreground import run_in_foreground
from evgrade.services.grading.results import stream_results
from evgrade.services.jobs import jobs
from evgrade.services.workspace import open_workspace
from evgrade.store.records import publications


class Grading:
    """The grading services on a new database, without the command."""

    def __init__(self, workspace):
        self.workspace = workspace

    def call(self, service, *arguments, **options):
        with self.workspace.transaction() as connection:
            return service(connection, *arguments, **options)

    def sql(self, query):
        return self.call(lambda connection: connection.execute(text(query)).all())

    def store(self, *records, deleted=()):
        self.call(publications.save, records)
        self.call(publications.delete, [Deletion(pmid) for pmid in deleted])

    def grade(self, items, *, collection="c", **options):
        """`items` gives each id its citations, or else all of its fields."""
        objects = [
            {"id": name} | (given if isinstance(given, dict) else {"pmids": given})
            for name, given in items.items()
        ]
        asked = submission.Submission(
            submission.ItemObjects(objects), collection=collection, **options
        )
        job_id = submission.submit(self.workspace, asked, foreground=True)
        return self.results(run_in_foreground(self.workspace, job_id).id)

    def results(self, job_id):
        return list(stream_results(self.workspace, self.call(jobs.get, job_id)))

    def regrade(self, *, only_changed=False):
        """Gives the number of items."""
        job_ids = regrading.create_regrading_jobs(
            self.workspace, None, only_changed=only_changed, offline=True, foreground=True
        )
        return sum(run_in_foreground(self.workspace, job_id).total for job_id in job_ids)


@pytest.fixture
def grading(database, entrez):
    with open_workspace() as workspace:
        yield Grading(workspace)
