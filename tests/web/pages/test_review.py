import html
import re
from dataclasses import replace

from playwright.sync_api import expect

from evgrade.domain.findings.appraisal import CORRECTABLE
from evgrade.store.records import publications
from evgrade.web.pages import findings
from evgrade.web.pages.template_helpers import choices_of
from tests.support.api import answer
from tests.support.commands import write
from tests.support.pages import assert_presentable, click, decide, heading, press, said
from tests.support.web import field
from tests.web.pages.conftest import FIRST, ITEMS, SECOND, TRIALS

GRADES = "SELECT item_id, human_grade FROM reporting.current_grades ORDER BY 1"


def test_review_goes_wholly_by_keyboard_with_skip_and_undo(graded, signed_in):
    page = signed_in("reviewer", "Ann")
    page.goto("/review?collection=guide")
    assert heading(page) == "Give zorvastin for gout."
    decide(page, "B", "Both are short.")
    assert "You gave gout B." in said(page)
    assert "2 items await review" in said(page)
    assert_presentable(page)
    press(page, "u")
    assert heading(page) == "Give zorvastin for gout."
    assert graded.sql(GRADES) == [("flare", None), ("gout", None), ("pain", None)]
    assert page.get_by_label("Reason").input_value() == "Both are short."
    decide(page, "C")

    press(page, "s")
    decide(page, "A")
    assert heading(page) == "You have reached the end"
    assert_presentable(page)
    expect(page.get_by_text("Start again")).to_be_focused()
    press(page, "Enter")
    assert heading(page) == "Give zorvastin for pain in gout."
    page.get_by_label("Use these keys").uncheck()
    page.keyboard.press("b")
    assert page.locator("[name=grade]:checked").count() == 0
    page.get_by_label("Use these keys").check()
    decide(page, "B")
    assert heading(page) == "Nothing is left for you to review"
    assert graded.sql(GRADES) == [("flare", "A"), ("gout", "C"), ("pain", "B")]

    page.goto("/items/1")
    assert "Ann chose C: Both are short." in said(page)
    assert "Ann undid a decision" in said(page)
    click(page, "Decide its grade", "link")
    click(page, "Withdraw the grade")
    assert "You withdrew the grade of gout." in said(page)
    assert dict(graded.sql(GRADES))["gout"] is None


def test_a_finding_is_corrected_in_place_and_the_regraded_items_are_shown(graded, signed_in):
    page = signed_in("reviewer", "Ann")
    page.goto("/review?collection=guide")
    page.keyboard.type("bHalf a thought")
    for key in ("Escape", "j", "j", "k", "f", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    field = page.locator(f"#study-{FIRST} .correction").get_by_label("Design")
    expect(field).to_be_focused()
    assert_presentable(page)
    page.keyboard.type("Case r")
    page.keyboard.press("Tab")
    page.keyboard.type("See the full text.")
    press(page, "Enter")
    assert "It was SORT level 1, and is now SORT level 3." in said(page)
    regraded = page.get_by_role("region", name="Regraded 2 items").get_by_role("listitem")
    assert [line.split()[0] for line in regraded.all_inner_texts()] == ["gout", "pain"]
    assert page.get_by_label("Reason").input_value() == "Half a thought"
    assert "/review/1?collection=guide" in page.url
    assert_presentable(page)

    for value, outcome in (("3", "was A, is now C"), (None, "was C, is now A")):
        study = page.locator(f"#study-{SECOND}")
        study.get_by_label("Finding to correct").select_option("Level")
        study.get_by_role("button", name="Correct it").click()
        study.locator(".correction select").select_option(value or "3")
        click(page, "Correct and regrade" if value else "Withdraw the correction")
        assert f"gout in guide: {outcome}" in said(page)
    study.get_by_label("Finding to correct").select_option("Level")
    study.get_by_role("button", name="Correct it").click()
    click(page, "Correct and regrade")
    assert "has that value for “level” already" in said(page)
    for address in (f"/studies/{FIRST}", "/items/2"):
        page.goto(address)
        assert "Ann corrected “randomised trial” to “case report or series”" in said(page)
    page.goto("/items/3")
    assert "case report" not in page.locator(".history").inner_text()


def test_a_stale_tab_is_refused_with_what_changed_and_keeps_its_reason(graded, signed_in):
    ann, ben = signed_in("reviewer", "Ann"), signed_in("reviewer", "Ben")
    for page in (ann, ben):
        page.goto("/review/1")
    decide(ben, "A", "Two large trials.")
    decide(ann, "C", "I doubt <both>.")
    expect(ann.get_by_role("alert")).to_contain_text("labelled A by Ben (Two large trials.)")
    assert dict(graded.sql(GRADES))["gout"] == "A"
    assert_presentable(ann)

    graded.store(replace(TRIALS[0], publication_types=("Retracted Publication",)))
    graded("grade", write("guide.csv", ITEMS.replace("for gout", "for all gout")), "--offline")
    click(ann, "Save")
    expect(ann.get_by_role("alert")).to_contain_text(
        "This item has changed since you saw it: "
        f"a cited study was retracted or deleted (PMID {FIRST})"
    )
    expect(ann.get_by_role("alert")).to_contain_text("its recommendation changed")
    assert ann.get_by_label("Reason").input_value() == "I doubt <both>."
    click(ann, "Save")
    assert dict(graded.sql(GRADES))["gout"] == "C"

    # Ben's page is from before Cy's correction, though its form is fetched after it.
    graded("findings", "set", SECOND, "sample_size", "40", "--by", "Cy")
    ben.goto(f"/studies/{SECOND}")
    graded("findings", "set", SECOND, "sample_size", "50", "--by", "Cy")
    ben.get_by_label("Finding to correct").select_option("Sample size")
    ben.get_by_role("button", name="Correct it").click()
    ben.get_by_label("Sample size").fill("60")
    ben.get_by_label("Where it says so").fill("Table 1")
    click(ben, "Correct and regrade")
    expect(ben.get_by_role("alert")).to_contain_text("corrected to 50 (Cy")
    assert ben.get_by_label("Where it says so").input_value() == "Table 1"
    assert_presentable(ben)
    click(ben, "Correct and regrade")
    assert f"Corrected PMID {SECOND}: n = 60." in said(ben)


def test_a_retraction_that_the_grade_has_not_caught_up_with_is_in_sight(graded, site):
    with site.workspace.transaction() as connection:  # which regrades nothing
        publications.save(
            connection, [replace(TRIALS[0], publication_types=("Retracted Publication",))]
        )
    reviewer, editor, api = site.client("reviewer"), site.client("editor"), site.api("viewer")
    counted = "2 grades are out of date"
    warnings = {
        "/items/1": "grade is out of date",
        "/review/1": "grade is out of date",
        "/items": ">grade out of date</span>",
        f"/studies/{FIRST}": ">grade out of date</span>",
        "/review?after=9_9": counted,
        "/collections/downloads?collection=guide": counted,
        "/jobs/1": counted,
    }
    for path, warning in warnings.items():
        assert warning in reviewer.get(path).text, path
    card = reviewer.get("/review/1").text.partition('aria-label="The grade"')[2]
    assert f"PMID {FIRST}</a> was retracted." in card.partition("</section>")[0]
    assert "/collections/regrade" not in card
    assert 'action="/collections/regrade"' in editor.get("/items/1").text
    listed = answer(api.get("items"))["items"]
    assert [each["withdrawn_since"] for each in listed] == [[FIRST], [FIRST], []]
    assert answer(api.get("items/1"))["withdrawn_since"] == [FIRST]

    asked = editor.post("/collections/regrade", data={"collection": "guide"})
    assert asked.headers["location"] == "/jobs/2"
    assert answer(api.get("jobs/2"))["total"] == 2
    graded("jobs", "cancel", 2)
    graded("regrade", "--changed", "--offline")
    for path, warning in warnings.items():
        assert warning not in reviewer.get(path).text, path
    assert answer(api.get("items/1"))["withdrawn_since"] == []
    again = editor.post("/collections/regrade", data={"collection": "guide"}, follow_redirects=True)
    assert "No grade is behind its records." in again.text


def test_every_finding_has_its_form_and_a_wide_regrading_is_queued(graded, site, monkeypatch):
    reviewer = site.client("reviewer")
    for name in CORRECTABLE:
        form = reviewer.get(f"/studies/{FIRST}/correction", params={"name": name})
        assert form.status_code == 200
        assert form.text.count("(now)") == form.text.count("<select"), name

    monkeypatch.setattr(findings, "REGRADED_AT_ONCE", 1)
    seen = form.text.partition('name="seen" value="')[2].partition('"')[0]
    typed = {"name": "level", "value": "3", "seen": seen, "back": "/items/1"}
    page = reviewer.post(f"/studies/{FIRST}/correction", data=typed, follow_redirects=True)
    assert "2 items in guide will be regraded by" in page.text


def test_a_second_letter_changes_the_grade_unless_it_begins_a_word(graded, signed_in):
    page = signed_in("reviewer", "Ann")
    page.goto("/review")
    decide(page, "A", "b")
    decide(page, "A", "because of its size")
    page.keyboard.type("ac")
    expect(page.locator("[name=grade][value=C]")).to_be_checked(timeout=10_000)
    page.keyboard.type("Too short.")
    press(page, "Enter")
    labels = graded.sql("SELECT grade, why FROM labels ORDER BY id")
    assert labels == [("B", None), ("A", "because of its size"), ("C", "Too short.")]


def test_every_finding_is_set_and_withdrawn_through_the_page(stored, site):
    reviewer, path = site.client("reviewer"), f"/studies/{FIRST}/correction"
    for name in CORRECTABLE:
        for withdraw in (0, 1):
            form = reviewer.get(path, params={"name": name})
            offered = (
                re.findall(r'<option value="([^"]+)">', form.text) if choices_of(name) else [7]
            )
            typed = {"name": name, "value": offered[0], "seen": field(form, "seen")}
            done = reviewer.post(path, data=typed | {"withdraw": withdraw}, follow_redirects=True)
            assert ("Withdrew the correction" if withdraw else "Corrected PMID") in done.text, name


def test_a_correction_during_review_keeps_ones_place_in_the_queue(stored, site):
    own = f"own,{FIRST},C,Give zorvastin once.\n"
    others = "".join(f"other-{n},{SECOND},C,Give zorvastin.\n" for n in range(3))
    for pmid in (FIRST, SECOND):  # which puts them all at the front
        stored("findings", "set", pmid, "excluded", "yes")
    header = ITEMS.partition("\n")[0]
    stored("grade", write("guide.csv", f"{header}\n{own}{others}"), "--offline", "--no-claim-check")
    reviewer = site.client("reviewer")
    reviewer.follow_redirects = True
    page = reviewer.get("/review")
    assert page.url.path == "/review/1"
    typed = {"name": "excluded", "value": "no", "back": field(page, "back")}
    seen = re.search('data-seen="([^"]+)', page.text)[1]
    page = reviewer.post(f"/studies/{FIRST}/correction", data=typed | {"seen": seen})
    skip = html.unescape(re.search('data-key="s" href="([^"]+)', page.text)[1])
    assert reviewer.get(skip).url.path == "/review/2"
    for _ in ("at first", "after an undo"):
        sent = {"grade": "C", "seen": field(page, "seen"), "place": field(page, "place")}
        page = reviewer.post("/review/1", data=sent)
        assert page.url.path == "/review/2"
        undo = html.unescape(re.search('action="([^"]+/undo[^"]*)', page.text)[1])
        page = reviewer.post(undo, data=(last := {"decision_id": field(page, "decision_id")}))
    refused = reviewer.post(undo, data=last)
    assert refused.status_code == 409
    assert "Nothing was undone" in refused.text
    assert "Give zorvastin once." in refused.text


def test_on_a_phone_the_decision_stays_in_sight_of_the_evidence(graded, signed_in):
    page = signed_in("reviewer", viewport={"width": 360, "height": 740})
    page.goto("/review/1")
    for part in ("h1", f"#study-{FIRST} .abstract", f"#study-{SECOND} footer"):
        page.locator(part).scroll_into_view_if_needed()
        for shown in (part, "#decision .grades", "#decision .primary"):
            expect(page.locator(shown)).to_be_in_viewport(timeout=5000)
    assert page.locator("#decision").bounding_box()["height"] < 740 / 3
    assert_presentable(page)
