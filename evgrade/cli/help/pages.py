"""The layout of `--help`.

Typer's own shows Python types such as `<list[Path]>` and `<bool>`, which no setting hides. In plain
text it also cuts summaries short and drops the headings, and with Rich it takes twice as long.
"""

from collections import defaultdict
from collections.abc import Iterable
from enum import Enum
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from evgrade.cli.help.examples import EXAMPLES

# What options that give no `metavar` take. One that takes a number takes N.
_PLACEHOLDERS = {
    "FILE": "--output --records --folds --train --dev --test --plot --exclude",
    "NAME": "--collection --model --name --recipe --feature-set --queue",
    "WHO": "--by",
    "WHICH": "--keep",
    "TEXT": "--why --purpose",
    "SECONDS": "--timeout",
    "N": "--limit --seed --n-folds --repeats --only-folds --concurrency --days",
}
_BY_OPTION = {name: word for word, names in _PLACEHOLDERS.items() for name in names.split()}


class _Prose:
    params: list[Any]
    help: str | None

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_argument, self._of_kind("argument"))]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write_usage(ctx.command_path, " ".join(self.collect_usage_pieces(ctx)))
        formatter.write_paragraph()
        formatter.write_text(self.help or "")
        options = [*self._of_kind("option"), ctx.command.get_help_option(ctx)]
        sections = {
            "Arguments": [(_argument(p), _meaning(p)) for p in self._of_kind("argument") if p.help],
            **self._commands(),
            "Options": [(_option(each), _meaning(each)) for each in options],
        }
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows, col_max=24)
        if examples := EXAMPLES.get(ctx.command_path.partition(" ")[2]):
            with formatter.section("Examples" if len(examples) > 1 else "Example"):
                formatter.write("".join(f"  {example}\n" for example in examples))

    def _of_kind(self, kind: str) -> Iterable[Any]:
        return (each for each in self.params if each.param_type_name == kind and not each.hidden)

    def _commands(self) -> dict[str, list[tuple[str, str]]]:
        return {}


class ProseCommand(_Prose, TyperCommand):
    pass


class ProseGroup(_Prose, TyperGroup):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["COMMAND", "..."]

    def _commands(self) -> dict[str, list[tuple[str, str]]]:
        panels = defaultdict(list)
        for name, command in self.commands.items():
            panel = getattr(command, "rich_help_panel", None)
            summary = (command.help or "").partition("\n\n")[0]
            panels[panel if isinstance(panel, str) else "Commands"].append((name, summary))
        return panels


def use_prose(app: typer.Typer) -> None:
    """Give this layout to an app and all its commands, however deep."""
    app.info.cls = ProseGroup
    for command in app.registered_commands:
        command.cls = ProseCommand
    for group in app.registered_groups:
        if group.typer_instance:
            use_prose(group.typer_instance)


def _argument(parameter: Any) -> str:
    """Give an argument's placeholder, in brackets if it is optional."""
    name = (parameter.metavar or parameter.name.upper()).strip("[]")
    return name if parameter.required else f"[{name}]"


def _option(parameter: Any) -> str:
    """Give an option's names and its placeholder."""
    names = sorted(parameter.opts, key=len)
    if parameter.is_flag:
        return ", ".join(names)
    taken = parameter.metavar or _BY_OPTION.get(names[-1]) or names[-1].lstrip("-").upper()
    return f"{', '.join(names)} {taken}"


def _meaning(parameter: Any) -> str:
    """Give a parameter's help, with its default or that it is required."""
    default = parameter.default.value if isinstance(parameter.default, Enum) else parameter.default
    if parameter.required and parameter.param_type_name == "option":
        return f"{parameter.help} Required."
    if not default or "default" in parameter.help:
        return parameter.help
    return f"{parameter.help} By default {default}."
