"""Getting in: the first administrator, invitations, signing in and out."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from playwright.sync_api import expect

from evgrade.services.accounts import links, login
from tests.support.web import assert_accessible

PASSWORD = "tidy otter lamp é"
CHOSEN = {"password": PASSWORD, "again": PASSWORD}


def invitation(site, role="reviewer", name="Robin"):
    site.person(role, name)
    with site.workspace.transaction() as connection:
        return f"/invitation/{links.invite(connection, name)}"


def setup_link(site):
    with site.workspace.transaction() as connection:
        secret = links.offer_setup(connection)
    return secret and f"/setup/{secret}"


def execute(database, statement):
    with psycopg.connect(database) as connection:
        connection.execute(statement)


def sign_in(site, name="Robin", password=PASSWORD, **fields):
    return site.client().post("/sign-in", data={"name": name, "password": password, **fields})


@pytest.fixture
def robin(site):
    """Signed in, with a password."""
    client = site.client()
    assert client.post(invitation(site), data=CHOSEN).status_code == 303
    return client


def test_the_first_administrator_is_made_in_the_browser_and_signs_out_and_in(site, signed_in):
    page = signed_in(None)
    page.goto("/account")
    expect(page.get_by_text("Nobody has an account yet")).to_be_visible()
    assert_accessible(page)
    referrers = []  # a proxy logs them
    page.on("request", lambda request: referrers.append(request.headers.get("referer")))
    page.goto(link := setup_link(site))
    page.get_by_label("Name").fill("Robin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("The same again").fill("something else")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("differ")
    assert_accessible(page)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You are signed out.")
    assert page.goto(link).status == 404
    assert any(referrers)
    assert not any("/setup/" in referrer for referrer in filter(None, referrers))
    assert_accessible(page)
    page.goto("/account")
    page.get_by_label("Name").fill(" robin ")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your role is admin.")).to_be_visible()
    page.get_by_label("What it is for").fill("Nightly export")
    page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_label("Your new token")).to_be_focused()
    assert_accessible(page)
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("status")).to_have_text("The token is revoked.")


def test_of_two_who_hold_a_setup_link_only_one_becomes_administrator(site):
    attempts = [(site.client(), setup_link(site), name) for name in ("One", "Two")]
    with ThreadPoolExecutor() as pool:
        replies = pool.map(lambda a: a[0].post(a[1], data=CHOSEN | {"name": a[2]}), attempts)
    assert sorted(reply.status_code for reply in replies) == [303, 404]
    assert setup_link(site) is None


def test_a_setup_link_ends_when_an_administrator_is_added_another_way(site):
    link = setup_link(site)
    site.person("editor")
    assert site.client().get(link).status_code == 200
    site.person("admin")
    assert site.client().post(link, data=CHOSEN | {"name": "Late"}).status_code == 404


def test_an_invitation_works_once_and_only_while_it_is_the_latest_and_fresh(site, database):
    client, replaced, link = site.client(), invitation(site), invitation(site)
    assert client.get(replaced).status_code == 404
    for weak in ("short", "a" * 12):
        assert client.post(link, data={"password": weak, "again": weak}).status_code == 422
    assert client.post(link, data=CHOSEN).status_code == 303
    assert client.get("/account").status_code == 200
    assert site.client().post(link, data=CHOSEN).status_code == 404
    stale = invitation(site)
    execute(database, "UPDATE accounts.secrets SET expires_at = now() - interval '1 second'")
    assert site.client().get(stale).status_code == 404
    assert client.get("/account").status_code == 303


def test_a_new_password_ends_other_sign_ins_and_signing_out_ends_this_one(site, robin):
    other, new = site.client("reviewer", "Robin"), {"password": "b" + PASSWORD}
    new["again"] = new["password"]
    assert robin.post("/account/password", data=new | {"current": "wrong"}).status_code == 422
    assert robin.post("/account/password", data=new | {"current": PASSWORD}).status_code == 303
    assert (robin.get("/account").status_code, other.get("/account").status_code) == (200, 303)
    assert sign_in(site).status_code == 422
    other.cookies = dict(robin.cookies)
    assert other.get("/account").status_code == 200
    robin.post("/sign-out")
    assert other.get("/account").status_code == 303


def test_failed_sign_ins_are_slowed_alike_for_known_and_unknown_names(site, robin, database):
    free, said = login.FREE_FAILURES_OF_NAME, {}
    for name in ("Robin", "Nobody"):
        clients, guess = [site.client() for _ in range(free + 2)], {"name": name, "password": "x"}
        with ThreadPoolExecutor(len(clients)) as pool:
            replies = list(pool.map(lambda one, d=guess: one.post("/sign-in", data=d), clients))
        assert sorted(reply.status_code for reply in replies) == [422] * free + [429] * 2
        said[name] = next(r.text for r in replies if r.status_code == 422).replace(name, "")
    assert said["Robin"] == said["Nobody"]
    execute(database, "UPDATE accounts.sign_in_attempts SET latest_at = now()")
    assert 0 < int(sign_in(site).headers["Retry-After"]) <= 15
    execute(database, "UPDATE accounts.sign_in_attempts SET latest_at = now() - interval '16 s'")
    assert sign_in(site).status_code == 303


def test_one_address_cannot_try_name_after_name(site, monkeypatch):
    monkeypatch.setattr(login, "FREE_FAILURES_OF_ADDRESS", 2)
    assert [sign_in(site, name).status_code for name in "abc"] == [422, 422, 429]


def test_signing_in_leads_back_to_the_page_but_never_to_another_site(site, robin):
    assert site.client().get("/account?a=1").headers["location"].endswith("%2Faccount%3Fa%3D1")
    assert sign_in(site, next="/account?a=1").headers["location"] == "/account?a=1"
    for away in (
        "//other.invalid",
        "/\\other.invalid",
        "https://other.invalid",
        "/\t/other.invalid",
    ):
        assert robin.get("/sign-in", params={"next": away}).headers["location"] == "/"


def test_no_secret_is_stored_and_the_cookie_is_safe(site, robin, database):
    reply, link, token = sign_in(site), invitation(site), site.token("reviewer", "Robin")
    assert {"HttpOnly", "SameSite=lax"} <= set(reply.headers["set-cookie"].split("; "))
    with psycopg.connect(database) as connection:
        tables = ("people", "secrets", "sign_in_attempts")
        stored = str([connection.execute(f"TABLE accounts.{name}").fetchall() for name in tables])
    assert "$argon2id$" in stored
    for secret in (PASSWORD, reply.cookies["evgrade"], link.rpartition("/")[2], token):
        assert secret not in stored
