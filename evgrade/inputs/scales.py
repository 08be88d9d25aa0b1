"""Telling which scale a file's claims are on, from its headers, its values and its own words."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.grading.items import EvidenceItem
from evgrade.domain.ratings import ACC_AHA, CERTAINTIES, ESC, GRADE, OXFORD, SORT
from evgrade.inputs.columns import plain_name
from evgrade.inputs.ratings import CLASS_NAME, class_and_level, class_in

USPSTF = "USPSTF"  # its letters judge benefit, so it is no scale to audit on
OTHER = "another"
_NAMES = {
    SORT: r"\bSORT?\b|(?i:recommendations? taxonomy|patient.oriented evidence)",
    ESC: r"\bESC\b|European Society of Cardiology",
    ACC_AHA: r"\b(?:ACCF?|AHA)\b|American (?:College of Cardiology|Heart Association)",
    OXFORD: r"\bOxford\b(?! Univ)|\bO?CEBM\b|Cent(?:re|er) for Evidence.[Bb]ased Medicine",
    GRADE: r"\bGRADE\b|Grading of Recommendations,? Assessment",
    USPSTF: r"\bUSPSTF\b|Preventive Services Task Force",
    OTHER: r"\b(?:SIGN|NHMRC|ADA)\b|American Diabetes Association",
}
_NAMED = {scale: re.compile(pattern) for scale, pattern in _NAMES.items()}
_ABOUT_GRADING = re.compile(
    r"\bgrad(?:e[ds]?|ing)\b|\blevels? of (?:the )?evidence|\brat(?:ed|ings?)\b|\bclassif"
    r"|\btaxonomy|\b(?:certainty|quality|strength) of (?:the )?(?:evidence|recommendation)",
    re.IGNORECASE,
)
_REACH = 120  # characters between a name and a word about grading
# The values that each scale may have, and those that only it has.
_VALUES = {
    ESC: ("[ABC]|B[12]", "B[12]"),
    ACC_AHA: ("[ABC]|B-N?R|C-(?:LD|EO)", "B-N?R|C-(?:LD|EO)"),
    OXFORD: ("[1-5]|[1-3][a-cA-C]|(?:I{1,3}|IV|V)[ab]?", "[1-3][a-c]|3[AB]"),
    GRADE: ("|".join((*CERTAINTIES, "[12]?[A-D]")), "|".join(CERTAINTIES)),
}
_MOST = 0.8  # of the values, since one may be a slip
_ESC_CLASSES = re.compile("I{1,3}|II ?[abAB]")
_ACC_CLASSES = re.compile("2 ?[ab]|.*(?i:no benefit|harm).*")


class ToldScale(NamedTuple):
    """The scale that a file's claims are on, and what shows it."""

    scale: str | None = None  # None: it claims nothing, or `unclear` levels
    ground: str = ""
    unclear: Sequence[str] = ()

    def notice(self, taken: str | None, collection: str) -> Notice | None:
        """Say which scale was taken, where no person chose it. `taken` is the collection's own."""
        if taken and taken != self.scale:
            said = f"The scale is {title_of(taken)}, as for the rest of {collection}."
            if self.scale:
                said += f" By {self.ground}, this file uses {title_of(self.scale)}."
            return Notice(said, Remedy.CHOOSE_SCALE) if taken != SORT or self.scale else None
        if self.scale not in (None, SORT):
            title = title_of(self.scale or SORT)
            return Notice(f"The scale was taken to be {title}, by {self.ground}.")
        if self.unclear:
            said = f"The levels ({', '.join(self.unclear[:6])}) do not show their scale."
            return Notice(f"{said} They are kept, but not audited.", Remedy.CHOOSE_SCALE)
        return None


def title_of(scale: str) -> str:
    """Write a scale's name as documents do."""
    return {ACC_AHA: "ACC/AHA", OXFORD: "Oxford", OTHER: OTHER}.get(scale, scale.upper())


def scales_named(text: str) -> set[str]:
    """Find the scales that a header, a caption or a legend names."""
    return {scale for scale, name in _NAMED.items() if name.search(text)}


def scales_described(text: str) -> set[str]:
    """Find the scales that running text names while it speaks of grading."""

    def is_about_grading(name: re.Match[str]) -> bool:
        before = text[max(name.start() - _REACH, 0) : name.start()].rpartition(". ")[2]
        after = text[name.end() : name.end() + _REACH].partition(". ")[0]
        return name[0] in ("SORT", "GRADE") or bool(_ABOUT_GRADING.search(f"{before} {after}"))

    return {s for s, name in _NAMED.items() if any(map(is_about_grading, name.finditer(text)))}


def tell_scale(
    levels: Sequence[str],
    classes: Collection[str],
    headers: Iterable[str],
    named: Collection[str],
    described: Collection[str] = (),
) -> ToldScale:
    """Tell the scale of some levels, one for each row.

    `named` are the scales that the tables name themselves, and `described` those of the text.
    """
    fitting = [
        scale
        for scale, (values, _) in _VALUES.items()
        if sum(bool(re.fullmatch(values, level)) for level in levels) >= _MOST * len(levels)
    ]
    distinct = sorted(set(levels))
    for scale in fitting:
        if own := [level for level in distinct if re.fullmatch(_VALUES[scale][1], level)]:
            return ToldScale(scale, f"the level {own[0]}")
    if len(by_name := [scale for scale in fitting if scale in named]) == 1:
        return ToldScale(by_name[0], "the table's own words")
    by_text = [scale for scale in fitting if scale in described]
    if ESC in fitting and classes:
        if "cor" in map(plain_name, headers) or any(map(_ACC_CLASSES.fullmatch, classes)):
            return ToldScale(ACC_AHA, "its classes of recommendation")
        if any(map(_ESC_CLASSES.fullmatch, classes)):
            american = ACC_AHA in by_text and ESC not in by_text
            return ToldScale(ACC_AHA if american else ESC, "its classes and levels")
    # "1B" is a level of Oxford's and a pair of GRADE's, and a passing mention does not settle that.
    if len(by_text) == 1 and not any(re.fullmatch("[12][A-D]", level) for level in distinct):
        return ToldScale(by_text[0], "its levels and its text")
    if fitting == [OXFORD] and {"4", "5"}.intersection(distinct) and OTHER not in described:
        return ToldScale(OXFORD, "its levels from 1 to 5")
    return ToldScale(unclear=distinct)


def scale_of_items(items: Sequence[EvidenceItem]) -> ToldScale:
    """Tell the scale of a table's or a program's first items."""
    levels = [
        class_and_level(item.claimed_rating)[1] or item.claimed_rating.upper()
        for item in items
        if item.claimed_rating
    ]
    if not levels:
        return ToldScale()
    if sum(bool(item.claimed_grade) for item in items) >= len(levels):
        return ToldScale(SORT, "its column of grades")
    headers = {name for item in items for name in item.extra}
    columns = [name for name in headers if CLASS_NAME.fullmatch(plain_name(name))]
    classes = {class_in(item.extra.get(name, "")) for item in items for name in columns} - {""}
    return tell_scale(levels, classes, headers, scales_named(" ".join(headers)))
