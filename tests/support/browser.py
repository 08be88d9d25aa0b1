"""The machine's own Chromium or Chrome, driven by Playwright."""

import shutil
from contextlib import contextmanager

# scripts/require looks for the same ones.
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_QUIET = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def launched_browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    assert program, "These tests need Chromium or Chrome. `make test` installs one."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--no-first-run", *(f"--disable-{name}" for name in _QUIET)],
        )
