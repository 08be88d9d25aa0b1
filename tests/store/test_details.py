from dataclasses import replace
from datetime import date

from evgrade.pubmed.publication import Details
from tests.support.invented.records import invented

IN_PRESS = Details(("Quill AB", "Ng K"), ("Invent Med",), languages=("eng",))
PRINTED = IN_PRESS._replace(volume="12", issue="3", pages="101-9", pmcid="PMC90000001")
RECORD = invented(900000001, year=2020)
URL = "https://pubmed.ncbi.nlm.nih.gov/900000001/"


def test_details_are_gained_without_counting_as_a_change(cli):
    cli.store(RECORD)
    (before,) = cli.rows("grade", RECORD.pmid, "--offline", "--collection", "desk")
    assert before["publications"][0]["author_year"] is None
    assert "1 unchanged" in cli.store(replace(RECORD, details=PRINTED))
    (entry,) = cli.rows("results", 1)[0]["publications"]
    assert (entry["author_year"], entry["url"]) == ("Quill 2020", URL)
    assert cli.sql("SELECT author_year, url FROM reporting.item_publications") == [
        ("Quill 2020", URL)
    ]
    assert cli.sql("SELECT count(*) FROM publication_revisions") == [(1,)]
    shown = cli("show", RECORD.pmid).out
    assert f"Quill 2020, {URL}" in shown
    assert "Invent Med 2020;12(3):101-9" in shown


def test_details_are_gained_on_refresh(cli, entrez):
    cli.store(RECORD)
    cli("grade", RECORD.pmid, "--offline", "--collection", "desk")
    entrez.put(replace(RECORD, details=PRINTED))
    cli("refresh", "--older-than", 0)
    assert cli.rows("show", RECORD.pmid)[0]["authors"] == ["Quill AB", "Ng K"]
    assert len(cli.rows("jobs", "list")) == 1


def test_an_older_file_fills_a_gap_but_replaces_nothing(cli):
    older = replace(RECORD, revised=date(2020, 1, 1), details=IN_PRESS)
    cli.store(RECORD)
    cli.store(older)
    assert cli.rows("show", RECORD.pmid)[0]["author_year"] == "Quill 2020"
    cli.store(replace(RECORD, details=PRINTED))
    cli.store(older)
    cli.store(replace(older, title="An earlier title."))
    assert cli.rows("show", RECORD.pmid)[0]["pages"] == "101-9"
