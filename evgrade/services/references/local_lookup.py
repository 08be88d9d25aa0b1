"""Matching references with what the database holds."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from sqlalchemy import Connection

from evgrade.domain.records import RecordState
from evgrade.domain.references import ManualMatch, Match, MatchStatus, WrittenReference
from evgrade.inputs.references.identifiers import rejoined_dois
from evgrade.matching.references import keys
from evgrade.matching.references.identifying import as_candidate, identify
from evgrade.matching.references.text import normalise_reference
from evgrade.matching.references.verdicts import contradicts
from evgrade.pubmed.publication import Publication
from evgrade.store.records import publications
from evgrade.store.references import candidates, manual_matches


@dataclass
class ReferenceLookup:
    """One reference, and what has been learnt about it so far."""

    reference: WrittenReference
    match: Match = field(init=False)
    hits: set[int] = field(default_factory=set)  # the PMIDs that NCBI has named
    unknown: WrittenReference = field(init=False)  # with the identifiers that no record carries
    pmid_is_gone: bool = False
    exhausted: bool = False  # NCBI has been asked in every way

    @cached_property
    def rejoined(self) -> dict[str, str]:
        """The DOIs that it may have if a line's end broke one, each with the mended text."""
        return dict(rejoined_dois(self.reference.text))

    @property
    def is_decided(self) -> bool:
        """Whether the reference is matched, or a person has settled it."""
        return self.match.status is MatchStatus.MATCHED or self.match.settled_by is not None


def match_stored(connection: Connection, lookups: Sequence[ReferenceLookup]) -> None:
    """Match each reference by the manual matches and the stored records, updating it in place."""
    references = [lookup.reference for lookup in lookups]
    settled = manual_matches.current(connection, [reference.text for reference in references])
    names = {name for each in references for name in (each.doi, each.pmcid) if name}
    carriers = candidates.pmids_by_identifier(
        connection, names.union(*(lookup.rejoined for lookup in lookups))
    )
    references = [_with_whole_doi(lookup, carriers) for lookup in lookups]
    known = publications.look_up(connection, [each.pmid for each in references if each.pmid])
    by_keys = _candidates_by_keys(connection, references)
    for lookup, reference, nearest in zip(lookups, references, by_keys, strict=True):
        choice = settled.get(lookup.reference.text)
        lookup.hits |= nearest | set(filter(None, (reference.pmid, choice and choice.pmid)))
        lookup.hits.update(
            *(carriers.get(name or "", ()) for name in (reference.doi, reference.pmcid))
        )
    records = candidates.load_undeleted(connection, set().union(*(each.hits for each in lookups)))
    for lookup, reference in zip(lookups, references, strict=True):
        written = lookup.reference
        state = known[reference.pmid].state if reference.pmid in known else None
        lookup.pmid_is_gone = state in (RecordState.ABSENT, RecordState.DELETED)
        lookup.unknown = replace(
            reference,
            pmid=None if state else reference.pmid,
            doi=None if reference.doi in carriers else reference.doi,
            pmcid=None if reference.pmcid in carriers else reference.pmcid,
        )
        if choice := settled.get(written.text):
            lookup.match = _match_from_manual(written, choice, records.get(choice.pmid or 0))
        else:
            found = [records[pmid] for pmid in sorted(lookup.hits) if pmid in records]
            lookup.match = replace(identify(reference, found), reference=written.text)


def _with_whole_doi(lookup: ReferenceLookup, stored: Container[str]) -> WrittenReference:
    """Mend a reference whose DOI has a space in it, if a stored record has the whole DOI."""
    for doi, text in reversed(lookup.rejoined.items()):
        if doi in stored:
            return replace(lookup.reference, text=text, doi=doi)
    return lookup.reference


def _candidates_by_keys(
    connection: Connection, references: Sequence[WrittenReference]
) -> list[set[int]]:
    texts = [normalise_reference(reference.text) for reference in references]
    by_title = candidates.nearest(connection, "title_key", list(map(keys.title_probes, texts)))
    by_place = candidates.nearest(
        connection, "place_key", list(map(keys.volume_page_probes, texts))
    )
    return [{*titled, *placed} for titled, placed in zip(by_title, by_place, strict=True)]


def _match_from_manual(
    reference: WrittenReference, choice: ManualMatch, record: Publication | None
) -> Match:
    note = f"Settled by {choice.by} on {choice.at:%Y-%m-%d}" + (
        f": {choice.why}" if choice.why else "."
    )
    if record and contradicts(normalise_reference(reference.text), record):
        note += f" It does not read like {as_candidate(record)}."
    return Match(
        reference.number,
        reference.text,
        choice.pmid,
        MatchStatus.MATCHED if choice.pmid else MatchStatus.NO_MATCH,
        note=note,
        outside_pubmed=choice.pmid is None,
        settled_by=choice.by,
        record=as_candidate(record) if record else None,
    )
