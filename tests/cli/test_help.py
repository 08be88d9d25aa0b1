import shlex

import pytest
import typer.main

from evgrade.cli.help.examples import EXAMPLES
from evgrade.cli.main import app
from tests.support.commands import Command

ROOT = typer.main.get_command(app)


def commands(command=ROOT, path=()):
    yield path, command
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*path, name))


@pytest.fixture
def run(monkeypatch, capsys):
    return Command(monkeypatch, capsys)


def test_help_names_no_python_type_and_explains_every_parameter(run):
    for path, command in commands():
        page = run(*path, "--help").out
        assert page.startswith(" ".join(("Usage: evgrade", *path)))
        assert not set("<>{}") & set(page), page
        for parameter in command.params:
            assert parameter.help, (path, parameter.opts)
            if parameter.param_type_name == "option" and parameter.multiple:
                assert parameter.help.endswith("May be repeated."), (path, parameter.opts)
        assert ("Example" in page) == (" ".join(path) in EXAMPLES)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name])
def test_each_example_is_a_command_line_that_its_command_takes(name):
    command = dict(commands())[tuple(name.split())]
    for example in EXAMPLES[name]:
        assert example.startswith(f"evgrade {name} ")
        command.make_context(name, shlex.split(example.removeprefix(f"evgrade {name}")))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("evgrade reg", "regrade"),
        ("evgrade results 1 --format x", "xlsx"),
        ("evgrade train so", "sort-rules"),
        ("evgrade evaluate stack so", "sort-rules"),
        ("evgrade studies 1 --format r", "ris"),
        ("evgrade findings set 900000101 outc", "outcome_type"),
        ("evgrade findings withdraw 900000101 lev", "level"),
        ("evgrade labels set stroke B", "B"),
        ("evgrade users add desk --role ed", "editor"),
        ("evgrade users role desk ad", "admin"),
        ("evgrade mirror set pubmed --keep c", "cited"),
        ("evgrade worker --queue gr", "grade"),
    ],
)
def test_a_shell_completes_commands_and_choices(run, monkeypatch, typed, offered):
    monkeypatch.setenv("_EVGRADE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert run().out.split() == [offered]
