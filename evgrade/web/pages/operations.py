"""Workers, the queue, the nightly runs and the mirror."""

from fastapi import Request, Response

from evgrade.services.operations.overview import overview
from evgrade.services.records import mirror
from evgrade.web.access import Admin, page_router
from evgrade.web.dependencies import Transaction, workspace_of
from evgrade.web.rendering import render

router = page_router(prefix="/admin")


@router.get("/service")
def service_page(request: Request, _: Admin, connection: Transaction) -> Response:
    settings = workspace_of(request).settings
    return render(
        request,
        "operations/service.html",
        service=overview(connection, settings),
        mirror=mirror.state(connection),
        nightly_time=f"{settings.nightly_time:%H:%M} ({settings.time_zone})",
    )
