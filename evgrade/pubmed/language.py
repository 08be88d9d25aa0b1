"""Whether an abstract is in English. NLM's language tag is about the article, and cannot tell."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Little words, less those that English shares with another language or with an abbreviation.
_ENGLISH = _words(
    """the and with were that from this which these than between after have has been not or
    their during into but there among who should may both by are had using used its"""
)
_OTHER = _words(
    """der und mit von bei den nach eine einer wurde wurden zu zur sich nicht ist für auf wir unter
    oder dem im das le les du une dans pour est sont avec sur chez nous ont été qui au aux
    que con del los las una por para se fue el y em com não uma foram foi os ao
    di il della che sono gli nel dei het een werd zijn voor bij och att som av är på og af til med
    się jest oraz nie że na ve bir ile için ja oli että és az hogy egy și cu yang dan"""
)
_WORD = re.compile(r"[^\W\d_]+")
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\u3040-\u9fff\uac00-\ud7af]|[\u0386-\u03ce]{3,}")
_LONG_TEXT = 50  # words. English of this length is never without its little words


def is_foreign(abstract: str) -> bool:
    """Whether an abstract is in another language than English. A bilingual one is not."""
    words = [word for word in _WORD.findall(abstract) if not word.isupper()]
    english = sum(word.lower() in _ENGLISH for word in words)
    other = sum(word.lower() in _OTHER for word in words)
    if not abstract.isascii():
        other += len(_OTHER_SCRIPT.findall(abstract)) // 8
    return other >= max(2, 6 * english) or (len(words) >= _LONG_TEXT and english == 0)
