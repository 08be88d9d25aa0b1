"""From records that arrive to news, and on to a person's decision."""

from dataclasses import replace

import pytest

import evgrade
from evgrade.pubmed.publication import RecordLink
from evgrade.services.watches.screening import news_filter
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.invented.trials import trial
from tests.support.watching import ANOTHER_CASE, CITED, TRIAL, UNRELATED

NEW_EVIDENCE, MISSING = "new evidence", "accepted study missing"


def arrive(cli, *records):
    cli.store(*records)
    return cli("watch", "run", "--offline").out


def causes(cli):
    [(found,)] = cli.sql("SELECT review_causes FROM reporting.current_grades")
    return {NEW_EVIDENCE, MISSING}.intersection(found)


def statuses(cli):
    return {row["pmid"]: row["status"] for row in cli.rows("watch", "news", "--all")}


def test_only_a_study_that_matters_raises_an_alert_and_nothing_is_added(watched, entrez):
    cli, kept = watched, "SELECT grade, revision, job_id FROM reporting.current_grades"
    before = cli.sql(kept)
    assert "0 alerts, 1 quiet" in arrive(cli, ANOTHER_CASE, UNRELATED)
    assert causes(cli) == set()
    assert "1 alert, 0 quiet" in arrive(cli, TRIAL)
    assert "0 new records" in arrive(cli, TRIAL)
    assert "0 alerts, 0 quiet" in arrive(cli, replace(TRIAL, title=f"{TRIAL.title} Revised."))

    alert, quiet = news = cli.rows("watch", "news")
    assert (alert["pmid"], alert["alerts"]) == (TRIAL.pmid, ["would change the grade"])
    assert alert["grade"] == "C" != alert["grade_if_added"]
    assert (quiet["pmid"], quiet["alerts"], quiet["grade_if_added"]) == (ANOTHER_CASE.pmid, [], "C")
    assert cli.rows("watch", "news", "--alerts") == [alert]
    assert [row["seen"] for row in evgrade.list_news("gout")] == [row["seen"] for row in news]
    assert causes(cli) == {NEW_EVIDENCE}
    assert [row["id"] for row in cli.rows("review")] == ["gout"]
    assert (cli.sql(kept), entrez.requests) == (before, [])
    appraised = "SELECT pmid FROM findings a JOIN publication_revisions r ON r.id = a.revision_id"
    assert (UNRELATED.pmid,) not in cli.sql(appraised)


def test_a_contradiction_and_a_newer_version_raise_alerts(cli):
    review = invented(900000021, "systematic_review", title="Rest for sprains: a review.")
    cli.store(TRIAL, review)
    items = write("items.csv", f"id,pmids\ngout,{TRIAL.pmid}\nsprain,{review.pmid}\n")
    cli("grade", items, "--offline")
    evgrade.add_watch(collection="items")
    against = trial(900000031, "colchicine", "gout", "no_difference")
    weaker = replace(ANOTHER_CASE, title="Colchicine did not help in gout: a case report.")
    update = invented(
        900000022,
        "systematic_review",
        title="Ice.",
        corrections=(RecordLink("UpdateOf", 900000021),),
    )
    arrive(cli, against, weaker, update, trial(900000032, "colchicine", "gout"))
    alerts = {(row["id"], row["pmid"]): row["alerts"] for row in cli.rows("watch", "news")}
    contradicting = [key for key in alerts if "contradicts the deciding studies" in alerts[key]]
    assert contradicting == [("gout", against.pmid)]
    assert "updates a cited review" in alerts["sprain", update.pmid]


def test_accepting_regrades_and_a_draft_without_the_study_says_so(watched):
    cli = watched
    arrive(cli, TRIAL)
    cli("labels", "set", "gout", "C", "--by", "Ann")
    assert causes(cli) == {NEW_EVIDENCE}
    [news] = cli.rows("watch", "news")
    said = cli("watch", "accept", "gout", TRIAL.pmid, "--by", "Bo", "--why", "Large").err
    assert f"goes from C to {news['grade_if_added']}" in said
    assert "The label C was for the earlier citations" in said
    assert (causes(cli), statuses(cli)) == (set(), {TRIAL.pmid: "accepted"})
    assert cli.sql("SELECT decision, decided_by, why FROM reporting.study_decisions") == [
        ("accepted", "Bo", "Large")
    ]
    assert "accepted by Bo" in cli("watch", "dismiss", "gout", TRIAL.pmid, code=2).err

    draft = cli("grade", "items.csv", "--offline", "--format", "csv")
    assert f"no longer cites PMID {TRIAL.pmid}, which Bo accepted" in draft.err
    assert MISSING in draft.out
    assert (causes(cli), statuses(cli)) == ({MISSING}, {TRIAL.pmid: "missing"})
    assert "It had been accepted by Bo" in cli("watch", "dismiss", "gout", TRIAL.pmid).err
    assert causes(cli) == set()
    assert "no longer" not in cli("grade", "items.csv", "--offline").err


def test_a_dismissed_study_never_returns(watched):
    cli = watched
    arrive(cli, TRIAL, UNRELATED)
    evgrade.decide_study("gout", TRIAL.pmid, accept=False, by="Ann", why="Another dose")
    arrive(cli, replace(TRIAL, title=f"{TRIAL.title} Revised."))
    assert (causes(cli), cli.rows("watch", "news")) == (set(), [])
    assert [row["pmid"] for row in cli.rows("suggest", "gout", "--offline")] == [UNRELATED.pmid]
    assert cli.sql("SELECT status, decided_by, why FROM reporting.news") == [
        ("dismissed", "Ann", "Another dose")
    ]


def test_an_alert_ends_when_the_study_is_cited_or_retracted(watched):
    cli, second = watched, replace(TRIAL, pmid=900000014, doi=None)
    arrive(cli, TRIAL)
    arrive(cli, replace(TRIAL, publication_types=("Retracted Publication",)))
    assert (causes(cli), statuses(cli)) == (set(), {TRIAL.pmid: "withdrawn"})
    assert "retracted" in cli("watch", "accept", "gout", TRIAL.pmid, code=2).err
    arrive(cli, second)
    assert causes(cli) == {NEW_EVIDENCE}
    cli("grade", write("items.csv", f"id,pmids\ngout,{second.pmid}\n"), "--offline")
    assert (causes(cli), statuses(cli)[second.pmid]) == (set(), "cited")


def test_a_decision_is_about_what_the_person_saw(watched):
    cli = watched
    arrive(cli, TRIAL)

    def refusal(seen):
        return cli("watch", "accept", "gout", TRIAL.pmid, "--seen", seen, code=2).err

    def seen():
        return cli.rows("watch", "news", "--all")[0]["seen"]

    looked = seen()
    cli.store(replace(TRIAL, title="Colchicine for gout: a corrected trial."))
    assert "record has changed" in refusal(looked)
    looked = seen()
    cli("grade", write("items.csv", f"id,pmids\ngout,{CITED.pmid} 900000099\n"), "--offline")
    assert "citations changed" in refusal(looked)
    looked = seen()
    cli("watch", "dismiss", "gout", TRIAL.pmid, "--by", "Bo")
    assert "dismissed by Bo" in refusal(looked)
    assert "altered" in refusal("nonsense")
    cli("watch", "accept", "gout", TRIAL.pmid, "--seen", seen())
    assert statuses(cli) == {TRIAL.pmid: "accepted"}


def test_what_was_stored_before_is_no_news_but_can_be_accepted(watched, workspace):
    cli = watched
    assert news_filter(workspace)([TRIAL, UNRELATED]) == {TRIAL.pmid}
    cli.store(TRIAL)
    cli("watch", "remove", 1)
    cli("watch", "add", "gout")
    assert "0 new records" in arrive(cli, replace(TRIAL, title=f"{TRIAL.title} Revised."))
    [suggested] = evgrade.suggest("gout", offline=True)
    decided = evgrade.decide_study("gout", TRIAL.pmid, accept=True, seen=suggested["seen"])
    assert (decided["previous_grade"], decided["grade"]) == ("C", suggested["grade_if_added"])


def test_watches_are_listed_and_removed_and_wrong_requests_are_explained(watched):
    cli = watched
    assert evgrade.add_watch("gout") == 1
    cli("watch", "add", "--collection", "items", "--query", " “acute  gout” ", "--offline")
    assert [(w["item"], w["query"]) for w in cli.rows("watch", "list")] == [
        ("gout", None),
        (None, '"acute gout"'),
    ]
    assert "1 alert" in arrive(cli, TRIAL)
    evgrade.remove_watch(1)
    cli("watch", "remove", 2)
    assert (evgrade.list_watches(), statuses(cli)) == ([], {TRIAL.pmid: "open"})
    assert "Nothing is watched" in cli("watch", "run").out
    for arguments, cause in {
        ("add",): "Name an item or a collection",
        ("add", "other"): "no item 'other'",
        ("add", "--collection", "other"): "no collection 'other'",
        ("add", "gout", "--query", "(gout"): "not closed",
        ("add", "gout", "--query", ")a("): "not closed",
        ("add", "gout", "--query", "gout " * 500): "at most 2,000",
        ("remove", 10**30): "no watch",
        ("accept", "gout", 900000999): "not stored",
        ("accept", "gout", 10**12): "not the PMID",
        ("accept", "gout", CITED.pmid): "cites PMID",
    }.items():
        assert cause in cli("watch", *arguments, code=2).err
    with pytest.raises(evgrade.InputError, match="not a PMID"):
        evgrade.decide_study("gout", "PMC1", accept=True)
    cli("watch", "add", "gout")
    cli("collections", "delete", "items", "--yes")
    assert cli.rows("watch", "list") == cli.rows("watch", "news", "--all") == []
