"""What the pages' templates need, beside the macros that they share with the report."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from urllib.parse import urlencode

from fastapi import Response

from evgrade.domain.findings.appraisal import CHOICES, CORRECTABLE, OPTIONAL, parse_finding
from evgrade.domain.grading.item_views import Order
from evgrade.domain.review.causes import ReviewCause
from evgrade.reports.html.environment import shared_style
from evgrade.reports.wording.findings import finding_words
from evgrade.web.access import Viewer, page_router
from evgrade.web.advice import ADVICE
from evgrade.web.rendering import templates

router = page_router()

_FINDING_TITLES = {
    "excluded": "Whether it counts as evidence",
    "attrition": "Follow-up over 80%",
    "concealment": "Concealed allocation",
    "direction": "Result",
    "follow_up_months": "Follow-up in months",
    "heterogeneity": "Agreement of the reviewed studies",
    "review_quality": "Quality of the reviewed studies",
    "reviewed_design": "Design of the reviewed studies",
    "study_count": "Number of reviewed studies",
    "study_quality": "Overall quality",
    "double_blind": "Double-blind",
    "meta_analysis": "Meta-analysis",
    "placebo_controlled": "Placebo-controlled",
}
FINDINGS = {
    name: _FINDING_TITLES.get(name, name.replace("_", " ").capitalize()) for name in CORRECTABLE
}
_ORDERS = {
    Order.SUBMITTED: "As submitted",
    Order.NEWEST: "Newest first",
    Order.DOUBT: "Most doubtful first",
    Order.STRONGEST: "A first",
    Order.WEAKEST: "C first",
}


@router.get("/shared.css")
def style(_: Viewer) -> Response:
    return Response(_style(), media_type="text/css", headers={"Cache-Control": "max-age=600"})


def address(path: str, given: Mapping[str, object] | None = None, /, **more: object) -> str:
    """Build a local URL, with those query parameters that are set."""
    parameters = {name: value for name, value in {**(given or {}), **more}.items() if value}
    if not parameters:
        return path
    return f"{path}{'&' if '?' in path else '?'}{urlencode(parameters, doseq=True)}"


def choices_of(name: str) -> list[tuple[str, object, str]]:
    """List a finding's values as sent, as stored and in words. Empty for a number."""
    if name == "level":
        texts = ["1", "2", "3"]
    elif name in CHOICES:
        texts = [*map(str, CHOICES[name]), *["none"] * (name in OPTIONAL)]
    else:
        texts = ["yes", "no"] if CORRECTABLE[name] is bool else []
    values = {text: parse_finding(name, text) for text in texts}
    return [(text, value, finding_words(name, value)) for text, value in values.items()]


def _day(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%B %Y}"


_style = cache(shared_style)
templates.globals.update(
    address=address,
    choices_of=choices_of,
    finding_words=finding_words,
    FINDINGS=FINDINGS,
    ORDERS=_ORDERS,
    CAUSES=list(ReviewCause),
)
templates.filters.update(
    day=_day,
    advised=lambda notice: notice.worded(ADVICE),
    advice=lambda remedy: ADVICE.get(remedy, ""),
    kind=lambda event: type(event).__name__,
)
