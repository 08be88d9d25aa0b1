"""Plain text as a document: Markdown, what Word saves or pastes, and what is copied from a PDF."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, product

from evgrade.inputs.manuscripts.bibliography import is_heading
from evgrade.inputs.manuscripts.document import (
    Cell,
    Document,
    Grid,
    Paragraph,
    strip_markup,
    superscript,
)
from evgrade.inputs.manuscripts.guideline_text import guideline_tables
from evgrade.inputs.manuscripts.headers import CAPTION, Columns, columns_of, grade_in, is_rating
from evgrade.inputs.manuscripts.pagination import split_pages
from evgrade.inputs.manuscripts.recommendations import LEGEND
from evgrade.inputs.manuscripts.unstructured_tables import unstructured_rows
from evgrade.inputs.manuscripts.wrapping import Vocabulary, ends_sentence, heads
from evgrade.inputs.references.patterns import looks_like_reference
from evgrade.inputs.references.typed import Line, number_of

Rows = list[list[str]]

_SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻˒"
_PLAIN_DIGITS = str.maketrans(_SUPERSCRIPT_DIGITS, "0123456789-,")
_SUPERSCRIPT = re.compile(
    rf"<sup>([^<]{{0,600}})</sup>|\^([0-9][0-9,–-]{{0,600}})\^?|\^\{{([^{{}}]{{1,600}})\}}"
    rf"|([{_SUPERSCRIPT_DIGITS}]++(?>(?:[,·–-][{_SUPERSCRIPT_DIGITS}]++)*))(?!⁺)"
)
_RULE = re.compile(r"[\s|:+=_─-]*")
_LINE_NUMBERS = (
    re.compile(r"^ {0,8}[0-9]{1,5}(?:[ \t]+|$)"),
    re.compile(r"(?:^|[ \t])[0-9]{1,5}$"),
)
_CHUNK = re.compile(r"\S+(?: \S+)*")
# In narrow columns, one space may be all that parts a name or a grade from its neighbour.
_NAME = re.compile(r"\S+(?: (?!Comments|References|Evidence\b)\S+)*")
_LAST_GRADE = re.compile(r"(?<= )[ABC]$")
_TAKES_A_LETTER = re.compile(
    r"\b(?:vitamins?|hepatitis|influenza|group|type|class|stage|grade|protein|factor|and|or) $",
    re.I,
)
_GRADE_IN_BRACKETS = re.compile(r"SOR|LO?E|COR|(?i:strength|recommendation|evidence|level|grade)")
_MAX_DRIFT = 8  # characters by which a grade may stand left of its column
_WORDS_OF_A_HEADER = re.compile(
    r"recommendation|statement|point|guidance|advice|\bclass\W.*level", re.IGNORECASE
)


def text_document(texts: Iterable[str]) -> Document:
    """Read lines of text as a document, finding its tables of recommendations."""
    lines = ["" if text.startswith("```") else strip_markup(text).rstrip() for text in texts]
    lines, pages = split_pages(lines)
    lines = _without_line_numbers(lines)
    vocabulary = Vocabulary(lines.copy())
    grids, at = [], 0
    while at < len(lines):
        may_be_header = _WORDS_OF_A_HEADER.search(lines[at][:400])
        rows, end = _table_at(lines, at, vocabulary) if may_be_header else ([], at)
        if len(rows) > 1:
            grids.append(Grid([[Cell(text, page=pages[at]) for text in row] for row in rows], at))
            lines[at:end] = [""] * (end - at)
        at = max(end, at + 1)
    for grid, taken in list(guideline_tables(lines, pages, vocabulary)):
        grids.append(grid)
        for at in taken:
            lines[at] = ""
    for cells in (cells for grid in grids for cells in grid.rows):
        cells[:] = [cell._replace(text=_with_superscripts(cell.text)) for cell in cells]
    return Document(
        [Line(_without_quotes(text), page=page) for text, page in zip(lines, pages, strict=True)],
        sorted(grids, key=lambda grid: grid.place),
        prose=list(_paragraphs(lines, pages, vocabulary)),
    )


def _paragraphs(
    lines: Sequence[str], pages: Sequence[int | None], vocabulary: Vocabulary
) -> Iterator[Paragraph]:
    """Join lines into paragraphs, which end at an empty line or a heading."""
    start = 0
    for at, (line, following) in enumerate(pairwise([*map(str.strip, lines), ""]), 1):
        is_heading = line.startswith("#") or (
            at == start + 1
            and following
            and 0 < len(line) < 0.8 * len(following)
            and heads(line, following)
        )
        is_item = re.match(r"(?:[•*-]|[0-9]{1,4}\.) [A-Z]", following) and ends_sentence(line)
        if not line or not following or is_heading or is_item or line.endswith("?"):
            texts = lines[start:at]
            # Only a paragraph that may have a grade is worth mending.
            text = vocabulary.join(texts) if any(map(_GRADE_IN_BRACKETS.search, texts)) else line
            if text:
                yield Paragraph(_with_superscripts(text), start, pages[start])
            start = at


def _without_line_numbers(lines: list[str]) -> list[str]:
    """Remove a submission's line numbers. Unlike a list's numbers, these count its heading."""
    for pattern in _LINE_NUMBERS:
        numbered = {at: found for at, text in enumerate(lines) if (found := pattern.search(text))}
        numbers = [int(found[0]) for found in numbered.values()]
        if sum(b == a + 1 for a, b in pairwise(numbers)) < sum(map(bool, lines)) / 2:
            continue
        bare, last = list(lines), -1
        for (at, found), after in zip(numbered.items(), [*numbers[1:], -1], strict=True):
            number = int(found[0])
            if number in (last + 1, after - 1):  # a table's lines are often left out
                bare[at], last = lines[at][: found.start()] + lines[at][found.end() :], number
        if any(is_heading(bare[at]) for at in numbered):
            return bare
    return lines


def _table_at(lines: list[str], at: int, vocabulary: Vocabulary) -> tuple[Rows, int]:
    """Read the table whose header is on this line: its rows, and the index of the next line."""
    if len(lines[at]) > 400:
        return [], at
    for separator in "|\t,;":
        split = _splitter(separator)
        if columns := columns_of(split(lines[at])):
            if separator in ",;" and not columns.rated:
                continue
            return _delimited_rows(lines, at, split, columns)
    extents = ((at, at + 1), (at - 1, at + 1), (at, at + 2))
    for name, (start, stop) in product((_CHUNK, _NAME), extents):
        places = _column_places(lines[max(start, 0) : stop], name)
        columns = columns_of([name for _, _, name in places])
        if columns and columns.grade is not None and len(_CHUNK.findall(lines[at])) > 1:
            end = _end(lines, stop)
            rows = _aligned_rows(lines[stop:end], places, columns, vocabulary)
            if sum(bool(grade_in(row[columns.grade])) for row in rows) > len(rows) / 2:
                return [columns.names, *rows], end
    return unstructured_rows(lines, at, lambda start: _end(lines, start), vocabulary)


def _splitter(separator: str) -> Callable[[str], list[str]]:
    """Make the function that splits a line into cells at this separator."""

    def split(text: str) -> list[str]:
        if separator == "|":
            text = text.strip().removeprefix("|").removesuffix("|")
            return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", text)]
        if separator == "\t":
            return [_without_quotes(cell.strip()) for cell in text.split("\t")]
        return next(csv.reader([text[:100_000]], delimiter=separator, skipinitialspace=True), [])

    return split


def _ends_table(text: str) -> bool:
    """Whether a line is a heading, a caption, a legend or the start of the references."""
    number, rest = number_of(Line(text))
    starts_list = number == 1 and looks_like_reference(rest) and not re.search(r"[|\t]", rest)
    return is_heading(text) or starts_list or bool(LEGEND.match(text) or CAPTION.match(text))


def _end(lines: list[str], start: int) -> int:
    """Return the index of the first line from `start` that ends a table."""
    return next((at for at in range(start, len(lines)) if _ends_table(lines[at])), len(lines))


def _delimited_rows(
    lines: list[str], start: int, split: Callable[[str], list[str]], columns: Columns
) -> tuple[Rows, int]:
    """Read a table whose cells have separators: its rows, and the index of the next line."""
    rows, end, apart = [columns.names], start + 1, False
    for at in range(start + 1, len(lines)):
        if _RULE.fullmatch(lines[at]):
            apart = apart or not lines[at].strip()
            continue
        cells = split(lines[at])
        is_graded = any(is_rating(cell) for at, cell in enumerate(cells) if at in columns.rated)
        if not is_graded and (apart or _ends_table(lines[at])):
            following = (text for text in lines[at + 1 : at + 4] if text.strip())
            if (
                len(cells) > 1
                or _ends_table(lines[at])
                or not any(map(is_rating, split(next(following, ""))))
            ):
                break
        rows.append(cells)
        end, apart = at + 1, False
    return rows, end


def _column_places(lines: Sequence[str], pattern: re.Pattern[str]) -> list[tuple[int, int, str]]:
    """Find where each column's name starts and ends, in a header aligned with spaces."""
    places: list[tuple[int, int, str]] = []
    for text in lines:
        for chunk in pattern.finditer(text[:400]):
            start, end, name = chunk.start(), chunk.end(), chunk[0]
            for above in [one for one in places if one[0] < end and start < one[1]]:
                places.remove(above)
                start, end, name = min(start, above[0]), max(end, above[1]), f"{above[2]} {name}"
            places.append((start, end, name))
    return sorted(places)


def _aligned_rows(
    lines: Sequence[str],
    places: list[tuple[int, int, str]],
    columns: Columns,
    vocabulary: Vocabulary,
) -> Rows:
    """Read the rows of a table aligned with spaces. A row starts on the line of its grade."""
    rows: list[list[list[str]]] = []
    apart, grade = True, columns.grade or 0
    for text in lines:
        if _RULE.fullmatch(text):
            apart = True
            continue
        cells: list[list[str]] = [[] for _ in places]
        for chunk in _CHUNK.finditer(text):
            nearest = (at for at, place in enumerate(places) if place[0] <= chunk.start() + 3)
            cells[max(nearest, default=0)].append(chunk[0])
        if grade and cells[grade - 1] and not cells[grade]:
            last = cells[grade - 1][-1]
            found = _LAST_GRADE.search(last)
            is_near = text.rfind(last) + len(last) > places[grade][0] - _MAX_DRIFT
            if found and is_near and not _TAKES_A_LETTER.search(last[-20:-1]):
                cells[grade - 1][-1], cells[grade] = last[:-2], [found[0]]
        has_grade = bool(cells[grade])
        if apart or (has_grade and rows[-1][grade]):
            rows.append([[] for _ in places])
        for cell, chunks in zip(rows[-1], cells, strict=True):
            cell += chunks
        apart = False
    return [[vocabulary.join(cell) for cell in row] for row in rows if row[grade]]


def _with_superscripts(text: str) -> str:
    """Mark what Markdown, HTML or Unicode raises in a cell, and drop other markup."""
    text = re.sub(r"\*\*|<br ?/?>", lambda found: "" if found[0] == "**" else " ", text)
    text = re.sub(r"\\([\[\]])|\[\^(?=[0-9])", lambda found: found[1] or "[", text)
    return _SUPERSCRIPT.sub(
        lambda found: superscript(
            found[found.lastindex or 0].translate(_PLAIN_DIGITS).replace("·", ",")
        ),
        text,
    )


def _without_quotes(text: str) -> str:
    """Remove the quotes that a spreadsheet puts around a cell with a comma."""
    found = re.fullmatch(r'"((?>(?:[^"]|"")*))"[,;]*', text)
    return found[1].replace('""', '"') if found else text
