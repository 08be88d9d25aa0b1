"""Sentence splitting for clinical text: sentencex's breaks, corrected by a few rules."""

import re

from sentencex import segment

from evgrade.pubmed.parsing.values import clean

# Whatever follows these, the sentence goes on.
_NEVER_FINAL = re.compile(
    r"\b(?:vs?|cf|e\.g|i\.e|eg|ie|viz|approx|ca|incl|excl|Dr|Drs|Prof|St|Mt|Mrs?|[Ff]igs?|[Vv]ol|Vs)\.$"
)
# These end a sentence only if a capital follows: "5 mg i.v. 3 times a day".
_ABBREVIATION = re.compile(
    r"(?:\b(?:al|[Nn]os?|min|max|sec|hrs?|wks?|mo|yrs?|resp|spp?|subsp|var|etc|Inc|Ltd|Co|pp?|wt"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\b[A-Za-z]{1,2}\.[A-Za-z])\.$"
)
_LIST_NUMBER = re.compile(r"(?:^|[:;] )\(?(?:\d{1,2}|[ivx]{1,4}|[IVX]{1,4}|[a-h])\)?\.$")
_SPACED_DECIMAL = re.compile(r"(?:\b0|[=<>] ?\d{0,3})\.$")
# Names that begin sentences in lower case: mRNA, p53, beta-Blockers.
_LOWER_CASE_NAME = re.compile(r"[a-z]{1,8}-?[A-Z0-9]")
# sentencex lets a sentence run on after a unit or a letter ("1 mm. Biopsy", "vitamin D. Serum").
# It is right about initials and dotted names ("James C. Smith", "U.S. Army"), so they are left.
_MISSED_BREAK = re.compile(
    r"\.(?= [A-Z])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\.\w\.)"
    r"|\.(?= [A-Z])(?:(?<=/L\.)|(?<=(?:itamin|atitis|rogram) [A-Z]\.)|(?<=roup [A-Z]\.))"
    r"|\.(?= (?:The|This|These|There|We|Our|In|It|However|Patients|After|Although|All)\b)"
)
_FINAL_PUNCTUATION = re.compile(r"[.?!][\"'”’)\]]*$")
_TAIL = 24  # the rules read no more of a sentence's end, so splitting takes linear time
_LONGEST_ASIDE = 250
_LONGEST_CHUNK = 20_000


def split_sentences(text: str) -> list[str]:
    """Split text into sentences. Runs of white space become one space; nothing else is lost."""
    text = clean(text)
    sentences = []
    start = 0
    for end in _proposed_breaks(text):
        if not _runs_on(text, start, end):
            sentences.append(text[start:end].strip())
            start = end
    sentences.append(text[start:].strip())
    return [sentence for sentence in sentences if sentence]


def _proposed_breaks(text: str) -> list[int]:
    """List the offsets where sentencex, or a rule for what it misses, would end a sentence."""
    breaks = {match.end() for match in _MISSED_BREAK.finditer(text)}
    for offset in range(0, len(text), _LONGEST_CHUNK):
        at = offset
        for piece in segment("en", text[offset : offset + _LONGEST_CHUNK])[:-1]:
            piece = piece.strip()
            at = max(at, text.find(piece, at, offset + _LONGEST_CHUNK) + len(piece))
            breaks.add(at)
    return sorted(breaks)


def _runs_on(text: str, start: int, end: int) -> bool:
    """Whether a proposed break is false, as after an abbreviation or inside brackets."""
    tail = text[max(start, end - _TAIL) : end].strip()
    head = text[end : end + _TAIL]
    if not head.startswith(" "):
        # A lost space ("was safe.The") is a break; "ClinicalTrials.Gov" and "1.5" are not.
        return not (re.search(r"[a-z)]{2}[.?]$", tail) and re.match(r"[A-Z][a-z]* [a-z]", head))
    head = head[1:]
    if not _FINAL_PUNCTUATION.search(tail) or not head or head[0] in ",;:)]":
        return True
    if _NEVER_FINAL.search(tail) or _LIST_NUMBER.search(tail):
        return True
    if head[0].islower():
        if not _LOWER_CASE_NAME.match(head) or _ABBREVIATION.search(tail):
            return True
    elif not head[0].isupper() and (
        _ABBREVIATION.search(tail) or (head[0].isdigit() and _SPACED_DECIMAL.search(tail))
    ):
        return True
    return _inside_brackets(text, start, end)


def _inside_brackets(text: str, start: int, end: int) -> bool:
    before = text[max(start, end - _LONGEST_ASIDE) : end]
    after = text[end : end + _LONGEST_ASIDE]
    return any(
        before.rfind(opening) > before.rfind(closing) and closing in after.partition(opening)[0]
        for opening, closing in ("()", "[]")
    )
