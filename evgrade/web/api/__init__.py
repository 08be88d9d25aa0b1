"""The HTTP API. Its routes and fields are public: only add to them."""

from fastapi import APIRouter

from evgrade.web.api import description, items, jobs, studies, submitting, watching
from evgrade.web.errors import API_PREFIX

router = APIRouter(prefix=API_PREFIX)
for _part in (submitting, jobs, items, studies, watching, description):
    router.include_router(_part.router)
