"""The pages for submitting, browsing and reviewing."""

from evgrade.web.access import page_router
from evgrade.web.pages import findings, jobs, review, template_helpers, watches
from evgrade.web.pages.grading import collections, downloads, items, preview, uploads

router = page_router()
for part in (
    *(template_helpers, uploads, preview, jobs, downloads),
    *(collections, items, findings, review, watches),
):
    router.include_router(part.router)
