"""A person says that a cited study does not bear on an item."""

import pytest

import evgrade
from evgrade.services.grading.foreground import load_job
from evgrade.services.review import regraded_decisions
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.invented.trials import trial

TRIAL, REPORT = 900000001, 900000002
ITEMS = f"""id,pmids,recommendation
one,{TRIAL} {REPORT},Do not give colchicine for gout.
other,{TRIAL} {REPORT},
"""


@pytest.fixture(autouse=True)
def graded(cli):
    cli.store(trial(TRIAL, "colchicine", "gout"), invented(REPORT, "case_report"))
    cli("models", "promote", "sort-rules")
    return cli.rows("grade", write("items.csv", ITEMS), "--offline")


def state(cli, column="model_grade"):
    return dict(cli.sql(f"SELECT item_id, {column} FROM reporting.current_grades"))


def test_it_regrades_this_item_alone_until_it_is_restored(cli):
    before = state(cli)
    assert state(cli, "support")["one"] == "contradicted"
    said = cli("citations", "exclude", "one", TRIAL, "--by", "Ann", "--why", "Other dose").err
    assert f"was {before['one']} (claim contradicted), and is now C" in said
    assert state(cli) == before | {"one": "C"} != before
    assert state(cli, "support")["one"] != "contradicted"
    changes = cli.sql("SELECT item_id, cause FROM reporting.grade_changes")
    assert changes == [("one", "citation excluded or restored")]
    assert cli.rows("results", 1)[0]["out_of_date"] == [{"pmid": TRIAL, "cause": "excluded"}]

    resubmitted = cli.rows("grade", "items.csv", "--offline")[0]
    assert resubmitted["publications"][0]["cause"] == "does not bear on this item"
    assert "excluded by Ann" in cli("citations", "restore", "one", TRIAL, "--by", "Bo").err
    assert state(cli) == before and state(cli, "out_of_date")["one"] == []


def test_it_can_be_undone_and_puts_a_label_in_question_meanwhile(cli):
    before = state(cli)
    evgrade.set_label("one", "A", by="Bo")
    result = evgrade.exclude_citation("one", TRIAL, by="Ann")
    assert (result["grade"], result["model_grade"]) == ("A", "C")
    assert result["review_causes"] == ["citation excluded or restored since the label"]
    evgrade.undo_decision("one", by="Ann")
    assert state(cli) == before and state(cli, "review_causes")["one"] == []


def test_nobody_decides_on_evidence_that_they_did_not_see(cli):
    seen = cli.rows("review")[0]["seen"]
    evgrade.exclude_citation("one", REPORT, by="Ann", seen=seen)
    with pytest.raises(evgrade.Conflict, match=f"Ann excluded PMID {REPORT}"):
        evgrade.set_label("one", "A", by="Bo", seen=seen)
    with pytest.raises(evgrade.Conflict, match=f"Ann excluded PMID {REPORT}"):
        evgrade.exclude_citation("one", TRIAL, by="Bo", seen=seen)


def test_it_outlasts_a_new_wording_and_asks_for_another_look(cli):
    cause = "recommendation changed since the exclusion"
    cli("citations", "exclude", "one", TRIAL)
    reworded = cli.rows("grade", write("items.csv", ITEMS.replace("Do not g", "G")), "--offline")
    assert reworded[0]["grade"] == "C" and cause in reworded[0]["review_causes"]
    cli("citations", "exclude", "one", TRIAL)
    assert cause not in state(cli, "review_causes")["one"]


def test_a_regrade_that_dies_leaves_the_grade_out_of_date(cli, monkeypatch):
    monkeypatch.setattr(
        regraded_decisions, "run_in_foreground", lambda workspace, job, _: load_job(workspace, job)
    )
    monkeypatch.setattr("evgrade.store.grading.states.last_change_is_ours", lambda _: False)
    cli("citations", "exclude", "one", TRIAL)
    assert state(cli, "out_of_date") == {"one": [{"pmid": TRIAL, "cause": "excluded"}], "other": []}


def test_what_makes_no_sense_is_refused(cli):
    with pytest.raises(evgrade.NotFound, match="does not cite"):
        evgrade.exclude_citation("one", 900000009)
    with pytest.raises(evgrade.Conflict, match="Nobody has excluded"):
        evgrade.restore_citation("one", TRIAL)
    evgrade.exclude_citation("one", TRIAL, by="Ann")
    with pytest.raises(evgrade.Conflict, match="already excluded by Ann"):
        evgrade.exclude_citation("one", TRIAL, by="Bo")
