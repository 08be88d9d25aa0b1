"""The pages for submitting, browsing and reviewing."""

from evgrade.web.access import page_router
from evgrade.web.pages import (
    collections,
    downloads,
    items,
    jobs,
    news,
    presenting,
    previewing,
    reviewing,
    studies,
    submitting,
)

router = page_router()
for part in (
    *(presenting, submitting, previewing, jobs, downloads),
    *(collections, items, studies, reviewing, news),
):
    router.include_router(part.router)
