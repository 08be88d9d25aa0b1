"""Findings that the releases stored by a sentence's number quote the same words by offset."""

import psycopg
import pytest

from evgrade.readers.appraised_record import quote
from evgrade.services.workspace import open_workspace
from evgrade.store.findings import analyses
from evgrade.store.records import publications
from tests.released import stored


@pytest.mark.parametrize("release", stored.RELEASES)
def test_every_quotation_survives_the_upgrade(released, release, new_database):
    stored.restore(url := new_database("template0"), release)
    with psycopg.connect(url) as connection:
        sql = "SELECT revision_id, version, sentences, appraisal -> 'support' FROM analyses"
        old = connection.execute(sql).fetchall()
    assert old
    with open_workspace() as workspace, workspace.transaction() as connection:
        for at, version, sentences, support in old:
            record = publications.load(connection, [at])[at]
            found = analyses.load_findings(connection, [at], "builtin", version)[at]
            assert found.level is None
            assert {name: quote(record, source) for name, source in found.sources.items()} == {
                name: sentences[was["sentence"]][0]
                if "sentence" in was
                else was.get("tag", record.title if was else None)
                for name, was in support.items()
            }
