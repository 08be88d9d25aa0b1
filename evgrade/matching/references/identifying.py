"""Matching a reference by its identifiers, checked against what the rest of it says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evgrade.domain.references import Candidate, Match, MatchStatus, WrittenReference
from evgrade.matching.references.other_sources import is_outside_pubmed
from evgrade.matching.references.text import normalise_reference
from evgrade.matching.references.verdicts import (
    TextMatch,
    contradicts,
    is_cochrane_review,
    match_by_text,
)
from evgrade.pubmed.publication import Publication

MOST_CANDIDATES = 5


def identify(reference: WrittenReference, records: Sequence[Publication]) -> Match:
    """Match a reference with one of its candidate records, by its identifiers and its text."""
    text = normalise_reference(reference.text)
    carriers = {
        name: [record for record in records if _identifiers(record)[name] == value]
        for name, value in _identifiers(reference).items()
        if value
    }
    named = _distinct(record for each in carriers.values() for record in each)
    fitting = [record for record in named if not contradicts(text, record)]
    by_text = match_by_text(text, records)
    record = _by_identifier(text, fitting, carriers, by_text) if fitting else by_text.record
    # Where the text alone is not conclusive, an identifier of some unknown paper is a real doubt.
    unknown = _unknown_identifiers(reference, record, carriers) if record else []
    if (
        record
        and unknown
        and not fitting
        and (is_cochrane_review(record) or not by_text.on_its_page)
    ):
        note = f"It reads like {as_candidate(record)}, which has another {unknown[0]}."
        return Match(
            reference.number,
            reference.text,
            None,
            MatchStatus.AMBIGUOUS,
            (as_candidate(record),),
            note,
        )
    accepted = [record] if record else fitting
    mistaken = {
        name: each[0]
        for name, each in carriers.items()
        if each and not any(one in accepted for one in each)
    }
    notes = [_mistake_note(name, as_candidate(other)) for name, other in mistaken.items()]
    match = Match(reference.number, reference.text, None, MatchStatus.NO_MATCH)
    match = replace(match, wrong_identifier=bool(mistaken or unknown))
    if record:
        notes += [f"Its {name} is not this record's." for name in unknown]
        match = replace(match, pmid=record.pmid, record=as_candidate(record))
        return _with_status_and_candidates(match, MatchStatus.MATCHED, mistaken.values(), notes)
    if doubts := _distinct(
        [*fitting, *filter(None, [by_text.record]), *by_text.candidates, *named]
    ):
        return _with_status_and_candidates(match, MatchStatus.AMBIGUOUS, doubts, notes)
    return replace(match, outside_pubmed=is_outside_pubmed(reference.text, text))


def _mistake_note(identifier: str, other: Candidate) -> str:
    if identifier == "PMID":
        return f"Its PMID, {other.pmid}, belongs to another paper ({other.description})."
    return f"Its {identifier} belongs to {other}."


def as_candidate(record: Publication) -> Candidate:
    return Candidate(record.pmid, record.author_year, record.title, record.source)


def _by_identifier(
    text: str,
    fitting: Sequence[Publication],
    carriers: Mapping[str, Sequence[Publication]],
    by_text: TextMatch,
) -> Publication | None:
    """Pick the record that the identifiers name. None if they disagree, or the text does."""
    if (certain := match_by_text(text, fitting).record) or by_text.record:
        return certain
    votes = Counter(record.pmid for each in carriers.values() for record in each)
    most = max(votes[record.pmid] for record in fitting)
    best = [record for record in fitting if votes[record.pmid] == most]
    return best[0] if len(best) == 1 else None


def _identifiers(of: WrittenReference | Publication) -> dict[str, int | str | None]:
    pmcid = of.details.pmcid if isinstance(of, Publication) else of.pmcid
    return {"PMID": of.pmid, "DOI": of.doi, "PMCID": pmcid}


def _unknown_identifiers(
    reference: WrittenReference, record: Publication, carriers: Mapping[str, Sequence[Publication]]
) -> list[str]:
    """Name the written identifiers that no candidate carries, where the record has its own."""
    written, own = _identifiers(reference), _identifiers(record)
    return [
        name
        for name, each in carriers.items()
        # A line's end may have cut a DOI short.
        if not each and own[name] and not (name == "DOI" and _is_prefix(written[name], own[name]))
    ]


def _is_prefix(written: object, whole: object) -> bool:
    return str(whole).startswith(str(written))


def _distinct(records: Iterable[Publication]) -> list[Publication]:
    return list({record.pmid: record for record in records}.values())


def _with_status_and_candidates(
    match: Match, status: MatchStatus, others: Iterable[Publication], notes: Sequence[str]
) -> Match:
    candidates = tuple(map(as_candidate, _distinct(others)[:MOST_CANDIDATES]))
    return replace(match, status=status, candidates=candidates, note=" ".join(notes) or None)
