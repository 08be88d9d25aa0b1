"""Text as terms: the stems of its words, and of what those words stand for.

The packaged vocabulary holds these stems, so rebuild it after a change to `stem`.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from evgrade.matching.words.thesaurus import CLASS_BY_ENDING, CLASS_MEMBERS, LAY_NAMES
from evgrade.memo import Memo

_ACCENTS = re.compile("[\u0300-\u036f]")
_SIGNS_AS_SPACES = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_ENDING = re.compile(
    r"(?:izations?|ations?|ically|ical|ities|ity|ives?|ions?|ings?|ies|ied|ics?|als?|ous|ly|ed"
    r"|es|is|ia|us|um|[aesy])$"
)
_RESPELLINGS = (("ae", "e"), ("oe", "e"), ("isation", "ization"), ("ised", "ized"))
_SHORTEST_STEM, _LONGEST_STEM = 4, 7
_FUNCTION_WORDS = """
    about above across after again against all almost alone along already also although always am
    among an and another any are around as at be because become been before being below between
    beyond both but by can cannot could did do does doesn don done down due during each eg either
    else enough etc even ever every except few for from further get give had has have he hence her
    here him his how however ie if in into is isn it its itself last latter least less made many
    may me might more moreover most mostly much must my neither never nevertheless next no none
    nor not now of off often on once one only or other others otherwise our out over own per
    perhaps rather same seem seemed seems several she should show since so some sometimes still
    such take than that the their them themselves then there thereafter thereby therefore these
    they this those though three through throughout thus to together too toward towards two under
    until up upon us very via was we well were what when where whereas whether which while who
    whom whose why will with within without would yes yet you your
"""
_STOP_WORDS = frozenset(_FUNCTION_WORDS.split())
_CLASS_OF = {drug: name for name, drugs in CLASS_MEMBERS.items() for drug in drugs.split()}
_CLASS_ENDINGS = tuple(CLASS_BY_ENDING)  # several times as quick to test as the pattern
_CLASS_ENDING = re.compile(rf"(?<=..)({'|'.join(CLASS_BY_ENDING)})$")
_LAY_NAME = re.compile(rf"\b({'|'.join(LAY_NAMES)})(?:e?s)?\b")
_LAY_STARTS = {name.split()[0] + plural for name in LAY_NAMES for plural in ("", "s", "es")}


def words(text: str) -> list[str]:
    """Split text into words, in lower case and without accents."""
    return list(filter(None, map(_word_in, _letters_and_digits(text))))


def _letters_and_digits(text: str) -> list[str]:
    """Split text into runs of ASCII letters and digits, several times as fast as a pattern does."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return text.encode("ascii", "replace").translate(_SIGNS_AS_SPACES).decode().split()


def _word_in(run: str) -> str:
    """A word starts with a letter and has two characters at least: "mg" in "20mg". Else ""."""
    word = run.lstrip("0123456789")
    return word if len(word) > 1 else ""


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Reduce a word to a short stem, or to "" if it says nothing of a subject."""
    if word in _STOP_WORDS:
        return ""
    if len(word) <= _SHORTEST_STEM:
        return word[:3] if len(word) == 4 and word[3] == "s" and word[2] != "s" else word
    for british, american in _RESPELLINGS:
        word = word.replace(british, american)
    ending = _ENDING.search(word, _SHORTEST_STEM)
    return word[: min(ending.start() if ending else len(word), _LONGEST_STEM)]


# Titles and advice are full of these, and they tell nothing of a subject.
_METHOD_WORDS = """
    adults analysis assessment blind blinded care case clinical cohort comparative compared
    comparison controlled crossover double effect effective effectiveness efficacy evaluation
    evidence improves interventions management meta multicenter multicentre open outcomes patients
    people placebo prevention preventing prospective randomized recommended reduces report results
    retrospective review safe safety study systematic therapy treat treatment trial update use
    used using versus vs
"""
METHOD_TERMS = frozenset(map(stem, _METHOD_WORDS.split()))


def stems(text: str) -> list[str]:
    """List the stems of a text's words, without the stop words."""
    return list(filter(None, map(stem, words(text))))


def terms(text: str) -> list[str]:
    """List the stems of a text's words, each drug's followed by those of its class."""
    return list(chain.from_iterable(_TERMS.map(_letters_and_digits(text))))


def technical_terms(text: str) -> list[str]:
    """List the stems of the medical names for a text's lay names, such as "heartburn"."""
    plain = words(text)
    names = () if _LAY_STARTS.isdisjoint(plain) else _LAY_NAME.findall(" ".join(plain))
    return [term for name in names for term in stems(LAY_NAMES[name])]


def _stems_with_drug_class(word: str) -> tuple[str, ...]:
    ending = word.endswith(_CLASS_ENDINGS) and _CLASS_ENDING.search(word)
    drug_class = _CLASS_OF.get(word, CLASS_BY_ENDING[ending[1]] if ending else "")
    return tuple(filter(None, map(stem, (word, *drug_class.split()))))


_TERMS: Memo[str, tuple[str, ...]] = Memo(lambda run: _stems_with_drug_class(_word_in(run)))
