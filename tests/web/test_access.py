"""Every route, with every role. A new route is walked as soon as it is added."""

import io
import re
import zipfile

import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts

from evgrade.domain.accounts import Role
from evgrade.services.grading.reporting import DOWNLOADS
from evgrade.services.review import two_reviewers
from evgrade.web import app as web_app
from evgrade.web.access import page_router
from evgrade.web.safety.headers import REPLY_HEADERS
from tests.support.api import answer, decide, item
from tests.support.commands import EXAMPLE

# What the manual promises, stated apart from the routes. The first that fits counts.
POLICY = [
    (r"\w+ /(healthz|sign-in|sign-out|invitation/.*|setup/.*)", None),
    (r"GET /(api/docs|api/v1/openapi.json)", None),
    (r"\w+ /admin.*|POST /api/v1/reader/check", Role.ADMIN),
    (r"GET /api/v1/reader", Role.EDITOR),
    (r"\w+ /account.*", Role.VIEWER),
    (r"\w+ /(submit|uploads).*", Role.EDITOR),
    (r"(POST|DELETE) (/api/v1)?/(jobs|collections|watches).*", Role.EDITOR),
    (r"POST .*/accept", Role.EDITOR),
    (r"GET /(review.*|studies/.*/correction)", Role.REVIEWER),
    (r"GET .*", Role.VIEWER),
    (r".*", Role.REVIEWER),
]


def routes(site):
    found = [
        (method, route.path)
        for route in iter_route_contexts(site.app.routes)
        for method in route.methods or ()
    ]
    assert len(found) > 40
    return sorted(found, key=lambda route: route[1] == "/sign-out")


def required_role(method, path):
    return next(role for rule, role in POLICY if re.fullmatch(rule, f"{method} {path}"))


def is_api(path):
    return path.startswith("/api/v1")


def send(site, client, method, path, **options):
    return client.request(method, site.url + re.sub(r"\{.*?\}", "1", path), **options)


def is_turned_away(response):
    to_sign_in = response.headers.get("location", "").startswith("/sign-in")
    return response.status_code == 401 or (to_sign_in and response.request.method == "GET")


def test_every_route_admits_its_roles_and_no_other(cli, site):
    wrong = []
    for role in (None, *Role):
        clients = {True: site.api(role), False: site.client(role)}
        for method, path in routes(site):
            least = required_role(method, path)
            response = send(site, clients[is_api(path)], method, path)
            if not least or (role and role.rank >= least.rank):
                right = response.status_code not in (403, 500) and not is_turned_away(response)
            else:
                right = response.status_code == 403 if role else is_turned_away(response)
            if not right or any(name not in response.headers for name in REPLY_HEADERS):
                wrong.append((role, method, path, response.status_code))
    assert wrong == []


def test_a_cookie_opens_no_api_route_a_token_no_page_and_the_disabled_nothing(cli, site):
    crossed = {True: site.client("admin"), False: site.api("admin")}
    disabled = {True: site.api("admin", "Gone"), False: site.client("admin", "Gone")}
    cli("users", "disable", "gone")
    for method, path in routes(site):
        for clients in (crossed, disabled) if required_role(method, path) else ():
            assert is_turned_away(send(site, clients[is_api(path)], method, path)), (method, path)


def test_no_form_can_be_sent_from_another_site(site):
    client = site.client("admin")
    del client.headers["Origin"]
    for method, path in routes(site):
        if method not in ("GET", "HEAD") and not is_api(path):
            for headers in ({"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "same-site"}, {}):
                assert send(site, client, method, path, headers=headers).status_code == 403, path


def test_a_route_that_does_not_say_who_may_use_it_cannot_be_served(workspace, monkeypatch):
    with pytest.raises(TypeError, match="does not say who"):
        page_router().get("/forgotten")(lambda: None)
    (bare := APIRouter()).get("/bare")(lambda: None)
    monkeypatch.setattr(web_app.pages, "router", bare)
    with pytest.raises(TypeError, match="not guarded"):
        web_app.create_app(workspace)


def test_no_route_tells_a_reviewer_anything_of_the_others_decision(cli, site):
    cli("grade", *EXAMPLE)
    with site.workspace.transaction() as connection:
        two_reviewers.set_two_reviewers(connection, "evidence", True)
    first = site.api("reviewer", "Wrenfield")
    second = {True: site.api("editor"), False: site.client("editor")}
    seen = item(first)
    known = {"item_id": seen["item_id"], "pmid": seen["publications"][0]["pmid"]}

    def replies():
        found = {}
        for method, path in routes(site):
            for name in DOWNLOADS if "{name}" in path else [""]:
                if method == "GET":
                    filled = re.sub(r"\{(item_id|pmid)\}", lambda m: str(known[m[1]]), path)
                    query = {"collection": "evidence", "id": "stroke"}
                    address = filled.replace("{name}", name)
                    found[address] = send(site, second[is_api(path)], method, address, params=query)
        return found

    def text_of(response):
        if not response.content.startswith(b"PK"):
            return response.text
        with zipfile.ZipFile(io.BytesIO(response.content)) as parts:
            return "".join(parts.read(name).decode(errors="ignore") for name in parts.namelist())

    def telling(found):
        return {at for at, each in found.items() if re.search("Wrenfield|xyzzy", text_of(each))}

    assert answer(decide(first, seen, "A", "xyzzy"))["outcome"] == "held"
    after_a = replies()
    assert answer(decide(first, item(first), "C", "xyzzy again"))["outcome"] == "held"
    after_c = replies()
    assert telling(after_a) == telling(after_c) == set()
    # Whichever grade it was, the replies are the same. Documents carry the time of their making.
    undated = [at for at in after_a if "download" not in at or at.endswith(("csv", "jsonl"))]
    assert [at for at in undated if after_a[at].text != after_c[at].text] == []

    answer(decide(second[True], seen, "B"))
    labels = f"/api/v1/items/{seen['item_id']}/labels"
    assert "Wrenfield" in send(site, second[True], "GET", labels).text


def test_the_address_that_a_form_left_in_the_browser_leads_to_its_page(site):
    admin = site.client("admin")
    pages = {
        "/admin/people/invite": "/admin",
        "/account/password": "/account",
        "/uploads/1/settle": "/uploads/1",
        "/items/1/studies/2/dismiss": "/items/1",
        "/watches": "/",
    }
    assert {path: admin.get(path).headers.get("location") for path in pages} == pages
    assert admin.put("/admin/people").status_code == 405
    assert site.api("admin").get("jobs/1/cancel").status_code == 405
