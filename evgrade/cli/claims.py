"""The command `citations`: saying that a cited study does not bear on an item."""

import typer

from evgrade.cli.common import workspace
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import (
    By,
    ItemId,
    ItsCollection,
    Pmid,
    Seen,
    Why,
    pmid_of,
    say_how_to_undo,
)
from evgrade.domain.grading.results import Result

app = typer.Typer(help="Say that a cited study does not bear on one item, which is regraded.")


@app.command()
def exclude(
    item: ItemId,
    pmid: Pmid,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Leave a cited study out of this item's grade and claim check. Other items keep it."""
    _decide(item, pmid, collection, by, why, seen, exclude=True)


@app.command()
def restore(
    item: ItemId,
    pmid: Pmid,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Let an excluded study count again."""
    _decide(item, pmid, collection, by, why, seen, exclude=False)


def _decide(
    item: str,
    study: str,
    collection: str | None,
    by: str | None,
    why: str | None,
    seen: str | None,
    *,
    exclude: bool,
) -> None:
    from evgrade.services.review.citations import set_excluded
    from evgrade.services.review.decisions import named_or_logged_in

    pmid, who = pmid_of(study), named_or_logged_in(by)
    with workspace() as opened, progress_display() as progress:
        done = set_excluded(
            opened,
            item,
            pmid,
            exclude=exclude,
            collection=collection,
            by=who,
            why=why,
            seen=seen,
            progress=progress,
        )
    say(f"PMID {pmid} is {'excluded from' if exclude else 'restored to'} {item}.")
    for earlier in done.decision.replaced:
        say(f"It had been {earlier}.")
    if done.after:
        say(f"The model's grade was {_summary(done.before)}, and is now {_summary(done.after)}.")
    else:
        say(f"Job {done.job_id} regrades it once its records are fetched.")
    if done.before.human_grade:
        say(f"Its label {done.before.human_grade} stands until a person decides again.")
    say_how_to_undo(item, done.decision.decision_id, collection, by)


def _summary(result: Result) -> str:
    from evgrade.reports.wording.claims import SUPPORT_WORDS

    grade = result.model_grade or "ungradable"
    return f"{grade} ({SUPPORT_WORDS[result.support]})" if result.support else grade
