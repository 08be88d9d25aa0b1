"""Word's equations, as one line of text."""

from lxml.etree import _Element as Element

from evgrade.inputs.manuscripts.citation_marks import as_exponent
from evgrade.inputs.manuscripts.word.formatting import W

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def equation_text(element: Element) -> str:
    """Write an equation, or a part of one, as it would be typed: `10⁵`, `(a+b)/2`."""
    kind = str(element.tag).removeprefix(M)
    if kind == "t":
        return element.text or ""
    if kind.endswith("Pr") or kind == f"{W}del":
        return ""
    parts = [text for child in element if (text := equation_text(child))]
    if kind == "sup":
        return as_exponent("".join(parts))
    if kind == "f":
        return "/".join(part if part.isalnum() else f"({part})" for part in parts)
    if kind == "rad":
        return f"{as_exponent(''.join(parts[:-1]))}√({''.join(parts[-1:])})"
    if kind == "d":
        opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
        return opening + _setting(element, "sepChr", "|").join(parts) + closing
    return (_setting(element, "chr", "∫") if kind == "nary" else "") + "".join(parts)


def _setting(element: Element, name: str, default: str) -> str:
    """Return a character that a bracket or an operator is set to."""
    found = element.find(f"{element.tag}Pr/{M}{name}")
    return default if found is None else found.get(f"{M}val", default)
