import io
import re
import zipfile

from playwright.sync_api import expect

from evgrade.services.grading.reporting import DOWNLOADS
from tests.support.pages import assert_presentable, click, decide, heading, listed, press, said
from tests.support.web import field
from tests.web.pages.conftest import FIRST, ITEMS

GRADES = "SELECT item_id, human_grade FROM reporting.current_grades ORDER BY 1"
SECRET = "Zebras outnumber it."


def as_text(reply):
    if not zipfile.is_zipfile(content := io.BytesIO(reply.content)):
        return reply.text
    with zipfile.ZipFile(content) as archive:
        return "".join(archive.read(name).decode(errors="ignore") for name in archive.namelist())


def test_two_reviewers_decide_blind_and_an_editor_settles(stored, service, signed_in):
    service.worker()
    edith = signed_in("editor", "Edith")
    edith.goto("/submit")
    edith.get_by_label("Or paste").fill(ITEMS)
    click(edith, "Read it")
    click(edith, "Grade 3 items")
    expect(edith).to_have_title(re.compile("done"))
    edith.goto("/collections/reviewers?collection=pasted+1")
    click(edith, "Ask for two reviewers")

    ann, ben = signed_in("reviewer", "Ann"), signed_in("reviewer", "Ben")
    ann.goto("/review")
    ben.goto("/review")
    decide(ann, "B")
    assert "Nobody else sees that" in said(ann)
    press(ann, "u")
    for grade in "ABC":
        decide(ann, grade, SECRET)
    assert "3 items await a second reviewer" in said(ann)
    assert {grade for _, grade in stored.sql(GRADES)} == {None}

    decide(ben, "A")
    assert "You gave gout A. Ann gave it A too." in said(ben)
    assert ben.get_by_role("button", name="Undo").count() == 0
    assert SECRET not in ben.content()
    decide(ben, "B")
    decide(ben, "B", "Good enough.")
    assert "Ann gave it C, so it goes to an editor." in said(ben)
    assert heading(ben) == "Nothing is left for you to review"
    ben.goto("/review/3")
    assert "An editor settles this." in said(ben)

    edith.reload()
    # They agree on 2 of 3, where chance would give 3 of 9.
    assert edith.locator(".figures dd").all_inner_texts() == ["3", "67%", "0.50"]
    assert listed(edith) == ["Give zorvastin in a flare of gout."]
    assert_presentable(edith)
    click(edith, "Settle them", "link")
    assert SECRET in said(edith)
    assert "Good enough." in said(edith)
    assert_presentable(edith)
    decide(edith, "C", "Ann is right.")
    assert "No disagreement waits for you." in said(edith)
    assert stored.sql(GRADES) == [("flare", "C"), ("gout", "A"), ("pain", "B")]
    edith.goto("/items/1")
    assert "Decided by Ann and Ben" in said(edith)


def test_no_page_or_download_tells_what_the_first_reviewer_decided(graded, site):
    site.client("editor").post("/collections/reviewers", data={"collection": "guide", "two": 1})
    ann, ben = site.client("reviewer", "Annabel"), site.client("editor", "Ben")
    addresses = [
        *("/", "/review", "/review/1?decided=1", "/items/1?decided=1&regraded=1", "/jobs/1"),
        *(f"/items?{given}" for given in ("", "show=decided", "grade=B", "order=weakest")),
        *("/collections/reviewers?collection=guide", f"/studies/{FIRST}", "/news"),
        *(f"/jobs/1/downloads/{name}" for name in DOWNLOADS),
    ]

    def shown_to_ben(grade):
        seen = re.search(r'name="seen" value="([^"]+)', ann.get("/review/1").text)[1]
        assert ann.post("/review/1", data={"seen": seen, "grade": grade, "why": SECRET}).is_redirect
        replies = [ben.get(address, follow_redirects=True) for address in addresses]
        assert {reply.status_code for reply in replies} == {200}
        return dict(zip(addresses, map(as_text, replies), strict=True))

    if_b, if_c = shown_to_ben("B"), shown_to_ben("C")
    for address, text in if_b.items():
        assert SECRET not in text
        assert "Annabel" not in text
        if not address.endswith(("docx", "xlsx", "html")):  # these hold the time
            assert text == if_c[address], address
    assert SECRET in ann.get("/review/1").text

    asked = ben.post("/collections/reviewers", data={"collection": "guide"})
    assert "1 item has a first decision" in asked.text
    assert dict(graded.sql(GRADES))["gout"] is None
    ben.post("/collections/reviewers", data={"collection": "guide", "release": 1})
    assert dict(graded.sql(GRADES))["gout"] == "C"


def test_a_reason_is_kept_when_the_item_has_just_become_disputed(graded, site):
    site.client("editor").post("/collections/reviewers", data={"collection": "guide", "two": 1})
    reviewers = [site.client("reviewer", name) for name in ("Ann", "Ben", "Cy")]
    seen = field(reviewers[0].get("/review/1"), "seen")
    for reviewer, grade in zip(reviewers, "ABC", strict=True):
        why = SECRET if grade == "C" else ""
        reply = reviewer.post("/review/1", data={"seen": seen, "grade": grade, "why": why})
    assert "An editor settles this." in reply.text
    assert f"{SECRET}</textarea>" in reply.text


def test_an_editor_is_told_when_the_disagreement_is_their_own(graded, site):
    edith, eve = (site.client("editor", name) for name in ("Edith", "Eve"))
    edith.post("/collections/reviewers", data={"collection": "guide", "two": 1})
    seen = field(edith.get("/review/1"), "seen")
    for reviewer, grade in ((edith, "A"), (site.client("reviewer"), "B")):
        reviewer.post("/review/1", data={"seen": seen, "grade": grade})
    assert "You are one of the reviewers" in edith.get("/review/1").text
    assert "You are one of the reviewers" not in eve.get("/review/1").text


def test_a_reviewer_is_offered_only_the_items_that_are_left_for_them(graded, site):
    site.client("editor").post("/collections/reviewers", data={"collection": "guide", "two": 1})
    ann, ben = (site.client("reviewer", name) for name in ("Ann", "Ben"))
    tabs = ("/items", "/jobs", "/news", "/collections/reviewers", "/collections/downloads")
    for item, left in enumerate(("Review 2 items", "Review 1 item", "3 for others to review"), 1):
        seen = field(ann.get(f"/review/{item}"), "seen")
        ann.post(f"/review/{item}", data={"seen": seen, "grade": "A"})
        for path in ("/", "/jobs/1", *(f"{tab}?collection=guide" for tab in tabs)):
            assert left in ann.get(path).text, path
    assert "Review 3 items" in ben.get("/").text
