"""Screening newly stored records for those that are related to watched items."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from more_itertools import chunked

from evgrade.matching.similarity.arrivals import SubjectIndex
from evgrade.matching.similarity.related_reports import version_keys
from evgrade.progress import Progress
from evgrade.pubmed.publication import Publication
from evgrade.services.watches.impact import Pair, record_news
from evgrade.services.watches.subjects import subjects_of, usable_records
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications
from evgrade.store.watches import arrivals, cited_items, news, searches, watches
from evgrade.store.watches.arrivals import Arrival
from evgrade.store.watches.news import NewsSource
from evgrade.store.watches.watches import Watermarks

_CONTENTS_AT_ONCE = 50_000  # the work that is done again if the process dies
_ITEMS_AT_ONCE = 2000
_RECORDS_AT_ONCE = 1000


class WatchedItems:
    """A batch of watched items, indexed for screening records."""

    def __init__(self, workspace: Workspace, item_ids: Sequence[int]) -> None:
        with workspace.transaction() as connection:
            current = cited_items.load(connection, item_ids)
            subjects = subjects_of(connection, current)
            self.known = news.known(connection, item_ids)
        self._ids = [item.item_id for item in current]
        self._subjects = SubjectIndex(subjects)
        self._citing = defaultdict(list)
        for item_id, subject in zip(self._ids, subjects, strict=True):
            for key in set().union(*map(version_keys, subject.cited)):
                self._citing[key].append(item_id)

    def related_pairs(self, records: Sequence[Publication]) -> set[Pair]:
        """Pair each record with the items that it is like, or whose review it may update."""
        close = self._subjects.close_to(records)
        return {(self._ids[each.subject], each.pmid) for each in close} | {
            (item_id, record.pmid)
            for record in records
            for key in version_keys(record)
            for item_id in self._citing.get(key, ())
        }

    def nearest(self, records: Sequence[Publication]) -> Iterator[tuple[float, Pair]]:
        """Pair each record with the item that is closest to it, and give that closeness."""
        rows = self._subjects.closeness(records) if self._ids else ()
        for record, row in zip(records, rows, strict=False):
            yield float(row.max()), (self._ids[row.argmax()], record.pmid)


def news_filter(workspace: Workspace) -> Callable[[Sequence[Publication]], set[int]]:
    """Make a function that picks, from records that are not stored, those that could be news."""

    @cache  # loaded at the first call, as most mirrors keep every record and never ask
    def watched() -> list[WatchedItems]:
        with workspace.transaction() as connection:
            marks = watches.items_of(connection, watches.all_ids(connection))
        return [WatchedItems(workspace, item_ids) for item_ids in chunked(marks, _ITEMS_AT_ONCE)]

    return lambda records: {pmid for part in watched() for _, pmid in part.related_pairs(records)}


def screen_new_records(workspace: Workspace, progress: Progress) -> tuple[int, int, list[bool]]:
    """Make news of the new records that are related to watched items.

    Returns the numbers of items and of records, and for each piece of news whether it is an alert.
    """
    with workspace.transaction() as connection:
        watch_ids = watches.all_ids(connection)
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
            pairs = _new_pairs(workspace, WatchedItems(workspace, item_ids), marks, found, progress)
            added += record_news(workspace, pairs, NewsSource.ARRIVAL, progress)
        with workspace.transaction() as connection:
            watches.advance(connection, watch_ids, last)
        arrived += len(found)
    return len(marks), arrived, added


def screen_query_hits(workspace: Workspace, progress: Progress) -> list[bool]:
    """Make news of each hit of a watch's own query, for the watch's item that is nearest to it."""
    with workspace.transaction() as connection:
        waiting = searches.waiting_hits(connection)
    added = []
    for watch_id, pmids in waiting.items():
        with workspace.transaction() as connection:
            marks = watches.items_of(connection, [watch_id])
        best: dict[int, tuple[float, Pair]] = {}
        told = set()
        for item_ids in chunked(marks, _ITEMS_AT_ONCE):
            watched = WatchedItems(workspace, item_ids)
            told |= {pmid for _, pmid in watched.known}
            for part in chunked(pmids, _RECORDS_AT_ONCE):
                with workspace.transaction() as connection:
                    records = list(usable_records(connection, part).values())
                for closeness, pair in watched.nearest(records):
                    best[pair[1]] = max(best.get(pair[1], (-1, pair)), (closeness, pair))
        pairs = [pair for pmid, (_, pair) in best.items() if pmid not in told]
        added += record_news(workspace, pairs, NewsSource.QUERY, progress)
        with workspace.transaction() as connection:
            searches.forget_hits(connection, watch_id)
    return added


def _new_pairs(
    workspace: Workspace,
    watched: WatchedItems,
    marks: Mapping[int, Watermarks],
    found: Mapping[int, Arrival],
    progress: Progress,
) -> list[Pair]:
    """List the related pairs of item and record that are new since the item's watch began."""
    pairs: set[Pair] = set()
    for done, part in enumerate(chunked(found, _RECORDS_AT_ONCE)):
        progress.step("Looking at new records", done * _RECORDS_AT_ONCE, len(found))
        with workspace.transaction() as connection:
            records = publications.load(connection, [found[pmid].content_id for pmid in part])
        pairs |= watched.related_pairs(list(records.values()))
    progress.step("Looking at new records", len(found), len(found))
    return [
        (item_id, pmid)
        for item_id, pmid in pairs - watched.known
        if found[pmid].first_content_id > marks[item_id].began_after
        and found[pmid].content_id > marks[item_id].looked_up_to
    ]
