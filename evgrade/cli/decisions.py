"""The arguments and options of the commands with which a person decides."""

from typing import Annotated

from evgrade.cli.common import text_argument, text_option

ItemId = Annotated[str, text_argument(metavar="ID", help="An item's id.")]
Pmid = Annotated[str, text_argument(metavar="PMID", help="A study's PMID or PubMed link.")]
ItsCollection = Annotated[
    str | None, text_option("--collection", help="The item's collection, if its id is in several.")
]
By = Annotated[str | None, text_option("--by", help="Who you are. By default your login name.")]
Why = Annotated[str | None, text_option("--why", help="Your reason, which is kept with it.")]
