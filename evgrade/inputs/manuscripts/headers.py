"""What the names of a manuscript's columns mean, and what a cell must be to hold a grade."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from evgrade.inputs.columns import plain_name
from evgrade.inputs.manuscripts.document import SUPERSCRIPT, strip_markup

# Names as `plain_name` spells them. A table with two kinds of grade means the earlier.
_GRADES = (
    re.compile(
        r"(?:claimed|sort?)(?:evidence)?(?:grade|rating|level|label|category)?(?:ofevidence)?"
        r"|(?:strength|grade)of(?:the)?recommendations?(?:sort?|grade|rating|taxonomy)?"
        r"|recommendation(?:grade|strength)"
    ),
    re.compile(
        r"(?:evidence)?(?:grade|strength|label)(?:sort)?|(?:strength|grade)of(?:the)?evidence"
    ),
    re.compile(r"(?:evidence)?rating(?:sort|ab?c|ofevidence)?"),
)
_WORDING = re.compile(
    r"(?:(?:key|clinical|practice|summary(?:of)?|graded|guideline|consensus|evidencebased|main"
    r"|draft|final|treatment|management|sort){0,3}(?:recommendation|statement)s?"
    r"(?:for\w{1,60}|text|wording|and(?:rationale|comments?|remarks?))?"
    r"|(?:key|practice)points?|(?:clinical)?(?:guidance|advice))"
)
_REFERENCES = re.compile(
    r"(?:key|supporting)?(?:ref(?:erence)?s?|citations?|sources?)(?:list|cited)?(?:numbers?|nos?)?"
    r"|bibliography|literature|pmids?|pubmedids?|dois?"
)
_STUDIES = re.compile(r"(?:key|supporting)?(?:evidence|studies|trials)")
_QUESTION = re.compile(r"(?:clinical|key)?questions?")
_GRADE = re.compile(
    r"(?:(?:grade|sort?|level)\W{0,3})?\W{0,2}([A-C])"
    r"(?:\W{0,4}(?:\([^()]*\))?|(?: ?[:–—]| -) (?!.*\b(?-i:[A-C])\b).+)",
    re.IGNORECASE,
)


class Columns(NamedTuple):
    """The names in a table's header, and the index of each column that is understood."""

    names: list[str]
    wording: int
    grade: int | None
    references: int | None
    question: int | None
    studies: int | None  # reference numbers, or a count or a description: only its cells can say


def column_name(text: str) -> str:
    """Return a header cell's text without the mark of a footnote."""
    return " ".join(strip_markup(SUPERSCRIPT.sub("", text[:300])).split()).strip("*†‡_ ")


def grade_in(text: str) -> str:
    """Read a cell as A, B or C, perhaps with an explanation. Anything else gives ""."""
    found = _GRADE.fullmatch(unicodedata.normalize("NFKC", column_name(text)))
    return found[1].upper() if found else ""


def columns_of(header: Sequence[str]) -> Columns | None:
    """Read a row as a header, if it names a column of recommendations and another."""
    names = [column_name(text) for text in header]
    plain = [plain_name(re.sub(r"\([^()]*\)", "", name)) for name in names]

    def find(*patterns: re.Pattern[str]) -> int | None:
        found = (at for one in patterns for at, name in enumerate(plain) if one.fullmatch(name))
        return next(found, None)

    wording = find(_WORDING)
    if wording is None or len(set(filter(None, names))) < 2:
        return None
    return Columns(
        names, wording, find(*_GRADES), find(_REFERENCES), find(_QUESTION), find(_STUDIES)
    )
