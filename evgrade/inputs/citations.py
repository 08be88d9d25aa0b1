"""The spellings of a citation: PMIDs, PubMed links, DOIs and sources outside PubMed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.grading.items import Citation
from evgrade.domain.references import WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.problems import quoted
from evgrade.inputs.references.identifiers import (
    INVISIBLE,
    PMID,
    doi_of_link,
    plain_doi,
    pmid_of_link,
    strip_end_punctuation,
)
from evgrade.inputs.references.patterns import looks_like_reference
from evgrade.inputs.text import shorten_middle
from evgrade.memo import Memo

_GAP = r"""[\s,;|"'“”‘’]"""
_LABEL = r"(?:pmids?|pubmed(?:[ _-]?id)?)\s{0,9}[:#=-]?\s{0,9}"
_BARE_HOST = (
    r"(?:www\.[\w.-]{1,99}|(?:dx\.)?doi|pubmed|europepmc|(?:pubmed\.|pmc\.)?ncbi\.nlm\.nih)"
    r"\.[a-z]{2,9}/"
)
# DOIs may hold commas and semicolons, so these end one only where another citation follows.
_REST = rf"""(?>(?:[^\s,;|"“”]|(?<=&[lg]t);|[,;](?!{_GAP}|$|10\.[0-9]{{4}}|[0-9]{{5}}|
    https?:|www\.|doi|pmid|pmc|pubmed|source:))+)"""
_THOUSANDS = r"""[0-9]{1,3}(?>(?:[,'’\u00a0\u2009\u202f][0-9]{3}(?![0-9]))+)
    | [0-9]{1,2}[ ][0-9]{3}[ ][0-9]{3}(?![0-9])"""
_TOKEN = re.compile(
    rf"""{_GAP}*+(?:
        (?P<grouped>(?:{_LABEL})?(?:{_THOUSANDS}))
      | (?P<number>(?:{_LABEL})?(?P<pmid>{PMID})(?:\.00?|\[(?:pmid|uid)\])?)
        (?:(?<=[0-9]{{5}})\.)?(?={_GAP}|$)
      | (?P<named>(?:doi\s{{0,9}}:?\s{{0,9}})?
        (?P<link>(?:10\.[0-9]{{4,9}}(?:/|%2f)|https?://|{_BARE_HOST})(?=[\w(<%/\[#+-]){_REST}))
      | (?P<pmcid>(?:pmcid\s{{0,9}}:?\s{{0,9}})?pmc[0-9]{{1,9}})\.?(?={_GAP}|$)
      | source:\{{(?P<outside>[^{{}}]++)\}}
      | no[ ]pmid:[ ]“(?P<described>[^{{}}]+?)”(?=;|$)
      | (?P<other>[^\s,;]++)
      | $
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN_PMIDS = re.compile(r"[1-9][0-9]{3,8}(?>(?:[,;]? [1-9][0-9]{3,8})*)").fullmatch
# An invisible character is a gap only between whole PMIDs, and a description stays as it is.
_INVISIBLE_IN_CELL = re.compile(
    rf"""(?P<kept>source:\{{[^{{}}]*+\}})
      | (?<![^\s,;|])(?P<pmids>[0-9]{{6,9}}(?>(?:{INVISIBLE.pattern}[0-9]{{6,9}})+))
      | {INVISIBLE.pattern}""",
    re.VERBOSE,
)
_REST_OF_DOI = re.compile(r"(?:(?<=[_-])\s+[0-9]+|(?<=\.)\s+[0-9]{1,6})(?![0-9]|\.[0-9]{4,9}/)")
_EXPONENT = re.compile(r"([1-9])\.([0-9]{6,8})[eE]\+?(0?[6-8])")
# How a written reference keeps both its words and the identifier that it is cited by.
_FOUND = re.compile(rf" \[(?:matched to PMID ({PMID})|looked up by DOI (10\.\S+))\]$")
_LONGEST_DESCRIPTION = 1_000
_WORDS = re.compile(r"[^\W\d_] [^\W\d_]{1,30} [^\W\d_]")  # three in a row, as in a title
_HINTS = (
    (r"[0-9.]+e\+?[0-9]+", "a spreadsheet has rounded it. Format the column as text and retype it"),
    (r"pmc(id)?:?[0-9]*", "write a PubMed Central id with its letters, as PMC1234567"),
    (r"[0-9]+", "a PMID has 1 to 9 digits and no leading zero"),
    (r".*", "give a PMID, a PubMed link or a DOI"),
)


def parse_citations(text: str) -> tuple[Citation, ...]:
    """Parse a cell's distinct citations, in order. Anything else in it is an InputError."""
    if len(text) < 10_000 and _PLAIN_PMIDS(text):
        # Nearly every cell of a large file.
        pmids = dict.fromkeys(text.replace(",", "").replace(";", "").split())
        return tuple(_plain_citation.map(pmids))
    return distinct(_scan_citations(text))


@Memo
def _plain_citation(pmid: str) -> Citation:
    return Citation(pmid, int(pmid))


def distinct(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """Keep the first spelling of each source, refusing more than the limit for one item."""
    found: dict[int | str, Citation] = {}
    for citation in citations:
        found.setdefault(citation_key(citation), citation)
        if len(found) > limits.CITATIONS_PER_ITEM:
            raise InputError(
                f"an item is over the limit of {limits.CITATIONS_PER_ITEM:,} citations. Split it.",
                remedy=Remedy.GRADE_EACH,
            )
    return tuple(found.values())


def citation_key(citation: Citation) -> int | str:
    """Return what identifies a cited source: its PMID, else its DOI, else its text."""
    return citation.pmid or citation.doi or citation.text


def try_citations(text: str) -> tuple[Citation, ...] | None:
    """Parse a cell's citations, or return None if it holds anything else."""
    try:
        return parse_citations(text)
    except InputError:
        return None


def parse_pmid(given: object) -> int:
    """Parse one PMID, in any spelling that a cell may have."""
    match try_citations(text := str(given)):
        case [Citation(pmid=int(pmid))]:
            return pmid
    raise InputError(f"{quoted(text)} is not a PMID.")


def outside_source(description: str) -> str:
    """Write the cell for a source that has neither a PMID nor a DOI."""
    return f"source:{{{_plain(description)}}}"


def cell_of_title(title: str, line: int) -> str:
    """Write the cell for an export's record until it is matched."""
    return outside_source(f"{title[:250] or 'Reference'} (line {line})")


def cell_of_reference(reference: WrittenReference) -> str:
    """Write a cell that cites a reference by its PMID or else its DOI, and keeps its words."""
    if reference.pmid:
        return f"source:{{{_plain(reference.text)} [matched to PMID {reference.pmid}]}}"
    if reference.doi and re.fullmatch(r"[^\s{}]{1,500}", reference.doi):
        return f"source:{{{_plain(reference.text)} [looked up by DOI {reference.doi}]}}"
    return outside_source(reference.text)


def citation_of_match(reference: WrittenReference, pmid: int) -> Citation:
    """Make the citation of a written reference that was matched to this PMID."""
    (citation,) = parse_citations(cell_of_reference(replace(reference, pmid=pmid)))
    return citation


def _plain(description: str) -> str:
    """Shorten a description, and replace the braces that would end it in a cell."""
    words = description.replace("{", "(").replace("}", ")").split()
    return shorten_middle(" ".join(words), _LONGEST_DESCRIPTION)


def citations_cell(texts: Iterable[str]) -> str:
    """Write a cell from which parse_citations gives these citations back."""
    return "; ".join([text if text.isdigit() else _readable(_cell_text(text)) for text in texts])


def _readable(cell: str) -> str:
    """Put a `source:{...}` cell in plain words, unless they would not parse back."""
    if not cell.startswith("source:{") or "”;" in cell or INVISIBLE.search(cell):
        return cell
    return f"no PMID: “{cell.removeprefix('source:{')[:-1]}”"


def citation_to_cell(citation: Citation) -> str:
    """Write a cell that holds only this citation, with all its words."""
    return (
        f"source:{{{citation.text}}}" if _FOUND.search(citation.text) else _cell_text(citation.text)
    )


def _cell_text(text: str) -> str:
    """Write a citation's text so that it parses back, by its identifier if it was matched."""
    if found := _FOUND.search(text):
        text = found[1] or found[2]
    read_back = [citation.text for citation in try_citations(text) or ()]
    return text if read_back == [text] else outside_source(text)


def _scan_citations(text: str) -> Iterator[Citation]:
    """Yield each citation in a cell, raising InputError at anything else."""
    if not text.isascii():
        text = _INVISIBLE_IN_CELL.sub(
            lambda found: found["kept"] or INVISIBLE.sub(" ", found["pmids"] or ""), text
        )
    text = text.strip()
    if not text.endswith(("pmid]", "PMID]", "uid]", "UID]")):
        text = text.strip("[]")  # a list as Python or JSON prints it
    for token in _TOKEN.finditer(text):
        if len(token[0].strip()) > limits.CITATION_CHARACTERS:
            raise InputError(
                f"{quoted(token[0])} is over the limit of "
                f"{limits.CITATION_CHARACTERS:,} characters for a citation."
            )
        if token["pmid"]:
            yield Citation(token["number"], int(token["pmid"]))
        elif token["link"]:
            if "10." in token["link"] and (rest := _REST_OF_DOI.match(text, token.end())):
                raise InputError(
                    f"{quoted(token['link'] + rest[0])} could be one DOI with a space in it, or a "
                    "DOI and a PMID. Remove the space, or put a semicolon there."
                )
            yield _from_link(
                strip_end_punctuation(token["named"]), strip_end_punctuation(token["link"])
            )
        elif description := token["outside"] or token["described"]:
            yield _from_description(description)
        elif token["pmcid"]:
            yield Citation(token["pmcid"])
        elif token["grouped"]:
            raise InputError(
                f"{quoted(token['grouped'])} could be one PMID with thousands separators, or "
                "several. Remove the separators, or put semicolons between PMIDs."
            )
        elif token["other"]:
            yield _from_exponent(token["other"], text)


def _from_exponent(text: str, cell: str) -> Citation:
    """Read a PMID in scientific notation if every digit is there, and refuse any other word."""
    found = _EXPONENT.fullmatch(text)
    if found and len(found[2]) == int(found[3]):
        return Citation(text, int(found[1] + found[2]))
    hint = next(hint for pattern, hint in _HINTS if re.fullmatch(pattern, text, re.IGNORECASE))
    if _WORDS.search(cell := cell[:1_000]) and looks_like_reference(cell):
        hint += (
            ". Typed references are looked up only in a manuscript, or in a list of their own "
            "under the heading 'References'"
        )
    raise InputError(f"{quoted(text)} is not a citation: {hint}.")


def _from_link(text: str, link: str) -> Citation:
    """Make the citation of a DOI or a link."""
    if link.startswith("10."):
        return Citation(text, doi=plain_doi(link))
    if pmid := pmid_of_link(link):
        return Citation(text, pmid)
    return Citation(text, doi=doi_of_link(link))


def _from_description(text: str) -> Citation:
    """Make the citation of a `source:{...}` cell, with any identifier that it was matched to."""
    found = _FOUND.search(text)
    return (
        Citation(text, int(found[1]) if found[1] else None, found[2]) if found else Citation(text)
    )
