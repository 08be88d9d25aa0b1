"""Patterns that tell a typed reference from other text."""

import re

STARTS_WITH_AUTHOR = re.compile(
    r"""(?:[a-z]{1,3}[ '’]?){0,2}[^\W\d_a-z][\w'’-]{1,30}(?:[ ][^\W\d_][\w'’-]{1,30}){0,2}?
    (?: [ ]?[A-Z][A-Z-]{0,3}(?:[ ]Jr)?(?:[,.:;]|[ ]\(?[12]|[ ]et[ ]al|[ ]and\b|[ ]&)  # Smith AB,
      | ,[ ]?[A-Z](?:\.|[A-Z]{0,2}[,;])                                     # Smith, A.
      | ,[ ][A-Z][a-z]+(?:[ ][A-Z]\.)?(?:,[ ](?:and[ ])?[A-Z]|\.[ ])        # Smith, Anna, and
    ) | (?:[A-Z]\.[ -]?){1,3}(?:(?i:van|von|de[lnr]?|d[aiu]|l[ae]|al|el)[ ]){0,2}
      [A-Z][\w'’-]+(?:,|[ ]and\b|[ ]et[ ]al)                                # A. B. de Wit,
    """,
    re.VERBOSE,
)
YEAR = re.compile(r"(?<![0-9])(?:1[89]|20)[0-9]{2}(?![0-9])")
VOLUME_PAGES = re.compile(
    r"""[0-9]{4}[^;:]{0,12};\s?\(?[0-9]                        # 2019 Mar;12
    | [0-9]\s?\([0-9][^()]{0,12}\)\s?[:,]                      # 12(3):
    | [0-9]:\s?[A-Za-z]{0,2}[0-9]{1,9}(?:[-–]|\.?$)            # 12:345-
    | [0-9],\s[A-Za-z]?[0-9]{1,9}[-–][0-9]{1,9}(?:\.|\s\(|$)   # 12, 345-350.
    | [a-z.][;,]\s(?:19|20)[0-9]{2}\.?$                        # A publisher; 2019.
    """,
    re.VERBOSE,
)
IDENTIFIER = re.compile(r"https?://|www\.|\b10\.[0-9]{4,9}/|\bPMID|\bPMC[0-9]", re.IGNORECASE)
ONLY_IDENTIFIER = re.compile(
    r"(?:(?:PMID|PubMed(?: ID)?)[ :#]{0,3}[0-9]{1,9}|[0-9]{7,9})\.?"
    r"|(?:PMCID[ :]{0,3})?PMC[0-9]{1,9}\.?|(?:doi[ :]{0,3})?10\.[0-9]{4,9}/\S+",
    re.IGNORECASE,
)
# Where a reference's authors end and its title starts, for one that has no year.
AUTHORS_THEN_TITLE = re.compile(r"[^\W\d_]\. [A-Z]\S* \S")


def looks_like_reference(text: str) -> bool:
    """Whether a text has an author and a year, or else an identifier or a volume and pages."""
    text = text[:5_000]
    if STARTS_WITH_AUTHOR.match(text) and YEAR.search(text):
        return True
    found = IDENTIFIER.search(text) or (VOLUME_PAGES.search(text) and YEAR.search(text))
    return bool(found) and len(text) < 1_000 and bool(re.search(r"(?:[^\W\d_]|\))[.,] ?\w", text))


def may_be_reference(text: str) -> bool:
    """Whether a text could be a reference: a looser test, which books and reports pass."""
    return looks_like_reference(text) or (
        len(text) < 300 and ". " in text and bool(YEAR.search(text))
    )
