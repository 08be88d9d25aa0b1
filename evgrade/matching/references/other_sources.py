"""Telling a book or a web page from a paper that was not found.

A source outside PubMed needs nobody's attention, so any sign of a journal counts against it.
"""

import re

from evgrade.matching.references import volume_pages
from evgrade.matching.references.parts import without_authors
from evgrade.matching.references.text import without_remarks, words

_BOOK = re.compile(
    r"""(?i:\b(?:[0-9]+(?:st|nd|rd|th)|second|third)\.?\s(?:rev\.?\s)?edn?\b
        | \bIn:?\s.{0,200}\b(?:eds?|editors?)\b | \bisbn\b | \b(?:thesis|dissertation)\])
      | \b(?:University\sPress|Publishers?|Publishing)\b
      | [.)]\s(?:[A-Z][\w.]*,?\s){0,3}\(?[A-Z][\w.]*\)?:\s  # "Boca Raton (FL): CRC Press; 2011"
        [A-Z](?:[^;:.0-9]|(?<![a-z]{4})\.){2,100}[;,]\s(?:1[89]|20)[0-9]{2}\b(?![;(]|:\s?[0-9])""",
    re.VERBOSE,
)
_WEB_PAGE = re.compile(r"https?://|\bwww\.|\[internet\]|\[package insert\]", re.IGNORECASE)
# PubMed also holds Cochrane's reviews, NCBI's books and some preprints.
_INDEXED = re.compile(
    r"cochrane ?(?:database|library)|\bcd[0-9]{6}\b|statpearls|genereviews|livertox|lactmed"
    r"|endotext|\b(?:med|bio)rxiv|ncbi\.nlm|pubmed|europepmc",
    re.IGNORECASE,
)
_LINK_TO_A_PAPER = re.compile(
    r"\b10\.[0-9]{4,9}/|(?:https?://|\bwww\.)\S{0,300}?"
    r"(?:doi|journal|/(?:full)?articles?\b|/content/[0-9]|/afp/|jstor|researchgate)",
    re.IGNORECASE,
)
_JOURNAL = re.compile(
    r"""\b(?:Journal|Lancet|BMJ|JAMA|NEJM|CMAJ|MMWR|BMC|PLo[Ss]|Annals|Archives
        | Am|Ann|Arch|Br|Clin|Eur|Int|Intern|Med|Pract|Res|Rev|Sci|Surg|Ther)\b
      | \bJ\.?\s[A-Z][a-z]+\b(?!,?\s[A-Z]{1,2}\b)(?![,;]\s[A-Za-z])
      | (?i:\bepub\b|ahead\sof\sprint|\bin\spress\b)""",
    re.VERBOSE,
)
_SITE_OR_BODY = re.compile(
    r"web ?site|blog|uptodate|medscape|dynamed|wiki|news|report|guid[ae]|preprint|agency|institut"
    r"|organi[sz]ation|department|ministry|association|society|college|academy|cent(?:er|re)|"
    r"office|council|foundation|university|task force|updated|revised|version",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[\w)\]]{2})[.?!]\s+")
_LONGEST_JOURNAL_NAME = 6  # words


def is_outside_pubmed(reference: str, text: str) -> bool:
    """Whether an unmatched reference is clearly a book or a web page. `text` is it normalised."""
    if _INDEXED.search(reference):
        return False
    rest = without_authors(text)
    place = volume_pages.of_reference(rest)
    has_numbers = place.volume and (place.page or place.issue)
    if (has_numbers and not re.search(r"\bed", rest[place.start :])) or _JOURNAL.search(rest):
        return False
    if _BOOK.search(text):
        return True
    if not _WEB_PAGE.search(reference) or _LINK_TO_A_PAPER.search(reference):
        return False
    # What follows the title may be a journal's name, unless it is plainly a site's or a body's.
    sentences = [each for each in _SENTENCE_END.split(without_remarks(rest)) if _has_words(each)]
    is_by_people = rest != text
    sources = sentences[1 if is_by_people else 2 :]
    if any(map(_SITE_OR_BODY.search, sources)):
        return True
    return not is_by_people and all(len(words(one)) > _LONGEST_JOURNAL_NAME for one in sources)


def _has_words(sentence: str) -> bool:
    """Whether a sentence holds more than a date."""
    return bool(
        re.search(r"[a-z]{3}", re.sub(volume_pages.MONTH, "", sentence.lower(), flags=re.X))
    )
