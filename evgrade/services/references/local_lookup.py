"""Matching references with what the database holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from evgrade.domain.records import RecordState
from evgrade.domain.references import Match, MatchStatus, Settlement, WrittenReference
from evgrade.matching.references import keys
from evgrade.matching.references.identifying import candidate, identify
from evgrade.matching.references.text import description
from evgrade.matching.references.verdicts import contradicts
from evgrade.pubmed.publication import Publication
from evgrade.store.records import publications
from evgrade.store.references import candidates, manual_matches


@dataclass
class Inquiry:
    """One reference, and what has been learnt about it so far."""

    reference: WrittenReference
    match: Match = field(init=False)
    hits: set[int] = field(default_factory=set)  # the PMIDs that NCBI has named
    unknown: WrittenReference = field(init=False)  # with the identifiers that no record carries
    pmid_is_gone: bool = False
    exhausted: bool = False  # NCBI has been asked in every way

    @property
    def is_decided(self) -> bool:
        return self.match.status is MatchStatus.MATCHED or self.match.settled_by is not None


def match(connection: Connection, inquiries: Sequence[Inquiry]) -> None:
    """Bring each inquiry up to date with the stored records."""
    references = [inquiry.reference for inquiry in inquiries]
    settled = manual_matches.standing(connection, [reference.text for reference in references])
    carriers = candidates.carriers(
        connection, {name for each in references for name in (each.doi, each.pmcid) if name}
    )
    known = publications.look_up(connection, [each.pmid for each in references if each.pmid])
    for inquiry, nearest in zip(inquiries, _nearest(connection, references), strict=True):
        reference = inquiry.reference
        choice = settled.get(reference.text)
        inquiry.hits |= nearest | set(filter(None, (reference.pmid, choice and choice.pmid)))
        inquiry.hits.update(
            *(carriers.get(name or "", ()) for name in (reference.doi, reference.pmcid))
        )
    records = candidates.current(connection, set().union(*(each.hits for each in inquiries)))
    for inquiry in inquiries:
        reference = inquiry.reference
        state = known[reference.pmid].state if reference.pmid in known else None
        inquiry.pmid_is_gone = state in (RecordState.ABSENT, RecordState.DELETED)
        inquiry.unknown = replace(
            reference,
            pmid=None if state else reference.pmid,
            doi=None if reference.doi in carriers else reference.doi,
            pmcid=None if reference.pmcid in carriers else reference.pmcid,
        )
        if choice := settled.get(reference.text):
            inquiry.match = _as_settled(reference, choice, records.get(choice.pmid or 0))
        else:
            found = [records[pmid] for pmid in sorted(inquiry.hits) if pmid in records]
            inquiry.match = identify(reference, found)


def _nearest(connection: Connection, references: Sequence[WrittenReference]) -> list[set[int]]:
    texts = [description(reference.text) for reference in references]
    by_title = candidates.nearest(connection, "title_key", list(map(keys.title_probes, texts)))
    by_place = candidates.nearest(connection, "place_key", list(map(keys.place_probes, texts)))
    return [{*titled, *placed} for titled, placed in zip(by_title, by_place, strict=True)]


def _as_settled(
    reference: WrittenReference, choice: Settlement, record: Publication | None
) -> Match:
    note = f"Settled by {choice.by} on {choice.at:%Y-%m-%d}" + (
        f": {choice.why}" if choice.why else "."
    )
    if record and contradicts(description(reference.text), record):
        note += f" It does not read like {candidate(record)}."
    return Match(
        reference.number,
        reference.text,
        choice.pmid,
        MatchStatus.MATCHED if choice.pmid else MatchStatus.NO_MATCH,
        note=note,
        outside_pubmed=choice.pmid is None,
        settled_by=choice.by,
        record=candidate(record) if record else None,
    )
