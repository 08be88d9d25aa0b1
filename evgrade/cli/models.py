"""evgrade models"""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import typer

from evgrade.cli.common import (
    Format,
    Out,
    output_format,
    print_lines,
    print_rows,
    text_argument,
    workspace,
)

app = typer.Typer(help="List stored models, and choose the active one.")
_COLUMNS = ("model", "active", "recipe", "trained_on", "accuracy", "always_b", "created_at")
_NEXT = "Stored grades are unchanged; `evgrade regrade` grades the items again."


@app.command("list")
def list_(format: Format = None, out: Out = None) -> None:
    """List models, newest first."""
    from evgrade.services.models import library as models

    with workspace() as opened:
        rows = models.list_models(opened)
    table = output_format(format, out) == "table"
    print_rows(rows, _COLUMNS if table else list(rows[0]), format, out)


@app.command()
def show(
    name: Annotated[str | None, text_argument(help="By default the active model.")] = None,
    format: Format = None,
    out: Out = None,
) -> None:
    """Show what a model is, and its measured accuracy."""
    from evgrade.services.models import library as models

    with workspace() as opened:
        model = models.describe(opened, name)
    if output_format(format, out) == "table":
        print_lines(_lines(model), out)
    else:
        print_rows([model], list(model), format, out)


@app.command()
def promote(name: Annotated[str, text_argument(help="NAME, or NAME@VERSION.")]) -> None:
    """Make a model the one that new jobs use."""
    from evgrade.services.models import library as models

    with workspace() as opened:
        print(f"The active model is {models.promote(opened, name)}. {_NEXT}")


@app.command()
def rollback() -> None:
    """Go back to the model that was active before the last promotion."""
    from evgrade.services.models import library as models

    with workspace() as opened:
        print(f"The active model is {models.roll_back(opened)}. {_NEXT}")


def _lines(model: Mapping[str, Any]) -> Iterator[str]:
    from evgrade.domain.evaluation import Metrics
    from evgrade.reports.evaluation import detail_lines, measure_lines

    yield model["model"] + (" (active)" if model["active"] else "")
    yield f"Recipe {model['recipe']}, version {model['recipe_version']}; {model['origin']}."
    built_on = f", on top of {model['built_on']}" if model["built_on"] else ""
    yield f"Trained on {model['trained_on']:,} labels{built_on}."
    members = model["members"]
    yield "Members: " + (", ".join(members) if len(members) <= 12 else f"{len(members)}") + "."
    if model["decision"]:
        yield f"At retraining: {model['decision']}"
    if not (metrics := model["metrics"]):
        yield f"Its accuracy is not measured. `evgrade evaluate {model['recipe']}` measures it."
        return
    yield f"Measured on {metrics['items']:,} items: {metrics['protocol']}."
    yield f"Always B would score {metrics['always_b']:.3f}."
    measured = Metrics.from_json(metrics)
    yield from ("", *measure_lines({model["model"]: measured}), "", *detail_lines(measured))
