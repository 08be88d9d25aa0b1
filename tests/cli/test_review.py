import csv
from pathlib import Path

import openpyxl
import pytest

from evgrade.pubmed.publication import RecordLink
from tests.support.commands import EXAMPLE, write
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented

STROKE = """SELECT grade, model_grade, human_grade, label_is_stale FROM reporting.current_grades
    WHERE item_id = 'stroke'"""


def test_a_label_outranks_the_model_and_survives_reruns_until_withdrawn(cli):
    cli("grade", *EXAMPLE)
    cli("labels", "set", "stroke", "c", "--by", "the desk", "--why", "a house rule")
    cli("models", "promote", "sort-rules")
    result = cli.rows("grade", *EXAMPLE)[0]
    assert (result["grade"], result["model_grade"], result["claimed_grade"]) == ("C", "A", "A")
    assert cli.sql("SELECT agree FROM reporting.model_vs_human") == [(False,)]
    cli("labels", "withdraw", "stroke", "--by", "the chief")
    assert cli.sql(STROKE) == [("A", "A", None, False)]
    history = (
        "SELECT human_grade, labelled_by, why FROM reporting.label_history ORDER BY labelled_at"
    )
    assert cli.sql(history) == [("C", "the desk", "a house rule"), (None, "the chief", None)]
    assert "no label" in cli("labels", "withdraw", "stroke", code=2).err


def test_a_label_goes_stale_visibly_when_the_citations_change(cli):
    cli("grade", *EXAMPLE)
    cli("labels", "set", "stroke", "C")
    (result,) = cli.rows("grade", write("evidence.txt", "stroke 900000101 900000102\n"))
    assert result["human_grade"] is None
    assert "citations changed since the label" in result["review_causes"]
    assert cli.sql(STROKE) == [(result["grade"], result["grade"], None, True)]
    assert cli.rows("review")[0]["id"] == "stroke"
    assert "no labels" in cli("train", "sort-rules", "--offline", code=2).err


def test_review_lists_the_doubtful_first_and_includes_disputed_claims(cli):
    cli("grade", *EXAMPLE)
    cli("grade", write("claims.txt", "overrated A 900000112 900000113\n"))
    rows = cli.rows("review")
    assert rows[0]["id"] == "knee"
    confidences = [row["confidence"] for row in rows[1:]]
    assert confidences == sorted(confidences)
    (disputed,) = cli.rows("review", "--collection", "claims")
    assert "claimed grade disputed" in disputed["review_causes"]


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_a_filled_in_review_sheet_becomes_labels(cli, sheet):
    write("e.csv", f"id,pmids\n00004,{FIRST}\n=1+1,{FIRST}\nundecided,{FIRST}\nmoved,{FIRST}\n")
    cli("grade", "e.csv")
    cli("review", "-o", sheet)
    decisions = ["a", "B", "", "C"]
    if sheet.endswith("csv"):
        header, *rows = csv.reader(Path(sheet).read_text("utf-8-sig").splitlines())
        for row, decision in zip(rows, decisions, strict=True):
            row[header.index("decision")] = decision
        with Path(sheet).open("w", newline="") as file:
            csv.writer(file, delimiter=";").writerows([header, *rows])
    else:
        book = openpyxl.load_workbook(sheet)
        column = [cell.value for cell in book.active[1]].index("decision") + 1
        for number, decision in enumerate(decisions, 2):
            book.active.cell(number, column, decision)
        book.save(sheet)
    cli("grade", write("e.txt", f"moved {FIRST + 1}\n"))

    finished = cli("labels", "import", sheet, "--by", "the desk", code=1)
    assert "2 recorded, 0 unchanged, 1 without a grade, 1 outdated" in finished.out
    assert "0 recorded, 2 unchanged" in cli("labels", "import", sheet, code=1).out
    labelled = "SELECT collection, item_id, human_grade FROM reporting.label_history ORDER BY 2"
    assert cli.sql(labelled) == [("e", "00004", "A"), ("e", "=1+1", "B")]


def test_a_claim_is_not_a_label_and_a_label_is_not_a_claim(cli):
    cli.store(*records(1))
    cli("grade", write("claimed.txt", f"one A {FIRST}\n"))
    cli("labels", "import", write("labelled.txt", f"one B {FIRST}\n"))
    grades = "SELECT claimed_grade, human_grade, status FROM reporting.current_grades ORDER BY 1"
    assert cli.sql(grades) == [("A", None, "graded"), (None, "B", "pending")]
    assert "several collections" in cli("labels", "set", "one", "C", code=2).err


def test_one_unknown_item_records_no_label(cli):
    cli("grade", *EXAMPLE)
    refused = cli("labels", "import", write("l.csv", "id,grade\nstroke,B\nstrok,A\n"), code=2)
    assert "'strok'" in refused.err
    assert cli.sql("SELECT * FROM reporting.label_history") == []


def test_a_citation_under_an_expression_of_concern_counts_and_is_flagged(cli):
    cli.store(invented(FIRST, corrections=(RecordLink("ExpressionOfConcernIn", FIRST + 1),)))
    (result,) = cli.rows("grade", FIRST)
    (entry,) = result["publications"]
    assert (entry["status"], entry["warning"]) == ("used", "expression of concern")
    assert "citation under an expression of concern" in result["review_causes"]
    assert "expression of" in cli("show", f"10.5555/invented.{FIRST}").out
