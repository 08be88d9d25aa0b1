"""What the names of a manuscript's columns mean, and which of them hold grades."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from evgrade.inputs.columns import plain_name
from evgrade.inputs.manuscripts.document import SUPERSCRIPT, strip_markup
from evgrade.inputs.ratings import CLASS_NAME, LEVEL_NAME, class_and_level, class_in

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
CAPTION = re.compile(
    r"#{1,6} |\W{0,3}(?:(?:recommendation )?e?table|figure|box) [0-9A-Z]{1,3}\b", re.IGNORECASE
)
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
    level: int | None = None  # of evidence, on another scale than SORT
    strength: int | None = None  # a class or a strength of recommendation
    rated: tuple[int, ...] = ()  # every column of grades, levels or classes

    @property
    def is_comparison(self) -> bool:
        """Whether it sets an earlier edition's rows beside this one's, with a class for each."""
        return sum(bool(CLASS_NAME.fullmatch(plain_name(name))) for name in self.names) > 1


def column_name(text: str) -> str:
    """Return a header cell's text without the mark of a footnote."""
    name = " ".join(strip_markup(SUPERSCRIPT.sub("", text[:300])).split()).strip("*†‡_ ")
    return re.sub(r"^(Class|Level) ?[a-fᵃᵇᶜᵈ]$", r"\1", name)


def grade_in(text: str) -> str:
    """Read a cell as A, B or C, perhaps with an explanation. Anything else gives ""."""
    found = _GRADE.fullmatch(unicodedata.normalize("NFKC", column_name(text)))
    return found[1].upper() if found else ""


def is_rating(text: str) -> bool:
    """Whether a cell is a grade, a class or a level, on any scale."""
    name = column_name(text)
    return bool(grade_in(name) or class_in(name) or class_and_level(name)[1])


@lru_cache(maxsize=1024)
def is_column_name(text: str) -> bool:
    """Whether a text names a column of recommendations or of their ratings."""
    name = _plain(column_name(text))
    return any(one.fullmatch(name) for one in (_WORDING, LEVEL_NAME, CLASS_NAME, *_GRADES))


def columns_of(header: Sequence[str]) -> Columns | None:
    """Read a row as a header, if it names recommendations and more, or a class and a level."""
    names = [column_name(text) for text in header]
    plain = list(map(_plain, names))

    def every(*patterns: re.Pattern[str]) -> list[int]:
        return [at for one in patterns for at, name in enumerate(plain) if one.fullmatch(name)]

    def find(*patterns: re.Pattern[str]) -> int | None:
        return next(iter(every(*patterns)), None)

    wording, level, strength = find(_WORDING), find(LEVEL_NAME), find(CLASS_NAME)
    rated = sorted(set(every(*_GRADES, LEVEL_NAME, CLASS_NAME)))
    if wording is None and len(rated) > 1 and strength is not None:  # a topic heads the wording
        known = {*rated, *every(_REFERENCES)}
        wording = next((at for at in range(len(names)) if at not in known), None)
    if wording is None or len(set(filter(None, names))) < 2:
        return None
    found = (find(*_GRADES), find(_REFERENCES), find(_QUESTION), find(_STUDIES))
    return Columns(names, wording, *found, level, strength, tuple(rated))


def with_scale(columns: Columns, values: Mapping[int, list[str]], legend: str) -> Columns:
    """Settle by its cells whether a column such as "Grade" holds SORT grades, levels or classes.

    `values` are the filled cells of each of the `rated` columns.
    """

    def share(at: int, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in values[at]) / max(len(values[at]), 1)

    def holds_other_scales_level(cell: str) -> bool:
        """Whether a cell holds another scale's level: "B-R", "1B" or "High", but no lone letter."""
        return len(level := class_and_level(cell)[1]) > 1 or level.isdigit()

    grade, level, strength = columns.grade, columns.level, columns.strength
    if level is not None and not share(level, lambda text: class_and_level(text)[1]):
        level = None
    # The column of grades comes last, so that it is known whether another holds levels.
    for at in sorted(set(columns.rated) - {level, strength}, key=lambda at: at == grade):
        name = plain_name(columns.names[at])
        if at == columns.level or re.search("^sor|sort|^claimed|taxonomy", name):
            continue
        is_sort = share(at, grade_in) > 0.5 and (
            name == "evidencerating" or re.search(r"\bSORT\b|patient.oriented", legend)
        )
        # SORT has levels 1 to 3 of its own, for single studies.
        beside_levels = level is not None and (
            share(level, lambda text: class_and_level(text)[1] not in "123")
            or re.search("Oxford|CEBM", f"{legend} {columns.names[level]}")
        )
        is_strength = share(at, lambda text: len(class_in(text)) > 3) > 0.5  # a word
        if level is None and not is_strength and share(at, holds_other_scales_level) >= 0.25:
            level = at
        elif not is_sort and (is_strength or beside_levels or at != grade):
            strength = at if strength is None and share(at, class_in) else strength
        else:
            continue
        grade = None if at == grade else grade
    return columns._replace(grade=grade, level=level, strength=strength)


def _plain(name: str) -> str:
    """Normalise a column's name, without any remark in brackets."""
    return plain_name(re.sub(r"\([^()]*\)", "", name))
