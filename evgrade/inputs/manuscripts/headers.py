"""What the names of a manuscript's columns mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evgrade.inputs.columns import plain_name
from evgrade.inputs.manuscripts.document import SUPERSCRIPT, unmarked

# Names as `plain_name` spells them. A table with two kinds of grade means the earlier.
_GRADES = (
    re.compile(
        r"(?:claimed|sort?)(?:evidence)?(?:grade|rating|level|label)?|(?:strength|grade)of(?:the)?recommendations?(?:sort?|grade)?|recommendation(?:grade|strength)"
    ),
    re.compile(
        r"(?:evidence)?(?:grade|strength|label)(?:sort)?|(?:strength|grade)of(?:the)?evidence"
    ),
    re.compile(r"(?:evidence)?rating(?:sort|abc)?"),
)
_WORDING = re.compile(
    r"(?:(?:key|clinical|practice|summary(?:of)?|graded|guideline|consensus|evidencebased|main"
    r"|draft|final|treatment|management|sort){0,3}(?:recommendation|statement)s?(?:for\w{1,60}|text|wording)?"
    r"|(?:key|practice)points?)"
)
_REFERENCES = re.compile(
    r"(?:key|supporting)?(?:ref(?:erence)?s?|citations?|sources?)(?:numbers?|nos?)?|pmids?|pubmedids?|dois?"
)
_QUESTION = re.compile(r"(?:clinical|key)?questions?")


class Columns(NamedTuple):
    names: list[str]
    wording: int
    grade: int | None
    references: int | None
    question: int | None


def column_name(text: str) -> str:
    """Without the mark of a footnote."""
    return " ".join(unmarked(SUPERSCRIPT.sub("", text[:300])).split()).strip("*†‡_ ")


def columns_of(header: Sequence[str]) -> Columns | None:
    """None unless it names a recommendation, and something else."""
    names = [column_name(text) for text in header]
    plain = [plain_name(re.sub(r"\([^()]*\)", "", name)) for name in names]

    def find(*patterns: re.Pattern[str]) -> int | None:
        found = (at for one in patterns for at, name in enumerate(plain) if one.fullmatch(name))
        return next(found, None)

    wording = find(_WORDING)
    if wording is None or len(set(filter(None, names))) < 2:
        return None
    return Columns(names, wording, find(*_GRADES), find(_REFERENCES), find(_QUESTION))
