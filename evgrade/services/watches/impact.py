"""The impact of a study on an item: the grade with it, its alerts and the reasons to read it."""

from collections.abc import Collection, Iterator, Sequence

from more_itertools import chunked

from evgrade.domain.watches import Alert
from evgrade.matching.similarity import ranking, related_reports
from evgrade.matching.similarity.arrivals import SubjectIndex, is_on_topic
from evgrade.matching.similarity.reasons import KEY_WORDS, alerts, reasons
from evgrade.progress import SILENT, Progress
from evgrade.scales.sort.rules import Bodies, Verdicts
from evgrade.services.findings import analysis
from evgrade.services.models import registry
from evgrade.services.watches.rating_impact import ratings_if_added
from evgrade.services.watches.subjects import subjects_of, usable_records
from evgrade.services.watches.what_if import grades_if_added
from evgrade.services.workspace import Workspace
from evgrade.store.watches import candidates, cited_items, news
from evgrade.store.watches.news import NewsSource, StudyImpact

Pair = tuple[int, int]  # an item's id and a PMID
_BATCH = 2000


def record_news(
    workspace: Workspace, pairs: Collection[Pair], source: NewsSource, progress: Progress = SILENT
) -> list[bool]:
    """Assess and store pairs of item and study, and say which new ones are alerts."""
    added = []
    for batch in chunked(sorted(pairs), _BATCH):
        impacts = list(assess_impact(workspace, batch, progress))
        with workspace.transaction() as connection:
            added += news.save(connection, impacts, source)
    return added


def reassess_news(workspace: Workspace, item_id: int | None, progress: Progress = SILENT) -> None:
    """Assess again the undecided news whose item or record has changed: one item's, or all."""
    with workspace.transaction() as connection:
        pairs = news.outdated(connection, item_id)
    record_news(workspace, pairs, NewsSource.ARRIVAL, progress)


def assess_impact(
    workspace: Workspace, pairs: Sequence[Pair], progress: Progress
) -> Iterator[StudyImpact]:
    """Yield each study's impact on its item, skipping studies that are cited or withdrawn."""
    with workspace.transaction() as connection:
        items = cited_items.load(connection, {item_id for item_id, _ in pairs})
        model_id = registry.active(connection).id
        subjects = subjects_of(connection, items)
        records = usable_records(connection, {pmid for _, pmid in pairs})
        own_pmids = (record.pmid for subject in subjects for record in subject.cited)
        contents = candidates.among(connection, {*records, *own_pmids})
    place = {item.item_id: at for at, item in enumerate(items)}
    met = [
        (place[item_id], pmid)
        for item_id, pmid in pairs
        if item_id in place and pmid in records and pmid in contents
        if pmid not in items[place[item_id]].pmids
    ]
    if not met:
        return
    additions = [*((at, None) for at in range(len(items))), *met]
    given = grades_if_added(workspace, [(items[at], p) for at, p in additions], progress)
    grades = dict(zip(additions, given, strict=True))
    analysis.complete(workspace, contents.values(), ())
    with workspace.transaction() as connection:
        studies = {
            s.pmid: s for s in analysis.load_appraisals(connection, contents.values()).values()
        }
        rated = ratings_if_added(connection, [(items[at], pmid) for at, pmid in additions])
    ratings = dict(zip(additions, rated, strict=True))
    rows = dict(zip(records, SubjectIndex(subjects).closeness(list(records.values())), strict=True))
    key_words = [subject.key_words(KEY_WORDS) for subject in subjects]

    bodies = [[studies[s.pmid] for s in each.cited if s.pmid in studies] for each in subjects]
    verdicts = Verdicts(Bodies.of(bodies))

    for at, pmid in met:
        item, subject, study, own = items[at], subjects[at], studies[pmid], bodies[at]
        closeness = float(rows[pmid][at])
        updates = related_reports.newer_versions([study], own)
        [ranked] = ranking.rank([study], {pmid: closeness}, own, updates)
        now, if_added = grades[at, None], grades[at, pmid]
        on_topic = is_on_topic(subject, records[pmid], closeness)
        rating, rating_if_added = ratings[at, None], ratings[at, pmid]
        changes_grade = now != if_added and not rating
        raised = [Alert.CHANGES_RATING] if on_topic and rating != rating_if_added else []
        raised += alerts(
            ranked, verdicts[at].deciding, on_topic=on_topic, changes_grade=changes_grade
        )
        yield StudyImpact(
            item.item_id,
            pmid,
            item.revision,
            item.job_id,
            item.input_version,
            model_id,
            contents[pmid],
            round(closeness, 4),
            study.design,
            study.level,
            now,
            if_added,
            raised,
            [*reasons(ranked, records[pmid], key_words[at])],
            rating,
            rating_if_added,
        )
