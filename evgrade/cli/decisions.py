"""The arguments and options of the commands with which a person decides."""

import shlex
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from evgrade.cli.common import text_argument, text_option, transaction
from evgrade.cli.console import say
from evgrade.domain.errors import InputError

if TYPE_CHECKING:
    from evgrade.domain.watches import News, Suggestion

ItemId = Annotated[str, text_argument(metavar="ID", help="An item's id.")]
Pmid = Annotated[str, text_argument(metavar="PMID", help="A study's PMID, PubMed link or DOI.")]
ItsCollection = Annotated[
    str | None, text_option("--collection", help="The item's collection, if its id is in several.")
]
By = Annotated[str | None, text_option("--by", help="Who you are. By default your login name.")]
Why = Annotated[str | None, text_option("--why", help="Your reason, which is kept with it.")]
Seen = Annotated[
    str | None,
    text_option(
        "--seen",
        metavar="TOKEN",
        help="The listing's `seen`. Refuse if anything has changed since.",
    ),
]


def say_how_to_undo(
    item: str, decision_id: str | None, collection: str | None, by: str | None
) -> None:
    """Print the command that undoes a decision, with the collection and person that it named."""
    if decision_id:
        options = {"--decision": decision_id, "--collection": collection, "--by": by}
        given = [word for option in options.items() if option[1] for word in map(str, option)]
        say(f"To take it back: {shlex.join(['evgrade', 'undo', item, *given])}")


def warn_of_labels_set_aside(studies: Iterable["News | Suggestion"]) -> None:
    if any(study.label_set_aside for study in studies):
        say("Accepting a study sets aside a person's grade, which is for the present citations.")


def pmid_of(text: str) -> int:
    """Give the PMID of a study that is named by PMID, link or DOI."""
    from evgrade.inputs.citations import try_citations
    from evgrade.services.findings.appraised_records import pmids_of

    citations = try_citations(text) or ()
    if len(citations) != 1:
        raise InputError(f"{text[:80]!r} is not the PMID or DOI of one study.")
    with transaction() as connection:
        return pmids_of(connection, citations)[0]
