"""The studies that an item does not cite, best first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sqlalchemy import Connection

from evgrade.domain.errors import InputError
from evgrade.domain.findings import Appraisal
from evgrade.domain.suggestions import DEFAULT_LIMIT, MAX_LIMIT, Suggestion
from evgrade.matching.likeness import kinship, ranking
from evgrade.matching.likeness.subject import Subject
from evgrade.matching.words.gist import record_terms
from evgrade.matching.words.terms import stem
from evgrade.progress import SILENT, Progress
from evgrade.pubmed.publication import Publication
from evgrade.services.grading.citations import CitedRecords
from evgrade.services.records import analysis
from evgrade.services.review.deciding import choose
from evgrade.services.suggesting.what_if import grades_if_added
from evgrade.services.workspace import Workspace
from evgrade.store.grading.items import find_named
from evgrade.store.records import publications
from evgrade.store.suggesting import candidates, items

_KEY_WORDS = 16
_NAMED_WORDS = 4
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
    """`since` includes that year. Records are fetched and appraised; the item is left as it is."""
    if not isinstance(limit, int) or not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit is a whole number from 1 to {MAX_LIMIT:,}.")
    if since is not None and not (isinstance(since, int) and 1000 <= since <= _LAST_YEAR):
        raise InputError("The first year has four digits, such as 2020.")
    with workspace.transaction() as connection:
        named = find_named(connection, [name]) if name.isprintable() else []
        [item] = items.load(connection, [choose(named, name, collection).id])
    if not offline:
        # Imported here, because the HTTP client would slow the start of every offline run.
        from evgrade.services.suggesting import online

        online.fetch_cited(workspace, item.citations, progress)
    with workspace.transaction() as connection:
        cited = publications.load(
            connection, CitedRecords(connection, [item.citations]).content_ids()
        )
        left_out = {each.pmid for each in cited.values()}
    in_order = sorted(cited.values(), key=lambda record: record.pmid)
    subject = Subject(in_order, item.question, item.recommendation)
    if not (cited or subject.wording):
        raise InputError(f"Item {name!r} has no wording and no stored citation to go by.")

    since = since or 0
    found = {} if offline else online.find_in_pubmed(workspace, subject, since, left_out, progress)
    key_words = subject.key_words(_KEY_WORDS)
    with workspace.transaction() as connection:
        versions = _versions(connection, subject.cited)
        pool = _pool(connection, key_words, since, limit + len(left_out) + _CANDIDATES)
        pool |= candidates.among(connection, [*found, *versions], since)
        loaded = publications.load(connection, [pool[pmid] for pmid in pool.keys() - left_out])
    records = {record.pmid: record for record in loaded.values()}
    likeness = ranking.likeness(subject, list(records.values()))

    likeliest = sorted(likeness, key=lambda pmid: (-likeness[pmid], -pmid))
    shortlist = {*likeliest[: max(limit, _APPRAISED)], *(versions.keys() & records.keys())}
    wanted = {*cited, *versions.values(), *(pool[pmid] for pmid in shortlist)}
    analysis.complete(workspace, wanted, (), progress=progress)
    with workspace.transaction() as connection:
        studies = {s.pmid: s for s in analysis.load_appraisals(connection, wanted).values()}
    own = [studies[each.pmid] for each in subject.cited]
    updates = kinship.newer_versions([studies[pmid] for pmid in versions], own)
    best = ranking.rank([studies[pmid] for pmid in shortlist], likeness, own, updates)[:limit]

    grades = grades_if_added(workspace, [(item.citations, e.study.pmid) for e in best], progress)
    return [
        _suggestion(each, records[pmid := each.study.pmid], grade, found.get(pmid, ()), key_words)
        for each, grade in zip(best, grades, strict=True)
    ]


def _pool(
    connection: Connection, key_words: Mapping[str, float], since: int, count: int
) -> dict[int, int]:
    """Where few titles match, other records fill the pool, and their abstracts decide."""
    pool = candidates.by_title(connection, key_words, since, count)
    return pool if len(pool) == count else pool | candidates.latest(connection, since, count)


def _versions(connection: Connection, cited: Sequence[Publication]) -> dict[int, int]:
    """NLM links a version only to its neighbours, so this follows each chain to its end."""
    own = {each.pmid for each in cited}
    found: dict[int, int] = {}
    while cited:
        linked = candidates.newer_versions(connection, cited)
        new = {pmid: linked[pmid] for pmid in linked.keys() - found.keys() - own}
        found |= new
        cited = list(publications.load(connection, new.values()).values())
    return found


def _suggestion(
    ranked: ranking.Ranked,
    record: Publication,
    grade: str | None,
    found_by: Sequence[str],
    key_words: Iterable[str],
) -> Suggestion:
    terms = record_terms(record, headings=False)
    shared = [word for word in key_words if stem(word) in terms][:_NAMED_WORDS]
    likeness = f"shares the words {', '.join(shared)}" if shared else "shares no key word"
    study = ranked.study
    return Suggestion(
        record.pmid,
        record.title,
        record.year,
        study.design,
        study.level,
        round(ranked.score, 4),
        grade,
        (*_kinship(ranked), likeness, *found_by, _strength(study)),
        ranked.updates,
        ranked.same_trial_as,
    )


def _kinship(ranked: ranking.Ranked) -> Iterator[str]:
    if ranked.updates:
        yield f"a newer version of the cited PMID {ranked.updates}"
    if ranked.outdated:
        yield "an older version of a cited review"
    if ranked.same_trial_as:
        yield f"a further report of the trial in PMID {ranked.same_trial_as}"


def _strength(study: Appraisal) -> str:
    if study.level is None:
        return f"not evidence ({study.excluded})"
    size = f", {study.sample_size:,} patients" if (study.sample_size or 0) > 1 else ""
    return f"level {study.level}{size}"
