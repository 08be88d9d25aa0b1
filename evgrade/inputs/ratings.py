"""Levels of evidence and classes of recommendation, as guidelines write them.

A level describes the evidence, and is an item's `claimed_rating`. A class or a strength judges
the benefit. Neither is a SORT grade.
"""

import re
import unicodedata

# Column names, as `plain_name` spells them. Text from a PDF has a footnote's letter fused on.
LEVEL_NAME = re.compile(
    r"claimedrating|level[a-f]?|loe|le|qoe|(?:oxford|o?cebm)?(?:evidence)?level"
    r"|(?:oxford|o?cebm)?levels?of(?:the)?evidence[a-f]?|(?:class(?:and)?level|corloe)"
    r"|(?:grade|overall|evidence)?(?:certainty|quality)(?:(?:of|in)(?:the)?evidence)?(?:grade)?"
)
CLASS_NAME = re.compile(r"class(?:of(?:the)?recommendations?)?[a-f]?|cor|gor|recommendationclass")

CERTAINTY = r"(?i:very[\s-]low|low|moderate|high)"
LEVEL = r"B ?- ?N?R|C ?- ?(?:LD|EO)|B[12]|[A-E]|[1-5](?:[A-Da-c]|[+-]{1,2})?|(?:IV|V|I{1,3})[ab]?"
CLASS = (
    r"(?:III|3)(?:\W{1,3}(?i:no\sbenefit|harm)\)?)?|II ?[abAB]?|I|2 ?[ab]?|1"
    r"|(?i:(?:strong|weak|conditional)(?:ly)?(?: recommendation)?(?: for| against| in favou?r)?"
    r"|good practice(?: statement| point)?)|GP[PS]"
)
_SYMBOLS = r"[⊕⨁⊗●+][⊕⨁⊗●+⊝⊖○◯〇Oo ]{3,7}"
_EXPLANATION = r"[*†‡§]{0,2}\.?(?: ?\([^()]*\)|(?: ?:| -) [a-z].*)?"
_LEVEL = re.compile(
    rf"(?i:(?:level(?: of evidence)?|LOE|grade)\W{{1,3}})?(?:(?:{_SYMBOLS})? ?\(?({CERTAINTY})\)?"
    rf"(?i:[ -](?:certainty|quality))?(?i: evidence)? ?\(?(?:{_SYMBOLS})?\)?"
    rf"|({LEVEL})|({_SYMBOLS})){_EXPLANATION}"
)
_CLASS = re.compile(rf"(?i:(?:class|COR|grade)\W{{1,3}})?({CLASS}|[A-D]){_EXPLANATION}")
# Not "1B", which is one level on Oxford's scale.
_BOTH = re.compile(rf"(?i:(?:class|COR) )?({CLASS})[ ,;/-]{{1,3}}(.{{1,60}})")
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—−"), "-")
_BY_SYMBOLS = {1: "very low", 2: "low", 3: "moderate", 4: "high"}


def level_in(text: str) -> str:
    """Read a cell as a level of evidence, such as `B-R`, `2b` or `very low`; or else give ""."""
    found = _LEVEL.fullmatch(_plain(text))
    if not found:
        return ""
    word, code, symbols = found.groups("")
    if symbols:
        return _BY_SYMBOLS.get(len(re.findall("[⊕⨁⊗●+]", symbols)), "")
    return word.lower().replace("-", " ") or code.replace(" ", "")


def class_in(text: str) -> str:
    """Read a cell as a class or a strength, such as `IIa` or `Strong`; or else give ""."""
    found = _CLASS.fullmatch(_plain(text))
    return found[1] if found else ""


def class_and_level(text: str) -> tuple[str, str]:
    """Read a cell of levels, which may give the class first: `IIa B`, `Strong, moderate`."""
    if level := level_in(text):
        return "", level
    found = _BOTH.fullmatch(_plain(text))
    return (found[1], level) if found and (level := level_in(found[2])) else ("", "")


def _plain(text: str) -> str:
    """Normalise a cell's spaces, dashes and full-width letters."""
    return " ".join(unicodedata.normalize("NFKC", text[:300]).translate(_DASHES).split())
