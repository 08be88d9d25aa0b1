"""The claim check as a step of a job."""

from dataclasses import replace

import pytest

from evgrade.readers.builtin.reader import BuiltinReader
from evgrade.services.grading import foreground
from tests.support.commands import write
from tests.support.invented.trials import trial

GOUT = trial(900000001, "colchicine", "gout")
WARTS = trial(900000002, "zinc", "warts", outcome="recurrence")
ITEMS = """id,pmids,recommendation
plain,900000001,
true,900000001,Give colchicine for gout.
shifted,900000001,Allopurinol relieves pain in patients with gout.
reversed,900000001,Do not give colchicine for gout.
"""
SUPPORT = [None, "supported", "not_shown", "contradicted"]


@pytest.fixture(autouse=True)
def records(cli):
    cli.store(GOUT, WARTS, replace(GOUT, pmid=900000003, doi=None, sections=()))


@pytest.fixture
def judged(monkeypatch):
    """The claims that the reader is asked about."""
    asked, judge = [], BuiltinReader.judge_claim

    def counting(claim, publication):
        asked.append(claim)
        return judge(claim, publication)

    monkeypatch.setattr(BuiltinReader, "judge_claim", staticmethod(counting))
    return asked


def grade(cli, items=ITEMS, *options, **how):
    return cli.rows("grade", write("items.csv", items), "--offline", *options, **how)


def current(cli):
    return dict(cli.sql("SELECT item_id, support FROM reporting.current_grades"))


def test_wording_gets_its_own_answer_and_changes_no_grade(cli):
    plain, true, shifted, reversed_ = results = grade(cli)
    assert [each["support"] for each in results] == SUPPORT
    for name in ("grade", "probabilities", "reason"):
        assert all(each[name] == plain[name] for each in results)
    assert [set(each["review_causes"]) - set(plain["review_causes"]) for each in results[1:]] == [
        set(),
        {"claim not shown by the citations"},
        {"findings oppose the recommendation"},
    ]
    stances = [each["publications"][0]["stance"] for each in results]
    assert stances == [None, "supports", "neither", "opposes"]
    assert (quote := reversed_["publications"][0]["quote"]) in GOUT.abstract
    assert quote in reversed_["support_reason"] and "“Allopurinol”" in shifted["support_reason"]

    assert current(cli) == {each["id"]: each["support"] for each in results}
    sql = "SELECT stance, quote FROM reporting.item_publications WHERE item_id = 'reversed'"
    assert cli.sql(sql) == [("opposes", quote)]
    assert [each["id"] for each in cli.rows("review")][:2] == ["reversed", "shifted"]
    assert [each["id"] for each in cli.rows("review", "--support", "not_shown")] == ["shifted"]
    assert "contradicted: " in cli("results", 1, "--format", "table").out
    assert true["support_reason"] in cli("results", 1, "--format", "csv").out


def test_strays_are_named_and_a_title_alone_leaves_it_unsure(cli):
    beside, stray, bare = grade(
        cli,
        """id,pmids,recommendation
beside,900000001 900000002,Give colchicine for gout.
stray,900000002,Give colchicine for gout.
bare,900000003,Give colchicine for gout.
""",
    )
    assert beside["support"] == "supported"
    assert beside["support_reason"].endswith("PMID 900000002 seems to be on another subject.")
    assert [each.get("warning") for each in beside["publications"]] == [None, "off topic"]
    assert "citations off topic" in set(stray["review_causes"]) - set(beside["review_causes"])
    assert (stray["support"], bare["support"]) == ("not_shown", "unsure")


def test_no_pair_is_judged_twice_and_no_wording_costs_nothing(cli, judged):
    grade(cli, "id,pmids\nbare,900000001\n")
    assert judged == []
    grade(cli, ITEMS + "again,900000001,Give colchicine for gout.\n")
    grade(cli, ITEMS, "--collection", "other")
    cli("regrade", "--offline")
    assert len(judged) == len(set(judged)) == 3


def test_a_skipped_check_stays_skipped_until_a_regrade_is_asked_for(cli, judged):
    assert {each["support"] for each in grade(cli, ITEMS, "--no-claim-check")} == {None}
    cli("findings", "set", 900000001, "sample_size", "40")
    assert judged == [] and set(current(cli).values()) == {None}
    cli("regrade", "--offline")
    assert current(cli)["reversed"] == "contradicted"


def test_support_follows_the_items_present_wording(cli):
    grade(cli)
    [unworded] = grade(cli, "id,pmids\nreversed,900000001\n")
    assert (unworded["support"], current(cli)["reversed"]) == (None, "contradicted")
    reworded = "id,pmids,recommendation,grade\nshifted,900000001,Rest the joint.,B\n"
    cli("labels", "import", write("labels.csv", reworded), "--collection", "items")
    assert current(cli)["shifted"] is None
    assert cli.rows("review", "--support", "not_shown") == []


def test_a_persons_direction_outranks_the_abstract(cli):
    grade(cli)
    cli("findings", "set", 900000001, "direction", "harm")
    assert (current(cli)["true"], current(cli)["reversed"]) == ("contradicted", "supported")


def test_a_failed_check_keeps_the_grades_and_is_retried(cli, monkeypatch):
    judge = BuiltinReader.judge_claim

    def failing(claim, publication):
        return 1 / 0 if claim.startswith("Do not") else judge(claim, publication)

    with monkeypatch.context() as patch:
        patch.setattr(BuiltinReader, "judge_claim", staticmethod(failing))
        results = grade(cli, code=1)
    assert [each["support"] for each in results] == [*SUPPORT[:3], None]
    assert results[3]["grade"] and "could not be checked" in results[3]["support_reason"]
    cli("jobs", "retry", 1)
    assert [each["support"] for each in cli.rows("results", 1)] == SUPPORT
    assert cli.sql("SELECT status, claims, claims_checked FROM reporting.jobs") == [("done", 3, 3)]


def test_many_pairs_are_left_to_the_workers_and_the_grades_come_first(cli, service, monkeypatch):
    monkeypatch.setitem(foreground.run_in_foreground.__kwdefaults__, "pairs_at_once", 2)
    finished = cli("grade", write("items.csv", ITEMS), "--offline", "--format", "csv")
    assert "against 3 abstracts takes about 1 minute" in finished.err
    assert all(each["grade"] and not each["support"] for each in cli.rows("results", 1))
    assert cli.sql("SELECT status, pending FROM reporting.jobs") == [("running", 0)]
    service.worker()
    cli("jobs", "wait", 1, "--timeout", 120)
    assert [each["support"] for each in cli.rows("results", 1)] == SUPPORT
