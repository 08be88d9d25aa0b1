"""One spelling for text that was typed, printed or copied in different ways."""

import re
import unicodedata

MAX_CHARACTERS = 3_000  # of a longer reference, the middle is a list of authors

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu".split()  # noqa: SIM905
_PLAIN = str.maketrans(
    {
        **dict(zip("αβγδεζηθικλμ", _GREEK, strict=True)),
        **dict(zip("øØłŁđĐıð", "oOlLdDid", strict=True)),
        **dict.fromkeys("‐‑‒–—―−", "-"),
        **dict.fromkeys("“”„«»", '"'),
        **dict.fromkeys("‘’", "'"),
        **{"ß": "ss", "æ": "ae", "œ": "oe", "ω": "omega", "Δ": "delta"},
    }
)
_WORD = re.compile(r"[a-z0-9]+")
_IDENTIFIERS = re.compile(
    r"""(?:\b(?:available|retrieved)\s(?:online\s)?(?:from|at):?\s?)?(?:https?://|\bwww\.)\S+
      | (?:\bdoi\s?:?\s?)?(?:(?:dx\.)?doi\.org/)?\b10\.[0-9]{4,9}/\S+
      | \b(?:pubmed\s)?(?:pmid|pubmed(?:\sid)?)\s?[:=\#]?\s?[0-9]+
      | (?:\b(?:pubmed\scentral\s)?pmcid\s?:?\s?)?\bpmc\s?[0-9]+""",
    re.IGNORECASE | re.VERBOSE,
)
# These tell of other papers, or of other dates: their numbers are not this paper's.
_ASIDES = re.compile(
    r"""[\[(](?:published\s?(?:correction|erratum)|(?:erratum|correction|retraction|retracted)\s?
              (?:appears\s?)?in\b|cited\b|accessed\b)[^\]]{0,300}\]?
      | (?<=[0-9.\]])\.?\s?(?:erratum|correction|comment|update|retraction)\s?in\s?:.*
      | \b(?:last\s)?accessed\s(?:on\s)?[a-z0-9 ,/]{4,20}
      | \[(?:pubmed|crossref|google\sscholar|pmc\sfree\sarticle|doi|internet|in\s[a-z]{4,12})\]""",
    re.IGNORECASE | re.VERBOSE,
)
_REMARKS = re.compile(
    r"""\b(?:(?:e-?pub | publish(?:ed)? | ahead | of\s?print | (?:article\s)?in\s?(?:the\s)?press
             | advance(?:\s(?:access|article))? | et\s?al | forthcoming | early\s?(?:view|access)
             | accepted(?:\s(?:for\spublication|manuscript|article))? | (?:un)?corrected\sproof
             | (?:available\s|first\s)?online\s?(?:first|publication)?)\s?)+\b""",
    re.IGNORECASE | re.VERBOSE,
)
# What NLM or the publisher has added to the title that authors cite.
_ADDITIONS = re.compile(
    r"^\W*(?:retracted(?: article)?|withdrawn)\s?[:\]]|\(author's transl\)|\[see comments?\]", re.I
)


def to_ascii(text: str) -> str:
    """Transliterate text to ASCII, with Greek letters spelled out.

    Not by anyascii, which writes "β-blocker" as "v-blocker".
    """
    if text.isascii():
        return text
    return unicodedata.normalize("NFKD", text).translate(_PLAIN).encode("ascii", "ignore").decode()


def words(text: str) -> list[str]:
    """Split text into lower-case ASCII words, with "randomized" spelled as "randomised"."""
    return _WORD.findall(to_ascii(text).lower().replace("z", "s"))


def letters(text: str) -> str:
    """Run the words together, as text from a PDF both loses and gains spaces and hyphens."""
    return "".join(words(text))


def without_remarks(text: str) -> str:
    """Remove "et al" and the ways of saying "ahead of print"."""
    return _REMARKS.sub(" ", text)


def without_additions(title: str) -> str:
    """Remove the marks that NLM or the publisher added to a title, such as "Retracted:"."""
    return _ADDITIONS.sub("", title)


def normalise_reference(reference: str) -> str:
    """Reduce a reference to what it says of its paper, in ASCII, without identifiers and asides."""
    if len(reference) > MAX_CHARACTERS:
        reference = f"{reference[:200]}. {reference[200 - MAX_CHARACTERS :]}"
    text = " ".join(to_ascii(" ".join(reference.split())).split())
    return _ASIDES.sub(" ", _IDENTIFIERS.sub(" ", text)).strip()
