"""Take the pictures of the README and the manual: `python scripts/make_pictures.py`.

It starts a throw-away service that cannot reach NCBI, and goes through the example in Chromium.
"""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Page, sync_playwright

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
EVGRADE = (sys.executable, "-m", "evgrade")
WIDTH = 1120


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with _service() as setup_link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=1.5)
        page.set_default_timeout(120_000)
        page.goto(setup_link)
        page.get_by_label("Name").fill("Editor")
        password = secrets.token_urlsafe()
        for field in page.locator("[type=password]").all():
            field.fill(password)
        page.get_by_role("button", name="Make the account").click()
        _go_through(page)
        _read_report(page)


def _go_through(page: Page) -> None:
    page.get_by_role("button", name="Try the example").click()
    page.wait_for_url("**/uploads/*")
    page.reload()
    _take(page, "preview", 1000)
    page.get_by_role("button", name="Grade 9 items").click()
    page.get_by_role("link", name="See the items").click()
    page.wait_for_url("**/items?*")
    items = page.url
    page.goto(f"{items}&order=doubt")
    _take(page, "items", 782)
    item = page.get_by_role("link", name="Consider pelzomab").get_attribute("href") or ""
    page.goto(items.replace("/items", item.replace("/items", "/review")))
    page.keyboard.type("bThe only trial is retracted, which leaves one cohort study.")
    _take(page, "review", 1010)


def _read_report(page: Page) -> None:
    download = page.request.get(urljoin(page.url, "/jobs/1/downloads/report.html"))
    page.goto("about:blank")  # out of reach of the web app's own content policy
    page.set_content(download.text())
    page.get_by_label("Kind of item").select_option("retracted")
    page.get_by_role("button", name="Unfold all").click()
    page.locator("[data-finding=sample_size] summary:visible").first.click()
    page.evaluate("scrollTo(0, 0)")
    _take(page, "report", 2080)


def _take(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.screenshot(path=PICTURES / f"{name}.png")


@contextmanager
def _service() -> Iterator[str]:
    """Gives the link that makes the first administrator."""
    with tempfile.TemporaryDirectory() as home, socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        environment = {k: v for k, v in os.environ.items() if not k.startswith("EVGRADE_")} | {
            "EVGRADE_HOME": home,
            "EVGRADE_ENTREZ_URL": f"http://127.0.0.1:{unanswered.getsockname()[1]}",
        }
        command = (*EVGRADE, "serve", "--port", "0", "--concurrency", "1")
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, env=environment, text=True, **output) as serving:
            try:
                links = (re.search(r"http\S+/setup/\S+", line) for line in serving.stdout)
                yield next(filter(None, links))[0]
            finally:
                serving.terminate()
                serving.communicate()
                subprocess.run([*EVGRADE, "db", "stop"], env=environment, check=False)


if __name__ == "__main__":
    main()
