"""What a record's own text and links say of its status: preprint, protocol, update, notice.

The marks of a record's own retraction are read by `Publication.retracted`.
"""

import re
from typing import NamedTuple

from evgrade.pubmed.publication import Publication

# Publishers sometimes give such a notice the DOI of the paper that it is about.
NOTICE_TYPES = frozenset(
    {"Published Erratum", "Retraction of Publication", "Retraction Notice", "Expression of Concern"}
)
_PREPRINT_SERVER = re.compile(
    r"(\w*rxiv|research square|res sq|ssrn|preprints(\.org)?|peerj preprints?)( ?:.*)?", re.I
)
# medRxiv and bioRxiv share their prefix with a publisher's journals, whose suffixes are words.
_PREPRINT_DOI = re.compile(r"10\.(1101/[0-9.]{6,}(v[0-9]+)?$|21203/rs\.|2139/ssrn\.|48550/arxiv\.)")
_COCHRANE_PROTOCOL = re.compile(
    r"this is (a|the) protocol for an? (cochrane|campbell|review)\b", re.I
)
_PROSPERO = re.compile(r"\bCRD[ :#-]{0,3}(4[ -]?20[0-9]{2}[ -]?[0-9]{6,7})\b", re.I)
_REPUBLICATIONS = ("CorrectedandRepublished", "RetractedandRepublished", "Republished")
_COCHRANE_DOI = re.compile(r"10\.1002/14651858\.([a-z]{2}[0-9]+)(?:\.pub([0-9]{1,3}))?")
_LINK_KINDS = {
    "retraction": {"RetractionOf", "RetractedandRepublishedFrom"},
    "update": {"UpdateOf", "UpdateIn"},
    "republication": {kind + end for kind in _REPUBLICATIONS for end in ("From", "In")},
}


class StatusLink(NamedTuple):
    """The record `later` is the retraction, an update or the republication of `earlier`."""

    kind: str
    earlier: int
    later: int


def status_links(publication: Publication) -> set[StatusLink]:
    """The links in a record that bear on its own status or on another record's."""
    own = publication.pmid
    return {
        StatusLink(kind, own, other) if name.endswith("In") else StatusLink(kind, other, own)
        for name, other in publication.corrections
        for kind, names in _LINK_KINDS.items()
        if name in names and other and other != own
    }


def cochrane_version(publication: Publication) -> tuple[str, int] | None:
    """A Cochrane review's number and version, as its DOI gives them."""
    parts = _COCHRANE_DOI.fullmatch(publication.doi or "")
    return (parts[1], int(parts[2] or 1)) if parts else None


def is_preprint(publication: Publication) -> bool:
    return (
        "Preprint" in publication.publication_types
        or _PREPRINT_SERVER.fullmatch(publication.journal) is not None
        or _PREPRINT_DOI.match(publication.doi or "") is not None
    )


def is_cochrane_protocol(publication: Publication) -> bool:
    """Whether a record is the protocol of a Cochrane review. Only its opening words tell."""
    return _COCHRANE_PROTOCOL.search(publication.abstract[:300]) is not None


def review_numbers(publication: Publication) -> tuple[str, ...]:
    """Find the PROSPERO numbers in an abstract, such as CRD42020123456."""
    numbers = _PROSPERO.findall(publication.abstract)
    return tuple(sorted({"CRD" + re.sub("[ -]", "", number) for number in numbers}))


def republication_of(publication: Publication) -> tuple[int, ...]:
    """The PMIDs of the papers that this record republishes."""
    return _republication_links(publication, "From")


def republished_in(publication: Publication) -> tuple[int, ...]:
    """The PMIDs of the records that republish this paper."""
    return _republication_links(publication, "In")


def _republication_links(publication: Publication, direction: str) -> tuple[int, ...]:
    kinds = [kind + direction for kind in _REPUBLICATIONS]
    return tuple(pmid for kind, pmid in publication.corrections if kind in kinds and pmid)
