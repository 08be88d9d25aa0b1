"""The report: one HTML file that asks for nothing from outside."""

import base64
import hashlib
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evgrade.reports import actions
from evgrade.reports import summary as limits
from evgrade.reports.html.environment import add_shared_templates, read_asset, shared_style
from evgrade.reports.output import text_output
from evgrade.reports.summary import ReportHeader, ResultsSummary
from evgrade.reports.wording import grades


def write_report(out: Path, cover: ReportHeader, summary: ResultsSummary) -> None:
    """Write the HTML report as one file, with its style and script inside."""
    style, script = shared_style() + read_asset("report.css"), read_asset("report.js")
    parts = (
        _environment()
        .get_template("report.html")
        .generate(
            cover=cover,
            summary=summary,
            limits=limits,
            wording=grades,
            first_page=actions,
            points=actions.Points(summary.listed, by_id=True),
            flag_names=sorted({flag.name for item in summary.listed for flag in item.flags}),
            style=Markup(style),
            script=Markup(script),
            policy=f"default-src 'none'; style-src {_policy_hash(style)}; "
            f"script-src {_policy_hash(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'",
        )
    )
    with text_output(out) as stream:
        stream.writelines(parts)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("evgrade.reports.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    add_shared_templates(environment)
    return environment


def _policy_hash(source: str) -> str:
    """Hash a style sheet or script as a content security policy names it."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
