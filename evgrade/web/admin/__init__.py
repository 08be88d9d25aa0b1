"""The administrators' pages."""

from evgrade.web.access import page_router
from evgrade.web.admin import collections, models, people, service

router = page_router()
for _part in (people, models, service, collections):
    router.include_router(_part.router)
