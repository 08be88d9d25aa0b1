"""Weighing a reference's identifiers against what the rest of it says."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evgrade.domain.references import Candidate, Match, MatchStatus, WrittenReference
from evgrade.matching.references.parts import is_outside_pubmed
from evgrade.matching.references.text import description
from evgrade.matching.references.verdicts import Choice, choose, contradicts, has_versions
from evgrade.pubmed.publication import Publication

MOST_CANDIDATES = 5


def identify(reference: WrittenReference, records: Sequence[Publication]) -> Match:
    """`records` are all that it might mean, with any that carry one of its identifiers."""
    text = description(reference.text)
    carriers = {
        name: [record for record in records if _identifiers(record)[name] == value]
        for name, value in _identifiers(reference).items()
        if value
    }
    named = _distinct(record for each in carriers.values() for record in each)
    fitting = [record for record in named if not contradicts(text, record)]
    by_text = choose(text, records)
    record = _by_identifier(text, fitting, carriers, by_text) if fitting else by_text.record
    # Where the text alone is not conclusive, an identifier of some unknown paper is a real doubt.
    unknown = _unknown_identifiers(reference, record, carriers) if record else []
    if record and unknown and not fitting and (has_versions(record) or not by_text.on_its_page):
        note = f"It reads like {candidate(record)}, which has another {unknown[0]}."
        return Match(
            reference.number,
            reference.text,
            None,
            MatchStatus.AMBIGUOUS,
            (candidate(record),),
            note,
        )
    accepted = [record] if record else fitting
    mistaken = {
        name: each[0]
        for name, each in carriers.items()
        if each and not any(one in accepted for one in each)
    }
    notes = [f"Its {name} belongs to {candidate(other)}." for name, other in mistaken.items()]
    match = Match(reference.number, reference.text, None, MatchStatus.NO_MATCH)
    match = replace(match, wrong_identifier=bool(mistaken or unknown))
    if record:
        notes += [f"Its {name} is not this record's." for name in unknown]
        match = replace(match, pmid=record.pmid, record=candidate(record))
        return _concluded(match, MatchStatus.MATCHED, mistaken.values(), notes)
    if doubts := _distinct(
        [*fitting, *filter(None, [by_text.record]), *by_text.candidates, *named]
    ):
        return _concluded(match, MatchStatus.AMBIGUOUS, doubts, notes)
    return replace(match, outside_pubmed=is_outside_pubmed(reference.text, text))


def candidate(record: Publication) -> Candidate:
    return Candidate(record.pmid, record.author_year, record.title, record.source)


def _by_identifier(
    text: str,
    fitting: Sequence[Publication],
    carriers: Mapping[str, Sequence[Publication]],
    by_text: Choice,
) -> Publication | None:
    """None if the identifiers, or they and the text, point to different records."""
    if (certain := choose(text, fitting).record) or by_text.record:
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
    """Those that no record at hand carries, where this one has its own."""
    written, own = _identifiers(reference), _identifiers(record)
    return [
        name
        for name, each in carriers.items()
        # A line's end may have cut a DOI short.
        if not each and own[name] and not (name == "DOI" and _is_cut(written[name], own[name]))
    ]


def _is_cut(written: object, whole: object) -> bool:
    return str(whole).startswith(str(written))


def _distinct(records: Iterable[Publication]) -> list[Publication]:
    return list({record.pmid: record for record in records}.values())


def _concluded(
    match: Match, status: MatchStatus, others: Iterable[Publication], notes: Sequence[str]
) -> Match:
    candidates = tuple(map(candidate, _distinct(others)[:MOST_CANDIDATES]))
    return replace(match, status=status, candidates=candidates, note=" ".join(notes) or None)
