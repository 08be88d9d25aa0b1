"""Signs that a document was misread, for a person to check against its pages."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evgrade.inputs.manuscripts.bibliography import ReferenceList
from evgrade.inputs.manuscripts.document import UNREADABLE
from evgrade.inputs.manuscripts.recommendations import ABBREVIATIONS, Recommendation
from evgrade.inputs.manuscripts.wrapping import runs_on
from evgrade.inputs.problems import Problems, quoted

_FOOTNOTE = re.compile(r"Class of recommendation\.|Level of evidence\.|\bContinued\b")
_YEAR_VOLUME_PAGE = re.compile(r"\b(?:19|20)[0-9]{2};\s?[0-9]+(?:\([^()]{1,12}\))?:\s?\w")
_NOTICE = re.compile(r"errat|correct|comment|retract|publish|reprint|discussion", re.IGNORECASE)
_LONGEST_WORDING = 1_500


def on_page(page: int | None) -> str:
    """Name a page at the start of a message, if the document has pages."""
    return f"on page {page}, " if page else ""


def check_list(listed: ReferenceList, problems: Problems) -> None:
    """Warn of a reference list whose numbers jump or go back, or that has two references as one."""
    for before, one in pairwise(listed.references):
        if one.number - before.number not in (0, 1):
            problems.warn(
                "jumps in the reference list's numbers",
                None,
                f"{on_page(listed.pages.get(one.number))}reference {one.number} follows "
                f"{before.number}. Check the references around it: some may be missing or spliced.",
            )
    for one in listed.references:
        if len(_YEAR_VOLUME_PAGE.findall(one.text)) > 1 and not _NOTICE.search(one.text):
            problems.warn(
                "references that may be two",
                None,
                f"{on_page(listed.pages.get(one.number))}reference {one.number} has two years with "
                "volumes and pages. It may be two references run together.",
            )


def check_row(row: Recommendation, line: int, problems: Problems) -> None:
    """Warn of a row that holds what is not its own, or a symbol that could not be read."""
    page = on_page(row.page)
    if stray := ABBREVIATIONS.search(row.wording) or _FOOTNOTE.search(row.wording):
        problems.warn(
            "rows that may hold a legend",
            line,
            f"{page}the wording holds {quoted(stray[0])}, which may be the table's legend.",
        )
    elif len(row.wording) > _LONGEST_WORDING:
        problems.warn(
            "very long rows", line, f"{page}the wording is very long, and may hold other text."
        )
    if row.page and (re.match("[a-z]{2,} ", row.wording) or runs_on(row.wording.rstrip(":;,"), "")):
        problems.warn(
            "rows that may be cut",
            line,
            f"{page}{quoted(row.wording)} starts or ends in the middle of a sentence.",
        )
    if row.is_unsure:
        problems.warn(
            "rows that follow other text",
            line,
            f"{page}a table goes on after other text. Check that the row starts with "
            f"{quoted(row.wording)}.",
        )
    if (at := row.wording.find(UNREADABLE)) >= 0:
        problems.warn(
            "rows with an unreadable symbol",
            line,
            f"{page}a symbol in {quoted(row.wording[max(at - 20, 0) : at + 20])} cannot be read.",
        )
    for doubtful in filter(None, (one.doubtful for one in row.marks)):
        problems.warn(
            "decimals read as reference numbers",
            line,
            f"{page}the end of {quoted(doubtful)} is read as a reference number.",
        )
    if row.odd_rating:
        problems.warn("rows with another grade", line, page + row.odd_rating)


def check_citations(
    rows: Sequence[Recommendation], listed: ReferenceList, problems: Problems
) -> None:
    """Warn if rows cite numbers past the end of their reference list."""
    last = max(one.number for one in listed.references)
    cited = [(number, row.page) for row in rows for one in row.marks for number in one.numbers]
    highest, page = max(cited, key=lambda pair: pair[0], default=(0, None))
    if highest > last:
        ends = f" on page {listed.pages[last]}" if last in listed.pages else ""
        problems.note(
            f"{on_page(page)}a row cites reference {highest}, but the list ends at {last}{ends}. "
            "The list may be cut short, or the number misread."
        )
