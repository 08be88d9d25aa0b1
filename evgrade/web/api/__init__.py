"""The HTTP API. Its routes and fields are public: only add to them."""

from fastapi import APIRouter

from evgrade.web.api import claims, description, findings, jobs, ratings, reader, review, watches
from evgrade.web.api.grading import changes, items, submissions
from evgrade.web.errors import API_PREFIX

router = APIRouter(prefix=API_PREFIX)
for _part in (
    submissions,
    jobs,
    changes,
    items,
    review,
    claims,
    ratings,
    findings,
    watches,
    reader,
    description,
):
    router.include_router(_part.router)
