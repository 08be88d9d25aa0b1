import csv
from pathlib import Path

import docx
import openpyxl
import pytest

import evgrade
from evgrade.inputs.evidence import read_evidence
from evgrade.services.grading.reporting import DOWNLOADS, CurrentItems, write_download
from tests.reports.reading import sections_of, table_rows
from tests.support.commands import EXAMPLE, write
from tests.support.invented.records import invented
from tests.support.invented.trials import trial
from tests.support.shared import ROOT

MANUSCRIPT = (ROOT / "examples/manuscript.docx", *EXAMPLE[1:])
SOUND, RETRACTED, PROTOCOL, DELETED, ABSENT = range(990_000_001, 990_000_006)


def test_the_example_manuscript_goes_to_an_audit_in_two_commands(cli):
    cli("grade", *MANUSCRIPT)
    cli("report", 1, "-o", "Audit.DOCX")
    audit = docx.Document("Audit.DOCX")
    rows = table_rows(audit.tables[0])
    assert [row["Claimed"] for row in rows] == list("AAABBABCB")
    assert [row["Our grade"][0] for row in rows] == [r["grade"] for r in cli.rows("results", 1)]
    assert rows[5]["Recommendation"].splitlines() == [
        "Consider pelzomab for children with severe asthma. [13, 14]",
        "Comments: Randomised trial and a cohort study",
    ]
    assert "retracted citation: Ivermoor 2017 [13]" in rows[5]["Flags"]
    sections = sections_of(audit)
    assert "Ivermoor 2017 [13], in row 6: retracted." in sections["Retracted or deleted papers"]
    assert "20, in row 8: no match, but PubMed was not asked." in sections["Unmatched references"]
    assert "Reference 12, in row 5" in sections["Sources outside PubMed"]
    assert "Reference 12" not in sections["Unmatched references"]
    assert "Zellwick 2021 [15], in row 9: off topic." in sections["Citations off topic"]
    assert "Row 6 (“Consider pelzomab" in sections["Disputed grades"]
    assert "always answering B" in sections["Method and accuracy"]


@pytest.mark.parametrize("example", [EXAMPLE, MANUSCRIPT], ids=["table", "manuscript"])
def test_the_example_has_a_contradicted_claim_a_retraction_and_an_overstated_grade(cli, example):
    results = cli.rows("grade", *example)
    (contradicted,) = (each for each in results if each["support"] == "contradicted")
    assert contradicted["recommendation"] == "Cardelix shortens the cough of acute bronchitis."
    assert contradicted["grade"] == "A"
    quoted = {study["quote"] for study in contradicted["publications"]}
    assert "Cardelix did not shorten cough or other symptoms of acute bronchitis." in quoted
    (overstated,) = (each for each in results if "claimed grade disputed" in each["review_causes"])
    assert (overstated["claimed_grade"], overstated["grade"]) == ("A", "B")
    assert overstated["publications"][0]["status"] == "retracted"


def test_a_job_keeps_what_it_saw_and_current_documents_follow_a_correction(cli):
    cli.store(trial(SOUND, "zorvastin", "migraine"), invented(ABSENT, "cohort"))
    cli("grade", write("draft.csv", f"id,pmids\nold,{ABSENT}\nkept,{SOUND}\n"), "--offline")
    cli("grade", write("draft.csv", f"id,pmids\nnew,{ABSENT}\nkept,{SOUND}\n"), "--offline")
    cli("findings", "set", SOUND, "level", 3, "--by", "Reviewer 1", "--why", "a surrogate")

    then, now = (cli.rows("studies", 2, *flag) for flag in ((), ["--current"]))
    assert (then, now) == (list(evgrade.studies(2)), list(evgrade.studies(2, current=True)))
    assert [row["id"] for row in now] == ["new", "kept"]
    assert (then[1]["level"] < 3, then[1]["corrections"]) == (True, None)
    assert now[1]["level"] == 3
    assert now[1]["corrections"].startswith("level 3 (corrected by Reviewer 1")
    whole = cli.rows("studies", "--collection", "draft")
    assert sorted(row["id"] for row in whole) == ["kept", "new", "old"]

    cli("labels", "set", "kept", "B", "--by", "Reviewer 2", "--why", "symptoms count")
    evgrade.report(2, "audit.docx", current=True)
    recommendations, _, evidence = map(table_rows, docx.Document("audit.docx").tables)
    assert recommendations[1]["Reason"].startswith("Reviewer 2 chose B: symptoms count\nThe model")
    assert "a surrogate" in evidence[0]["Quality"]


def test_current_results_are_the_latest_jobs_and_lack_what_is_not_graded(cli, workspace):
    cli("grade", *EXAMPLE)
    cli("labels", "set", "knee", "C", "--why", "only a protocol")
    write_download(workspace, CurrentItems("evidence"), DOWNLOADS["results.jsonl"], Path("now"))
    assert Path("now").read_text() == cli("results", 1, "--format", "jsonl").out

    cli("labels", "import", write("evidence.csv", f"id,pmids,grade\nlater,{ABSENT},A\n"))
    for command in (("report", "-o", "now.html"), ("studies",)):
        assert "lacks 1 item" in cli(*command, "--collection", "evidence").err


def test_every_download_is_written_with_each_kind_of_citation_first(cli, workspace):
    cli.store(
        invented(SOUND),
        invented(RETRACTED, publication_types=("Retracted Publication",)),
        invented(PROTOCOL, publication_types=("Clinical Trial Protocol",)),
        invented(DELETED),
    )
    cli.store(deletions=[DELETED])
    firsts = (SOUND, RETRACTED, PROTOCOL, DELETED, ABSENT, "10.5555/invented")
    rows = "".join(f"{at},{first}\n{at}+,{first} {SOUND}\n" for at, first in enumerate(firsts))
    results = cli.rows("grade", write("firsts.csv", f"id,pmids\n{rows}"), "--offline")
    statuses = [result["publications"][0]["status"] for result in results[::2]]
    assert statuses == ["used", "retracted", "excluded", "deleted", "not_found", "unresolved"]
    for name, download in DOWNLOADS.items():
        write_download(workspace, CurrentItems("firsts"), download, Path(name))
    with Path("studies.csv").open(newline="") as table:
        assert {row["status"] for row in csv.DictReader(table)} == set(statuses)
    assert len(table_rows(docx.Document("audit.docx").tables[0])) == len(results)
    cli("report", 1, "-o", "report.html")
    assert Path("report.html").read_text().count("<tbody") == len(results)
    for format in ("txt", "csv", "jsonl", "xlsx"):
        cli("review", "-o", f"review.{format}")


def test_an_item_with_5000_citations_fits_in_workbooks_which_read_back(cli):
    cli.store(invented(SOUND))
    pmids = " ".join(map(str, range(SOUND, SOUND + 5_000)))
    (graded,) = cli.rows("grade", write("big.csv", f"id,pmids\nbig,{pmids}\n"), "--offline")
    cli("results", 1, "-o", "results.xlsx")
    (again,) = cli.rows("grade", "results.xlsx", "--offline", "--collection", "again")
    assert (again["publications"], again["extra"]) == (graded["publications"], {})

    cli("review", "--collection", "big", "-o", "review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    header = [cell.value for cell in book.active[1]]
    book.active.cell(2, header.index("decision") + 1, "C")
    book.save("review.xlsx")
    assert "1 recorded" in cli("labels", "import", "review.xlsx").out
    assert cli.rows("results", 1)[0]["human_grade"] == "C"

    assert len(cli.rows("studies", 1)) == 5_000
    cli("report", 1, "-o", "audit.docx")
    assert "And 4,900 more citations" in sections_of(docx.Document("audit.docx"))["Evidence tables"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("report", "--collection", "any", "-o", "audit.pdf"), "End the name in .docx or .html"),
        (("report", "-o", "a.docx"), "either a job's id or --collection"),
        (("studies", "--collection", "absent"), "no collection 'absent'"),
        (("studies", 1, "-o", "a.bib"), ".xlsx, .ris or .txt"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(cli, arguments, message):
    assert message in cli(*arguments, code=2).err


def test_the_evidence_table_reads_back_as_the_items_that_it_came_from(cli):
    def read(name):
        return [
            (
                item.id,
                set(item.citations),
                item.claimed_grade,
                item.claimed_rating,
                item.extra,
                item.question,
                item.recommendation,
            )
            for item in read_evidence(Path(name))
        ]

    cli.store(trial(SOUND, "zorvastin", "migraine", doi="10.5555/sound"))
    others = "source:{=A report, 2nd ed; p. 4}; PMC9000001; https://example.org/a; 10.5555/gone"
    rows = [
        "id,pmids,grade,claimed_rating,question,recommendation",
        f'unclaimed,"{SOUND}; {ABSENT}; {others}",,,,Offer zorvastin.',
        "claimed,10.5555/sound,C,low,Does it help?,",
        f"matched,source:{{Quill A. A trial. [matched to PMID {SOUND}]}},,,,",
    ]
    cli("grade", write("g.csv", "\n".join(rows)), "--offline", "--no-claim-check", "--scale=grade")
    for name in ("t.csv", "t.xlsx", "t.jsonl"):
        cli("studies", 1, "-o", name)
        assert read(name) == read("g.csv")
    assert "never a label" in cli("labels", "import", "t.csv", "--by", "Ann", code=2).err


def test_an_evidence_table_that_was_edited_or_has_no_claims_gives_what_people_wrote(tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "id,pmid,deciding,doi,citation,grade,certainty,Checked\n"
        f"a,{SOUND},true,,A report that I found,A,high,yes\n"
        f"a,{ABSENT},,,,A,high,\n"
        "a,,,10.5555/added,,A,high,\n"
    )
    (item,) = read_evidence(table)
    assert [one.pmid or one.doi for one in item.citations] == [SOUND, ABSENT, "10.5555/added"]
    assert (item.claimed_grade, item.claimed_rating, item.extra) == (None, None, {"Checked": "yes"})
