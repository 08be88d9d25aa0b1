"""Suggesting studies that an item does not cite."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import InputError, NotFound
from evgrade.domain.watches import DEFAULT_LIMIT, MAX_LIMIT, SeenStudy, Suggestion
from evgrade.matching.similarity import ranking, related_reports
from evgrade.matching.similarity.arrivals import SubjectIndex
from evgrade.matching.similarity.reasons import KEY_WORDS, reasons
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.publication import Publication
from evgrade.services.findings import analysis
from evgrade.services.grading.item_lookup import choose
from evgrade.services.watches.rating_impact import ratings_if_added
from evgrade.services.watches.subjects import subjects_of, usable_records
from evgrade.services.watches.what_if import grades_if_added
from evgrade.services.workspace import Workspace
from evgrade.store.grading.items import find_named
from evgrade.store.records import publications
from evgrade.store.review import history
from evgrade.store.watches import candidates, cited_items

_CANDIDATES = 1000  # beyond the limit, so that the abstracts can still change the list
_APPRAISED = 200  # at least, so that a strong study can overtake likelier ones
_LAST_YEAR = 9999


def suggest(
    workspace: Workspace,
    name: str,
    *,
    collection: str | None = None,
    since: int | None = None,
    limit: int = DEFAULT_LIMIT,
    offline: bool = False,
    progress: Progress = SILENT,
) -> list[Suggestion]:
    """Rank the studies that an item does not cite, from the year `since` on, best first.

    Records are fetched and appraised, and the item is left as it is.
    """
    if not isinstance(limit, int) or not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit is a whole number from 1 to {MAX_LIMIT:,}.")
    if since is not None and not (isinstance(since, int) and 1000 <= since <= _LAST_YEAR):
        raise InputError("The first year has four digits, such as 2020.")
    with workspace.transaction() as connection:
        named = find_named(connection, [name]) if name.isprintable() else []
        [item] = cited_items.load(connection, [choose(named, name, collection).id])
    if not offline:
        # Imported here, because the HTTP client would slow the start of every offline run.
        from evgrade.services.watches import online_candidates

        online_candidates.fetch_cited(workspace, item.citations, progress)
    with workspace.transaction() as connection:
        seen = history.load_items(connection, [item.item_id]).get(item.item_id)
        if not (seen and (current := cited_items.load(connection, [item.item_id]))):
            raise NotFound("The collection was deleted meanwhile.")
        [item], [subject] = current, subjects_of(connection, current)
        decided = seen.studies
        cited = candidates.among(connection, item.pmids).values()
    if not (cited or subject.wording):
        raise InputError(f"Item {name!r} has no wording and no stored citation to go by.")
    left_out = {*item.pmids, *(pmid for pmid in decided if not decided[pmid].accepted)}

    since = since or 0
    found = (
        {}
        if offline
        else online_candidates.find_in_pubmed(workspace, subject, since, left_out, progress)
    )
    key_words = subject.key_words(KEY_WORDS)
    with workspace.transaction() as connection:
        versions = _version_chains(connection, subject.cited)
        pool = _stored_candidates(connection, key_words, since, limit + len(left_out) + _CANDIDATES)
        pool |= candidates.among(connection, [*found, *versions], since)
        loaded = publications.load_contents(
            connection, map(pool.__getitem__, pool.keys() - left_out)
        )
    records = {record.pmid: record for record in loaded.values()}
    similarity = ranking.similarities(subject, list(records.values()))

    likeliest = sorted(similarity, key=lambda pmid: (-similarity[pmid], -pmid))
    shortlist = {*likeliest[: max(limit, _APPRAISED)], *(versions.keys() & records.keys())}
    wanted = {*cited, *versions.values(), *(pool[pmid] for pmid in shortlist)}
    analysis.complete(workspace, wanted, (), progress=progress)
    with workspace.transaction() as connection:
        studies = {s.pmid: s for s in analysis.load_appraisals(connection, wanted).values()}
    own = [studies[each.pmid] for each in subject.cited]
    updates = related_reports.newer_versions([studies[pmid] for pmid in versions], own)
    best = ranking.rank([studies[pmid] for pmid in shortlist], similarity, own, updates)[:limit]

    with workspace.transaction() as connection:
        in_full = publications.load(connection, [pool[each.study.pmid] for each in best])
    records |= {record.pmid: record for record in in_full.values()}
    additions = [(item, added) for added in (None, *(each.study.pmid for each in best))]
    now, *grades = grades_if_added(workspace, additions, progress)
    with workspace.transaction() as connection:
        rated_now, *ratings = ratings_if_added(connection, additions)
    return [
        _to_suggestion(
            each,
            records[pmid := each.study.pmid],
            (now, grade),
            (rated_now, rating),
            (*reasons(each, records[pmid], key_words), *found.get(pmid, ())),
            SeenStudy.of(seen, pmid, pool[pmid]),
            seen.human_grade,
        )
        for each, grade, rating in zip(best, grades, ratings, strict=True)
    ]


def _stored_candidates(
    connection: Connection, key_words: Mapping[str, float], since: int, count: int
) -> dict[int, int]:
    """Find stored candidates by their titles, and where few match add the latest records."""
    pool = candidates.by_title(connection, key_words, since, count)
    return pool if len(pool) == count else pool | candidates.latest(connection, since, count)


def _version_chains(connection: Connection, cited: Sequence[Publication]) -> dict[int, int]:
    """Find the cited reviews' other versions, following NLM's links to the end of each chain."""
    own = {each.pmid for each in cited}
    found: dict[int, int] = {}
    while cited:
        linked = candidates.newer_versions(connection, cited)
        new = {pmid: linked[pmid] for pmid in linked.keys() - found.keys() - own}
        found |= new
        cited = list(publications.load(connection, new.values()).values())
    return found


def _to_suggestion(
    ranked: ranking.RankedStudy,
    record: Publication,
    grades: tuple[str | None, str | None],
    ratings: tuple[str | None, str | None],
    why: tuple[str, ...],
    seen: SeenStudy,
    label: str | None,
) -> Suggestion:
    return Suggestion(
        record.pmid,
        record.title,
        record.year,
        ranked.study.design,
        ranked.study.level,
        round(ranked.score, 4),
        *grades,
        why,
        ranked.updates,
        ranked.same_trial_as,
        seen,
        label,
        record.author_year,
        *ratings,
    )


def by_relatedness(
    connection: Connection, item_id: int, suggestions: Sequence[Suggestion]
) -> tuple[list[Suggestion], list[Suggestion]]:
    """Split suggestions into those that are close enough for a watch to list, and the rest."""
    subjects = subjects_of(connection, cited_items.load(connection, [item_id]))
    records = usable_records(connection, [each.pmid for each in suggestions])
    related = {each.pmid for each in suggestions if each.updates or each.same_trial_as}
    if subjects and records:
        related |= {each.pmid for each in SubjectIndex(subjects).close_to(list(records.values()))}
    return (
        [each for each in suggestions if each.pmid in related],
        [each for each in suggestions if each.pmid not in related],
    )
