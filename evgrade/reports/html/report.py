"""A job's report: one HTML file that asks for nothing from outside."""

import base64
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evgrade.appraisal.appraised import AppraisedRecord
from evgrade.domain.jobs import Job
from evgrade.domain.models import ModelCard
from evgrade.domain.results import Result, Sighting
from evgrade.reports.html import digest
from evgrade.reports.output import text_output
from evgrade.reports.wording.findings import design_name, worded_findings
from evgrade.reports.wording.flags import citation_cause

StudyLoader = Callable[[Sequence[Sighting]], Mapping[Sighting, AppraisedRecord]]

# A sentence with several labels takes the colour of the first of them here: the rarest.
_LABEL_LETTERS = {
    "population": "P",
    "intervention": "I",
    "study design": "S",
    "outcome": "O",
    "background": "B",
}


def write_report(
    out: Path,
    job: Job,
    card: ModelCard,
    results: Iterable[Result],
    load_studies: StudyLoader,
) -> None:
    """`load_studies` is asked only for those shown."""
    summary = digest.digest_results(results)
    sightings = summary.sightings
    wanted = list(dict.fromkeys(sightings[: digest.MOST_STUDIES]))
    templates = files("evgrade.reports.html") / "templates"
    style = (templates / "report.css").read_text(encoding="utf-8")
    script = (templates / "report.js").read_text(encoding="utf-8")
    page = _environment().get_template("report.html")
    parts = page.generate(
        job=job,
        card=card,
        model=card.model,
        summary=summary,
        limits=digest,
        studies=load_studies(wanted) if wanted else {},
        studies_cut=len(sightings) > digest.MOST_STUDIES,
        abstract_slots=iter(range(digest.MOST_STUDIES, 0, -1)),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hashed(style)}; script-src {_hashed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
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
    environment.filters.update(
        number="{:,}".format,
        percent=lambda share, places=0: f"{share:.{places}%}",
        counted=lambda count, one, many=None: (
            f"{count:,} {one if count == 1 else many or one + 's'}"
        ),
        moment=_moment,
        cause=citation_cause,
        design=design_name,
        findings=worded_findings,
        letters=lambda labels: "".join(v for k, v in _LABEL_LETTERS.items() if k in labels),
    )
    return environment


def _moment(value: object) -> str:
    if not isinstance(value, datetime):
        return str(value)
    value = value.astimezone(UTC)
    return f"{value.day} {value:%B %Y, %H:%M} UTC"


def _hashed(source: str) -> str:
    """A content security policy's name for this very style sheet or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
