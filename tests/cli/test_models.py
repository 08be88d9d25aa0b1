import shutil
from pathlib import Path

from evgrade.store.models import registry as stored_models
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, teachable

ACTIVE = "SELECT model FROM reporting.model_metrics WHERE active"


def label(cli, count, **options):
    cited, lines = teachable(count, **options)
    cli.store(*cited)
    cli("labels", "import", write("house.txt", lines))
    return lines


def test_a_trained_model_is_versioned_and_lives_in_the_database(cli, home, monkeypatch):
    monkeypatch.setattr(stored_models, "PART_BYTES", 1000)
    label(cli, 45)
    assert cli("train", "guo2021-svm", "--name", "mine").out == "mine\n"
    assert cli("train", "sort-rules", "--name", "mine").out == "mine@2\n"
    shutil.rmtree(home / "models", ignore_errors=True)
    results = cli.rows("grade", "house.txt", "--model", "mine@1")
    assert all(result["model_grade"] == result["human_grade"] for result in results)
    assert cli.rows("grade", FIRST, "--model", "mine")[0]["model"] == "mine@2"
    assert cli.sql(ACTIVE) == [("starter",)]
    cli("train", "sort-rules", "--name", "starter", code=2)


def test_an_evaluation_is_stored_drawn_and_attached_to_its_model(cli):
    label(cli, 60)
    rows = cli.rows("evaluate", "guo2021-svm", "--repeats", 1, "--n-folds", 3, "--plot", "e.svg")
    assert [(row["recipe"], round(row["accuracy"], 2)) for row in rows] == [
        ("guo2021-svm", 1),
        ("always-b", 0.33),
    ]
    assert "<svg" in Path("e.svg").read_text()
    assert "guo2021-svm − always-b: +0.667" in cli("evaluate", "--stored", 1).out
    cli("train", "guo2021-svm")
    assert "Measured on 60 items" in cli("models", "show", "guo2021-svm").out


def test_given_folds_and_a_given_split_are_followed(cli):
    lines = label(cli, 60).splitlines()
    folds = "".join(f"{line.split()[0]},{n // 30}\n" for n, line in enumerate(lines))
    row, _ = cli.rows("evaluate", "guo2021-svm", "--folds", write("f.csv", "id,fold_1\n" + folds))
    assert row["protocol"].startswith("1 × 2-fold")
    split = []
    for name, part in (("train", lines[:36]), ("dev", lines[36:48]), ("test", lines[48:])):
        split += [f"--{name}", write(f"{name}.txt", "\n".join(part))]
    row, _ = cli.rows("evaluate", "guo2021-svm", *split)
    assert (row["items"], row["protocol"]) == (12, "given split: 36 train, 12 dev, 12 test")


def test_folds_that_split_a_group_are_refused(cli):
    cli.store(*teachable(2)[0])
    rows = f"id,grade,pmids,question,fold\na,A,{FIRST},Why?,1\nb,B,{FIRST + 1},WHY?,2\n"
    cli("labels", "import", write("l.csv", rows))
    assert "one group" in cli("evaluate", "sort-rules", "--folds", "l.csv", code=2).err


def test_retraining_and_rolling_back_say_what_happened(cli):
    assert "nothing was retrained" in cli("retrain").out
    label(cli, 90)
    assert "Promoted retrained@1 in place of starter" in cli("retrain").out
    assert "Kept retrained@1, and refused retrained@2" in cli("retrain", "--force").out
    assert "is starter." in cli("models", "rollback").out
    assert "no earlier model" in cli("models", "rollback", code=1).err
