"""Text without a header: the line format (`id [grade] citation...`) and plain PMID lists."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from evgrade.inputs.citations import try_citations
from evgrade.inputs.columns import plain_name
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.formats.base import Content, Format, first_lines, refuse_other_texts
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.references.patterns import looks_like_reference
from evgrade.inputs.references.typed import Line, number_of

_ITEM = re.compile(
    r"""(?:"([^"]+)"|([^\s,;]+))[\s,;]*+(?:"?([A-Za-z?-])"?(?:[\s,;]++|$))?(.*)""", re.DOTALL
)
_DIGIT_OR_LINK = re.compile(r"[0-9/{]")
_COMMENT = re.compile(r"```|//|#(?![0-9])")
_LEADING_NUMBER = re.compile(r'"?([0-9.]+)"?(?:([,;])|\s)')
_SHORTEST_LIKELY_PMID = 7
_LONGEST_YEAR = 4


def headerless_entries(
    lines: Iterator[str], purpose: Purpose, problems: Problems
) -> Iterator[Entry]:
    """Read lines as items or as one list of references, as the first lines suggest."""
    head = first_lines(lines)
    sample = [text for _, text in _data_lines(head)]
    if purpose.references and any(
        not _is_citation_line(one) and looks_like_reference(one) for one in sample
    ):
        listed = _data_lines(chain(head, lines))
        return (Entry(line, None, _unnumbered(text)) for line, text in listed)
    references = sum(map(_is_reference, sample))
    items = sum(not _is_reference(text) and bool(re.search(r"[\s,;]", text)) for text in sample)
    read = _reference_entries if references >= items else _item_entries
    return read(_data_lines(chain(head, lines)), problems)


def is_citation_lines(head: list[str]) -> bool:
    """Whether most of these lines are citations, with or without an id and a grade."""
    sample = [text for _, text in _data_lines(head)]
    return sum(not _is_citation_line(text) for text in sample) <= len(sample) / 2


def _is_citation_line(text: str) -> bool:
    """Whether a line is citations, with or without an id and a grade."""
    return bool(try_citations(text) or ((found := _ITEM.match(text)) and try_citations(found[4])))


def _unnumbered(text: str) -> str:
    return number_of(Line(text))[1]


def _entries(content: Content, purpose: Purpose) -> Iterator[Entry]:
    refuse_other_texts(content)
    return headerless_entries(content.lines(), purpose, content.problems)


def _data_lines(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines that are neither blank nor comments."""
    for line, text in enumerate(lines, 1):
        text = text.strip().strip(",;")
        if text and not (text[0] in "`/#" and _COMMENT.match(text)):
            yield line, text


def _is_reference(text: str) -> bool:
    """Whether a line is citations alone. A number before a space is an id, whatever its size."""
    citations = try_citations(text)
    if citations is None:
        return False
    number = _LEADING_NUMBER.match(text)
    return not number or bool(number[2] and len(number[1]) >= _SHORTEST_LIKELY_PMID)


def _reference_entries(lines: Iterator[tuple[int, str]], problems: Problems) -> Iterator[Entry]:
    """Yield an entry without an id for each line of citations."""
    for line, text in lines:
        if _LEADING_NUMBER.match(text) and try_citations(text) and not _is_reference(text):
            problems.error(
                line,
                f"{quoted(text)} starts with an id, but other lines have none. "
                "Put one citation on each line, or start every line with an id.",
            )
        elif not _DIGIT_OR_LINK.search(text):
            problems.error(
                line, f"{quoted(text)} is not a citation. If it is a title, start it with #."
            )
        else:
            yield Entry(line, None, text)


def _item_entries(lines: Iterator[tuple[int, str]], problems: Problems) -> Iterator[Entry]:
    """Yield an entry for each `id [grade] citation...` line."""
    for line, text in lines:
        parts = _ITEM.match(text)
        if parts is None:
            problems.error(line, "the line does not start with an id.")
            continue
        in_quotes, bare, grade, cited = parts.groups("")
        item_id = in_quotes or bare
        if not grade:
            if cited and not _DIGIT_OR_LINK.search(cited):
                if plain_name(item_id) != "id" or "pmid" not in cited.lower():
                    problems.error(
                        line,
                        f"{quoted(cited)} is not a citation. If the line is a header, name the "
                        "columns 'id' and 'pmids'; if it is a title, start it with #.",
                    )
                continue
            if ("/" in item_id or ":" in item_id or not cited) and _is_reference(text):
                problems.error(
                    line,
                    f"{quoted(text)} has no id, unlike other lines. Start each line with an id.",
                )
                continue
            if len(item_id) >= _SHORTEST_LIKELY_PMID and item_id.isdigit():
                problems.warn(
                    "ids that look like PMIDs",
                    line,
                    f"{item_id} is read as the item's id, not as a PMID. "
                    "For a list of PMIDs, put one on each line.",
                )
            if len(cited) <= _LONGEST_YEAR and cited.isdigit():
                problems.warn(
                    "lines that look like titles",
                    line,
                    f"{quoted(text)} is read as an item that cites PMID {cited}. "
                    "If it is a title, start it with #.",
                )
        yield Entry(line, item_id, cited, grade)


FORMAT = Format("lines of text", lambda _: True, _entries)
