"""The studies and citations that a process has worked out, kept as tables for later chunks."""

import threading
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from operator import attrgetter

import numpy as np
from more_itertools import sliced
from sqlalchemy import Connection

from evgrade.domain.grading.items import Citation
from evgrade.domain.grading.results import CitationStatus
from evgrade.graders.base import Grader
from evgrade.graders.study_table import StudyTable, prepare_studies
from evgrade.groups import NONE, Array, Columns, indices, objects
from evgrade.readers.registry import StudyReader
from evgrade.services.findings import analysis
from evgrade.services.grading.off_topic import StudyTopics
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.grading.items import StoredCitation, load_citations
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import details

REMEMBERED_STUDIES = 50_000
_LOAD_BATCH = 1000


class LoadedStudies:
    """The studies that one grader has prepared. Threads may share it."""

    def __init__(self, grader: Grader, reader: StudyReader) -> None:
        self._grader, self._reader = grader, reader
        self.table, self.topics = StudyTable(), StudyTopics()
        self._rows: dict[int, int] = {}  # by content
        self._count = 0  # a corrected study counts again
        self._loading = threading.Lock()

    @property
    def is_full(self) -> bool:
        return self._count > REMEMBERED_STUDIES

    def load(
        self, connection: Connection, records: CitedRecords, names: dict[int, str]
    ) -> dict[int, int] | None:
        """Give each record's row by its content, or None if some are not appraised yet."""
        grader, reader, wanted = self._grader, self._reader, records.content_ids()
        with self._loading:
            rows, table = self._rows, self.table
            unmet = sorted(
                at
                for at in wanted
                if at not in rows or records.corrected_since(table.appraisals[rows[at]])
            )
            if analysis.incomplete(connection, unmet, grader.feature_sets, reader):
                return None
            for batch in sliced(unmet, _LOAD_BATCH):
                studies = analysis.load_studies(
                    connection, batch, grader.feature_sets, text=grader.needs_text, reader=reader
                )
                added = table.add(prepare_studies(grader, list(studies.values()), names))
                rows.update(zip(studies, added.tolist(), strict=True))
                self._count += len(added)
            return {at: rows[at] for at in wanted}


class CitationTable(Columns):
    """What becomes of citations, before the rest of their items is considered.

    Threads may share it.
    """

    outcomes: Array
    deciding_outcomes: Array  # the same, for an item that the study decides
    study_rows: Array  # in the table of `studies`, or NONE unless it is used
    content_ids: Array  # 0 unless it is used
    is_plain: Array  # it raises no cause for review, and has no later version

    def __init__(self, studies: LoadedStudies) -> None:
        self.studies = studies
        self._rows: dict[StoredCitation, int] = {}  # of those that need no second look-up
        self._adding = threading.Lock()

    @property
    def is_full(self) -> bool:
        return self.size > REMEMBERED_STUDIES or self.studies.is_full

    def unknown(self, items: Sequence[PendingItem]) -> list[Citation]:
        """List the items' citations that have to be looked up."""
        return load_citations(set(_cited_by(items)).difference(self._rows))

    def rows_of(
        self,
        connection: Connection,
        items: Sequence[PendingItem],
        records: CitedRecords,
        *,
        offline: bool,
    ) -> Array | None:
        """Give the row of each of the items' citations, or None if some are not appraised yet.

        `records` has those that are `unknown`.
        """
        cited = list(_cited_by(items))
        rows = np.fromiter(map(self._rows.get, cited, repeat(NONE)), int, len(cited))
        unknown = [cited[at] for at in indices(rows == NONE)]
        if unknown or not self.size:
            added = self._add(connection, list(dict.fromkeys(unknown)), records, offline)
            if added is None:
                return None
            rows[rows == NONE] = list(map(added.__getitem__, unknown))
        return rows

    def _add(
        self,
        connection: Connection,
        cited: Sequence[StoredCitation],
        records: CitedRecords,
        offline: bool,
    ) -> dict[StoredCitation, int] | None:
        names = details.author_years(connection, records.pmids)
        if (studies := self.studies.load(connection, records, names)) is None:
            return None
        outcomes, study_rows, reusable = [], [], []
        for citation in load_citations(cited):
            row = studies.get(records.content_of(citation) or 0, NONE)
            appraisal = None if row == NONE else self.studies.table.appraisals[row]
            outcomes.append(outcome := records.outcome(citation, appraisal, names, offline=offline))
            study_rows.append(row if outcome.status is CitationStatus.USED else NONE)
            reusable.append(row != NONE and not records.has_later_versions(outcome))
        used = np.array(study_rows, int) != NONE
        with self._adding:
            rows = self.append(
                outcomes=objects(outcomes),
                deciding_outcomes=objects([each.changed(deciding=True) for each in outcomes]),
                study_rows=np.array(study_rows, int),
                content_ids=np.array([each.content_id or 0 for each in outcomes], int) * used,
                is_plain=np.array([not each.warning for each in outcomes], bool)
                & np.array(reusable, bool),
            )
        added = dict(zip(cited, rows.tolist(), strict=True))
        self._rows.update(
            (each, added[each])
            for each, is_reusable in zip(cited, reusable, strict=True)
            if is_reusable and (isinstance(each, int) or each.pmid)
        )
        return added


def _cited_by(items: Sequence[PendingItem]) -> Iterable[StoredCitation]:
    return chain.from_iterable(map(attrgetter("cited"), items))
