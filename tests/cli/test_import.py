from dataclasses import replace
from datetime import date
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evgrade.pubmed.publication import Deletion, Publication, Section
from evgrade.store.records import publications
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented, to_xml
from tests.support.shared import DATA, needs_shared

STATE = "SELECT p::text FROM publications p ORDER BY pmid"


def title(cli, pmid=FIRST):
    return cli.rows("show", pmid)[0]["title"]


def test_a_second_import_changes_nothing(cli):
    first, second = records(2)
    contents = (first, replace(first, title="Resent"), second)
    assert "2 new, 1 updated, 0 unchanged, 1 deleted" in cli.store(
        *contents, deletions=[Deletion(second.pmid)]
    )
    before = cli.sql(STATE)
    assert "0 new, 0 updated, 4 unchanged, 0 deleted" in cli.store(
        *contents, deletions=[Deletion(second.pmid)]
    )
    assert cli.sql(STATE) == before
    assert title(cli) == "Resent"


def test_an_older_record_never_replaces_a_newer_one(cli):
    cli.store(invented(FIRST, title="Newer", revised=date(2024, 1, 1)))
    cli.store(invented(FIRST, title="Older", revised=date(2020, 1, 1)))
    assert title(cli) == "Newer"
    cli.store(invented(FIRST, title="Second version", version=2, revised=date(2019, 1, 1)))
    cli.store(invented(FIRST, title="First version", revised=date(2025, 1, 1)))
    cli.store(deletions=[Deletion(FIRST, version=1)])
    (shown,) = cli.rows("show", FIRST)
    assert (shown["title"], shown["deleted"]) == ("Second version", False)


def test_a_cut_off_file_is_an_error_that_says_what_was_stored(cli):
    whole = to_xml(records(3))
    Path("cut.xml").write_bytes(whole[: whole.rindex(b"<Abstract>")])
    assert "2 records: 2 new" in cli("import", "cut.xml", code=1).err
    assert len(cli.rows("show", FIRST, FIRST + 1, FIRST + 2, code=1)) == 2


def test_a_bad_record_and_a_missing_file_do_not_end_the_load(cli):
    Path("one bad.xml").write_bytes(to_xml(records(3)).replace(b">%d<" % (FIRST + 1), b">x<"))
    finished = cli("import", "absent.xml", "one bad.xml", code=2)
    assert "Skipped" in finished.err
    assert "2 new, 0 updated, 0 unchanged, 0 deleted, 1 unreadable" in finished.err


def test_show_gives_the_record_with_its_appraisal_and_sentences(cli):
    cli.store(record := invented(FIRST, "rct"))
    (shown,) = cli.rows("show", f"PMID: {FIRST}")
    assert (shown["abstract"], shown["design"]) == (record.abstract, "rct")
    assert str(shown["sample_size"]) in record.abstract.replace(",", "")
    assert all(sentence["text"] in record.abstract for sentence in shown["sentences"])
    assert "Randomized Controlled Trial" in cli("show", FIRST).out
    assert cli.sql("SELECT count(*) FROM reporting.sentences") == [(len(shown["sentences"]),)]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(TEXT, st.lists(st.builds(Section, TEXT, TEXT, TEXT), max_size=3), st.lists(TEXT, max_size=3))
def test_any_text_comes_back_as_it_was_stored(workspace, text, sections, mesh):
    record = Publication(FIRST, text, tuple(sections), doi=text * 300, mesh=tuple(mesh))
    with workspace.engine.connect() as connection:
        publications.save(connection, [record])
        revision = publications.look_up(connection, [FIRST])[FIRST].content_id
        assert publications.load(connection, [revision]) == {revision: record}


@needs_shared
def test_the_odd_records_are_stored_once_and_can_all_be_shown(cli):
    assert "0 unreadable" in cli("import", DATA / "pubmed/odd").out
    before = cli.sql(STATE)
    cli("import", DATA / "pubmed/odd")
    assert cli.sql(STATE) == before
    pmids = [pmid for (pmid,) in cli.sql("SELECT pmid FROM publications WHERE revision_id > 0")]
    assert len(cli.rows("show", *pmids)) == len(pmids) > 400
