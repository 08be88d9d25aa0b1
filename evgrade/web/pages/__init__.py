"""The pages for submitting, browsing and reviewing."""

from evgrade.web.access import page_router

router = page_router()
