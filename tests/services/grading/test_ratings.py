"""Ratings from a submission to every output, and people's judgements of GRADE's domains."""

import csv
from pathlib import Path

import docx
import pytest

import evgrade
from evgrade.pubmed.publication import Section
from evgrade.services.grading.foreground import load_job
from evgrade.services.review import regraded_decisions
from tests.support.commands import write
from tests.support.invented.records import invented
from tests.support.invented.trials import trial

TRIAL, SECOND, REVIEW = 900000001, 900000002, 900000003
DISPUTED = "claimed rating disputed"
ITEMS = f"""id,pmids,claimed_rating
one,{TRIAL},A
two,{TRIAL} {SECOND},A
unread,{TRIAL} 900000008 900000009,A
"""
RESULTS = (
    "We included 12 randomised trials with 4,100 adults. Colchicine probably reduces pain "
    "(RR 0.70, 95% CI 0.60 to 0.80; 9 trials, 3,200 participants; moderate-certainty evidence). "
    "Its effect on mortality is uncertain (RR 0.90, 95% CI 0.30 to 2.70; 2 trials, 300 "
    "participants; very low-certainty evidence)."
)


@pytest.fixture(autouse=True)
def stored(cli):
    sections = (Section("METHODS", "", "We searched MEDLINE."), Section("RESULTS", "", RESULTS))
    review = invented(REVIEW, "systematic_review", title="Colchicine for gout.", sections=sections)
    cli.store(invented(TRIAL), trial(SECOND, "colchicine", "gout"), review)


def grade(cli, *options, items=ITEMS):
    return cli.rows("grade", write("items.csv", items), "--offline", "--no-claim-check", *options)


def current(cli, columns="value"):
    rows = cli.sql(f"SELECT item_id, {columns} FROM reporting.current_ratings")
    return {name: rest[0] if len(rest) == 1 else tuple(rest) for name, *rest in rows}


def text_of(path):
    return " ".join(docx.Document(path).element.xpath("//w:t/text()"))


def test_a_rating_stands_beside_an_unchanged_grade_in_every_output(cli):
    on_sort, on_esc = grade(cli, "--collection", "plain"), grade(cli, "--scale", "ESC")
    assert [each["rating"] for each in on_sort] == [None] * 3
    assert [each["probabilities"] for each in on_sort] == [e["probabilities"] for e in on_esc]
    one, two, unread = (each["rating"] for each in on_esc)
    assert one | {"reason": ""} == {
        "scale": "esc", "value": "B", "range": ["B"], "claimed": "A", "reason": "",
    }  # fmt: skip
    assert (two["value"], unread["value"], unread["range"]) == ("A", None, [])
    assert [DISPUTED in each["review_causes"] for each in on_esc] == [True, False, False]
    queue = cli.rows("review", "--collection", "items")
    [disputed] = (each for each in queue if DISPUTED in each["review_causes"])
    assert (disputed["id"], disputed["rating_value"]) == ("one", "B")
    assert "rating" in cli("review", "--format", "table").out.partition("\n")[0]
    shown = evgrade.query("SELECT value FROM reporting.current_ratings ORDER BY item_id")
    assert [row["value"] for row in shown] == ["B", "A", None]

    assert "ESC B" in cli("results", 2, "--format", "table").out
    cli("grade", "items.csv", "--offline", "-o", "out.csv")
    assert next(csv.DictReader(Path("out.csv").read_text().splitlines()))["rating_value"] == "B"
    cli("report", "--collection", "items", "-o", "audit.docx")
    audit = text_of("audit.docx")
    assert "1 within what the evidence can bear, 1 disputed, 1 could not be checked" in audit
    assert "claimed A, the evidence bears B" in audit
    cli("report", 2, "-o", "report.html")
    assert "claimed against found" in Path("report.html").read_text()


def test_a_claim_that_is_not_of_the_scale_is_listed_as_unchecked(cli):
    grade(cli, "--scale", "esc", items=f"id,pmids,claimed_rating\none,{TRIAL},4\n")
    cli("report", 1, "-o", "audit.docx")
    assert "Could not be checked" in text_of("audit.docx")


def test_a_collection_remembers_its_scale_and_a_new_one_rates_every_item_again(cli):
    grade(cli, "--scale", "esc")
    assert grade(cli)[0]["rating"]["scale"] == "esc"
    grade(cli, "--scale", "oxford", items=f"id,pmids\none,{TRIAL}\n")
    assert set(current(cli, "scale").values()) == {"oxford"} and current(cli)["two"] == "2"
    assert cli.rows("results", 1)[0]["out_of_date"] == []
    assert grade(cli, "--scale", "sort")[0]["rating"] is None and not current(cli)
    assert "Choose from: sort, esc" in cli("grade", TRIAL, "--scale", "stars", code=2).err


def test_a_rating_follows_a_correction_and_a_watch_foretells_it(cli):
    grade(cli, "--scale", "esc", items=f"id,pmids,claimed_rating\ngout,{SECOND},A\n")
    evgrade.add_watch(collection="items")
    cli.store(trial(900000011, "colchicine", "gout", year=2026))
    evgrade.run_watches(offline=True)
    [news] = cli.rows("watch", "news", "--alerts")
    assert (news["rating"], news["rating_if_added"]) == ("B", "A")
    assert news["alerts"] == ["would change the rating"]
    cli("findings", "set", SECOND, "design", "case_report")
    assert current(cli) == {"gout": "C"}


def test_a_review_states_the_certainty_of_the_claims_outcome(cli):
    items = f"""id,pmids,recommendation,claimed_rating
pain,{REVIEW},Give colchicine to relieve pain.,moderate
death,{REVIEW},Give colchicine to prevent deaths.,high
"""
    pain, death = (each["rating"] for each in grade(cli, items=items))
    assert (pain["value"], pain["stated_by"], pain["participants"]) == ("moderate", REVIEW, 3200)
    assert death["range"] == ["very low"] and "very low-certainty evidence" in death["reason"]
    assert cli.rows("studies", 1)[0]["certainty"] == "⊕⊕⊕◯ moderate"
    cli("report", 1, "-o", "audit.docx")
    assert "Colchicine probably reduces pain." in text_of("audit.docx")
    cli("report", 1, "-o", "report.html")
    assert "Colchicine probably reduces pain." in Path("report.html").read_text()


def test_a_judgement_is_a_decision_like_any_other(cli):
    grade(cli, "--scale", "grade")
    seen = next(each["seen"] for each in cli.rows("review") if each["id"] == "unread")
    said = cli("certainty", "set", "one", "risk-of-bias", "Serious", "--by", "Ann", "--why", "Open")
    assert "was high, and is now moderate" in said.err
    assert current(cli, "domains")["one"]["risk_of_bias"] == {
        "judgement": "serious", "reason": "Open", "by": "Ann",
    }  # fmt: skip
    assert cli.rows("results", 1)[0]["out_of_date"] == [{"pmid": None, "cause": "certainty judged"}]
    cli("report", 1, "-o", "old.docx")
    assert "certainty judged" in text_of("old.docx")
    said = cli("certainty", "set", "one", "risk_of_bias", "very_serious", "--by", "Bo")
    assert "serious by Ann" in said.err and current(cli)["one"] == "low"
    evgrade.undo_decision("one", by="Bo")
    assert current(cli, "value, out_of_date")["one"] == ("moderate", [])
    assert evgrade.withdraw_certainty("one", "risk_of_bias")["rating"]["value"] == "high"

    with pytest.raises(evgrade.Conflict, match="Nobody has judged"):
        evgrade.withdraw_certainty("one", "risk_of_bias")
    with pytest.raises(evgrade.Conflict, match="has changed since you saw it"):
        evgrade.set_certainty("one", "imprecision", "serious", seen=seen)
    with pytest.raises(evgrade.InputError, match="no evidence to judge"):
        evgrade.set_certainty("unread", "imprecision", "serious")
    with pytest.raises(evgrade.InputError, match="Give one of: not_serious"):
        evgrade.set_certainty("one", "imprecision", "bad")


def test_a_judgement_is_not_applied_to_other_evidence(cli):
    grade(cli, "--scale", "grade")
    evgrade.set_certainty("one", "publication_bias", "strongly suspected")
    [other] = grade(cli, items=f"id,pmids\none,{TRIAL} {SECOND}\n")
    assert other["rating"]["domains"]["publication_bias"]["judgement"] == "not assessed"
    assert "evidence changed since the certainty was judged" in other["review_causes"]
    assert grade(cli)[0]["rating"]["value"] == "moderate"


def test_a_regrade_that_dies_leaves_the_rating_out_of_date(cli, monkeypatch):
    grade(cli, "--scale", "grade")
    monkeypatch.setattr(
        regraded_decisions, "run_in_foreground", lambda workspace, job, _: load_job(workspace, job)
    )
    monkeypatch.setattr("evgrade.store.grading.states.last_change_is_ours", lambda _: False)
    evgrade.set_certainty("one", "imprecision", "serious")
    assert current(cli, "out_of_date")["one"] == [{"pmid": None, "cause": "certainty judged"}]
