"""Looking at a page in Chromium, and acting as a reviewer does."""

from playwright.sync_api import expect

from tests.support.web import assert_accessible

# It only keeps a broken test from hanging, and must outlast a worker's start on a busy machine.
expect.set_options(timeout=90_000)
_PHONE = {"width": 360, "height": 740}


def assert_presentable(page):
    """axe finds no serious fault, and nothing is wider than a phone."""
    assert_accessible(page)
    wide = page.viewport_size
    page.set_viewport_size(_PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= _PHONE["width"], page.url
    page.set_viewport_size(wide)


def press(page, key):
    """One that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def decide(page, grade, why=""):
    page.keyboard.press(grade.lower())
    page.keyboard.type(why)
    press(page, "Enter")


def heading(page):
    return page.locator("h1").inner_text()


def said(page):
    """All that the page's content says, on one line."""
    return " ".join(page.locator("main").inner_text().split())


def listed(page):
    return page.locator(".items .wording").all_inner_texts()
