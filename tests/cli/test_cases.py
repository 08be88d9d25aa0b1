"""The files of ../shared/cases, each of which a release misread, through the command."""

import pytest

from tests.support.shared import DATA, needs_shared

pytestmark = needs_shared
CASES, BASE = DATA.parent / "cases", 900000000
# Each row's PMID, less BASE.
LISTS = {
    "stray-tag.ris": [1, 2],
    "er-line.ris": [1, 2],
    "ty-not-first.ris": [1, 2],
    "no-ty.ris": [1, 2],
    "ovid-medline.ris": [1, 2],
    "cochrane-central.ris": [1, 2],
    "pmid-elsewhere.ris": [1, 2, 3],
    "embase-medline-pmid.csv": [1, 2],
    "zotero-extra.csv": [1],
    "rayyan.ris": [1],
    "rayyan.csv": [1, 2],
    "pubmed.nbib": [21, 22],
    "pubmed-summary.txt": [1, 3],
    "csl.json": [1, 2],
    "wos.txt": [1],
    "endnote.xml": [1],
}
RECORDS = ("records", "doi-records", "retracted-title", "non-english", "host-trial")
TABLES = ("retracted-title", "quote-open", "doi-forms", "na-pmid")


@pytest.fixture
def grade(cli):
    cli("import", *(CASES / f"{name}.xml" for name in RECORDS))
    return lambda *given: {row["id"]: row for row in cli.rows("grade", *given, "--offline")}


def fates(result):
    return [(one["pmid"] - BASE, one["status"]) for one in result["publications"]]


def test_no_case_is_left_out():
    named = {*LISTS, *(f"{name}.xml" for name in RECORDS), *(f"{name}.csv" for name in TABLES)}
    assert {path.name for path in CASES.iterdir()} == named | {"README.md"}


def test_each_export_gives_its_studies(grade):
    found = {name: list(map(fates, grade(CASES / name, "--each").values())) for name in LISTS}
    assert found == {name: [[(pmid, "used")] for pmid in pmids] for name, pmids in LISTS.items()}


def test_every_form_of_a_doi_resolves(grade):
    results = grade(CASES / "doi-forms.csv")
    assert len(results) == 9
    assert {name: fates(one) for name, one in results.items()} == {
        name: [(int(name[-2:]), "used")] for name in results
    }


def test_habits_of_spreadsheets(cli, grade):
    assert "quote" in cli("grade", CASES / "quote-open.csv", "--offline", code=2).err
    results = grade(CASES / "na-pmid.csv")
    assert (fates(results["gout"]), fates(results["opinion"])) == ([(1, "used")], [])


def test_a_title_can_retract_or_withdraw_a_paper(grade):
    results = grade(CASES / "retracted-title.csv")
    assert fates(results["retracted-pair"]) == [(pmid, "retracted") for pmid in (31, 39, 40)]
    assert results["retracted-pair"]["status"] == results["withdrawn"]["status"] == "ungradable"
    withdrawn, other = results["withdrawn-plus"]["publications"]
    assert (withdrawn["status"] != "used", other["status"]) == (True, "used")
    assert results["withdrawn-plus"]["needs_review"]


def test_an_analysis_within_a_trial_is_observational(grade):
    results = grade(BASE + 61, BASE + 62, "--each").values()
    assert [one["publications"][0]["level"] for one in results] == [2, 2]


def test_a_foreign_record_is_flagged_and_keeps_its_own_title(cli, grade):
    (result,) = grade(BASE + 52).values()
    assert "abstract not in English" in result["review_causes"]
    shown = cli("show", BASE + 51).out
    assert "Not Available" not in shown and "Essai randomisé" in shown
