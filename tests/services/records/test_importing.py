"""Which of a file's records replace the stored ones."""

from dataclasses import replace
from datetime import date

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evgrade.domain.records import ImportCounts
from evgrade.pubmed.publication import Deletion, Publication, Section
from evgrade.store.records import publications
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented
from tests.support.records import import_file, rows, stored_title

STATE = "SELECT p::text FROM publications p ORDER BY pmid"


def test_a_second_import_changes_nothing(workspace):
    first, second = records(2)
    contents, deletions = (first, replace(first, title="Resent"), second), [Deletion(second.pmid)]
    counts = import_file(workspace, *contents, deletions=deletions)
    assert counts == ImportCounts(new=2, updated=1, deleted=1)
    before = rows(workspace, STATE)
    assert import_file(workspace, *contents, deletions=deletions) == ImportCounts(unchanged=4)
    assert (rows(workspace, STATE), stored_title(workspace, FIRST)) == (before, "Resent")


def test_an_older_record_never_replaces_a_newer_one(workspace):
    def title_after(title, year, version=1):
        record = invented(FIRST, title=title, version=version, revised=date(year, 1, 1))
        import_file(workspace, record)
        return stored_title(workspace, FIRST)

    assert title_after("Newer", 2024) == title_after("Older", 2020) == "Newer"
    assert title_after("Second", 2019, version=2) == title_after("First", 2025) == "Second"
    assert import_file(workspace, deletions=[Deletion(FIRST, version=1)]).deleted == 0


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(TEXT, st.lists(st.builds(Section, TEXT, TEXT, TEXT), max_size=3), st.lists(TEXT, max_size=3))
def test_any_text_comes_back_as_it_was_stored(workspace, text, sections, mesh):
    record = Publication(FIRST, text, tuple(sections), doi=text * 300, mesh=tuple(mesh))
    with workspace.engine.connect() as connection:
        publications.save(connection, [record])
        revision = publications.look_up(connection, [FIRST])[FIRST].content_id
        assert publications.load(connection, [revision]) == {revision: record}
