"""What a Word file's styles and list definitions say of a run or a paragraph."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml.etree import _Element as Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OFF = ("0", "false", "off")
_DEEPEST_STYLE = 10


def value_of(element: Element | None, *path: str) -> str | None:
    """Return the `w:val` at this path of children. An element without one is switched on."""
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return None if element is None else element.get(f"{W}val", "true")


def whole_number(text: str | None, default: int) -> int:
    """Parse an attribute as a small whole number, or return the default."""
    return int(text) if text and text.isdecimal() and len(text) < 7 else default


class RunStyle(NamedTuple):
    """What a run's formatting means for its text."""

    is_superscript: bool = False
    is_hidden: bool = False
    font: str = ""


class Formatting:
    """A Word file's styles and list definitions."""

    def __init__(self, styles: Element | None, numbering: Element | None) -> None:
        self._styles = {one.get(f"{W}styleId"): one for one in _children(styles, "style")}
        self._fonts = {key: one.find(f"{W}rPr/{W}rFonts") for key, one in self._styles.items()}
        self._levels = {
            (kind.get(f"{W}abstractNumId"), level.get(f"{W}ilvl")): level
            for kind in _children(numbering, "abstractNum")
            for level in _children(kind, "lvl")
        }
        self._kinds: dict[str | None, str | None] = {}
        self._restarts: dict[tuple[str | None, str | None], str] = {}
        for one in _children(numbering, "num"):
            self._kinds[one.get(f"{W}numId")] = value_of(one, "abstractNumId")
            for change in _children(one, "lvlOverride"):
                if start := value_of(change, "startOverride"):
                    self._restarts[one.get(f"{W}numId"), change.get(f"{W}ilvl")] = start
        self._counts: dict[tuple[str | None, str], int] = {}
        self._inherited: dict[tuple[str | None, tuple[str, ...]], str | None] = {}

    def run_style(self, properties: Element) -> RunStyle:
        """Read a run's `w:rPr`, with what its style adds."""
        own = {child.tag: child.get(f"{W}val", "true") for child in properties}
        style = own.get(f"{W}rStyle")
        alignment = own.get(f"{W}vertAlign") or self._of_style(style, ("rPr", "vertAlign"))
        by_hand = not alignment and whole_number(own.get(f"{W}position"), 0) >= 4
        fonts = properties.find(f"{W}rFonts") if f"{W}rFonts" in own else self._fonts.get(style)
        font = "" if fonts is None else fonts.get(f"{W}ascii") or fonts.get(f"{W}hAnsi", "")
        is_hidden = own.get(f"{W}vanish", "0") not in _OFF
        return RunStyle(alignment == "superscript" or by_hand, is_hidden, font)

    def is_bibliography(self, paragraph: Element) -> bool:
        """Whether a paragraph has a bibliography style."""
        style = (value_of(paragraph, "pPr", "pStyle") or "").lower()
        return style.endswith("bibliography")

    def next_number(self, paragraph: Element) -> int | None:
        """Return the number that Word shows before a paragraph. Ask once of each, in order."""
        list_id = self._setting(paragraph, "pStyle", "pPr", "numPr", "numId")
        if list_id not in self._kinds:
            return None
        depth = self._setting(paragraph, "pStyle", "pPr", "numPr", "ilvl") or "0"
        key = self._kinds[list_id], depth  # lists of one kind count on, unless one restarts
        level = self._levels.get(key)
        if not (value_of(level, "numFmt") or "decimal").startswith("decimal"):
            return None
        restart = self._restarts.pop((list_id, depth), None)
        if restart or key not in self._counts:
            self._counts[key] = whole_number(restart or value_of(level, "start"), 1)
        else:
            self._counts[key] += 1
        for deeper in range(whole_number(depth, 9) + 1, 9):
            self._counts.pop((key[0], str(deeper)), None)
        return self._counts[key]

    def _setting(self, element: Element, style_tag: str, *path: str) -> str | None:
        """Return an element's own setting, or else its style's."""
        if (own := value_of(element, *path)) is not None:
            return own
        return self._of_style(value_of(element, path[0], style_tag), path)

    def _of_style(self, name: str | None, path: tuple[str, ...]) -> str | None:
        """Return a style's setting, or else that of the styles that it is based on."""
        if (name, path) not in self._inherited:
            found, style = None, self._styles.get(name) if name else None
            for _ in range(_DEEPEST_STYLE):
                if style is None or (found := value_of(style, *path)) is not None:
                    break
                style = self._styles.get(value_of(style, "basedOn") or "")
            self._inherited[name, path] = found
        return self._inherited[name, path]


def _children(element: Element | None, name: str) -> Iterator[Element]:
    return iter(()) if element is None else element.iterchildren(W + name)
