"""The Symbol font, whose codes are not Unicode's: its "m" is µ, and its "³" is ≥."""

from evgrade.inputs.manuscripts.document import UNREADABLE

_FROM_20 = (
    " !∀#∃%&∋()∗+,–./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
)
_FROM_A1 = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
_CODES = dict(enumerate(_FROM_20, 0x20)) | dict(enumerate(_FROM_A1, 0xA1))
# Word keeps a symbol font's characters at U+F000 and up.
_PRIVATE = {0xF000 + code: _CODES.get(code, UNREADABLE) for code in range(0x20, 0x100)}
_ALL = _CODES | _PRIVATE
_PICTURES = dict.fromkeys(_PRIVATE, "•")


def in_font(text: str, font: str) -> str:
    """Convert text as this font shows it to Unicode."""
    font = font.lower()
    if font == "symbol":
        return text.translate(_ALL)
    return text if text.isascii() else text.translate(_PICTURES if "dings" in font else _PRIVATE)
