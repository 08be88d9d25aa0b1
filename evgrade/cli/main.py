"""The `evgrade` command. Each command imports what it needs itself, so that help comes at once."""

import gc
import os
import sys
from typing import Annotated, Any

import typer

from evgrade.cli import (
    accounts,
    claims,
    findings,
    jobs,
    ratings,
    reader,
    references,
    review,
    watches,
)
from evgrade.cli.advice import ADVICE
from evgrade.cli.console import say
from evgrade.cli.grading import changes, collections, grade, reports
from evgrade.cli.help.pages import use_prose
from evgrade.cli.models import registry, training
from evgrade.cli.operations import database, service
from evgrade.cli.pubmed import tagging
from evgrade.cli.records import mirror, records
from evgrade.domain.errors import EvgradeError

app = typer.Typer(
    help="Grade medical evidence on the SORT scale, or on ESC's, ACC/AHA's, Oxford's or GRADE's. "
    "A grade is a second opinion for editors, not medical advice.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, dict[str, Any]] = {
    "Grade": {
        "grade": grade.grade,
        "submit": grade.submit,
        "match": references.match,
        "results": grade.results,
        "report": reports.report,
        "studies": reports.studies,
        "regrade": grade.regrade,
        "changes": changes.changes,
        "suggest": watches.suggest,
        "watch": watches.app,
        "jobs": jobs.app,
    },
    "Records": {
        "import": records.import_,
        "show": records.show,
        "refresh": records.refresh,
        "mirror": mirror.app,
        "tag": tagging.tag,
    },
    "Review and learn": {
        "review": review.review,
        "undo": review.undo,
        "train": training.train,
        "evaluate": training.evaluate,
        "retrain": training.retrain,
        "labels": review.app,
        "findings": findings.app,
        "citations": claims.app,
        "certainty": ratings.app,
        "models": registry.app,
        "reader": reader.app,
        "tagger": tagging.tagger_app,
    },
    "People": {
        "users": accounts.users_app,
        "tokens": accounts.tokens_app,
    },
    "Service and database": {
        "serve": service.serve,
        "web": service.web,
        "worker": service.worker,
        "scheduler": service.scheduler,
        "nightly": service.nightly,
        "sql": database.sql,
        "db": database.app,
        "collections": collections.app,
    },
}
for _panel, _commands in _PANELS.items():
    for _name, _command in _commands.items():
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_name, rich_help_panel=_panel, no_args_is_help=True)
        else:
            app.command(_name, rich_help_panel=_panel)(_command)
use_prose(app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"evgrade {version('evgrade')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command, and turn expected errors into a message and an exit code."""
    # Bulk work makes millions of short-lived objects; the default spends a quarter of it on this.
    gc.set_threshold(200_000)
    try:
        app(prog_name="evgrade")
    except EvgradeError as error:
        say(f"Error: {error.notice.worded(ADVICE)}")
        sys.exit(error.exit_code)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python searches them all for cycles as it ends
