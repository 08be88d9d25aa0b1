"""The administrators' pages, in a browser."""

import gzip
import hashlib
from pathlib import Path

from playwright.sync_api import expect

from tests.support.api import answer, decide, item
from tests.support.commands import EXAMPLE, write
from tests.support.invented.evidence import teachable
from tests.support.invented.records import invented, to_xml
from tests.support.processes import until
from tests.support.web import assert_accessible

ODD = "Zoë <b>O'Neil</b> & co/?"


def check(page):
    """Accessible, and no wider than a phone."""
    assert_accessible(page)
    wide = page.viewport_size
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
    page.set_viewport_size(wide)


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_a_person_is_invited_given_a_role_and_a_token_and_disabled(site, signed_in):
    page = signed_in("admin")
    page.goto("/admin")
    page.get_by_role("textbox", name="Name").fill(ODD)
    press(page, "Make a link")
    link = page.get_by_label(f"The link for {ODD}").input_value()
    check(page)
    theirs, password = site.client(), "tidy otter lamp"
    assert theirs.post(link, data={"password": password, "again": password}).status_code == 303

    page.get_by_role("textbox", name="Name", exact=True).fill(ODD.upper())
    press(page, "Make a link")
    expect(page.get_by_role("alert")).to_have_text(f"{ODD} has an account already.")
    page.get_by_label(f"Role of {ODD}").select_option("editor")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text(f"{ODD} now has the role editor.")

    page.get_by_role("link", name="Tokens").click()
    page.get_by_label("Owner").select_option(ODD)
    page.get_by_label("What it is for").fill("The journal's system")
    press(page, "Make a token")
    program = site.api()
    program.headers["Authorization"] = f"Bearer {page.locator('#secret').input_value()}"
    assert answer(program.get("me")) == {"name": ODD, "role": "editor"}
    check(page)

    page.get_by_role("link", name="People").click()
    press(page, "Disable…")
    press(page, "Yes, disable")
    expect(page.get_by_role("row", name=ODD)).to_contain_text("Disabled")
    assert (program.get("me").status_code, theirs.get("/account").status_code) == (401, 303)
    press(page, "Enable")
    link = page.locator("#secret").input_value()
    press(page, "Withdraw link")
    expect(page.get_by_role("status")).to_contain_text("no longer works")
    assert (program.get("me").status_code, theirs.get(link).status_code) == (401, 404)


def test_an_administrator_cannot_lock_themselves_out(site):
    client = site.client("admin")
    for action in ("role", "disable"):
        sent = client.post(f"/admin/people/{action}", data={"name": "admin", "role": "viewer"})
        assert sent.status_code == 409
    assert client.get("/admin").status_code == 200


def test_a_model_is_promoted_regrades_on_the_queue_and_is_rolled_back_once(cli, service, signed_in):
    studies, labels = teachable(30)
    cli.store(*studies)
    cli("labels", "import", write("taught.txt", labels))
    for _ in ("mine", "mine@2"):
        cli("train", "sort-rules", "--name", "mine", "--offline")
    page, stale = signed_in("admin"), signed_in("admin")
    page.goto("/admin/models")
    check(page)
    expect(page.get_by_role("button", name="Go back")).to_have_count(0)
    page.get_by_role("link", name="starter").click()
    accuracy = cli.rows("models", "show", "starter")[0]["metrics"]["accuracy"]
    expect(page.locator(".figures dd").first).to_have_text(f"{accuracy:.1%}")
    expect(page.get_by_role("img", name="Calibration")).to_be_visible()
    check(page)

    page.go_back()
    page.get_by_role("button", name="Promote mine", exact=True).click()
    expect(page.get_by_role("heading", name="mine is active")).to_be_visible()
    page.get_by_label("Use only stored records").check()
    press(page, "Regrade")
    page.wait_for_url("**/jobs/1")
    page.goto("/admin/service")
    expect(page.get_by_role("row", name="grade No worker")).to_contain_text("Job 1")
    expect(page.get_by_text("has not begun")).to_be_visible()
    service.worker()
    until(lambda: cli.rows("jobs", "show", 1)[0]["status"] == "done")
    assert {result["model"] for result in cli.rows("results", 1)} == {"mine"}

    stale.goto("/admin/models")
    page.goto("/admin/models")
    press(page, "Go back to starter")
    expect(page.get_by_role("heading", name="starter is active")).to_be_visible()
    press(stale, "Go back")
    expect(stale.get_by_text("Meanwhile starter became the active model")).to_be_visible()

    page.goto("/admin/service")
    expect(page.get_by_role("row", name="evgrade-")).to_contain_text("Ready")
    expect(page.get_by_text("Nothing is waiting.")).to_be_visible()


def test_the_service_page_tells_what_the_night_did_and_why_the_mirror_stopped(
    cli, signed_in, monkeypatch
):
    monkeypatch.setenv("EVGRADE_REFRESH_REQUESTS", "0")
    cli("nightly")
    page = signed_in("admin")
    page.goto("/admin/service")
    expect(page.get_by_role("row", name="Done")).to_contain_text("Regraded 0 items.")
    expect(page.get_by_text("has not begun")).to_have_count(0)

    Path("nlm").mkdir()
    for number in (1, 3):
        packed = gzip.compress(to_xml([invented(900_000_000 + number)]))
        (file := Path(f"nlm/pubmed26n000{number}.xml.gz")).write_bytes(packed)
        write(f"{file}.md5", f"MD5({file.name})= {hashlib.md5(packed).hexdigest()}")
    cli("mirror", "set", "nlm")
    cli("mirror", "sync", code=1)
    page.reload()
    expect(page.get_by_text("pubmed26n0002.xml.gz is missing")).to_be_visible()
    expect(page.get_by_text("1 applied, 1 waiting")).to_be_visible()
    check(page)


def test_deleting_needs_the_name_and_spares_a_decision_made_meanwhile(cli, site, signed_in):
    cli("grade", *EXAMPLE, "--collection", ODD)
    page, api = signed_in("admin"), site.api("reviewer")
    page.goto("/admin/collections")
    check(page)
    page.get_by_role("link", name="Delete").click()
    answer(decide(api, item(api), "B"))
    for typed, said in [(ODD, "worked on it meanwhile"), ("other", "not the collection's name")]:
        page.get_by_label("Type its name").fill(typed)
        press(page, "Delete for good")
        expect(page.get_by_role("alert")).to_contain_text(said)
        assert item(api)["human_grade"] == "B"
    expect(page.get_by_text("It holds 1 decision")).to_be_visible()
    check(page)
    page.get_by_label("Type its name").fill(ODD)
    press(page, "Delete for good")
    expect(page.get_by_text("There are no collections.")).to_be_visible()
