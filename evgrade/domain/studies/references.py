"""A reference as an author or a reference manager wrote it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class WrittenReference:
    """The identifiers are as the file gives them, unchecked.

    `title` and the rest are set only where the file holds them as fields of their own.
    """

    number: int  # as printed, or else its place in the list, from 1
    text: str  # on one line, without its number
    pmid: int | None = None
    doi: str | None = None  # lower case
    pmcid: str | None = None  # "PMC1234567"
    title: str | None = None
    authors: tuple[str, ...] = ()  # "Smith AB"
    year: int | None = None
    journal: str | None = None
    volume: str | None = None
    page: str | None = None  # the first page, or the article's number
    cited_as: str = ""  # the text of an item's citation of it, while it has no match
