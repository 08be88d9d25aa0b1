"""The command `certainty`: judging GRADE's domains for an item."""

from typing import Annotated

import typer

from evgrade.cli.common import text_argument, workspace
from evgrade.cli.console import progress_display, say
from evgrade.cli.decisions import By, ItemId, ItsCollection, Seen, Why, say_how_to_undo

app = typer.Typer(help="Judge GRADE's domains for an item. Its certainty follows.")

DomainName = Annotated[
    str,
    text_argument(
        metavar="DOMAIN",
        help="risk_of_bias, inconsistency, indirectness, imprecision, publication_bias or "
        "rating_up.",
    ),
]
Judgement = Annotated[
    str,
    text_argument(
        metavar="JUDGEMENT",
        help="not_serious, serious or very_serious; for imprecision also extremely_serious; for "
        "rating_up none, one_level or two_levels.",
    ),
]


@app.command("set")
def set_(
    item: ItemId,
    domain: DomainName,
    judgement: Judgement,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Judge one domain, in place of what was read from the abstracts."""
    _decide(item, domain, judgement, collection, by, why, seen)


@app.command()
def withdraw(
    item: ItemId,
    domain: DomainName,
    collection: ItsCollection = None,
    by: By = None,
    why: Why = None,
    seen: Seen = None,
) -> None:
    """Withdraw the judgement of one domain."""
    _decide(item, domain, None, collection, by, why, seen)


def _decide(
    item: str,
    domain: str,
    judgement: str | None,
    collection: str | None,
    by: str | None,
    why: str | None,
    seen: str | None,
) -> None:
    from evgrade.reports.wording.ratings import value_text
    from evgrade.services.review.certainty import judge_domain
    from evgrade.services.review.decisions import named_or_logged_in

    who = named_or_logged_in(by)
    with workspace() as opened, progress_display() as progress:
        done = judge_domain(
            opened,
            item,
            domain,
            judgement,
            collection=collection,
            by=who,
            why=why,
            seen=seen,
            progress=progress,
        )
    for earlier in done.decision.replaced:
        say(f"It had been judged {earlier}.")
    if not done.after:
        say(f"Job {done.job_id} rates {item} again once its records are fetched.")
    elif done.before.rating and done.after.rating:
        before, after = value_text(done.before.rating), value_text(done.after.rating)
        say(f"The certainty of {item} was {before}, and is now {after}.")
    say_how_to_undo(item, done.decision.decision_id, collection, by)
