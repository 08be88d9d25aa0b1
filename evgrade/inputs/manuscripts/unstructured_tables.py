"""A table that has lost its columns, as when it is copied from a PDF: only its grades stand out."""

import re
from collections.abc import Callable
from itertools import pairwise

from evgrade.inputs.manuscripts.headers import columns_of
from evgrade.inputs.manuscripts.wrapping import Vocabulary, runs_on

_HEADER = re.compile(
    r"\s*((?:key )?(?:clinical )?recommendations?)\W{1,4}"
    r"(evidence\s?rating|strength\sof\srecommendation|sort?(?:\s(?:grade|rating))?|grade|label|rating)\W{0,3}"
    r"((?:\s*(?:references?|comments?)\W{0,2}){0,2})",
    re.IGNORECASE,
)
# Not the letter of "vitamin C" or "hepatitis B", nor a sentence that starts with "A".
_GRADE = re.compile(
    r"(?:^|(?<=[.0-9\])⁰¹²³⁴-⁹^*†])[ \t]+)([ABC])[*†]?(?=[ \t]*$|[ \t]+(?:[A-Z0-9(—–-]))",
    re.MULTILINE,
)
_NUMBERS = re.compile(r"\s*((?:[0-9]{1,3}(?>(?:[,–-]\s*[0-9]{1,3})*)(?![\w-])|[—–-](?!\S))?)")
_MAX_HEADER_LINES = 8
_MAX_LINES = 12  # of the last row's comment, which nothing else may end


def unstructured_rows(
    lines: list[str], at: int, end_after: Callable[[int], int], vocabulary: Vocabulary
) -> tuple[list[list[str]], int]:
    """Read the table that starts on this line: its rows, and the index of the next line."""
    for start in range(at + _MAX_HEADER_LINES, at, -1):
        if header := _HEADER.fullmatch(
            " ".join(" ".join(line[:200] for line in lines[at:start]).split())
        ):
            break
    else:
        return [], at
    names = [header[1], header[2], *re.findall("[A-Za-z]+", header[3])]
    columns = columns_of(names)
    end = end_after(min(start, len(lines)))
    text = "\n".join(line.strip() for line in lines[start:end])
    grades = list(_GRADE.finditer(text))
    if columns is None or not grades:
        return [], max(at, end)
    rows, wording = [names], text[: grades[0].start()].split("\n")
    for grade, following in pairwise([*grades, None]):
        assert grade is not None
        rest = text[grade.end() : following.start() if following else len(text)]
        row = [vocabulary.join(wording), grade[1]]
        numbers = ""
        if columns.references == 2 and (found := _NUMBERS.match(rest)):
            numbers, rest = found[1], rest[found.end() :]
        comment, wording = _split_comment(
            rest.split("\n"),
            has_comment=len(names) > 2 + (columns.references is not None),
            is_last=not following,
        )
        said = vocabulary.join(comment)
        if columns.references == 3 and (
            found := re.search(r"(?:^| )([0-9][0-9,– -]{0,200})$", said)
        ):
            numbers, said = found[1], said[: found.start()]
        rows.append(
            row + [numbers if at == columns.references else said for at in range(2, len(names))]
        )
    return rows, end - len(wording)


def _split_comment(
    lines: list[str], *, has_comment: bool, is_last: bool
) -> tuple[list[str], list[str]]:
    """Split the lines after a grade into its row's comment and the next row's wording."""
    if not has_comment:
        return [], lines[1:] if is_last else lines
    filled = [at for at, line in enumerate(lines) if line.strip()]
    steps = list(pairwise(filled))
    after_gaps = [at for before, at in steps if at > before + 1]
    if is_last:
        ended = (at for before, at in steps if lines[before].endswith("."))
        cut = min([*after_gaps, next(ended, _MAX_LINES), len(lines)])
        return lines[:cut], lines[cut:]
    starts = [
        at
        for before, at in steps
        if re.match(r"[A-Z](?![A-Z]+s?\W*$)", lines[at]) and not runs_on(lines[before], lines[at])
    ]
    cut = after_gaps[-1] if after_gaps else starts[0] if starts else min(len(lines) - 1, 1)
    return lines[:cut], lines[cut:]
