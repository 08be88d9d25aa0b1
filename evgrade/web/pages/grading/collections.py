"""Collections: the first page, how one is reviewed, and catching up with changed records."""

from fastapi import Request, Response

from evgrade.domain.browsing import ItemQuery
from evgrade.domain.review.causes import ReviewCause
from evgrade.services.grading import collection_counts, item_lists
from evgrade.services.grading.regrading import create_regrading_jobs
from evgrade.services.jobs import jobs
from evgrade.services.review import two_reviewers
from evgrade.web.access import Editor, Viewer, page_router
from evgrade.web.context import Space, Tx
from evgrade.web.pages.forms import Switch, Text
from evgrade.web.pages.template_helpers import address
from evgrade.web.rendering import redirect, render
from evgrade.wording import counted

router = page_router()

_PAGE_SIZE = 50


@router.get("/")
def first_page(request: Request, _: Viewer, connection: Tx, after: str = "") -> Response:
    mixes = collection_counts.list_mixes(connection, after, _PAGE_SIZE + 1)
    following = mixes[-2].name if len(mixes) > _PAGE_SIZE else None
    return render(
        request, "grading/collections.html", mixes=mixes[:_PAGE_SIZE], following=following
    )


@router.get("/collections/reviewers")
def reviewers_page(request: Request, _: Viewer, connection: Tx, collection: str) -> Response:
    disputed = ItemQuery(collection, cause=ReviewCause.REVIEWERS_DISAGREE)
    return render(
        request,
        "review/reviewers.html",
        mix=collection_counts.mix_of(connection, collection),
        two=two_reviewers.has_two_reviewers(connection, collection),
        agreements=two_reviewers.agreement(connection, collection),
        disputed=item_lists.list_items(connection, disputed),
    )


@router.post("/collections/reviewers")
def set_reviewers(_: Editor, connection: Tx, collection: Text, two: Switch = False) -> Response:
    released = two_reviewers.set_two_reviewers(connection, collection, two)
    done = "Each item now needs two independent decisions." if two else "One decision is enough."
    if released:
        done += f" Recorded {counted(released, 'decision')} that awaited a second."
    return redirect(address("/collections/reviewers", collection=collection), done)


@router.post("/collections/regrade")
def regrade_changed(_: Editor, workspace: Space, collection: Text = "") -> Response:
    job_ids = create_regrading_jobs(
        workspace, collection or None, only_changed=True, offline=True, foreground=False
    )
    if not job_ids:
        return redirect(address("/items", collection=collection), "No grade is behind its records.")
    jobs.announce(workspace)
    said = "Regrading the items whose records have changed. People's decisions stand."
    return redirect(f"/jobs/{job_ids[0]}" if len(job_ids) == 1 else "/jobs", said)
