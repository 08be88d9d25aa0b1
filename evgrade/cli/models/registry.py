"""The commands under `evgrade models`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from evgrade.cli.common import (
    Format,
    Out,
    output_format,
    print_lines,
    print_rows,
    text_argument,
    transaction,
    workspace,
)
from evgrade.cli.console import say
from evgrade.domain.models import ModelCard

if TYPE_CHECKING:
    from evgrade.services.workspace import Workspace

app = typer.Typer(help="List stored models, and choose the active one.")
_COLUMNS = ("model", "active", "recipe", "trained_on", "accuracy", "always_b", "created_at")
_NEXT = "Stored grades are unchanged; `evgrade regrade` grades the items again."
_NEWER_STARTER = (
    "The active model dates from an earlier appraiser, and there is a newer starter. To take it "
    "up: `evgrade models promote starter`, `evgrade retrain` if you have labels, `evgrade regrade`."
)


def warn_of_newer_starter(opened: "Workspace") -> None:
    """Say how to take up the new starter, if the active model is built on an old one."""
    from evgrade.services.models import registry

    with opened.transaction() as connection:
        if registry.has_newer_starter(connection):
            say(_NEWER_STARTER)


@app.command("list")
def list_(format: Format = None, out: Out = None) -> None:
    """List models, newest first."""
    from evgrade.reports.fields import model_summary_fields
    from evgrade.services.models import registry

    with workspace() as opened:
        with opened.transaction() as connection:
            rows = list(map(model_summary_fields, registry.list_models(connection)))
        table = output_format(format, out) == "table"
        print_rows(rows, _COLUMNS if table else list(rows[0]), format, out)
        warn_of_newer_starter(opened)


@app.command()
def show(
    name: Annotated[str | None, text_argument(help="By default the active model.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Show what a model is, and its measured accuracy."""
    from evgrade.reports.fields import model_fields
    from evgrade.services.models import registry

    with workspace() as opened:
        with opened.transaction() as connection:
            model = registry.active(connection)
            card = registry.model_card(
                connection, registry.find(connection, name) if name else model
            )
        if output_format(format, out) == "table":
            print_lines(_card_lines(card), out)
        else:
            row = model_fields(card)
            print_rows([row], list(row), format, out)
        warn_of_newer_starter(opened)


@app.command()
def promote(name: Annotated[str, text_argument(help="NAME, or NAME@VERSION.")]) -> None:
    """Make a model the one that new jobs use."""
    from evgrade.services.models import registry

    with transaction() as connection:
        model = registry.promote(connection, name)
    print(f"The active model is {model.name}. {_NEXT}")


@app.command()
def rollback() -> None:
    """Go back to the model that was active before the last promotion."""
    from evgrade.services.models import registry

    with transaction() as connection:
        model = registry.roll_back(connection)
    print(f"The active model is {model.name}. {_NEXT}")


def _card_lines(card: ModelCard) -> Iterator[str]:
    """Describe a model and its accuracy as lines of text."""
    from evgrade.reports.evaluation import detail_lines, measure_lines

    model, provenance = card.model, card.model.provenance
    yield model.name + (" (active)" if card.active else "")
    yield f"Recipe {provenance.recipe}, version {provenance.recipe_version}; {provenance.origin}."
    built_on = f", on top of {card.built_on}" if card.built_on else ""
    labels = f"{provenance.trained_on:,} labels{built_on}"
    yield f"Trained on {labels}, with appraiser {provenance.appraiser}."
    members = model.members
    yield "Members: " + (", ".join(members) if len(members) <= 12 else f"{len(members)}") + "."
    if card.promotion_reason:
        yield f"At retraining: {card.promotion_reason}"
    if card.outdated_caution:
        yield card.outdated_caution
    if not (metrics := provenance.metrics):
        yield f"Its accuracy is not measured. `evgrade evaluate {provenance.recipe}` measures it."
        return
    yield f"Measured on {metrics.items:,} items: {metrics.protocol}."
    yield f"Always B would score {metrics.always_b:.3f}."
    yield from ("", *measure_lines({model.name: metrics}), "", *detail_lines(metrics))
