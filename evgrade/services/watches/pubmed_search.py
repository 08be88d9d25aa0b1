"""Searching PubMed for watched items, and storing the hits for the screening to find.

A search counts as made only once its records are stored, so whatever fails is made up later.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import partial
from itertools import chain, groupby

from more_itertools import chunked

from evgrade.matching.similarity.subject import Subject, among_evidence
from evgrade.progress import Progress
from evgrade.pubmed.ncbi.entrez import BATCH_SIZE, EntrezClient, EntrezRefused, EntrezUnavailable
from evgrade.pubmed.ncbi.links import LinkName, fetch_links
from evgrade.pubmed.ncbi.replies import SearchResult
from evgrade.pubmed.ncbi.search import MOST_HITS, DateField, search, search_days
from evgrade.services.records.fetching import RequestBudgetSpent, entrez_client, fetch_and_save
from evgrade.services.watches.subjects import subjects_of
from evgrade.services.workspace import Workspace
from evgrade.store.records import publications
from evgrade.store.watches import cited_items, searches
from evgrade.store.watches.candidates import updated_in
from evgrade.store.watches.searches import WatchQuery

OVERLAP = timedelta(2)  # PubMed's day is not ours, and a record can be searchable late
LINK_INTERVAL = timedelta(7)
_ITEMS_PER_SEARCH = 20
_LINKED_STUDIES = 3
_MOST_FAILURES = 3  # in a row; then PubMed is down, and not a query at fault


def try_query(workspace: Workspace, query: str) -> SearchResult:
    """Ask how PubMed reads a query, for the person who saves it. Raises Entrez's errors."""
    with entrez_client(workspace) as client:
        return search(client, query, limit=0)


def search_for_watches(
    workspace: Workspace, today: date, progress: Progress
) -> tuple[list[str], list[str]]:
    """Run the watches' due searches within the request budget, and return notes and failures."""
    budget = workspace.settings.watch_requests
    with entrez_client(workspace, budget) as client:
        searching = _WatchSearch(workspace, client, today)
        try:
            if searching.search_all(progress):
                searching.follow_links()
        except RequestBudgetSpent:
            searching.notes.append(
                f"The budget of {budget:,} requests is spent; the next run goes on."
            )
        except EntrezRefused as error:
            searching.failures.append(str(error))
    return list(dict.fromkeys(searching.notes)), list(dict.fromkeys(searching.failures))


class _WatchSearch:
    """One run of searches, with its notes and failures."""

    def __init__(self, workspace: Workspace, client: EntrezClient, today: date) -> None:
        self._workspace, self._client, self._today = workspace, client, today
        self.notes: list[str] = []
        self.failures: list[str] = []

    def search_all(self, progress: Progress) -> bool:
        """Run the due searches, longest waiting first. False if PubMed seems to be down."""
        with self._workspace.transaction() as connection:
            own, since = searches.watch_queries(connection), searches.items_since(connection)
        due = [(each.since, partial(self._run_watch_query, each)) for each in own]
        for day, item_ids in groupby(since, since.__getitem__):
            due += [
                (day, partial(self._search_items, part, day))
                for part in chunked(item_ids, _ITEMS_PER_SEARCH)
            ]
        in_a_row = 0
        for done, (_, ask) in enumerate(sorted(due, key=lambda each: each[0]), 1):
            try:
                ask()
                in_a_row = 0
            except EntrezUnavailable as error:
                self.failures.append(str(error))
                if (in_a_row := in_a_row + 1) == _MOST_FAILURES:
                    break
            progress.step("Searching PubMed", done, len(due))
        return not in_a_row

    def _search_items(self, item_ids: Sequence[int], since: date) -> None:
        """Search for a group of items with one query, and store the hits."""
        subjects = self._load_subjects(item_ids).values()
        self._fetch_unstored(updated_in(record for each in subjects for record in each.cited))
        query = " OR ".join(filter(None, (each.pubmed_query() for each in subjects)))
        for day, result in self._search_since(among_evidence(query), since) if query else ():
            if result.count > MOST_HITS and len(item_ids) > 1:
                middle = len(item_ids) // 2
                self._search_items(item_ids[:middle], day)
                self._search_items(item_ids[middle:], day)
                return
            self.notes += _note_if_over_cap(result, day, "The search for an item")
            self._fetch_unstored(result.pmids)
            self._mark_searched(item_ids, day)
        self._mark_searched(item_ids, self._today)

    def _run_watch_query(self, own: WatchQuery) -> None:
        """Run a watch's own query, store its hits, and save any problem with it."""
        problems: list[str] = []
        try:
            # A query by types or subject headings finds a record only once it is indexed.
            indexed = self._search_since(own.query, own.since, DateField.INDEXED)
            for day, result, done in chain(
                ((day, result, own.since) for day, result in indexed),
                ((day, result, day) for day, result in self._search_since(own.query, own.since)),
            ):
                if result.query_changed:  # the hits may be those of a far wider query
                    problems.append(
                        f"PubMed does not know all of the query of watch {own.watch_id} "
                        f"({'; '.join(result.warnings)}), so only hits like its items are news."
                    )
                problems += _note_if_over_cap(result, day, f"The query of watch {own.watch_id}")
                self._fetch_unstored(result.pmids)
                with self._workspace.transaction() as connection:
                    hits = () if result.query_changed else result.pmids
                    searches.save_query_hits(connection, own.watch_id, min(done, self._today), hits)
            self.notes += problems
        except EntrezUnavailable as error:
            problems.append(str(error))
            raise
        finally:
            with self._workspace.transaction() as connection:
                problem = " ".join(dict.fromkeys(problems)) or None
                searches.save_query_problem(connection, own.watch_id, problem)

    def follow_links(self) -> None:
        """Store the articles newly linked as similar to, or citing, watched items' citations.

        Links have no dates, but PMIDs rise. The first reading only notes the highest.
        """
        with self._workspace.transaction() as connection:
            newest = searches.items_to_link(connection, self._today - LINK_INTERVAL)
        try:
            for item_ids in chunked(newest, _ITEMS_PER_SEARCH):
                links = dict(self._linked_pmids_by_item(item_ids))
                read_before = (
                    (links[key], top) for key in links if (top := newest[key]) is not None
                )
                self._fetch_unstored(
                    pmid for pmids, top in read_before for pmid in pmids if pmid > top
                )
                highest = {key: max([newest[key] or 0, *links[key]]) for key in links}
                with self._workspace.transaction() as connection:
                    searches.mark_links_read(connection, highest, self._today)
        except EntrezUnavailable as error:
            self.notes.append(f"Similar and citing articles are left to the next run. {error}")

    def _linked_pmids_by_item(self, item_ids: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
        sources = {
            item_id: [record.pmid for record in subject.cited[-_LINKED_STUDIES:]]
            for item_id, subject in self._load_subjects(item_ids).items()
        }
        asked = [pmid for pmids in sources.values() for pmid in pmids]
        kinds = [fetch_links(self._client, asked, link) for link in LinkName]
        for item_id, pmids in sources.items():
            yield item_id, [link for kind in kinds for pmid in pmids for link in kind[pmid]]

    def _search_since(
        self, term: str, since: date, dated: DateField = DateField.CREATED
    ) -> Iterator[tuple[date, SearchResult]]:
        return search_days(self._client, term, since - OVERLAP, self._today + timedelta(1), dated)

    def _load_subjects(self, item_ids: Sequence[int]) -> dict[int, Subject]:
        with self._workspace.transaction() as connection:
            current = cited_items.load(connection, item_ids)
            subjects = subjects_of(connection, current)
        return {item.item_id: subject for item, subject in zip(current, subjects, strict=True)}

    def _mark_searched(self, item_ids: Sequence[int], day: date) -> None:
        with self._workspace.transaction() as connection:
            searches.mark_items_searched(connection, item_ids, min(day, self._today))

    def _fetch_unstored(self, pmids: Iterable[int]) -> None:
        """Fetch the PMIDs with no stored record, even those missed before: efetch can lag."""
        wanted = set(pmids)
        with self._workspace.transaction() as connection:
            known = publications.look_up(connection, wanted)
        unknown = sorted(pmid for pmid in wanted if pmid not in known or not known[pmid].content_id)
        for batch in chunked(unknown, BATCH_SIZE):
            with self._workspace.transaction() as connection:
                fetch_and_save(connection, self._client, batch)


def _note_if_over_cap(result: SearchResult, day: date, what: str) -> list[str]:
    told = f"{what} has {result.count:,} hits on {day}, of which PubMed gives {MOST_HITS:,}."
    return [told] if result.count > MOST_HITS else []
