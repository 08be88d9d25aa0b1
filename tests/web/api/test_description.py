"""The API does what its description says."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.api import answer, item
from tests.support.shared import ROOT
from tests.support.web import assert_accessible

# Beside made-up values, Schemathesis is given some that exist, so that it also gets past 404.
CONFIGURATION = """
[dictionaries]
numbers = {{ values = [1, 2, 3] }}
pmids = {{ values = [900000101, 900000102] }}
collections = {{ values = ["evidence"] }}
names = {{ values = ["stroke"] }}
seen = {{ values = ["{item}", "{study}"] }}

[parameters]
"path.job_id" = {{ dictionary = "numbers", probability = 0.7 }}
"path.item_id" = {{ dictionary = "numbers", probability = 0.7 }}
"path.pmid" = {{ dictionary = "pmids", probability = 0.7 }}
"query.collection" = {{ dictionary = "collections", probability = 0.7 }}
"query.id" = {{ dictionary = "names", probability = 0.5 }}
"query.seen" = {{ dictionary = "seen", probability = 0.7 }}
"body.seen" = {{ dictionary = "seen", probability = 0.7 }}
"""
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance,unsupported_method,ignored_auth"
)


@pytest.mark.usefixtures("example")
def test_schemathesis_finds_no_server_error_and_no_undescribed_reply(site, monkeypatch):
    monkeypatch.setenv("EVGRADE_REQUESTS_PER_MINUTE", "1000000")
    api = site.api("admin")
    seen = {"item": item(api)["seen"], "study": answer(api.get("studies/900000101"))["seen"]}
    Path("schemathesis.toml").write_text(CONFIGURATION.format(**seen), encoding="utf-8")
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{api.base_url}openapi.json"),
        *("--header", f"Authorization: {api.headers['authorization']}"),
        *("--checks", CHECKS, "--phases", "examples,coverage,fuzzing"),
        *("--seed", "1", "--max-examples", "15", "--generation-database", "none"),
    ]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    print(finished.stdout)
    assert finished.returncode == 0, finished.stderr
    described = answer(api.get("openapi.json"))["paths"].values()
    assert f"Tested: {sum(map(len, described))}\n" in finished.stdout


def test_the_page_shows_every_route_without_a_token(site, signed_in):
    page = signed_in(None, viewport={"width": 375, "height": 700})
    page.goto("/api/docs")
    described = answer(site.api().get("openapi.json"))
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            route = page.locator(f"#{operation['operationId']}")
            expect(route).to_contain_text(f"{method.upper()} {path}")
    page.locator("#create_job summary").click()
    expect(page.locator("#create_job")).to_contain_text("Needs the role editor")
    page.locator("#create_job").get_by_role("link", name="ExplainedJob").click()
    expect(page.locator("#ExplainedJob").get_by_text("explanation")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert_accessible(page)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_manuals_example_runs(cli, site):
    script = (ROOT / "docs/api.md").read_text(encoding="utf-8").split("```")[1].removeprefix("sh")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", script.replace("http://127.0.0.1:8642", site.url)],
        cwd=ROOT,
        env=os.environ | {"PATH": path, "no_proxy": "*"},
        check=True,
    )
    assert [job["collection"] for job in cli.rows("jobs", "list")] == ["drafts", "evidence"]
