"""The counts that follow a job's results."""

from collections import Counter
from collections.abc import Iterable, Iterator

from evgrade.domain.grading.results import NO_ABSTRACT, NOT_LOOKED_UP, CitationStatus, Result
from evgrade.wording import counted

_ALWAYS_SHOWN = (CitationStatus.USED, CitationStatus.NOT_FOUND, CitationStatus.RETRACTED)


class Tally:
    def __init__(self) -> None:
        self._citations = Counter(dict.fromkeys(_ALWAYS_SHOWN, 0))
        self._warnings: Counter[str] = Counter()
        self._to_review = self._out_of_date = 0

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        """Count what passes through."""
        for result in results:
            self._to_review += bool(result.review_causes)
            self._out_of_date += bool(result.out_of_date)
            for outcome in result.citations:
                self._citations[outcome.status] += 1
                if outcome.warning:
                    self._warnings.update(outcome.warnings)
            yield result

    def lines(self) -> Iterator[str]:
        if unstored := self._warnings[NOT_LOOKED_UP]:
            yield (
                f"Warning: {counted(unstored, 'citation')} had no stored record, and --offline "
                "kept evgrade from asking PubMed. --records takes PubMed's XML and .nbib files."
            )
        if bare := self._warnings[NO_ABSTRACT]:
            yield f"Warning: {counted(bare, 'citation')} used without an abstract."
        if self._out_of_date:
            from evgrade.reports.wording.grades import out_of_date_notice

            yield f"Warning: {out_of_date_notice(self._out_of_date)}"
        if self._to_review:
            yield f"{counted(self._to_review, 'item')} to check: see `evgrade review`."
        fates = (f"{n:,} {status.replace('_', ' ')}" for status, n in self._citations.items())
        yield f"{counted(self._citations.total(), 'citation')}: {', '.join(fates)}."
