import csv
from pathlib import Path

import openpyxl
import pytest

from evgrade.pubmed.publication import RecordLink
from tests.support.commands import EXAMPLE, write
from tests.support.faults.racing import race
from tests.support.invented.evidence import FIRST, records
from tests.support.invented.records import invented
from tests.support.sheets import filled


def test_the_commands_say_what_a_label_replaces_or_disputes(cli):
    cli("grade", *EXAMPLE)
    cli("review", "-o", "sheet.csv")
    cli("labels", "import", filled("sheet.csv", "a.csv", {"knee": "A"}, by="Ann"))
    said = cli("labels", "import", filled("sheet.csv", "b.csv", {"knee": "B"}, by="Bo")).err
    assert "stays in review: reviewers disagree, as this was decided without seeing A by" in said
    assert cli.rows("review")[0]["labels"] == ["A by Ann", "B by Bo"]
    said = cli("labels", "set", "knee", "c", "--by", "Eve", "--why", "a house rule").err
    assert "as C, in place of A by Ann; B by Bo" in said
    said = cli("labels", "import", "a.csv", code=1).err
    assert "Not recorded: A for knee, as a later decision stands: C by Eve (a house rule)" in said
    assert "C by Eve" in cli("labels", "withdraw", "knee").err

    cli("labels", "reviewers", "evidence", 2)
    assert "until a second reviewer" in cli("labels", "set", "stroke", "A", "--by", "Ann").err
    cli("labels", "set", "stroke", "A", "--by", "Bo")
    assert cli.rows("labels", "reviewers", "evidence")[1]["reviewers"] == "Ann and Bo"


@pytest.mark.parametrize("labelling", [("set", "stroke", "B"), ("import", "labels.csv")])
def test_a_collection_is_not_deleted_with_a_label_that_is_being_recorded(cli, database, labelling):
    cli("grade", *EXAMPLE)
    write("labels.csv", "id,grade\nstroke,B\n")
    deleting = ("collections", "delete", "evidence", "--yes")
    assert race(database, ("labels", *labelling), deleting, held="AFTER INSERT ON labels") == (0, 2)
    assert cli.sql("SELECT human_grade FROM reporting.label_history") == [("B",)]


def test_a_label_is_refused_while_its_collection_is_being_deleted(cli, database):
    cli("grade", *EXAMPLE)
    deleting = ("collections", "delete", "evidence", "--yes")
    labelling = ("labels", "set", "stroke", "B")
    assert race(database, deleting, labelling, held="AFTER DELETE ON collections") == (0, 2)


def test_review_lists_the_doubtful_first_and_includes_disputed_claims(cli):
    cli("grade", *EXAMPLE)
    cli("grade", write("claims.txt", "overrated A 900000112 900000113\n"))
    rows = cli.rows("review")
    assert [row["id"] for row in rows[:2]] == ["bronchitis", "knee"]  # a contradiction first
    confidences = [row["confidence"] for row in rows[2:]]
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


def test_a_citation_under_an_expression_of_concern_counts_and_is_flagged(cli):
    cli.store(invented(FIRST, corrections=(RecordLink("ExpressionOfConcernIn", FIRST + 1),)))
    (result,) = cli.rows("grade", FIRST)
    (entry,) = result["publications"]
    assert (entry["status"], entry["warning"]) == ("used", "expression of concern")
    assert "citation under an expression of concern" in result["review_causes"]
    assert "expression of" in cli("show", f"10.5555/invented.{FIRST}").out
