"""Meeting the records that have arrived with the watched items. No record is appraised here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from more_itertools import chunked

from evgrade.matching.similarity.arrivals import Subjects
from evgrade.matching.similarity.related_reports import version_keys
from evgrade.progress import Progress
from evgrade.pubmed.publication import Publication
from evgrade.services.watches.impact import Pair, record_news
from evgrade.services.watches.subjects import standing_records, subjects_of
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications
from evgrade.store.watches import arrivals, cited_items, news, searches, watches
from evgrade.store.watches.arrivals import Arrival
from evgrade.store.watches.news import Source
from evgrade.store.watches.watches import Marks

_CONTENTS_AT_ONCE = 50_000  # the work that is done again if the process dies
_ITEMS_AT_ONCE = 2000
_RECORDS_AT_ONCE = 1000


class Watched:
    """Some items, ready to meet records."""

    def __init__(self, workspace: Workspace, item_ids: Sequence[int]) -> None:
        with workspace.transaction() as connection:
            standing = cited_items.load(connection, item_ids)
            subjects = subjects_of(connection, standing)
            self.known = news.known(connection, item_ids)
        self._ids = [item.item_id for item in standing]
        self._subjects = Subjects(subjects)
        self._citing = defaultdict(list)
        for item_id, subject in zip(self._ids, subjects, strict=True):
            for key in set().union(*map(version_keys, subject.cited)):
                self._citing[key].append(item_id)

    def concerned(self, records: Sequence[Publication]) -> set[Pair]:
        """Each record with the items that it is like, or of whose review it may be a version."""
        close = self._subjects.close_to(records)
        return {(self._ids[each.subject], each.pmid) for each in close} | {
            (item_id, record.pmid)
            for record in records
            for key in version_keys(record)
            for item_id in self._citing.get(key, ())
        }

    def nearest(self, records: Sequence[Publication]) -> Iterator[tuple[float, Pair]]:
        rows = self._subjects.closeness(records) if self._ids else ()
        for record, row in zip(records, rows, strict=False):
            yield float(row.max()), (self._ids[row.argmax()], record.pmid)


def wanted_by_watches(workspace: Workspace) -> Callable[[Sequence[Publication]], set[int]]:
    """Gives what picks, from records that are not stored, the PMIDs that could be news."""
    with workspace.transaction() as connection:
        marks = watches.items_of(connection, watches.ids(connection))
    parts = [Watched(workspace, item_ids) for item_ids in chunked(marks, _ITEMS_AT_ONCE)]
    return lambda records: {pmid for part in parts for _, pmid in part.concerned(records)}


def look_at_arrivals(workspace: Workspace, progress: Progress) -> tuple[int, int, list[bool]]:
    """Gives the watched items, the arrivals, and for each piece of news whether it is an alert."""
    with workspace.transaction() as connection:
        watch_ids = watches.ids(connection)
        marks = watches.items_of(connection, watch_ids)
    if not marks:
        return 0, 0, []
    with workspace.transaction() as connection:
        newest = arrivals.newest_content(connection)
    began, first = map(min, zip(*marks.values(), strict=True))
    arrived, added = 0, []
    for after in range(first, max(newest, first + 1), _CONTENTS_AT_ONCE):
        last = min(after + _CONTENTS_AT_ONCE, newest)
        with workspace.transaction() as connection:
            found = arrivals.between(connection, after, last, began)
        for item_ids in chunked(marks, _ITEMS_AT_ONCE) if found else ():
            pairs = _new_pairs(workspace, Watched(workspace, item_ids), marks, found, progress)
            added += record_news(workspace, pairs, Source.ARRIVAL, progress)
        with workspace.transaction() as connection:
            watches.advance(connection, watch_ids, last)
        arrived += len(found)
    return len(marks), arrived, added


def look_at_hits(workspace: Workspace, progress: Progress) -> list[bool]:
    """What a person's own query finds is always news, for the item of the watch nearest to it."""
    with workspace.transaction() as connection:
        waiting = searches.waiting_hits(connection)
    added = []
    for watch_id, pmids in waiting.items():
        with workspace.transaction() as connection:
            marks = watches.items_of(connection, [watch_id])
        best: dict[int, tuple[float, Pair]] = {}
        told = set()
        for item_ids in chunked(marks, _ITEMS_AT_ONCE):
            watched = Watched(workspace, item_ids)
            told |= {pmid for _, pmid in watched.known}
            for part in chunked(pmids, _RECORDS_AT_ONCE):
                with workspace.transaction() as connection:
                    records = list(standing_records(connection, part).values())
                for closeness, pair in watched.nearest(records):
                    best[pair[1]] = max(best.get(pair[1], (-1, pair)), (closeness, pair))
        pairs = [pair for pmid, (_, pair) in best.items() if pmid not in told]
        added += record_news(workspace, pairs, Source.QUERY, progress)
        with workspace.transaction() as connection:
            searches.forget_hits(connection, watch_id)
    return added


def _new_pairs(
    workspace: Workspace,
    watched: Watched,
    marks: Mapping[int, Marks],
    found: Mapping[int, Arrival],
    progress: Progress,
) -> list[Pair]:
    pairs: set[Pair] = set()
    for done, part in enumerate(chunked(found, _RECORDS_AT_ONCE)):
        progress.step("Looking at new records", done * _RECORDS_AT_ONCE, len(found))
        with workspace.transaction() as connection:
            records = publications.load(connection, [found[pmid].content_id for pmid in part])
        pairs |= watched.concerned(list(records.values()))
    progress.step("Looking at new records", len(found), len(found))
    return [
        (item_id, pmid)
        for item_id, pmid in pairs - watched.known
        if found[pmid].first_content_id > marks[item_id].began_after
        and found[pmid].content_id > marks[item_id].looked_up_to
    ]
