import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx

from tests.support.commands import EXAMPLE
from tests.support.shared import ROOT

SOURCES = ("evgrade", "workers", "alembic", "migrations", "examples")


def python(*arguments, cwd=None, **environment):
    command = [sys.executable, *map(str, arguments)]
    finished = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    return finished


def imported_by(*arguments):
    log = python("-X", "importtime", "-m", "evgrade", *arguments).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


def test_the_wheel_holds_everything_and_grades_and_serves_outside_the_checkout(tmp_path, home):
    source, site = tmp_path / "source", tmp_path / "site"
    for name in SOURCES:
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile")
    python("-m", "pip", "--isolated", "install", *offline, "--target", site, source)

    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "evgrade"}
    expected = files_in(source / "evgrade")
    expected |= {Path(name, path) for name in SOURCES[1:] for path in files_in(source / name)}
    assert files_in(site / "evgrade") == expected

    outside = {"cwd": tmp_path, "PYTHONPATH": str(site)}
    where = python("-c", "import evgrade.workers as w; print(w.__file__)", **outside).stdout
    assert where.startswith(str(site))
    graded = python(site / "bin/evgrade", "grade", *EXAMPLE, **outside)
    assert "9 items: 8 graded, 1 ungradable, 0 failed" in graded.stderr

    command = [sys.executable, site / "bin/evgrade", "web", "--port", "0"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as web:
        try:
            said = b"".join(web.stderr.readline() for _ in range(3)).decode()
            browse(*re.findall(r"http://\S+", said))
        finally:
            web.kill()


def browse(address, setup_link):
    """Becomes the administrator, and opens the example, with all that its page loads."""
    options = {"follow_redirects": True, "timeout": 60, "trust_env": False}
    with httpx.Client(base_url=address, headers={"Origin": address}, **options) as client:
        password = "a long invented phrase"
        client.post(setup_link, data={"name": "Robin", "password": password, "again": password})
        page = client.post("/submit/example").text
        assert "Check what was read" in page
        assets = re.findall(r'<(?:link|script)[^>]* (?:href|src)="(.*?)"', page)
        assert {client.get(asset).status_code for asset in assets} == {200}


def test_the_packaged_models_stay_under_70_mb():
    files = [path for path in (ROOT / "evgrade").glob("**/packaged/**/*") if path.is_file()]
    assert {path.suffix for path in files} == {".json", ".md", ".npz", ".onnx", ".txt"}
    assert sum(path.stat().st_size for path in files) < 70e6


def test_help_imports_no_numerical_library():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"numpy", "scipy", "sklearn", "torch", "sqlalchemy", "celery"}


def test_the_default_model_grades_without_the_heavy_libraries(database):
    imported = imported_by("grade", *EXAMPLE)
    assert "numpy" in imported
    assert not imported & {"sklearn", "torch", "transformers", "celery"}
