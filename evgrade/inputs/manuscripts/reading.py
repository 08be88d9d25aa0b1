"""A manuscript's recommendations as entries, each citing its references as they are written."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import ReferenceChoice, UncitedRow
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.citations import citation_to_cell, outside_source, try_citations
from evgrade.inputs.columns import evidence_header_score, names_identifiers
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format
from evgrade.inputs.formats.lines import is_citation_lines
from evgrade.inputs.manuscripts.bibliography import (
    Bibliography,
    ReferenceList,
    bare_letters,
    bibliography_of,
    is_heading,
    is_title,
    lists_under_headings,
    typed_lists,
)
from evgrade.inputs.manuscripts.citation_marks import CitationMarks, format_ranges
from evgrade.inputs.manuscripts.document import Document, too_many_citations
from evgrade.inputs.manuscripts.doubts import check_citations, check_list, check_row
from evgrade.inputs.manuscripts.ids import unused_id
from evgrade.inputs.manuscripts.pagination import mend_symbols
from evgrade.inputs.manuscripts.plain_text import text_document
from evgrade.inputs.manuscripts.prose import graded_sentences
from evgrade.inputs.manuscripts.recommendations import (
    Recommendation,
    RecommendationTable,
    recommendation_tables,
)
from evgrade.inputs.manuscripts.repeats import drop_repeats
from evgrade.inputs.manuscripts.scales import settle_scale
from evgrade.inputs.problems import Problems
from evgrade.inputs.references.identifiers import written_reference
from evgrade.inputs.references.typed import Line, number_of
from evgrade.inputs.tables.delimited import find_header

NUMBERS = "Reference numbers"  # the extra column that keeps a row's own
PAGE = "Page"  # and the page that it starts on, counting from the file's first
CHOSEN_BY = "References chosen by"  # and the person, if it cites none itself
_JATS = re.compile(
    r"(?>(?:<\?[^<>]*+>\s*+|<!--.*?-->\s*+)*)<(?:!DOCTYPE\s+)?"
    r"(?:article|pmc-articleset|book|book-part|book-part-wrapper)[\s>]",
    re.DOTALL,
)
_MAX_TITLES = 3  # lines around a list that do not make it a manuscript


def _is_word(content: Content) -> bool:
    if not content.starts_with(b"PK\x03\x04"):
        return False
    from evgrade.inputs.manuscripts.word.package import is_word

    return is_word(content.data)


def _word_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    from evgrade.inputs.manuscripts.word.body import word_document

    return _entries(word_document(content.data, content.problems.name), purpose, content)


def _pdf_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    from evgrade.inputs.manuscripts.pdf.pages import pdf_document

    document = pdf_document(content.data, content.problems.name)
    return _entries(document, purpose, content, may_be_a_list=True)


def _jats_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    from evgrade.inputs.manuscripts.jats import jats_document

    return _entries(jats_document(content.data, content.problems.name), purpose, content)


def _is_text(content: Content) -> bool:
    """Whether it has a typed reference list, and is not a table or lines of identifiers."""
    head = content.head
    if re.match("<(?!!-- ?page)", content.opening, re.IGNORECASE):
        return False
    if is_citation_lines(head) and not _heads_numbered_lines(head):
        return False
    header = find_header(head, evidence_header_score)
    if (
        header
        and names_identifiers(head[header.line - 1].split(header.separator))
        and header.line < 10
    ):
        return False
    is_table = bool(header and not is_heading(head[header.line - 1]))
    if content.size > limits.MANUSCRIPT_BYTES:
        return not is_table and bool(typed_lists(text_document(head).lines))
    if is_table and not any(map(is_heading, content.lines())):
        return False
    document = _text_document(content)
    if is_table:
        return bool(lists_under_headings(document.lines))
    if typed_lists(document.lines):
        return True
    return not header and bool(document.grids or any(graded_sentences(document.prose)))


def _heads_numbered_lines(head: list[str]) -> bool:
    """Whether lines of identifiers are a numbered list under a heading such as "References"."""
    headings = [text for text in head if is_heading(text)]
    if not headings or not any(number_of(Line(text))[0] == 1 for text in head):
        return False
    if not all(text.startswith("#") for text in headings):  # in a file of items, a comment
        return True
    document = text_document(head)
    return bool(document.grids or any(graded_sentences(document.prose)))


def _text_document(content: Content) -> Document:
    """Read a text file as a document, within the limits."""
    lines = list(islice(content.lines(mend_symbols), limits.MANUSCRIPT_LINES + 1))
    if content.size > limits.MANUSCRIPT_BYTES or len(lines) > limits.MANUSCRIPT_LINES:
        raise InputError(
            f"{content.problems.name} is over the limit for a manuscript or a typed list "
            f"({limits.MANUSCRIPT_BYTES // limits.MEGABYTE} MB, "
            f"{limits.MANUSCRIPT_LINES:,} lines). Split it."
        )
    return text_document(lines)


def _text_entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    return _entries(_text_document(content), purpose, content, may_be_a_list=True)


def _entries(
    document: Document, purpose: Purpose, content: Content, *, may_be_a_list: bool = False
) -> Iterator[Entry]:
    """Yield a document's recommendations or, if only they are wanted, its references."""
    problems, name = content.problems, content.problems.name
    if purpose.labels:
        raise InputError(
            f"{name} is a manuscript, whose grades are claims. Labels come from a table with ids."
        )
    if sum(map(len, document.field_citations)) > limits.MANUSCRIPT_CITATIONS:
        raise too_many_citations(name)
    bibliography = bibliography_of(document)
    references = [one for listed in bibliography.lists for one in listed.references]
    if len(references) > limits.REFERENCES:
        raise InputError(f"{name} is over the limit of {limits.REFERENCES:,} references. Split it.")
    for warning in document.warnings:
        problems.warn("doubtful readings", None, warning)
    for listed in bibliography.lists:
        check_list(listed, problems)
    if purpose.each or (may_be_a_list and _is_only_a_list(document, bibliography)):
        if not references:
            raise InputError(
                f"{name} has no reference list. Put one under the heading 'References'."
            )
        problems.unit = "reference"
        return (
            Entry(one.number, None, cell, written={cell: one})
            for one in references
            for cell in [outside_source(one.text)]
        )
    problems.unit = "row"
    return _row_entries(document, bibliography, content, purpose)


def _is_only_a_list(document: Document, bibliography: Bibliography) -> bool:
    """Whether a document is a reference list, with no more than titles around it."""
    lists = bibliography.lists
    if document.grids or not lists or any(a.end != b.start for a, b in pairwise(lists)):
        return False
    if any(graded_sentences(document.prose)):
        return False
    start, end = lists[0].start, lists[-1].end
    outside = [line for line in document.lines[:start] + document.lines[end:] if line.text.strip()]
    return len(outside) <= _MAX_TITLES and all(is_title(line.text) for line in outside)


def _tables(
    document: Document, bibliography: Bibliography, problems: Problems
) -> list[RecommendationTable]:
    """Return a document's tables of recommendations and its graded sentences, without repeats."""
    try:
        tables = recommendation_tables(document)
    except InputError as error:
        raise InputError(f"{problems.name}: {error}") from error
    count = sum(len(table.rows) for table in tables)
    # Beside its tables, a guideline's text mentions their classes and levels in passing.
    has_levels = any(row.level for table in tables for row in table.rows)
    for table in graded_sentences(document.prose):
        table.rows[:] = [row for row in table.rows if row.grade or not has_levels]
        tables.append(table)
        if (count := count + len(table.rows)) > limits.MANUSCRIPT_ROWS:
            raise InputError(
                f"{problems.name} is over the limit of {limits.MANUSCRIPT_ROWS:,} recommendations."
            )
    if not count:
        raise InputError(
            f"{problems.name} has no table of recommendations: one with a column such as "
            "'Recommendation', and 'Evidence rating', 'Level' or 'References' beside it. "
            "Nor has it a graded sentence, such as '... (SOR: B).'",
            remedy=Remedy.USE_REFERENCES_ALONE,
        )
    if len(tables) > 1 and (repeats := drop_repeats(tables, bibliography)):
        problems.note(f"{_rows_that(repeats, 'repeat')} another, and each is read once.")
    return sorted((table for table in tables if table.rows), key=lambda table: table.place)


def _rows_that(count: int, verb: str) -> str:
    """Write "1 row cites" or "2 rows cite"."""
    return f"1 row {verb}s" if count == 1 else f"{count:,} rows {verb}"


def _row_entries(
    document: Document,
    bibliography: Bibliography,
    content: Content,
    purpose: Purpose,
) -> Iterator[Entry]:
    """Yield an entry for each of a document's recommendations."""
    problems = content.problems
    ids: set[str] = set()
    count = uncited = 0
    resolvers: dict[int, _CitationResolver] = {}  # one for each reference list
    tables = _tables(document, bibliography, problems)
    content.scale = settle_scale(tables, document, bibliography, purpose.scale, problems)
    wordings = {row.wording for table in tables for row in table.rows if not row.cites}
    choices = purpose.choices(wordings) if purpose.choices and wordings else {}
    for table in tables:
        listed = bibliography.list_for(table.place)
        if id(listed) not in resolvers:
            resolvers[id(listed)] = _CitationResolver(listed, bibliography, problems)
        resolver = resolvers[id(listed)]
        for row in table.rows:
            line = len(ids) + 1
            item_id = unused_id(row.wording, ids)
            ids.add(item_id)
            if listed and not row.cites:
                content.uncited[item_id] = resolver.apply(choices.get(row.wording), row, line)
            cited = resolver.cited_by(row)
            if (count := count + len(cited)) > limits.MANUSCRIPT_CITATIONS:
                raise too_many_citations(problems.name)
            uncited += not cited
            check_row(row, line, problems)
            numbers = format_ranges([one.number for one in cited.values() if one and one.number])
            place = {NUMBERS: numbers, PAGE: str(row.page or "")}
            yield Entry(
                line,
                item_id,
                "; ".join(cited),
                row.grade,
                row.question,
                row.wording,
                row.extra | {name: value for name, value in place.items() if value},
                written={cell: one for cell, one in cited.items() if one},
                claimed_rating=row.level,
            )
    for resolver in resolvers.values():
        if resolver.listed:
            check_citations(resolver.rows, resolver.listed, problems)
    if uncited:
        problems.note(f"{_rows_that(uncited, 'cite')} nothing, and so cannot be checked.")


class _CitationResolver:
    """Finds the references that a row cites in one reference list."""

    def __init__(
        self, listed: ReferenceList | None, bibliography: Bibliography, problems: Problems
    ) -> None:
        self.listed = listed
        self.rows: list[Recommendation] = []  # those that were asked about
        self._references = listed.references if listed else []
        self._bibliography, self._problems = bibliography, problems
        self._numbered: dict[int, list[WrittenReference]] = {}
        for one in self._references:
            self._numbered.setdefault(one.number, []).append(one)

    def apply(self, choice: ReferenceChoice | None, row: Recommendation, line: int) -> UncitedRow:
        """Make a row cite what a person chose for it, if the list still has all of that."""
        numbers = [
            self._by_text.get(bare_letters(text), 0)
            for text in (choice.references if choice else ())
        ]
        if choice and not all(numbers):
            numbers = []
            self._problems.warn(
                "choices that no longer apply",
                line,
                f"the references that {choice.by} chose for it are no longer all in the list.",
            )
        if choice and numbers:
            row.marks.append(CitationMarks("", tuple(numbers)))
            row.extra[CHOSEN_BY] = choice.by
        return UncitedRow(row.wording, self._references, choice, numbers)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        """Each reference's number, by its letters and digits."""
        return {bare_letters(one.text): one.number for one in self._references}

    def cited_by(self, row: Recommendation) -> dict[str, WrittenReference | None]:
        """Return each of a row's citations as a cell, with any reference to match."""
        self.rows.append(row)
        found: list[WrittenReference] = []
        others: list[str] = []
        for number in dict.fromkeys(number for one in row.marks for number in one.numbers):
            if not self._bibliography.lists:
                raise InputError(
                    f"{self._problems.name} cites references by number, but has no reference list. "
                    "Put one under the heading 'References'."
                )
            found += self._numbered.get(number, ())
            if number not in self._numbered:
                others.append(outside_source(f"Reference {number}, which is not in the list"))
        for key in dict.fromkeys(key for one in row.marks for key in one.field_keys):
            found += self._bibliography.field_citations[key]
        for author, year in dict.fromkeys(name for one in row.marks for name in one.names):
            named = self._named(author, year)
            found += named if len(named) == 1 else ()
            if len(named) != 1:
                which = "names several references" if named else "is not in the list"
                others.append(outside_source(f"{author} {year}, which {which}"))
        for text in row.identifiers:
            if citations := try_citations(text):
                others += map(citation_to_cell, citations)
            else:
                found.append(written_reference(0, text))
        return {outside_source(one.text): one for one in found} | dict.fromkeys(others)

    def _named(self, author: str, year: str) -> list[WrittenReference]:
        """Find the references with this first author and year."""
        start = re.compile(rf"(?:[A-Z]\.[ -]?)*{re.escape(author)}\b", re.IGNORECASE)
        return [one for one in self._references if year in one.text and start.match(one.text)]


WORD = Format("Word manuscript", _is_word, _word_entries, is_manuscript=True)
PDF = Format(
    "PDF", lambda content: content.sniffed.startswith("%PDF"), _pdf_entries, is_manuscript=True
)
JATS = Format(
    "JATS XML",
    lambda content: bool(_JATS.match(content.sniffed)),
    _jats_entries,
    is_manuscript=True,
)
TEXT = Format("manuscript or typed list", _is_text, _text_entries, is_manuscript=True)
