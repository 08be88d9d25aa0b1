"""Whether a text speaks for or against what it is about."""

import re
from enum import StrEnum


class Stance(StrEnum):
    FOR = "for"
    AGAINST = "against"


LONGEST_TEXT = 2000  # characters; advice comes first, and the rest is comment
_AUXILIARY_REACH = 16  # characters, from "should" to the verb in "should generally be avoided"

_CLAUSE_END = re.compile(
    r"(?<=[a-z0-9)%])[.?!]\s+|;|\b(?:but|however|although|though|whereas|while|unless|except)\b"
)
# The first sentence, with any short answer ("Probably not.") before it.
_OPENING = re.compile(r".{25,}?[a-z0-9)%][.?!]\s", re.DOTALL)
_ASIDE = re.compile(r"\([^()]*\)")
_CONDITION = re.compile(r"^(?:if|when|for|in|among|because|since|unlike|despite|given)\b[^,]*,\s*")
_RELATIVE = re.compile(r"\b(?:who|that|which) (?:\w+ )?(?:not|cannot|fail\w*)\b")
_NOT = r"(?:not|no|never|neither|nor|none|cannot|fail(?:s|ed)? to|unlikely to|little|lacks?)"
_HELPS = (
    r"(?:effective(?:ly)?|efficacious|benefi(?:ts?|cial)|help(?:s|ed|ful)?|useful|works?"
    r"|improv(?:e[sd]?|ements?)|reduc(?:e[sd]?|tions?)|decrease[sd]?|lower(?:s|ed)|lessens?"
    r"|prevent(?:s|ed)?|relie(?:ves?|ved|f)|alleviates?|shorten(?:s|ed)?|slows?|speeds?|hastens?"
    r"|protects?|protective|cures?|heals?|eases?|aids? in|promotes?|enhances?|superior|better|best"
    r"|outperforms?|(?<=can )lower|(?<=may )lower|(?:proven|demonstrated|shown) efficacy)"
)
_GAINS = (
    r"(?:fewer|shorter|faster|lower (?:rates?|risks?|incidence)|successful(?:ly)?|valuable"
    r"|(?:increase[sd]?|raises?|prolong(?:s|ed)?|higher) (?:\w+ ){0,2}(?:survival|cure|healing"
    r"|abstinence|cessation|remission|response|success|activity|capacity|adherence|ovulation))"
)
_ADVISES = (
    r"(?:recommend(?:s|ed)?|advis(?:e[sd]?|able)|indicated|warranted|justified|preferred|should"
    r"|must|support(?:s|ed|ing)?|first[ -]line|of choice|appropriate|reasonable|an option"
    r"|be (?:used|considered|offered|given|prescribed|tried))"
)
_ORDERS = (
    r"(?:use|give|offer|prescribe|treat|start|begin|initiate|administer|consider|screen|add|try"
    r"|provide|encourage|perform|apply|continue|vaccinate|refer|take|order|switch)"
)
# Words that count only when denied: "has no effect", "does not alter".
_MATTERS = (
    r"(?:effects?|efficacy|impact|affects?|alters?|changes?|influence|differences?|value|role"
    r"|advantages?|lower|increase|necessary|needed|need|required|worthwhile)"
)
_GAP = r"(?:[\s,]+[^\s,]+)"
_DENIED = re.compile(
    rf"\b{_NOT}\b{_GAP}{{0,7}}?\s+(?:{_HELPS}|{_GAINS})\b"
    rf"|\b{_NOT}\b{_GAP}{{0,3}}?\s+(?:{_ADVISES}|{_MATTERS})\b"
    rf"|\b(?:do not|never) (?:\w+ly )?{_ORDERS}\b|\b(?:should|must) (?:not|never)\b"
    rf"|^(?:no|neither|none)\b.*\b(?:{_HELPS}|{_ADVISES})\b"
)
_REJECTS = re.compile(
    r"\b(?:ineffective|useless|unhelpful|unnecessary|inappropriate|inadvisable|harmful|harms"
    r"|contraindicated|avoid(?:ed)?|discouraged?|worsen(?:s|ed)?|(?<!with )worse|inferior"
    r"|unchanged|withh[eo]ld"
    r"|(?:recommend\w*|advis\w+|evidence|argues?) against|be (?:stopped|discontinued)"
    r"|(?:increase[sd]?|raise[sd]?) (?:in |(?:the )?risk of )?(?:mortality|deaths?))\b"
    r"|^(?:stop|discontinue)\b"
)
_ENDORSES = re.compile(rf"\b(?:{_HELPS}|{_ADVISES}|{_GAINS})\b|(?:^|, ){_ORDERS}\b(?! of)")
# These take no side on whether a thing works, whatever else the clause holds.
_NO_SIDE = re.compile(
    r"\b(?:as (?:effective|efficacious|good|well) as|equally|equivalent|similar(?:ly)?|comparable"
    r"|non-?inferior|insufficient|inadequate|inconclusive|unclear|uncertain|unknown|conflicting"
    r"|controversial|whether|for or against|not (?:been )?(?:\w+ )?(?:studied|known|clear))\b"
    r"|\bno\b.{0,30}\b(?:studies|trials)\b|\b(?:less effective|less evidence|comparing)\b"
)
_SAFETY = re.compile(
    rf"\b{_NOT}\b{_GAP}{{0,4}}?\s+(?:adverse\w*|harm\w*|worse\w*|contraindicated|inferior|side"
    r"|avoid\w*|withh[eo]ld|stop\w*|discontinu\w+|associated with (?!\w* ?(?:improv|reduc|benef))"
    r"|increased? (?:\w+ ){0,2}risks?)"
)
_HEDGE = re.compile(r"\b(?:may|might|could|possibly|perhaps|consider(?:ed)?|some patients)\b", re.I)


def stance(text: str) -> Stance | None:
    """The side that the opening takes. None if it takes none, or the rest takes the other."""
    opening = _OPENING.match(text[:LONGEST_TEXT])
    sides = clause_stances(opening[0] if opening else text)
    if sides and opening:
        sides += clause_stances(text[opening.end() :])
    return sides[0] if len(set(sides)) == 1 else None


def is_hedged(text: str) -> bool:
    return bool(_HEDGE.search(text[:LONGEST_TEXT]))


def clause_stances(text: str) -> list[Stance]:
    plain = _ASIDE.sub("", text[:LONGEST_TEXT].lower().replace("’", "'").replace("n't", " not"))
    sides = (_side(clause.strip(" ,")) for clause in _CLAUSE_END.split(plain))
    return [side for side in sides if side]


def _side(clause: str) -> Stance | None:
    clause = _RELATIVE.sub("who", _CONDITION.sub("", clause)).replace("not only", "")
    # The first statement decides: "it reduces pain, with no effect on sleep".
    against = [m.start() for each in (_DENIED, _REJECTS) if (m := each.search(clause))]
    endorsed = _ENDORSES.search(clause)
    if not (endorsed or against) or _NO_SIDE.search(clause) or _SAFETY.search(clause):
        return None
    if not endorsed:
        return Stance.AGAINST
    reach = _AUXILIARY_REACH if endorsed[0] in ("should", "must", "best") else 0
    return Stance.AGAINST if against and min(against) <= endorsed.end() + reach else Stance.FOR
