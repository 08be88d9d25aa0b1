"""The web app's pages, by feature."""

from evgrade.web.access import page_router
from evgrade.web.pages import (
    claims,
    findings,
    jobs,
    models,
    operations,
    ratings,
    review,
    template_helpers,
    watches,
)
from evgrade.web.pages.accounts import login, people, profile
from evgrade.web.pages.grading import collections, downloads, items, preview, uploads

router = page_router()
for part in (
    *(login, profile, people, models, operations),
    *(template_helpers, uploads, preview, jobs, downloads),
    *(collections, items, claims, ratings, findings, review, watches),
):
    router.include_router(part.router)
