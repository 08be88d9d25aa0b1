import pytest
from playwright.sync_api import expect

from evgrade.domain.jobs import Queue
from evgrade.services.findings.reader_check import run_queued_check
from evgrade.services.grading.runner import Runner
from evgrade.services.jobs import leases
from evgrade.services.workspace import open_workspace
from tests.support.api import answer
from tests.support.chat import KEY, findings, plain_answer
from tests.support.invented.trials import trial
from tests.support.web import assert_accessible

PMID = 900000001
ITEM = {"id": "gout", "pmids": [PMID], "recommendation": "Give colchicine for gout."}


@pytest.fixture(autouse=True)
def stored(chat, cli):
    cli.store(trial(PMID, "colchicine", "gout"))

    def opinion(request):
        if request.kind == "claim":
            return plain_answer(request)
        return findings(design=("opinion", request.asked["title"]))

    chat.answer = opinion


def work():
    """Do what the workers would."""
    with open_workspace() as workspace:
        run_queued_check(workspace)
        runner = Runner(workspace)
        for queue in (Queue.GRADE, Queue.READER) * 2:
            with workspace.transaction() as connection:
                lease = leases.claim(connection, queue, "worker", 1, 60)
            if lease:
                runner.step(lease)


def test_the_api_submits_compares_and_checks(chat, site):
    api = site.api("admin")
    job = answer(api.post("/jobs", json={"items": [ITEM], "offline": True, "reader": "llm"}), 202)
    assert (job["requests_needed"], len(chat.requests)) == (2, 0)
    answer(api.post("/reader/check"), 202)
    work()
    assert answer(api.get("/jobs/1"))["requests"] == 2
    first = answer(api.get("/jobs/1/readers", params={"limit": 1}))
    rest = answer(api.get("/jobs/1/readers", params={"cursor": first["next"]}))
    assert [page["differences"][0]["finding"] for page in (first, rest)] == ["level", "design"]
    reader = answer(api.get("/reader"))
    assert (reader["check"]["good_enough"], reader["check_queued"]) == (False, False)
    assert KEY not in str(reader)


def test_the_preview_names_the_address_and_pages_show_who_read_what(chat, site, signed_in):
    page = signed_in("admin")
    page.goto("/submit")
    page.locator("textarea").fill(f"id,pmids,recommendation\ngout,{PMID},Give colchicine.")
    page.locator("button.primary").click()
    expect(page.locator("#sent")).to_contain_text(f"to {chat.url}, in at most 2 requests")
    expect(box := page.get_by_label("with the language model stand-in")).not_to_be_checked()
    form = {"collection": "c", "send_to": "http://127.0.0.1:1/v1"}
    assert site.client("editor").post("/uploads/1/grade", data=form).status_code == 409
    box.check()
    page.get_by_role("button", name="Grade 1 item").click()
    expect(page.get_by_text("at most 2 requests")).to_be_visible()
    work()
    page.get_by_role("link", name="Compare with the built-in reader").click()
    expect(page.locator(".lede")).to_contain_text("changes 1 grade")
    expect(page.get_by_role("row").filter(has_text="Design")).to_contain_text("randomised trial")
    assert_accessible(page)
    page.goto("/items/1")
    listed = " ".join(page.locator(".findings").inner_text().split())
    assert listed.startswith("Found by the language model opinion")
    assert listed.count("language model") == listed.count("built-in reader") == 1
    assert "patient-oriented" in listed.partition("Found by the built-in reader")[2]

    page.goto("/admin/reader")
    page.get_by_role("button", name="Check it").click()
    expect(page.get_by_role("status")).to_contain_text("has been asked for")
    work()
    expect(page.locator(".message.bad")).to_contain_text("stand-in is not good enough")
    assert_accessible(page)
    assert KEY not in page.content()
