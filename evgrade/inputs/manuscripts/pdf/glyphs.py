"""The characters of a PDF's symbol fonts, which often do not say what they mean."""

import io
import re
from functools import cached_property
from typing import Any

from evgrade.inputs.manuscripts.document import UNREADABLE
from evgrade.inputs.manuscripts.symbol_font import in_font

# Large medical publishers set mathematics in "Adv" fonts. These name a glyph by its code in TeX's
# symbol font, "C21" for ≥, or else put it in the place of a letter.
_TEX_SYMBOLS = {
    "C0": "–", "C1": "·", "C2": "×", "C3": "*", "C4": "÷", "C6": "±", "C14": "°", "C15": "•",
    "C20": "≤", "C21": "≥", "C24": "∼", "C25": "≈",
}  # fmt: skip
_SYMBOL_FONT, _ACCENT_FONT = "AdvP4C4E74", "AdvP4C4E59"
_IN_PLACE_OF_LETTERS = {
    _SYMBOL_FONT: {"þ": "+", "¼": "=", "ð": "(", "Þ": ")", "0": "′", "!": "→"},
    "AdvPSMP13": dict(zip("abcdjlv", "αβγδκµχ", strict=True)),
    "AdvPi1": {"m": "µ"},
}
_PLAIN = {"‐": "-", "‑": "-", "\u200b": "", "\ufeff": ""}


class GlyphNames:
    """Finds what a character means from its font and, if need be, its glyph's name."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._names: dict[int, dict[tuple[str, int], str]] = {}  # by page, font and code

    def character(self, code: int, font: str, page: int) -> str:
        """Return the text for a code that PDFium gives."""
        if font == _ACCENT_FONT:
            return ""  # drawn apart from its letter
        if code < 32:
            if page not in self._names:
                self._names[page] = self._read_names(page)
            name = self._names[page].get((font, code), "")
            known = _TEX_SYMBOLS.get(name) if font.startswith("Adv") else None
            return known or ("•" if re.fullmatch("H170[0-9]{2}", name) else "\x02")
        if 0xD800 <= code <= 0xF8FF and not 0xF020 <= code <= 0xF0FF:
            return UNREADABLE
        text = chr(code) if code <= 0x10FFFF else UNREADABLE
        if code >= 0xF020:
            return _PLAIN.get(text, in_font(text, font))
        return _IN_PLACE_OF_LETTERS.get(font, _PLAIN).get(text, text)

    @cached_property
    def _document(self) -> Any:
        from pypdf import PdfReader  # PDFium does not give the names

        return PdfReader(io.BytesIO(self._content))

    def _read_names(self, page: int) -> dict[tuple[str, int], str]:
        """Read the names in the encodings of a page's fonts."""
        names = {}
        try:
            for reference in self._document.pages[page]["/Resources"]["/Font"].values():
                font, code = reference.get_object(), 0
                encoding = font.get("/Encoding", font).get_object()
                base = str(font.get("/BaseFont")).lstrip("/").rpartition("+")[2]
                has_names = isinstance(encoding, dict) and "/Differences" in encoding
                for entry in encoding["/Differences"] if has_names else ():
                    if isinstance(entry, int):
                        code = entry
                    else:
                        names[base, code], code = entry.lstrip("/"), code + 1
        except Exception:  # whatever is wrong, the symbol is then reported as unreadable
            return names
        return names
