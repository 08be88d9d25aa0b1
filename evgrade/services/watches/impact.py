"""What studies would mean for items."""

from collections.abc import Collection, Iterator, Sequence

from evgrade.matching.similarity import ranking, related_reports
from evgrade.matching.similarity.arrivals import SubjectIndex, is_on_topic
from evgrade.matching.similarity.reasons import KEY_WORDS, alerts, reasons
from evgrade.progress import SILENT, Progress
from evgrade.scales.sort.rules import assess
from evgrade.services.findings import analysis
from evgrade.services.models import registry
from evgrade.services.watches.subjects import subjects_of, usable_records
from evgrade.services.watches.what_if import grades_if_added
from evgrade.services.workspace import Workspace
from evgrade.store.watches import candidates, cited_items, news
from evgrade.store.watches.news import Source, Weighed

Pair = tuple[int, int]  # an item's id and a PMID
_BATCH = 2000


def record_news(
    workspace: Workspace, pairs: Collection[Pair], source: Source, progress: Progress = SILENT
) -> list[bool]:
    """Gives, for each pair that was not news before, whether it is an alert."""
    in_order, added = sorted(pairs), []
    for start in range(0, len(in_order), _BATCH):
        weighed = list(weigh(workspace, in_order[start : start + _BATCH], progress))
        with workspace.transaction() as connection:
            added += news.save(connection, weighed, source)
    return added


def weigh_again(workspace: Workspace, item_id: int | None, progress: Progress = SILENT) -> None:
    """The undecided news whose item or record has changed: one item's, or all."""
    with workspace.transaction() as connection:
        pairs = news.outdated(connection, item_id)
    record_news(workspace, pairs, Source.ARRIVAL, progress)


def weigh(workspace: Workspace, pairs: Sequence[Pair], progress: Progress) -> Iterator[Weighed]:
    """Leaves out the studies that are cited or do not stand. Only the others are appraised."""
    with workspace.transaction() as connection:
        standing = cited_items.load(connection, {item_id for item_id, _ in pairs})
        model_id = registry.active(connection).id
        subjects = subjects_of(connection, standing)
        records = usable_records(connection, {pmid for _, pmid in pairs})
        cited = (record.pmid for subject in subjects for record in subject.cited)
        contents = candidates.among(connection, {*records, *cited})
    place = {item.item_id: at for at, item in enumerate(standing)}
    met = [
        (place[item_id], pmid)
        for item_id, pmid in pairs
        if item_id in place and pmid in records and pmid in contents
        if pmid not in standing[place[item_id]].pmids
    ]
    if not met:
        return
    additions = [*((at, None) for at in range(len(standing))), *met]
    given = grades_if_added(
        workspace, [(standing[at].citations, p) for at, p in additions], progress
    )
    grades = dict(zip(additions, given, strict=True))
    analysis.complete(workspace, contents.values(), ())
    with workspace.transaction() as connection:
        studies = {
            s.pmid: s for s in analysis.load_appraisals(connection, contents.values()).values()
        }
    rows = dict(zip(records, SubjectIndex(subjects).closeness(list(records.values())), strict=True))
    key_words = [subject.key_words(KEY_WORDS) for subject in subjects]

    for at, pmid in met:
        item, subject, study = standing[at], subjects[at], studies[pmid]
        own = [studies[each.pmid] for each in subject.cited if each.pmid in studies]
        closeness = float(rows[pmid][at])
        updates = related_reports.newer_versions([study], own)
        [ranked] = ranking.rank([study], {pmid: closeness}, own, updates)
        now, if_added = grades[at, None], grades[at, pmid]
        on_topic = is_on_topic(subject, records[pmid], closeness)
        yield Weighed(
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
            [
                *alerts(
                    ranked, assess(own).deciding, on_topic=on_topic, changes_grade=now != if_added
                )
            ],
            [*reasons(ranked, records[pmid], key_words[at])],
        )
