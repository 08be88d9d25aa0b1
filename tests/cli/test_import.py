from pathlib import Path

from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented, to_xml
from tests.support.shared import DATA, needs_shared

STATE = "SELECT p::text FROM publications p ORDER BY pmid"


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


@needs_shared
def test_the_odd_records_are_stored_once_and_can_all_be_shown(cli):
    assert "0 unreadable" in cli("import", DATA / "pubmed/odd").out
    before = cli.sql(STATE)
    cli("import", DATA / "pubmed/odd")
    assert cli.sql(STATE) == before
    pmids = [pmid for (pmid,) in cli.sql("SELECT pmid FROM publications WHERE revision_id > 0")]
    assert len(cli.rows("show", *pmids)) == len(pmids) > 400
