"""Telling a sentence's reference numbers from its words."""

import re
from typing import NamedTuple

from evgrade.inputs.manuscripts.document import FIELD_MARKER, SUPERSCRIPT, strip_markup

_DASH = "-‐‑‒–—−"
_NUMBER = r"(?:1[0-7][0-9]{2}|[1-9][0-9]{0,2})(?![0-9])"  # up to where years begin
_LIST = rf"{_NUMBER}(?>(?:\s?(?:[,;{_DASH.replace('-', '')}-]|,?\sand\s)\s?{_NUMBER}){{0,200}})"
_TIGHT_LIST = rf"{_NUMBER}(?>(?:[,{_DASH.replace('-', '')}-]{_NUMBER}){{0,200}})"
_REF = r"(?:[Rr]ef(?:erence)?s?\.?:?\s?)"
_BRACKETS = re.compile(rf"\s?(?:\[{_REF}?\s?({_LIST})\s?\]|\({_REF}({_LIST})\))")
# A place within the cited work, as in AMA's raised "3(pp5-7)" and IEEE's "[3, p. 5]".
_PLACE = rf"(?:pp?|Table|Fig(?:ure)?|ch(?:ap)?)\.? ?[A-Za-z]?[0-9][0-9eS, {_DASH[1:]}-]{{0,30}}"
_PLACE_IN_PARENTHESES = re.compile(rf"(?<=[0-9,]) ?\({_PLACE}\)")
_PLACE_IN_BRACKETS = re.compile(rf"(\[{_NUMBER}), ?{_PLACE}(?=\])")
_BRACKETED_RANGE = re.compile(rf"(?<=[0-9])\]\s?([,{_DASH.replace('-', '')}-])\s?\[(?=[0-9])")
_PARENTHESES = re.compile(rf"\s?\(({_LIST})\)(?=\s?(?:[.;,]|$))")
_MEASURE = re.compile(
    r"(?<![0-9] )\b(?:ages?d?|years?|scores?|range|stages?|grades?|class|days?|weeks?|doses?)\s?$",
    re.I,
)
_END = r"(?=\.?\s*$|\s+[A-Z(])"
# After a sentence's end or a comma, or straight after a word.
_FUSED = re.compile(
    rf"""(?<=[^\W\d][.?!]|[%)\]”’"][.]|[.][)”’"])(?:\s(?=[0-9][^a-zA-Z]{{0,600}}$))?(?P<end>{_LIST}){_END}
    | (?<=[a-z)][,;:])(?P<comma>{_TIGHT_LIST})(?=\s[a-z]|\s*$)
    | (?:(?<=[a-z]{{3}})|(?<=[^0-9H]\)))(?P<word>{_TIGHT_LIST})(?=[.,;]?(?:\s|$))
    | (?<=[A-Z]{{2}})(?=[0-9]{{2,4}}[,–][0-9]{{2}})(?P<acronym>{_TIGHT_LIST})(?=[.,;]?(?:\s|$))
    | (?<=[0-9][.])(?P<digit>{_LIST}){_END}""",
    re.VERBOSE,
)
_TAKES_A_NUMBER = re.compile(
    r"(?:omega|alpha|beta|gamma|type|stage|grade|class|phase|level|step|covid|age|day|week|month"
    r"|year|leukin|globulin|\b(?:no|fig|vs|approx)\.)$",
    re.IGNORECASE,
)
_SQUARED = re.compile(r"(?:(?<![^\W\d])[cdkmµμ]?m|\b(?:I|R|r|χ|chi|tau|ft))$")
_NAME_WITH_SUBSCRIPT = re.compile(
    r"(?:(?i:vitamin b)\^(?:6|12)|\b(?:FEV|HbA)\^1"
    r"|(?:\bCHA|\bCHA\W?[2²₂]\W?DS|\bCHADS|\b(?:Sp|Sa|Pa|Fi|PaC)O)\^2)$"
)
_POWER_OF_TEN = re.compile(r"(?<![0-9.,])10$")
# A 10 after these is a value of its own, so what is raised after it cites.
_NAMED_TEN = re.compile(
    r"(?:\b(?:age[ds]?|day|week|month|year|score|scale|stage|grade|table|figure|out|in)(?: of)? "
    r"|[A-Za-z]-?|[0-9] ?(?:[/–-]|to|and) ?)10$",
    re.IGNORECASE,
)
_PER_SOMETHING = re.compile(
    r"\s?(?:/|(?:per|to|CFUs?|cfu|IU|U|PFU|cells?|cop(?:y|ies)|colon(?:y|ies)|organisms?|bacteria)\b)"
)
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_FOOTNOTE_SIGN = r"[a-z*†‡§¶#‖|]{1}"
_AUTHOR_YEAR = re.compile(
    r"(?:see |e\.g\.,? )?([^\W\d_][\w'’ -]{1,40}?)"
    r"(?: et al\.?| (?:and|&) [\w'’ -]{2,40}?)?,? ((?:19|20)[0-9]{2})([a-z]?)"
)
_HIGHEST_POWER = 12


class CitationMarks(NamedTuple):
    """A text's wording, and the citations that were taken out of it."""

    wording: str
    numbers: tuple[int, ...] = ()
    field_keys: tuple[int, ...] = ()
    names: tuple[tuple[str, str], ...] = ()  # a first author, and a year such as "2019a"
    doubtful: str = ""  # what was taken for reference numbers, but could be a decimal

    @property
    def cites(self) -> bool:
        return bool(self.numbers or self.field_keys or self.names)


def numbers_in(text: str) -> tuple[int, ...] | None:
    """Parse a text that is only reference numbers and ranges, such as `1,3-5`, or return None."""
    text = text.replace(" to ", "-").replace(" through ", "-")
    text = re.sub(rf"^\s*{_REF}|[\[\]()&#*†‡§]|\band\b|\.\s*$", " ", text)
    text = re.sub(rf"[\s,]*+[{_DASH}]+[\s,]*+", "-", re.sub(r"[\s,;]+", ",", text)).strip(",")
    if not re.fullmatch(r"[1-9][0-9]{0,3}(?:[,-][1-9][0-9]{0,3}){0,400}", text):
        return None
    numbers: dict[int, None] = {}
    for part in text.split(","):
        first, last = part.split("-")[0], part.split("-")[-1]
        end = int(first[: max(len(first) - len(last), 0)] + last)  # 112-5 is 112 to 115
        is_range = 0 <= end - int(first) < 300
        numbers |= dict.fromkeys(
            range(int(first), end + 1) if is_range else (int(first), int(last))
        )
    return tuple(numbers)


def format_ranges(numbers: list[int]) -> str:
    """Write numbers in order, with each run of three or more as a range."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(
        f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs
    )


def as_exponent(text: str) -> str:
    """Write digits and signs as Unicode's raised ones."""
    return text.translate(_SUPERSCRIPT_DIGITS)


def _is_power(before: str, raised: str, after: str) -> bool:
    """Whether raised digits are a power of ten, or a unit's negative one, and cite nothing."""
    if re.fullmatch(rf"[{_DASH}]\s?[0-9]{{1,2}}", raised):
        return bool(re.search(r"(?:[^\W\d]|10)$", before))
    if not _POWER_OF_TEN.search(before) or not re.fullmatch("[0-9]{1,2}", raised):
        return False
    if _PER_SOMETHING.match(after) or re.search(r"[×x*·] ?10$", before):
        return True
    return int(raised) <= _HIGHEST_POWER and not _NAMED_TEN.search(before)


def explicit_marks(text: str) -> CitationMarks:
    """Take from a text the citations in fields, notes, superscripts and square brackets."""
    numbers: dict[int, None] = {}

    def raised(found: re.Match[str]) -> str:
        inner, before, after = (
            found[1].strip(),
            text[max(found.start() - 20, 0) : found.start()],
            text[found.end() : found.end() + 12],
        )
        if _NAME_WITH_SUBSCRIPT.search(f"{before}^{inner}"):  # raised for lowered
            return found[1]
        power = re.match(r"[23](?![0-9])", inner) if _SQUARED.search(before) else None
        kept = as_exponent(power[0]) if power else ""
        space = " " if found[1].endswith(" ") else ""
        is_power = _is_power(before, inner, after)
        is_isotope = after[:1].isupper() and not before[-1:].strip() and not space
        listed = _PLACE_IN_PARENTHESES.sub("", inner[len(kept) :])
        signless = re.sub(rf"(?<![a-z]){_FOOTNOTE_SIGN}(?![a-z])", " ", listed)
        cited = None if is_power or is_isotope else numbers_in(signless)
        if cited is None and (is_power or is_isotope or signless.strip(" ,;")):
            return as_exponent(inner) + space
        numbers.update(dict.fromkeys(cited or ()))
        return kept + ("." if inner.endswith(".") else "") + space

    def bracketed(found: re.Match[str]) -> str:
        numbers.update(dict.fromkeys(numbers_in(found[1] or found[2]) or ()))
        return ""

    # A comma or a dash between two superscripts is often left on the line.
    text = re.sub(
        f"(?<=[0-9,])\ue001( ?[,{_DASH.replace('-', '')}-] ?)\ue000(?=[0-9,])", r"\1", text
    )
    text = re.sub(
        "(?<=[,–-])\ue001\\s\ue000(?=[0-9])|\ue001\\s?\ue000(?=[,–-])", "", text
    )  # wrapped
    field_keys = tuple(map(int, FIELD_MARKER.findall(text)))
    plain = " ".join(strip_markup(SUPERSCRIPT.sub(raised, text)).split())
    plain = _PLACE_IN_BRACKETS.sub(r"\1", plain)
    plain = _BRACKETS.sub(bracketed, _BRACKETED_RANGE.sub(r"\1", plain))
    return CitationMarks(_tidy(plain), tuple(numbers), field_keys)


def inferred_marks(wording: str, *, decimals: bool) -> CitationMarks:
    """Take from a text the numbers in parentheses or fused to words, and authors with years.

    With `decimals`, the end of "at age 75.4" is a reference number too, as is that of "aspirin4".
    """
    numbers: dict[int, None] = {}
    names: list[tuple[str, str]] = []
    doubtful = []

    def fused(found: re.Match[str]) -> str:
        listed, before = (
            found[found.lastgroup or 0],
            wording[max(found.start() - 30, 0) : found.start()],
        )
        is_one, is_last = listed.isdigit(), not wording[found.end() :].strip(". ")
        may_be_a_name = found["word"] and is_one and not is_last and not decimals
        if _TAKES_A_NUMBER.search(before) or may_be_a_name:
            return found[0]
        if found["digit"] and (whole := re.search(r"(?<![\w.])(?<![^\W\d]-)([0-9]+)\.$", before)):
            if (
                whole[1] == "0"
                or wording[found.end() :][:1] == "."
                or (
                    is_one
                    and not (
                        is_last and (decimals or re.search(r"\baged? (?:of )?[0-9]+\.$", before))
                    )
                )
            ):
                return found[0]
            if is_one:
                doubtful.append(f"{whole[0]}{listed}")
        numbers.update(dict.fromkeys(numbers_in(listed) or ()))
        return ""

    def in_parentheses(found: re.Match[str]) -> str:
        if _MEASURE.search(found.string[max(found.start() - 12, 0) : found.start()]):
            return found[0]
        numbers.update(dict.fromkeys(numbers_in(found[1]) or ()))
        return ""

    def by_name(found: re.Match[str]) -> str:
        cited = [_AUTHOR_YEAR.fullmatch(part.strip()) for part in found[1].split(";")]
        if not all(one and not one[1].islower() for one in cited):
            return found[0]
        names.extend((one[1], one[2] + one[3]) for one in cited if one)
        return ""

    plain = _FUSED.sub(fused, wording)
    if not numbers:
        plain = _PARENTHESES.sub(in_parentheses, plain)
    if not numbers:
        plain = re.sub(r"\s?[(\[]([^()\[\]]{6,600})[)\]]", by_name, plain)
    return CitationMarks(_tidy(plain), tuple(numbers), (), tuple(names), ", ".join(doubtful))


def _tidy(text: str) -> str:
    """Remove the spaces and empty brackets that citations leave behind."""
    text = re.sub(r" ?(?:\([ ,;]*\)|\[[ ,;]*\])", "", text)
    return re.sub(r" (?=[.,;](?: |$))|(?<=\.)[.,]$", "", text).strip(" ,")
