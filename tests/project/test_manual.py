"""What the manual shows is run."""

import re
import shlex
import shutil
import subprocess

import psycopg
import pytest

import evgrade
from evgrade.runtime.postgres_programs import find_programs
from evgrade.settings import Settings
from tests.support.commands import EXAMPLE, write
from tests.support.shared import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", page(name), re.DOTALL)
    assert found
    return found


def test_every_cookbook_query_finds_something_as_a_reader(cli):
    cli("grade", *EXAMPLE)
    cli("labels", "set", "stroke", "A")
    changed = write("evidence.csv", "id,pmids,grade\nbronchitis,900000112,A\n")
    cli("grade", changed, "--offline")
    cli("grade", *EXAMPLE, "--collection", "same-ids")
    with psycopg.connect(cli("db", "add-reader").out.strip()) as reader:
        for query in blocks("reporting.md", "sql"):
            rows = reader.execute(query).fetchall()
            assert 0 < len(rows) == len(set(rows)), query


def test_every_view_and_setting_is_documented(cli):
    views = cli.sql("SELECT viewname FROM pg_views WHERE schemaname = 'reporting'")
    assert [view for (view,) in views if f"| `{view}` |" not in page("reporting.md")] == []
    assert [n for n in Settings.model_fields if f"{n.upper()}`" not in page("operations.md")] == []


def test_every_python_name_is_documented():
    assert [name for name in evgrade.__all__ if f"`{name}" not in page("python.md")] == []


@pytest.mark.parametrize("reader", ["librarian", "analyst", "methodologist"])
def test_a_guides_commands_run_in_order(cli, reader):
    shutil.copytree(ROOT / "examples", "examples")
    for line in "".join(blocks(f"guides/{reader}.md", "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "evgrade"
        cli(*arguments, code=0)


def test_the_python_example_runs(database, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("guides/analyst.md", "python")[0], {})
    assert "stroke A " in capsys.readouterr().out


def test_the_stacking_example_runs(capsys):
    exec(blocks("sentences.md", "python")[0], {})
    assert capsys.readouterr().out == "[0 0 0]\n"


@pytest.mark.parametrize(
    ("template", "options"), [("template0", ()), ("evgrade", ("--clean", "--if-exists"))]
)
def test_a_dump_restores_grades_labels_and_models(
    cli, new_database, monkeypatch, template, options
):
    cli("grade", *EXAMPLE)
    cli("labels", "set", "stroke", "B")
    before, programs = cli.rows("results", 1), find_programs()
    dump = (programs / "pg_dump", "--format=custom", "--file=evgrade.dump")
    subprocess.run([*dump, cli("db", "url").out.strip()], check=True)
    monkeypatch.setenv("EVGRADE_DATABASE_URL", new_database(template))
    restore = (programs / "pg_restore", "--no-owner", "--no-acl", *options, "evgrade.dump")
    subprocess.run([*restore, f"--dbname={cli('db', 'url').out.strip()}"], check=True)
    assert cli.rows("results", 1) == before == cli.rows("grade", *EXAMPLE)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
