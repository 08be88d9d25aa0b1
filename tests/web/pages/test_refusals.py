"""A refused decision keeps the reason that was typed, and leads back."""

import pytest

from tests.support.api import item, refusal
from tests.support.commands import write
from tests.support.invented.records import invented

WHY = "Stopped <early>"
KEPT = "<q>Stopped &lt;early&gt;</q>"
FORMS = {
    "exclusions": {"pmid": 900000001},
    "certainty": {"domain": "imprecision", "judgement": "serious"},
}


def grade(cli, wording):
    items = write("items.csv", f"id,pmids,recommendation\ngout,900000001,{wording}\n")
    cli("grade", items, "--offline", "--no-claim-check", "--scale", "grade")


@pytest.fixture
def seen(cli, site):
    cli.store(invented(900000001))
    grade(cli, "Give colchicine.")
    return item(site.api("viewer"), "gout")["seen"]


def test_a_refused_exclusion_or_judgement_keeps_the_reason(cli, site, seen):
    grade(cli, "Avoid colchicine.")
    for form, fields in FORMS.items():
        for back, link in [("/review/1?place=7", "/review/1?place=7"), ("//other", "/items/1")]:
            sent = fields | {"seen": seen, "why": WHY, "back": back}
            reply = site.client("reviewer").post(f"/items/1/{form}", data=sent)
            assert reply.status_code == 409
            assert "its recommendation changed" in reply.text
            assert KEPT in reply.text
            assert f'<a href="{link}">See the item as it is now' in reply.text


@pytest.mark.parametrize(("scale", "pmids"), [("grade", "900000002"), ("sort", "900000001")])
def test_a_judgement_of_an_item_that_awaits_its_regrade_says_so(cli, site, scale, pmids):
    cli.store(invented(900000001), invented(900000002))
    cli("grade", write("items.csv", "id,pmids\ngout,900000001\n"), "--offline", "--scale", scale)
    api = site.api("reviewer")
    sent = FORMS["certainty"] | {"seen": item(api, "gout")["seen"]}
    cli("submit", write("items.csv", f"id,pmids\ngout,{pmids}\n"), "--offline", "--scale", "grade")
    assert "awaits its regrade" in refusal(api.post("/items/1/certainty", json=sent), 409)


def test_every_form_keeps_its_reason_when_its_subject_is_gone(cli, site, seen):
    cli("collections", "delete", "items", "--yes")
    forms = {f"/items/1/{form}": fields for form, fields in FORMS.items()} | {
        "/review/1": {"grade": "B"},
        "/items/1/studies/900000002/accept": {},
        "/items/1/studies/900000002/dismiss": {},
        "/studies/900000002/correction": {"name": "design", "seen": "1-0"},
        "/uploads/1/settle": {"choice": "outside"},
    }
    editor = site.client("editor")
    for path, fields in forms.items():
        reply = editor.post(path, data={"seen": seen, "why": WHY} | fields)
        assert (reply.status_code, KEPT in reply.text) == (404, True), path
        assert "See the item" not in reply.text
