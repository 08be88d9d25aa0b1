"""PMIDs, DOIs and PMCIDs, in links and in running text."""

import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from evgrade.domain.references import WrittenReference
from evgrade.inputs.text import clean

PMID = r"[1-9][0-9]{0,8}"
# Publishers put these into links so that lines can break there, and copying keeps them.
INVISIBLE = re.compile(r"[\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")
_PUBMED_LINK = re.compile(
    r"(?:^|[?&]q?url=)(?:https?://)?(?:www[.-])?(?:"
    r"(?:pubmed[.-]ncbi[.-]nlm[.-]nih[.-]gov[\w.:-]*|pubmed\.gov)/(?:\?term=)?"
    r"|ncbi[.-]nlm[.-]nih[.-]gov[\w.:-]*/(?:(?:m/)?pubmed(?:/|/?\?term=)|entrez/\S*list_uids=)"
    r"|europepmc\.org/(?:abstract|article)/med/"
    rf")({PMID})(?:$|[/?#&])",
    re.IGNORECASE,
)
# In a path a DOI runs to the query; as a query's value, to the next one. Some old DOIs end in `-#`.
_DOI_LINK = re.compile(
    r"(?:doi[.-]org[\w.:-]{0,99}|/(?:doi(?:/[a-z]{3,8})?|articles?|chapter))/"
    r"(10\.[0-9]{4,9}/(?:[^?#]|(?<=;2-)#)+)"
    r"|[?&](?:doi|id|rft_id)=(?:(?:info:)?doi[:/])?(10\.[0-9]{4,9}/[^&#]+)",
    re.IGNORECASE,
)
_PAGE_OF_A_SITE = re.compile(
    r"(?:/(?:full|fulltext|full-text|abstract|summary|e?pdf|html|meta)|\.pdf)?/?$"
)
_ENTITY = re.compile(r"&(?:lt|gt|amp|#[0-9]{2,3});")
_DASHES = dict.fromkeys(map(ord, "‐‑‒–—−"), "-")
_PMCID = re.compile(r"\bPMC ?([0-9]{1,9})\b", re.IGNORECASE)
_PMC_LINK = re.compile(
    r"(?:ncbi[.-]nlm[.-]nih[.-]gov|europepmc[.-]org|pubmedcentral[.-]nih[.-]gov)\S{0,99}?"
    r"[/=]PMC([0-9]{1,9})\b",
    re.IGNORECASE,
)
_NAMED_PMID = re.compile(
    rf"\b(?:PMID|PubMed(?: ?ID)?|MEDLINE(?=:))\s?[:=#]?\s?(?:NLM)?({PMID})\b(?![/-]|\.[0-9])"
    rf"|\b({PMID}) ?\[(?:PMID|PubMed)\]",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"(?:https?://|\bwww\.|\b(?:dx\.)?doi\.org/|\b(?:pubmed\.|pmc\.)?ncbi\.|\beuropepmc\.)\S{1,2000}",
    re.I,
)
_BARE_DOI = re.compile(
    r"(?<![\w./=])10\.[0-9]{4,9}/\S{1,500}|(?<=doi)10\.[0-9]{4,9}/\S{1,500}", re.I
)
_SPACED_DOI = re.compile(r"(?<![0-9.])10\.(?: ?[0-9]){4,9} ?/ ?\S{1,500}")
_DOI_PIECE = re.compile(r" (?!(?i:doi|pmid|pmc|pubmed|http|www|epub))[\w()./<-]\S{0,99}")
_MOST_DOI_PIECES = 3  # after the first
# What follows these words names another article.
_ANOTHER_ARTICLE = re.compile(
    r"\b(?:comment|erratum|update|retraction|concern|republished|reprint|summary for patients)"
    r" (?:in|on|for|of|from)\b ?:|\[published (?:correction|erratum) appears",
    re.IGNORECASE,
)
_OWN_LINE = re.compile(r"^(?:PMID|PMCID|DOI):.*", re.IGNORECASE | re.MULTILINE)


def plain_doi(written: str) -> str:
    """Normalise a DOI: lower case, without the escapes of a link, HTML, LaTeX or Word."""
    doi = _ENTITY.sub(lambda entity: html.unescape(entity[0]), unquote(written))
    doi = INVISIBLE.sub("", doi)
    doi = re.sub(r"\{?\\+([_&%#])\}?", r"\1", doi).translate(_DASHES)
    return _PAGE_OF_A_SITE.sub("", clean(doi).lower(), count=1)


def pmid_of_link(link: str) -> int | None:
    """Return the PMID in a link to PubMed or Europe PMC."""
    found = _PUBMED_LINK.search(unquote(link))
    return int(found[1]) if found else None


def doi_of_link(link: str) -> str | None:
    """Return the DOI in a link to doi.org or to a publisher."""
    # `%23` and `%3F` belong to the DOI, so they stay encoded until its end is known.
    found = _DOI_LINK.search(re.sub(r"%(?:2F|3A)", lambda code: unquote(code[0]), link, flags=re.I))
    return plain_doi(found[1] or found[2]) if found else None


def pmcid_of(citation: str) -> str | None:
    """Return the PMCID of a citation that is one, or that links to PubMed Central."""
    named = re.sub(r"^pmcid\W{0,3}", "", citation, flags=re.IGNORECASE)
    found = _PMCID.fullmatch(named) or (_LINK.fullmatch(citation) and _PMC_LINK.search(citation))
    return f"PMC{found[1]}" if found else None


def strip_end_punctuation(link: str) -> str:
    """Strip a link of the punctuation of the sentence or list around it."""
    link = link.rstrip(".'’")
    return link[:-1] if link.endswith(")") and link.count(")") > link.count("(") else link


def without_notices(text: str) -> str:
    """Cut from a reference what it says of a comment, an erratum or an update."""
    other = _ANOTHER_ARTICLE.search(text, 1)
    if _ANOTHER_ARTICLE.match(text) or other:
        end = other.start() if other and not _ANOTHER_ARTICLE.match(text) else 0
        return "\n".join([text[:end], *_OWN_LINE.findall(text[end:])])
    return text


def find_pmid(text: str) -> int | None:
    """Find a labelled PMID or a PubMed link in running text."""
    text = INVISIBLE.sub("", text)
    if named := _NAMED_PMID.search(text):
        return int(named[1] or named[2])
    return next(filter(None, map(pmid_of_link, _links(text))), None)


def find_doi(text: str) -> str | None:
    """Find a DOI in running text, bare or in a link."""
    text = INVISIBLE.sub("", text)
    if bare := _BARE_DOI.search(text):
        return plain_doi(_without_punctuation(bare[0]))
    return next(filter(None, map(doi_of_link, _links(text))), None)


def rejoined_dois(text: str) -> Iterator[tuple[str, str]]:
    """Yield the DOIs that a text may hold if a line's end broke one, each with the mended text.

    Only a record can say whether "10.5555/a.12. 34" goes on after its space. The longest is last.
    """
    text = " ".join(INVISIBLE.sub("", without_notices(text)).split())
    if not (found := _SPACED_DOI.search(text)):
        return
    start, end = found.span()
    for _ in range(_MOST_DOI_PIECES + 1):
        joined = text[start:end].replace(" ", "")
        if len(joined) < end - start and (doi := find_doi(joined)):
            yield doi, f"{text[:start]}{joined}{text[end:]}"
        piece = _DOI_PIECE.match(text, end)
        if not piece or re.fullmatch(r" [A-Z]?[a-z]+[,:]?", piece[0]):
            return
        end = piece.end()


def find_pmcid(text: str) -> str | None:
    """Find a PMCID in running text."""
    found = _PMCID.search(INVISIBLE.sub("", text))
    return f"PMC{found[1]}" if found else None


def written_reference(number: int, text: str, links: str = "") -> WrittenReference:
    """Make a reference of typed text, with the identifiers in it or in the `links` behind it."""
    own = f"{without_notices(text) or text} {links}"
    if re.fullmatch(r"[0-9]{7,9}\.?", text):
        own = f"PMID {own}"
    return WrittenReference(number, text, find_pmid(own), find_doi(own), find_pmcid(own))


def _links(text: str) -> list[str]:
    """Find the links in running text."""
    return [_without_punctuation(link) for link in _LINK.findall(text)]


def _without_punctuation(token: str) -> str:
    """Strip a link or DOI of whatever was typed straight after it."""
    token = re.split(r"[.;,](?=PMID|PMCID|Epub|Accessed)|</\w+>", token)[0]
    token = strip_end_punctuation(token.rstrip('.,;"”'))
    for opening, closing in ("[]", "<>", "{}"):
        if token.endswith(closing) and token.count(closing) > token.count(opening):
            token = token[:-1]
    return token.rstrip(".")
