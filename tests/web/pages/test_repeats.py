"""Pressing twice and reloading, where a form makes or uses a secret."""

import time

from playwright.sync_api import expect

from evgrade.services.accounts import links, passwords
from tests.support.pages import click

PASSWORD = "tidy otter lamp"


def test_a_links_form_that_is_sent_twice_signs_in(site):
    def send_twice(path, name):
        typed = {"name": name, "password": PASSWORD, "again": PASSWORD}
        site.client().post(path, data=typed)  # the browser drops this reply
        browser = site.client()
        assert browser.post(path, data=typed).status_code == 303
        assert name in browser.get("/account").text
        other = typed | {"password": "another long one", "again": "another long one"}
        assert site.client().post(path, data=other).status_code == 404

    with site.workspace.transaction() as connection:
        secret = links.offer_setup(connection)
    send_twice(f"/setup/{secret}", "Ada")
    site.person("reviewer", "Ann")
    with site.workspace.transaction() as connection:
        secret = links.invite(connection, "Ann")
    send_twice(f"/invitation/{secret}", "Ann")


def test_a_double_click_signs_in(site, signed_in, monkeypatch):
    with site.workspace.transaction() as connection:
        secret = links.offer_setup(connection)
    page = signed_in(None)
    page.goto(f"/setup/{secret}")
    page.locator("[name=name]").fill("Ada")
    for name in ("password", "again"):
        page.locator(f"[name={name}]").fill(PASSWORD)
    hash_password = passwords.hash_password
    monkeypatch.setattr(passwords, "hash_password", lambda *a: time.sleep(1) or hash_password(*a))
    box = page.get_by_role("button").bounding_box()
    page.mouse.dblclick(box["x"] + 9, box["y"] + 9, delay=150)
    expect(page.get_by_role("link", name="Ada", exact=True)).to_be_visible(timeout=20_000)


def test_a_reload_makes_no_second_link_or_token(cli, site, signed_in):
    site.person("reviewer", "Ann")
    page = signed_in("admin")

    def press_and_reload(button):
        click(page, button)
        secret = page.locator("#secret").input_value()
        page.reload()
        assert page.locator("#secret").count() == 0
        assert secret not in str(page.context.cookies())
        return secret

    page.goto("/admin")
    assert site.client().get(press_and_reload("New link")).status_code == 200
    page.get_by_role("button", name="Disable…").click()
    click(page, "Yes, disable")
    assert site.client().get(press_and_reload("Enable")).status_code == 200
    for path in ("/admin/tokens", "/account"):
        page.goto(path)
        if path != "/account":
            page.get_by_label("Owner").select_option("Ann")
        page.locator("[name=purpose]").fill("A script")
        press_and_reload("Make a token")
    assert cli.sql("SELECT count(*) FROM accounts.secrets WHERE kind = 'token'") == [(2,)]
