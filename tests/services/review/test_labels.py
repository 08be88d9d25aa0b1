"""A decision is about what its maker saw, and is never lost or overwritten in silence."""

import pytest

import evgrade
from tests.support.commands import write
from tests.support.faults.racing import race
from tests.support.invented.records import invented
from tests.support.sheets import filled

FIRST, SECOND, THIRD = 990_000_001, 990_000_002, 990_000_003
ADVICE = "Give 1.5 mg of zorvastin for migraine."
RETRACTED = invented(SECOND, publication_types=("Retracted Publication",))
SINCE_THE_LABEL = "citation retracted or deleted since the label"


def submit(cli, *options, pmids=f"{FIRST} {SECOND}", advice=ADVICE):
    """The claim is wrong, which puts the item on a review sheet."""
    write("items.csv", f'id,pmids,grade,recommendation\none,{pmids},C,"{advice}"\n')
    return cli.rows("grade", "items.csv", "--offline", *options)[0]


def state(cli):
    return cli.sql("SELECT human_grade, review_causes FROM reporting.current_grades")[0]


def history(cli):
    return cli.sql(
        "SELECT human_grade, labelled_by FROM reporting.label_history ORDER BY labelled_at"
    )


@pytest.fixture
def cli(cli):
    cli.store(*map(invented, (FIRST, SECOND, THIRD)))
    cli("models", "promote", "sort-rules")
    submit(cli)
    cli("review", "-o", "sheet.csv")
    return cli


@pytest.mark.parametrize("without", [(), ("seen", "labels", "withdrawn")], ids=["new", "released"])
def test_a_sheet_from_before_a_retraction_leaves_the_item_in_review(cli, without):
    cli.store(RETRACTED)
    cli("regrade", "--offline")
    said = cli("labels", "import", filled("sheet.csv", "a.csv", {"one": "A"}, without=without)).err
    assert state(cli) == ("A", [SINCE_THE_LABEL])
    assert f"stays in review: it cites PMID {SECOND}, retracted" in said

    cli("review", "-o", "later.csv")
    cli("labels", "import", filled("later.csv", "b.csv", {"one": "A"}))
    assert state(cli) == ("A", [])


@pytest.mark.parametrize("later", [("set", "one", "B"), ("withdraw", "one")])
def test_a_file_imported_again_does_not_undo_a_later_decision(cli, later):
    cli("labels", "import", write("labels.csv", "id,grade\none,A\n"), "--by", "the desk")
    cli("labels", *later, "--by", "the chief")
    said = cli("labels", "import", "labels.csv", "--by", "the desk", code=1).err
    assert state(cli)[0] == ("B" if "B" in later else None)
    assert "Not recorded: A for one, as a later decision stands" in said
    assert "the chief" in said


def disagree(cli):
    cli("labels", "import", filled("sheet.csv", "a.csv", {"one": "A"}, by="Ann"))
    return cli("labels", "import", filled("sheet.csv", "b.csv", {"one": "B"}, by="Bo")).err


def test_two_copies_of_a_sheet_that_differ_are_both_kept_and_neither_is_learned_from(cli):
    said = disagree(cli)
    assert state(cli) == ("B", ["reviewers disagree"])
    assert "without sight of A by Ann" in said
    assert history(cli) == [("A", "Ann"), ("B", "Bo")]
    assert "no labels" in cli("train", "sort-rules", "--offline", code=2).err


def test_a_third_copy_of_the_old_sheet_settles_nothing(cli):
    disagree(cli)
    cli("labels", "import", filled("sheet.csv", "c.csv", {"one": "B"}, by="Cy"))
    assert state(cli) == ("B", ["reviewers disagree"])


def test_setting_a_label_settles_a_disagreement_and_prints_both(cli):
    disagree(cli)
    assert "in place of A by Ann; B by Bo" in cli("labels", "set", "one", "A").err
    assert state(cli) == ("A", [])


def test_a_sheet_made_after_a_disagreement_shows_it_and_settles_it(cli):
    disagree(cli)
    assert cli.rows("review")[0]["labels"] == ["A by Ann", "B by Bo"]
    cli("review", "-o", "later.csv")
    cli("labels", "import", filled("later.csv", "c.csv", {"one": "B"}, by="Cy"))
    assert state(cli) == ("B", [])


def test_a_rewritten_recommendation_puts_its_label_in_question(cli):
    cli("labels", "set", "one", "B")
    for rewritten in ("Do not give zorvastin for migraine.", ADVICE.replace("1.5", "15")):
        causes = submit(cli, advice=rewritten)["review_causes"]
        assert causes == ["recommendation changed since the label"]
        assert state(cli) == ("B", causes)
    submit(cli, advice="GIVE  1.5mg of Zorvastin, for migraine!")
    assert state(cli) == ("B", [])


def test_a_trial_changes_no_item(cli):
    cli("labels", "set", "one", "B")
    before = cli.sql("SELECT * FROM reporting.current_grades")
    tried = submit(cli, "--model", "starter", pmids=THIRD, advice="Something else.")
    assert cli.sql("SELECT * FROM reporting.current_grades") == before
    assert [entry["pmid"] for entry in tried["publications"]] == [THIRD]
    assert tried["human_grade"] is None


def test_a_label_counts_again_when_the_citations_change_back(cli):
    cli("labels", "set", "one", "B")
    assert submit(cli, pmids=THIRD)["human_grade"] is None
    assert submit(cli, pmids=f"{SECOND} {FIRST}")["human_grade"] == "B"
    assert state(cli) == ("B", [])


@pytest.mark.parametrize("labelling", [("set", "one", "B"), ("import", "labels.csv")])
def test_a_collection_is_not_deleted_with_a_label_that_is_being_recorded(cli, database, labelling):
    write("labels.csv", "id,grade\none,B\n")
    deleting = ("collections", "delete", "items", "--yes")
    assert race(database, ("labels", *labelling), deleting, held="AFTER INSERT ON labels") == (0, 2)
    assert state(cli) == ("B", [])


def test_a_label_is_refused_while_its_collection_is_being_deleted(cli, database):
    deleting, labelling = ("collections", "delete", "items", "--yes"), ("labels", "set", "one", "B")
    assert race(database, deleting, labelling, held="AFTER DELETE ON collections") == (0, 2)


def test_a_result_says_whose_grade_it_gives(cli):
    before = submit(cli)
    cli("labels", "set", "one", "C", "--by", "Ann", "--why", "a house rule")
    (result,) = evgrade.results(1)
    assert (result["grade"], result["labelled_by"], result["why"]) == ("C", "Ann", "a house rule")
    assert (before["labelled_by"], before["why"]) == (None, None)
    assert (result["model_grade"], result["reason"]) == (before["grade"], before["reason"])
