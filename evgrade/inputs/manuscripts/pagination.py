"""Text that was taken from a PDF: its page breaks, running heads and damaged symbols."""

import re
from collections import Counter
from collections.abc import Sequence

from evgrade.inputs.manuscripts.document import UNREADABLE
from evgrade.inputs.manuscripts.headers import is_column_name, is_rating

CONTINUED = re.compile(r"\W{0,3}(?i:continued|cont['’]?d)(?: on (?:the )?next page)?\W{0,3}")
_PAGE_BREAK = re.compile(
    r"(?:<!--|#{1,6}|[-=\[]{1,20}) ?page(?: ([0-9]{1,4})| break)? ?(?:-->|[-=\]]{0,20})", re.I
)
_ORNAMENT = re.compile(r"[. ]{8,}|©.{0,30}|Downloaded from https?://.{0,200}")
# Converters to Markdown take a line that starts with a number for a heading.
_FALSE_HEADING = re.compile(r"^#{1,6} (?=[0-9])")
_SYMBOLS = str.maketrans({"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl"})
# A PDF's font may give a symbol only a number, which comes out as a control character.
_CONTROL = r"(?:[\x01-\x08]|\(cid:[0-9]{1,3}\))"
_DASH = re.compile(rf"(?:(?<=[0-9IV%])|(?<=[0-9][A-Za-z])){_CONTROL}(?=\n?[A-Za-z]?[0-9IV])")
_SIGN = re.compile(rf"{_CONTROL}(?= ?[0-9])")
_SHORT_STAMP = 20  # characters in one, such as a society's name and a year, that is also mid-page
_EDGE_LINES = 4  # at the top and the foot of a page


def mend_symbols(text: str) -> str:
    """Restore the dash in "170-172", ligatures, and a ≤ that was drawn as < over an underline."""
    text = _SIGN.sub(UNREADABLE, _DASH.sub("–", text)).replace("\f", "\n<!-- page -->\n")
    return text.translate(_SYMBOLS).replace("<_", "≤").replace(">_", "≥")


def is_running_head(text: str) -> bool:
    """Whether a line that recurs at the edge of pages may be dropped, being no part of a table."""
    return not (is_column_name(text) or CONTINUED.fullmatch(text)) and (
        text.isdigit() or not is_rating(text)
    )


def without_digits(text: str) -> str:
    """Replace each number, so that a running head is the same on every page."""
    return re.sub("[0-9]+", "#", " ".join(text.split()))


def split_pages(lines: Sequence[str]) -> tuple[list[str], list[int | None]]:
    """Remove page breaks and running heads. Returns the other lines, and the page of each."""
    pages: list[tuple[int, list[str]]] = [(1, [])]
    for text in lines:
        if found := _PAGE_BREAK.fullmatch(text.strip()):
            pages.append((int(found[1]) if found[1] else pages[-1][0] + 1, []))
        elif not _ORNAMENT.fullmatch(text.strip()):
            pages[-1][1].append(text)
    if len(pages) == 1:
        return pages[0][1], [None] * len(pages[0][1])
    edges = [_edges(texts) for _, texts in pages]
    counts = Counter(
        key
        for (_, texts), edge in zip(pages, edges, strict=True)
        for key in {without_digits(texts[at]) for at in edge if is_running_head(texts[at].strip())}
    )
    needed = max(2, len({number for number, _ in pages}) / 6)
    everywhere = Counter(without_digits(text) for _, texts in pages for text in texts)
    heads = {key for key, count in counts.items() if count >= max(needed, everywhere[key] / 3)}
    kept: list[str] = []
    numbers: list[int | None] = []
    for (number, texts), edge in zip(pages, edges, strict=True):
        # A line without letters is a page's number only at its edge, and not beside a rating.
        dropped = {at for at in edge if texts[at].strip().isdigit() and "#" in heads}
        dropped -= {at for at in dropped if any(map(_is_code, texts[max(at - 1, 0) : at + 2]))}
        body = [
            text
            for at, text in enumerate(texts)
            if at not in dropped
            and not (
                (at in edge or len(text) < _SHORT_STAMP)
                and without_digits(text) in heads
                and re.search("[A-Z]", text)
            )
        ]
        filled = [at for at, text in enumerate(body) if text.strip()]
        body = body[filled[0] : filled[-1] + 1] if filled else []
        kept += [_FALSE_HEADING.sub("", text) for text in body]
        numbers += [number] * len(body)
    return kept, numbers


def _is_code(text: str) -> bool:
    """Whether a line is a class or a level with a letter in it."""
    return not text.strip().isdigit() and is_rating(text)


def _edges(texts: Sequence[str]) -> set[int]:
    """Return the indexes of a page's first and last lines."""
    filled = [at for at, text in enumerate(texts) if text.strip()]
    return {*filled[:_EDGE_LINES], *filled[-_EDGE_LINES:]}
