"""The web app's pages, by feature."""

from evgrade.web.access import page_router
from evgrade.web.pages import (
    awaiting,
    claims,
    deferred_requests,
    findings,
    jobs,
    models,
    operations,
    ratings,
    reader,
    review,
    template_helpers,
    watches,
)
from evgrade.web.pages.accounts import login, people, profile
from evgrade.web.pages.grading import changes, collections, downloads, items, preview, uploads

router = page_router()
for part in (
    *(login, profile, people, models, reader, operations),
    *(template_helpers, uploads, preview, jobs, changes, downloads, deferred_requests),
    *(collections, items, claims, ratings, findings, review, awaiting, watches),
):
    router.include_router(part.router)
