"""The review causes that come from an item's wording. They are added to a finished grade."""

from collections.abc import Sequence

from sqlalchemy import Connection

from evgrade.domain.grading.results import CitationOutcome, CitationStatus
from evgrade.domain.review.causes import ReviewCause
from evgrade.matching.topic.check import check_wording
from evgrade.matching.topic.opposition import StudyText
from evgrade.scales.sort.rules import Verdict
from evgrade.services.references.cited_records import CitedRecords
from evgrade.store.findings import analyses
from evgrade.store.jobs.jobs import PendingItem
from evgrade.store.records import publications

OFF_TOPIC = "off topic"
_REMEMBERED_STUDIES = 20_000


class WordingChecker:
    """Keeps the text of the studies that it has met of late. Items without wording cost nothing."""

    def __init__(self) -> None:
        self._texts: dict[int, StudyText] = {}

    def prepare(
        self, connection: Connection, items: Sequence[PendingItem], records: CitedRecords
    ) -> None:
        """The `records` are the items', and are appraised."""
        if not any(item.question or item.recommendation for item in items):
            return
        if len(self._texts) > _REMEMBERED_STUDIES:
            self._texts.clear()
        if unmet := records.content_ids() - self._texts.keys():
            sentences = analyses.load_sentences(connection, unmet)
            for content_id, publication in publications.load(connection, unmet).items():
                self._texts[content_id] = StudyText(publication, sentences[content_id])

    def flag(
        self, item: PendingItem, verdict: Verdict, outcomes: list[CitationOutcome]
    ) -> tuple[list[CitationOutcome], list[ReviewCause]]:
        """The outcomes, with a warning on each stray study, and the causes."""
        if not (item.question or item.recommendation):
            return outcomes, []
        texts = {
            each.pmid: self._texts[each.content_id]
            for each in outcomes
            if each.status is CitationStatus.USED and each.pmid and each.content_id
        }
        strays, opposed = check_wording(item.question, item.recommendation, verdict, texts)
        if not strays:
            return outcomes, [ReviewCause.FINDINGS_OPPOSE] if opposed else []
        warned = [
            each._replace(warning="; ".join(filter(None, (each.warning, OFF_TOPIC))))
            if each.status is CitationStatus.USED and each.pmid in strays
            else each
            for each in outcomes
        ]
        return warned, [ReviewCause.OFF_TOPIC]
