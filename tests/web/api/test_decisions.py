"""No decision is applied to what its maker did not see, and none is lost."""

import html
import re
import shlex

import pytest

import evgrade
from tests.support.api import answer, decide, everything, item, refusal
from tests.support.commands import write
from tests.support.invented.trials import trial
from tests.support.sheets import filled
from tests.support.web import finished

CITED, OTHER, NEW = 900_000_001, 900_000_002, 900_000_003


@pytest.fixture(autouse=True)
def graded(cli):
    cli.store(*(trial(pmid, "zorvastin", "migraine") for pmid in (CITED, OTHER, NEW)))
    cli("models", "promote", "sort-rules")
    submit(cli, CITED)


@pytest.fixture
def ann(site):
    return site.api("reviewer", "Ann")


@pytest.fixture
def bo(site):
    return site.api("reviewer", "Bo")


@pytest.fixture
def editor(site):
    return site.api("editor", "Eve")


def submit(cli, pmid):
    cli("grade", write("items.csv", f"id,pmids,grade\nstroke,{pmid},C\n"), "--offline")


def write_sheet(cli):
    """A sheet lists only what needs review, so the item gains a citation that is not stored."""
    submit(cli, f"{CITED} 900000009")
    cli("review", "-o", "sheet.csv")


def reviewers(cli, number):
    return cli.rows("labels", "reviewers", "items", number)[0]


def give(api, grade, why=None):
    return answer(decide(api, item(api), grade, why))


def field(page, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', page.text)[1])


def save(browser, page, grade, why=""):
    form = {"seen": field(page, "seen"), "grade": grade, "why": why}
    return browser.post("/review/1?alone=1", data=form, follow_redirects=True)


def press_undo(browser, page):
    action, form = re.search(r'action="([^"]*/undo[^"]*)"(.*?)</form>', page.text, re.S).groups()
    fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', form))
    return browser.post(html.unescape(action), data=fields)


def decide_study(api, pmid, verb):
    found = answer(api.get("items/1/suggestions"))["suggestions"]
    seen = next(each["seen"] for each in found if each["pmid"] == pmid)
    return answer(api.post(f"items/1/studies/{pmid}/{verb}", json={"seen": seen}))


def test_a_decision_from_before_a_correction_is_refused_with_what_changed(cli, site, ann):
    browser = site.client("reviewer", "Ann")
    page, seen = browser.get("/review/1"), item(ann)
    cli("findings", "set", CITED, "level", 3, "--by", "Bo")
    refused = save(browser, page, "A")
    assert refused.status_code == 409
    assert f"level of PMID {CITED} was corrected to 3 (Bo" in refused.text
    assert "corrected to 3" in refusal(decide(ann, seen, "A"), 409)
    assert "corrected" in cli("labels", "set", "stroke", "A", "--seen", seen["seen"], code=2).err
    with pytest.raises(evgrade.Conflict, match="corrected to 3"):
        evgrade.set_label("stroke", "A", seen=seen["seen"])
    assert save(browser, refused, "A").status_code == 200


@pytest.mark.parametrize(("corrector", "grade"), [("Bo", None), ("ANN", "A")])
def test_a_sheet_is_outdated_by_another_persons_correction(cli, ann, corrector, grade):
    write_sheet(cli)
    cli("findings", "set", CITED, "level", 3, "--by", corrector)
    sheet = filled("sheet.csv", "a.csv", {"stroke": "A"}, by="Ann")
    cli("labels", "import", sheet, code=0 if grade else 1)
    assert item(ann)["human_grade"] == grade


def test_decisions_before_and_after_a_correction_are_no_pair(cli, ann, bo):
    reviewers(cli, 2)
    give(ann, "A")
    cli("findings", "set", CITED, "level", 3, "--by", "Bo")
    assert give(bo, "A")["outcome"] == "held"
    assert item(ann)["own_decision"]["outdated"]


def test_an_older_tab_does_not_replace_a_held_decision(cli, site, ann):
    reviewers(cli, 2)
    browser = site.client("reviewer", "Ann")
    older = browser.get("/review/1")
    save(browser, browser.get("/review/1"), "A", "first thoughts")
    refused = save(browser, older, "B")
    assert refused.status_code == 409
    assert "you gave it A (first thoughts)" in refused.text
    assert item(ann)["own_decision"]["grade"] == "A"


def test_a_replaced_held_decision_is_in_the_history_and_secret_until_the_pair(cli, site, ann, bo):
    reviewers(cli, 2)
    give(ann, "A", "first thoughts")
    give(ann, "B", "second thoughts")
    hers, his = site.client("reviewer", "Ann"), site.client("reviewer", "Bo")
    assert "first thoughts" in hers.get("/items/1").text
    assert "thoughts" not in his.get("/items/1").text + bo.get("items/1/decisions").text
    give(bo, "B")
    assert "first thoughts" in his.get("/items/1").text
    history = everything(bo, "items/1/decisions", "decisions", limit=2)
    assert [each["why"] for each in history] == ["first thoughts", "second thoughts", None]


def test_a_sheet_imported_again_does_not_replace_a_later_held_decision(cli, ann):
    reviewers(cli, 2)
    write_sheet(cli)
    cli("labels", "import", filled("sheet.csv", "a.csv", {"stroke": "A"}, by="Ann"))
    give(ann, "B")
    cli("labels", "import", "a.csv", code=1)
    assert item(ann)["own_decision"]["grade"] == "B"


@pytest.mark.parametrize("number", [1, 2])
def test_undo_in_an_older_tab_is_refused(cli, site, ann, number):
    reviewers(cli, number)
    browser = site.client("reviewer", "Ann")
    first = save(browser, browser.get("/review/1"), "A")
    second = save(browser, browser.get("/review/1"), "B")
    assert press_undo(browser, first).status_code == 409
    assert [press_undo(browser, second).status_code for _ in range(2)] == [303, 409]
    now = item(ann)
    assert (now["human_grade"] or now["own_decision"]["grade"]) == "A"


def test_a_second_unnamed_undo_is_refused(cli, ann):
    give(ann, "A")
    reviewers(cli, 2)
    give(ann, "B")
    answer(ann.post("items/1/undo"))
    assert refusal(ann.post("items/1/undo"), 409)
    assert item(ann)["human_grade"] == "A"


def test_the_printed_undo_command_works_as_it_stands(cli, ann):
    cli("grade", "items.csv", "--collection", "second draft", "--offline")
    named = ("--collection", "second draft", "--by", " Ann  Lee")
    said = cli("labels", "set", "stroke", "C", *named).err
    command = shlex.split(re.search("To take it back: evgrade (.*)", said)[1])
    assert "C by Ann Lee" in cli(*command).err
    assert "has been undone already" in cli(*command, code=2).err


def test_a_withdrawn_correction_is_not_worded_as_a_withdrawn_study(cli, ann):
    cli("findings", "set", CITED, "level", "3", "--by", "Bo")
    seen = item(ann)["seen"]
    cli("findings", "withdraw", CITED, "level", "--by", "Bo")
    said = refusal(ann.post("items/1/labels", json={"grade": "A", "seen": seen}), 409)
    assert f"level of PMID {CITED} had its correction taken back (Bo" in said


def test_undo_names_its_decision_in_the_api_the_command_and_python(cli, ann):
    first, second = (give(ann, grade)["decision_id"] for grade in "AB")
    assert "not the latest" in refusal(ann.post("items/1/undo", json={"decision_id": first}), 409)
    assert answer(ann.post("items/1/undo", json={"decision_id": second}))["human_grade"] == "A"

    third = re.search(r"label-\d+", cli("labels", "set", "stroke", "C", "--by", "Ann").err)[0]
    cli("undo", "stroke", "--decision", second, "--by", "Ann", code=2)
    assert "C by Ann" in cli("undo", "stroke", "--decision", third, "--by", "Ann").err

    evgrade.set_label("stroke", "B", by="Ann")
    with pytest.raises(evgrade.Conflict):
        evgrade.undo_decision("stroke", decision_id=third, by="Ann")
    evgrade.undo_decision("stroke", by="Ann")
    assert item(ann)["human_grade"] == "A"


def test_an_editors_ruling_outlasts_an_earlier_held_decision(cli, site, ann, bo, editor):
    reviewers(cli, 2)
    give(ann, "A"), give(bo, "A"), give(ann, "B", "on reflection"), give(editor, "C")
    reviewers(cli, 1)
    now = item(ann)
    assert (now["grade"], now["labelled_by"], now["review_causes"]) == ("C", "Eve", [])
    assert "on reflection" in site.client("viewer").get("/items/1").text


def test_a_held_decision_counts_again_when_its_citations_return(cli, ann):
    reviewers(cli, 2)
    give(ann, "A")
    submit(cli, OTHER)
    reviewers(cli, 1)
    assert [each["grade"] for each in everything(ann, "items/1/labels", "labels")] == ["A"]
    assert item(ann)["human_grade"] is None
    assert "citations changed since the label" in item(ann)["review_causes"]
    submit(cli, CITED)
    assert item(ann)["human_grade"] == "A"


def test_reviewers_who_overrule_a_settlement_send_it_back_to_an_editor(cli, ann, bo, editor):
    reviewers(cli, 2)
    give(ann, "A"), give(bo, "B"), give(editor, "C"), give(ann, "A")
    assert give(bo, "A")["item"]["review_causes"] == ["reviewers disagree"]
    assert give(editor, "A")["item"]["review_causes"] == []


def test_going_back_to_one_reviewer_does_not_overrule_a_settlement(cli, ann, bo, editor):
    reviewers(cli, 2)
    give(ann, "A"), give(bo, "B"), give(editor, "C"), give(ann, "A")
    reviewers(cli, 1)
    assert item(ann)["review_causes"] == ["reviewers disagree"]


def test_agreement_counts_only_independent_decisions(cli, ann, bo, editor):
    reviewers(cli, 2)
    give(ann, "A"), give(bo, "B"), give(editor, "C"), give(ann, "A"), give(bo, "A")
    assert reviewers(cli, 2)["agreement"] == 0
    assert cli.sql("SELECT agree FROM reporting.reviewer_pairs") == [(False,)]


def test_a_name_in_another_case_is_the_same_person(cli, ann):
    reviewers(cli, 2)
    give(ann, "A")
    cli("labels", "set", "stroke", "B", "--by", " ANN")
    now = item(ann)
    assert (now["human_grade"], now["own_decision"]["grade"]) == (None, "B")


def test_accepting_a_study_says_beforehand_that_it_sets_a_label_aside(cli, site, ann):
    give(ann, "A")
    assert "sets aside" in finished(site.client("editor"), "/items/1/suggestions").text
    assert "sets aside" in cli("suggest", "stroke", "--offline").err
    assert answer(ann.get("items/1/suggestions"))["suggestions"][0]["label_set_aside"] == "A"
    evgrade.decide_study("stroke", NEW, accept=False)
    assert evgrade.list_news(everything=True)[0]["label_set_aside"] == "A"


def test_undoing_an_acceptance_restores_the_citations_the_grade_and_the_label(cli, ann, editor):
    give(ann, "A")
    before = item(ann)
    assert decide_study(editor, NEW, "accept")["label_set_aside"] == "A"
    after = answer(editor.post("items/1/undo"))
    for name in ("citations", "status", "model_grade", "human_grade", "review_causes"):
        assert after[name] == before[name]
    assert [each["status"] for each in evgrade.list_news()] == ["open"]
    assert cli.sql("SELECT undone_at IS NOT NULL FROM reporting.study_decisions") == [(True,)]
    assert refusal(editor.post("items/1/undo"), 409)


def test_the_page_offers_to_undo_an_acceptance_until_a_draft_changes_the_item(cli, site, editor):
    browser = site.client("editor", "Eve")
    for later_draft, status in ((False, 303), (True, 409)):
        seen = next(e["seen"] for e in evgrade.suggest("stroke", offline=True) if e["pmid"] == NEW)
        page = browser.post(
            f"/items/1/studies/{NEW}/accept", data={"seen": seen}, follow_redirects=True
        )
        if later_draft:
            submit(cli, f"{OTHER} {NEW}")
        assert press_undo(browser, page).status_code == status
    assert item(editor)["citations"] == [str(OTHER), str(NEW)]


def test_decisions_about_studies_are_counted_before_a_collection_is_deleted(cli, site, editor):
    decide_study(editor, NEW, "accept"), decide_study(editor, OTHER, "dismiss")
    assert "2 decisions" in site.client("admin").get("/admin/collections/delete?name=items").text
    assert "--with-labels" in cli("collections", "delete", "items", "--yes", code=2).err
