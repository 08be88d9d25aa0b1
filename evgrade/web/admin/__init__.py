"""The administrators' pages."""

from evgrade.web.access import page_router
from evgrade.web.admin import collections, people, service
from evgrade.web.pages import models

router = page_router()
for _part in (people, models, service, collections):
    router.include_router(_part.router)
