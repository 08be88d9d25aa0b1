"""A guideline's tables in text taken from its PDF, where only the classes and levels stand out.

Each row is its wording and then "IIa" and "B", on lines of their own or at the end of one. In
ACC/AHA's tables the two come first. A table may go on after other text, without its header.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product, takewhile
from typing import NamedTuple

from evgrade.domain.errors import InputError
from evgrade.inputs import limits
from evgrade.inputs.manuscripts.bibliography import is_heading
from evgrade.inputs.manuscripts.document import Cell, Grid
from evgrade.inputs.manuscripts.headers import CAPTION, Columns, columns_of, is_column_name
from evgrade.inputs.manuscripts.pagination import CONTINUED
from evgrade.inputs.manuscripts.recommendations import LEGEND
from evgrade.inputs.manuscripts.wrapping import Vocabulary, ends_sentence, heads, is_word, runs_on
from evgrade.inputs.ratings import CERTAINTY, CLASS, LEVEL

_RATED_NAME = re.compile(r"\b(?:Class|Level|COR|LOE|Strength|Certainty|Quality|Grade|GRADE)")
_NAME_WORDS = re.compile(
    r" ?|(?>(?:(?:(?:clinical|key|recommendations?|statements?|class|level|cor|loe|strength"
    r"|certainty|quality|grade|of|the|evidence|ref(?:erence)?s?\.?)[a-f*†]?) ++)+)",
    re.IGNORECASE,
)
_REFERENCES = re.compile(r"Ref(?:erence)?s?\.?[a-f]?")
_ADVISES = re.compile(
    r"\b(?:(?:is|are)(?: not| also)? (?:recommended|indicated|reasonable|beneficial|useful|advised"
    r"|contraindicated|preferred)|should|may|must|can be|might|we (?:recommend|suggest))\b",
    re.IGNORECASE,
)
_CITED_SENTENCE = re.compile(r"[a-z]{2}\.[0-9][0-9,–]* [A-Z]")  # as in running text
_FOOTNOTE = r"(?:[ ,]?[c-k*†‡](?![a-z])){0,2}"
_NUMBERS = r"[0-9]{1,4}(?:[,–-]\s?[0-9]{1,4}){0,99}"
_MAX_HEADER_LINES, _MAX_HEADER_WORDS = 10, 16
_MAX_ROW_LINES, _LONGEST_ROW = 40, 1_200
_SHORT_ROW = 500  # characters that are all taken for a row, at the top of a page
_MAX_PAGES_APART = 2  # between a row and the next of its table
_LEGEND_REACH = 400  # lines from a table's last row


class _Header(NamedTuple):
    """A header's columns, and the lines that it covers."""

    start: int
    end: int
    columns: Columns | None  # None for a table that is not read


def guideline_tables(
    lines: list[str], pages: Sequence[int | None], vocabulary: Vocabulary
) -> Iterator[tuple[Grid, list[int]]]:
    """Yield each table with a class and a level, and the indexes of its lines."""
    headers = list(_headers(lines))
    for header, following in pairwise([*headers, _Header(len(lines), len(lines), None)]):
        if header.columns is None:
            continue
        span = range(header.end, following.start)
        span = range(span.start, next((at for at in span if _starts_list(lines, at)), span.stop))
        table = _Table(header.columns, lines, pages, span)
        rows = list(table.rows())
        if not rows:
            continue
        taken = [*range(header.start, header.end), *table.taken]
        letters = _footnote_letters(lines[max(taken) : min(max(taken) + _LEGEND_REACH, span.stop)])
        cells = [[Cell(name) for name in header.columns.names]]
        for blank, wording, values in rows:
            text = _without_footnotes(vocabulary.join(wording), letters, vocabulary)
            texts = values | {header.columns.wording: _with_dashes(text)}
            cells.append([blank._replace(text=texts.get(at, "")) for at in range(len(cells[0]))])
        yield Grid(cells, header.start, max(taken)), taken


def _starts_list(lines: Sequence[str], at: int) -> bool:
    """Whether the list of references starts on this line."""
    return is_heading(lines[at]) and any(text.startswith("1") for text in lines[at + 1 : at + 3])


def _headers(lines: Sequence[str]) -> Iterator[_Header]:
    """Find the headers that name a class or a level, whether on one line or on several."""
    found: list[_Header] = []
    tried = 0
    for at, text in enumerate(lines):
        if (found and at < found[-1].end) or not (_RATED_NAME.search(text) and _is_names(text)):
            continue
        if (tried := tried + 1) > limits.MANUSCRIPT_HEADERS:
            raise InputError(
                f"The text is over the limit of {limits.MANUSCRIPT_HEADERS:,} tables' headers."
            )
        floor = max(found[-1].end if found else 0, at - 3)
        start = next(one for one in range(floor, at + 1) if all(map(_is_names, lines[one:at])))
        end = at + 1 + len([*takewhile(_is_names, lines[at + 1 : at + _MAX_HEADER_LINES])])
        spans = product(range(start, at + 1), range(end, at, -1))
        start, end = next((one for one in spans if _names(lines[one[0] : one[1]])), (at, at))
        names = _names(lines[start:end])
        columns = columns_of(names) or columns_of(["Recommendations", *names])
        if columns is None or len(names) < 2:
            continue
        if columns.is_comparison or columns.level is None:
            columns = None
        elif (
            found
            and len(" ".join(lines[found[-1].end : start]).strip()) < 60 > start - found[-1].end
        ):
            # Two headers side by side set an earlier edition's rows beside this one's.
            between = lines[found[-1].end : start]
            if any(re.search(r"\b20[0-9]{2}\b", text) for text in between):
                found[-1], columns = found[-1]._replace(columns=None), None
        found.append(_Header(start, end, columns))
    return iter(found)


def _is_names(line: str) -> bool:
    """Whether a line has no words but those that columns' names are made of."""
    return len(line) < 300 and "\t" not in line and bool(_NAME_WORDS.fullmatch(line.strip() + " "))


def _names(lines: Sequence[str]) -> list[str]:
    """Split a header's lines into columns' names, or give none if they hold anything else."""
    words, names = " ".join(lines).split(), []
    if len(words) > _MAX_HEADER_WORDS:
        return []
    while words:
        # The shortest name that the next name follows, so that "Class Level" is two.
        texts = [" ".join(words[:count]) for count in range(1, min(len(words), 5) + 1)]
        fitting = [
            text
            for text, after in zip(texts, [*words[1:], ""], strict=False)
            if (is_column_name(text) or _REFERENCES.fullmatch(text)) and not after.islower()
        ]
        if not fitting or not fitting[0][0].isupper():
            return []
        names.append("References" if _REFERENCES.fullmatch(fitting[0]) else fitting[0])
        words = words[len(fitting[0].split()) :]
    return names


class _Table:
    """Finds one table's rows among the lines between its header and the next."""

    def __init__(
        self, columns: Columns, lines: Sequence[str], pages: Sequence[int | None], span: range
    ) -> None:
        self.taken: list[int] = []
        self._is_unsure = False  # whether other text runs into the row that was read last
        self._columns, self._pages = columns, pages
        self._places = [at for at in span if lines[at].strip()]
        self._texts = [lines[at].strip() for at in self._places]
        self._is_aligned = "   " in lines[span.start - 1].strip()
        self._ratings_lead = columns.wording > columns.rated[0]

    def rows(self) -> Iterator[tuple[Cell, list[str], dict[int, str]]]:
        """Yield for each row an empty cell with its page, its wording's lines, and its values."""
        ratings = list(self._ratings())
        start, last_page, level = 0, None, self._columns.level or 0
        for (first, last, values), (stop, *_) in pairwise([*ratings, (len(self._texts), 0, {})]):
            page = self._pages[self._places[first]]
            if page and last_page and page - last_page > _MAX_PAGES_APART:
                return
            self._is_unsure = False
            # Among letters, "1" and "2" are the labels of a figure.
            if values[level][0].isdigit() != ratings[0][2][level][0].isdigit():
                continue
            if self._ratings_lead:
                wording = self._after(last, max(stop, last + 1))
            elif (before := self._before(start, first + 1)) is not None:
                wording = before + self._rest(before, last + 1, stop)
            else:
                start = last + 1
                continue
            start, last_page = max([last, *wording]) + 1, page
            self.taken += [self._places[at] for at in (*wording, *range(first, last + 1))]
            blank = Cell(page=page, is_unsure=self._is_unsure)
            yield blank, [self._texts[at] for at in wording], values

    def _ratings(self) -> Iterator[tuple[int, int, dict[int, str]]]:
        """Take each row's ratings out of the lines. Yields their first and last line, and them."""
        columns = self._columns
        classes = CLASS if columns.strength is not None else f"{CLASS}|[A-D]"
        parts = dict.fromkeys(columns.rated, f"({classes}){_FOOTNOTE}")
        parts[columns.level or 0] = f"({LEVEL}|{CERTAINTY}){_FOOTNOTE}"
        pattern = r"\s+".join(parts.values())
        if columns.references is not None and not self._ratings_lead:
            parts[columns.references] = ""
            pattern += rf"(?:\s+({_NUMBERS})(?=[ ]*$))?"
        alone = len(columns.rated) == 1  # a lone letter counts only well apart from the wording
        if self._ratings_lead:
            pattern = rf"^{pattern}(?=$|[ ]{{2}}{'' if alone else '|[ ][0-9A-Z]'})"
        else:
            pattern = rf"(?:^|(?<=[ ]{{2}}){'' if alone else '|(?<=[ ])(?<!lass )'}){pattern}$"
        text = "\n".join(self._texts)
        starts = list(accumulate((len(one) + 1 for one in self._texts), initial=0))
        for found in re.finditer(pattern, text, re.MULTILINE):
            first, last = (bisect_right(starts, at) - 1 for at in found.span())
            before, after = (
                text[starts[first] : found.start()],
                text[found.end() : starts[last + 1]],
            )
            self._texts[first : last + 1] = [""] * (last + 1 - first)
            self._texts[last if self._ratings_lead else first] = (before + after).strip()
            cells = (" ".join(value.split()) for value in found.groups(""))
            yield first, last, dict(zip(parts, cells, strict=True))

    def _before(self, start: int, stop: int) -> list[int] | None:
        """Return the lines of the wording that ends at `stop`, or None if that is no row's."""
        own = [at for at in range(start, stop) if self._texts[at]]
        cut = next((at for at in reversed(own[:-1]) if self._ends_table(at)), None)
        page = self._page(own[-1]) if own else None
        is_turned = bool(own) and self._page(own[0]) != page
        if cut is None and not is_turned and self._size(own) <= _LONGEST_ROW:
            return self._without_headings(own)
        # Other text stands between this row and the last, so go back only as far as it must.
        whole = own if cut is None else [at for at in own if at > cut]
        if (
            cut is None
            and self._size(whole) <= _SHORT_ROW
            and not any(ends_sentence(self._texts[at]) for at in whole if self._page(at) != page)
        ):
            return self._without_headings(whole)
        own = [at for at in whole if self._page(at) == page][-_MAX_ROW_LINES:]
        pairs = pairwise(self._texts[at] for at in own)
        starts = [at for at, pair in enumerate(pairs, 1) if _may_start(*pair)]
        cites_early = any(_CITED_SENTENCE.search(self._texts[at]) for at in own[:-1])
        is_alone = (
            self._size(own) <= _SHORT_ROW
            and not cites_early
            and (cut is None or self._page(cut) != page)
        )
        for first in [0] if is_alone else [*reversed(starts[-3:]), 0]:
            wording = self._without_headings(own[first:])
            if self._size(wording) <= _LONGEST_ROW and (is_alone or self._advises(wording)):
                self._is_unsure = first > 0 or cut is None
                return wording
        return None

    def _rest(self, wording: list[int], start: int, stop: int) -> list[int]:
        """Return the lines that finish a wording whose ratings stand beside its middle."""
        rest: list[int] = []
        for at in range(start, min(stop, start + _MAX_ROW_LINES)):
            before = self._texts[(rest or wording)[-1]] if wording else ""
            if before and (ends_sentence(before) or self._ends_table(at)):
                break
            starts_anew = self._texts[at][:1].isupper() and not runs_on(before, self._texts[at])
            if not rest and starts_anew and not self._is_aligned:
                break
            rest.append(at)
        is_whole = rest and wording and ends_sentence(self._texts[rest[-1]])
        return rest if is_whole else []

    def _after(self, start: int, stop: int) -> list[int]:
        """Return the lines of the wording that follows a row's ratings."""
        own = [at for at in range(start, stop) if self._texts[at]]
        near = own[:_MAX_ROW_LINES]
        cut = next((at for at, line in enumerate(near) if at and self._ends_table(line)), len(near))
        ends = [at + 1 for at, line in enumerate(near[:cut]) if ends_sentence(self._texts[line])]
        if not ends:
            return near[:cut]
        is_followed = (
            stop < len(self._texts) and cut == len(own) and self._size(own) <= _LONGEST_ROW
        )
        for end in ends:  # a heading or a citation shows where a wording of several sentences ends
            after = [self._texts[at] for at in near[end : end + 2]]
            is_cited = not self._texts[near[end - 1]].endswith(".")
            if (len(after) > 1 and heads(*after)) or (is_cited and not is_followed):
                return near[:end]
        return near[: ends[-1] if is_followed else ends[0]]

    def _without_headings(self, own: list[int]) -> list[int]:
        """Drop the lines above a row's wording that are headings."""
        texts, start = [self._texts[at] for at in own], 0
        for at, (line, following) in enumerate(pairwise(texts[:6])):
            if self._advises(own[: at + 1]) or ends_sentence(line) or line.endswith(":"):
                break
            if heads(line, following) and (at == start or not following.split()[0].isupper()):
                start = at + 1
        self.taken += [self._places[at] for at in own[:start]]
        return own[start:]

    def _advises(self, own: list[int]) -> bool:
        """Whether lines have a verb such as "is recommended"."""
        return bool(_ADVISES.search(" ".join(self._texts[at] for at in own)))

    def _ends_table(self, at: int) -> bool:
        """Whether a line is a legend, a caption or the word "Continued"."""
        text = self._texts[at]
        is_caption = CAPTION.match(text) and not runs_on(self._texts[at - 1], text)
        return bool(CONTINUED.fullmatch(text) or LEGEND.match(text) or is_caption)

    def _size(self, own: list[int]) -> int:
        return sum(len(self._texts[at]) for at in own)

    def _page(self, at: int) -> int | None:
        return self._pages[self._places[at]]


def _may_start(line: str, following: str) -> bool:
    """Whether a row may start on the following line, even if a column's end cut the first off."""
    if following.startswith("•"):
        return not line.endswith((":", ";", ","))
    return ends_sentence(line) or bool(re.match("(?:A|[A-Z][a-z]+) [a-z]", following))


def _footnote_letters(legend: Sequence[str]) -> str:
    """Return the letters of the footnotes in the lines below a table, but for its header's."""
    return "".join(
        found[1] for text in legend if (found := re.match(r"([c-k]) ?[A-Z0-9<>≤≥]", text))
    )


def _without_footnotes(text: str, letters: str, vocabulary: Vocabulary) -> str:
    """Remove the footnotes' letters that are fused to a wording: "An ARBc is advised.d 12"."""

    def bare(found: re.Match[str]) -> str:
        stem, word = found[1], found[1] + found[2]
        is_fused = word != "QTc" and vocabulary.counts[stem] > vocabulary.counts[word]
        return stem if is_fused and not is_word(word) else found[0]

    text = re.sub(
        r"(?:(?<=\w\w[.,)%])|(?<=[)%]\.))[c-k](?:,[c-k])*(?:[, ](?=[0-9]+(?:[,–]|$))|(?![\w./-]))",
        "",
        text,
    )
    text = re.sub(r"(?<=[0-9])[ ,]?[c-k](?:,[c-k])*$", "", text) if ends_sentence(text) else text
    if not letters:
        return text
    return re.sub(rf"\b([^\W\d]\w+)([{letters}])(?:,[c-k]\b)*\b", bare, text)


def _with_dashes(text: str) -> str:
    """Restore a dash that was lost from a last citation's range: "170172" is no one number."""

    def ranged(found: re.Match[str]) -> str:
        cuts = (divmod(int(found[0]), 10**digits) for digits in (2, 3, 4))
        return next((f"{a}–{b}" for a, b in cuts if 0 < b - a < 30), found[0])

    found = re.search(r"(?<=[^0-9]\.)[0-9,–]{4,400}$", text)
    if not found:
        return text
    return text[: found.start()] + re.sub(r"\b(?:[0-9]{5,8}|[2-9][0-9]{3})\b", ranged, found[0])
