"""From written references and manuscripts to grades, through the command."""

import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import evgrade
from evgrade.inputs.evidence import read_evidence
from evgrade.services.jobs import jobs
from evgrade.services.references import match_summary
from tests.support.commands import write
from tests.support.invented.papers import (
    CITED,
    ERRATUM,
    LOOK_ALIKES,
    OTHER,
    OTHER_CITED,
    PAPER,
    VERSIONS,
)
from tests.support.invented.word import HEADER, docx, reference_list, table
from tests.support.shared import ROOT

BOOK = "Marsh D. Gout in Practice. 3rd ed. Invented Press; 2018."
UNKNOWN = "Corvo A. Dorlaxetine for hiccups in winter. Invent Fam Pract. 2011;4(2):11-9."
DOUBTFUL = "Marsh D. Velmarin for acute gout. Cochrane Database Syst Rev. 2011;(5):CD900001."
REFERENCES = [CITED, OTHER_CITED, BOOK, UNKNOWN, DOUBTFUL]
OFFER, AVOID = "Offer velmarin to older men with gout.", "Avoid tospiride in adults who fall."


def manuscript(*rows, references=REFERENCES, name="draft.docx"):
    body = table(HEADER, *((wording, "B", "") for wording in rows))
    Path(name).write_bytes(docx(body, reference_list(references)))
    return name


def fates(result):
    return [(one["pmid"], one["status"], one.get("cause")) for one in result["publications"]]


@pytest.fixture
def stored(cli):
    cli.store(PAPER, OTHER, *LOOK_ALIKES, *VERSIONS)
    return cli


def test_match_gives_its_fields_in_order_and_a_miss_is_no_error(stored):
    rows = stored.rows("match", manuscript(f"{OFFER}^1^"), "--offline")
    assert list(rows[0])[:5] == ["number", "reference", "pmid", "status", "candidates"]
    assert [(row["pmid"], row["status"], row["outside_pubmed"]) for row in rows] == [
        (PAPER.pmid, "matched", False),
        (OTHER.pmid, "matched", False),
        (None, "no_match", True),
        (None, "no_match", False),
        (None, "ambiguous", False),
    ]
    assert set(rows[4]["candidates"]) == {one.pmid for one in VERSIONS}
    assert evgrade.match("draft.docx", offline=True) == evgrade.match(REFERENCES, offline=True)
    assert evgrade.match("draft.docx", offline=True) == rows
    assert "Quill 2019" in stored("match", "-", "--offline", stdin=CITED.encode()).out


def test_a_choice_holds_in_the_next_draft_and_yields_only_to_replace(stored):
    first = write("first.txt", f"1. {CITED}\n2. {DOUBTFUL}\n")
    stored("match", first, "--offline", "--settle", "2=900000012", "--by", "Ann")
    draft = manuscript(f"{OFFER}^5^")
    (result,) = stored.rows("grade", draft, "--offline")
    assert fates(result) == [(900000012, "used", None)]
    refused = stored("match", draft, "--offline", "--settle", "5=outside", "--by", "Bo", code=2)
    assert "Ann settled" in refused.err and "--replace" in refused.err
    evgrade.settle_reference(DOUBTFUL, None, by="Bo", replace=True)
    (result,) = stored.rows("grade", draft, "--offline")
    assert fates(result) == [(None, "unresolved", "outside PubMed")]
    evgrade.unsettle_reference(DOUBTFUL, by="Bo")
    assert evgrade.match([DOUBTFUL], offline=True)[0]["status"] == "ambiguous"
    assert "no reference 9" in stored("match", draft, "--settle", "9=1", code=2).err
    assert "N=PMID" in stored("match", draft, "--settle", "5", code=2).err


def test_every_reference_is_accounted_for(cli, ncbi, workspace):
    draft = manuscript(f"{OFFER}^1,3-5^", f"{AVOID}^1,2,9^")
    cli.store(*VERSIONS)
    offer, avoid = cli.rows("grade", draft)
    assert (offer["recommendation"], offer["claimed_grade"]) == (OFFER, "B")
    assert fates(offer) == [
        (PAPER.pmid, "used", None),
        (None, "unresolved", "outside PubMed"),
        (None, "unresolved", "no match"),
        (None, "unresolved", "ambiguous"),
    ]
    assert "missing citation" in offer["review_causes"]
    assert avoid["publications"][2]["citation"] == "Reference 9, which is not in the list"
    cli("regrade")
    assert fates(cli.rows("results", 2)[0]) == fates(offer)
    with workspace.transaction() as connection:
        cited, again = (
            match_summary.references_of(connection, jobs.get(connection, n)) for n in (1, 2)
        )
    assert [(one.match.number, len(one.item_ids)) for one in cited] == [
        (1, 2), (2, 1), (3, 1), (4, 1), (5, 1),
    ]  # fmt: skip
    assert cited == again
    assert cited[0].citation == offer["publications"][0]["citation"]


def test_another_papers_identifier_is_reported_and_never_graded(stored):
    draft = manuscript(f"{OFFER}^1^", references=[f"{UNKNOWN} doi:{OTHER.doi}"])
    finished = stored("grade", draft, "--offline")
    assert f"Its DOI belongs to PMID {OTHER.pmid}" in finished.err
    assert fates(stored.rows("results", 1)[0]) == [(None, "unresolved", "ambiguous")]


def test_an_outage_fails_the_rows_that_need_ncbi_and_a_retry_mends_them(cli, ncbi, monkeypatch):
    cli.store(PAPER)
    draft = manuscript(f"{OFFER}^1^", f"{AVOID}^1-3^")
    with monkeypatch.context() as down:
        down.setenv("EVGRADE_ENTREZ_URL", "http://127.0.0.1:9/closed")
        down.setenv("EVGRADE_ENTREZ_PATIENCE_SECONDS", "0.2")
        assert {row["status"] for row in cli.rows("match", draft, code=1)} == {"matched", "failed"}
        offer, avoid = cli.rows("grade", draft, code=1)
    assert (offer["status"], avoid["status"]) == ("graded", "failed")
    assert [status for _, status, _ in fates(avoid)] == ["used", "failed", "failed"]
    cli("jobs", "retry", 1)
    _, mended = cli.rows("results", 1)
    assert [pmid for pmid, _, _ in fates(mended)] == [PAPER.pmid, OTHER.pmid, None]
    assert cli.sql("SELECT count(model_grade) FROM reporting.current_grades") == [(2,)]
    assert "changed" not in cli("grade", draft).err


def test_labels_follow_their_rows_into_a_new_draft(stored, workspace):
    third = "Check urate each year in those on velmarin."
    first = manuscript(f"{OFFER}^1^", f"{AVOID}^2,3^", f"{third}^1,2^")
    ids = [row["id"] for row in stored.rows("grade", first, "--offline")]
    for item_id in ids:
        stored("labels", "set", item_id, "C", "--by", "Ann")
    reworded = "Consider velmarin for older men with gout."
    second = manuscript(
        f"{AVOID}^1,3^", f"{reworded}^2^", references=[BOOK, CITED, OTHER_CITED], name="final.docx"
    )
    said = stored("grade", second, "--offline", "--collection", "draft").err
    moved, changed = stored.rows("results", 2)
    assert (moved["id"], moved["human_grade"], moved["review_causes"]) == (ids[1], "C", [])
    assert (changed["id"], changed["human_grade"]) == (ids[0], "C")
    assert changed["review_causes"] == ["recommendation changed since the label"]
    assert f"A labelled row has gone from this draft: {ids[2]}" in said
    with workspace.transaction() as connection:
        gone = match_summary.gone_rows(connection, jobs.get(connection, 2))
    assert gone == [(ids[2], third, "C", "Ann")]


def test_labels_follow_the_rows_of_a_table_without_ids(stored):
    path = write("table.csv", f"Recommendation,PMIDs\n{OFFER},{PAPER.pmid}\n")
    (first,) = stored.rows("grade", path, "--offline")
    stored("labels", "set", first["id"], "C", "--by", "Ann")
    write("table.csv", f"Recommendation,PMIDs\n{AVOID},{OTHER.pmid}\nDo {OFFER},{PAPER.pmid}\n")
    new, reworded = stored.rows("grade", path, "--offline")
    assert (new["human_grade"], reworded["id"], reworded["human_grade"]) == (None, first["id"], "C")


def test_exports_pmcids_and_lists_go_to_the_matcher(stored):
    ris = write("list.ris", f"TY  - JOUR\nAU  - Quill, A. B.\nTI  - {PAPER.title}\n"
                "JO  - Invent Fam Pract\nPY  - 2019\nVL  - 12\nSP  - 101\nER  - \n")  # fmt: skip
    for given in (ris, "PMC90000001", write("typed.txt", f"1. {CITED}\n")):
        (result,) = evgrade.grade(given, offline=True, each=True)
        assert (result["id"], result["status"]) == (str(PAPER.pmid), "graded")
    (result,) = evgrade.grade([{"id": "a", "pmids": "PMC90000001"}], offline=True)
    assert fates(result) == [(PAPER.pmid, "used", None)]


def test_an_nbib_file_is_graded_from_its_own_records_if_they_are_whole(stored):
    whole = (
        "PMID- 900000301\nTI  - Velmarin for gout: a randomized trial.\n"
        "AB  - We randomised 400 adults. Pain fell.\nPT  - Randomized Controlled Trial\n"
    )
    cut_down = f"PMID- {PAPER.pmid}\nTI  - Only a title.\n"
    own, other = stored.rows(
        "grade", write("a.nbib", f"{whole}\n{cut_down}"), "--each", "--offline"
    )
    assert (own["status"], other["status"]) == ("graded", "graded")
    assert PAPER.title[:40] in stored("show", PAPER.pmid).out


def test_reference_numbers_in_a_table_get_a_warning(stored):
    said = stored("grade", write("a.csv", 'id,References\na,"12, 18"\n'), "--offline").err
    assert "look like reference numbers" in said and "give the manuscript itself" in said


@pytest.mark.parametrize("offline", [True, False])
def test_a_doi_that_an_erratum_shares_means_the_paper(cli, entrez, offline):
    (cli.store if offline else entrez.put)(replace(ERRATUM, doi=PAPER.doi), PAPER)
    (result,) = evgrade.grade(PAPER.doi, offline=offline)
    assert fates(result) == [(PAPER.pmid, "used", None)]


def test_a_doi_that_two_papers_share_names_them(cli):
    cli.store(PAPER, replace(OTHER, doi=PAPER.doi))
    (result,) = evgrade.grade(PAPER.doi, offline=True)
    cause = f"several records have this DOI: PMIDs {PAPER.pmid}, {OTHER.pmid}"
    assert fates(result) == [(None, "unresolved", cause)]


def test_the_example_is_its_scripts_and_holds_what_its_readme_says(cli):
    example, script = ROOT / "examples", runpy.run_path(ROOT / "scripts/make_manuscript.py")
    script["save"](script["manuscript"](), Path("made.docx"))
    assert list(read_evidence(Path("made.docx"))) == list(
        read_evidence(example / "manuscript.docx")
    )
    given = (example / "manuscript.docx", "--records", example / "records.xml", "--offline")
    assert [row["number"] for row in cli.rows("match", *given) if not row["pmid"]] == [12, 20]
    said = cli("grade", *given).err
    assert "18 matched, 1 outside PubMed, 1 no match" in said and "no PMID or DOI" not in said
    rows = cli.rows("results", 1)
    assert "".join(row["claimed_grade"] for row in rows) == "AAABBABCB"
    assert rows[0]["recommendation"].endswith("patients over age 75.")
    assert fates(rows[5])[0][:2] == (900000115, "retracted")
    assert [row["rules_grade"] for row in rows[5:7]] == ["B", "C"]
