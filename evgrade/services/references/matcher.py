"""Matching the references of a file as it is read for grading."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import Connection

from evgrade.domain.advice import Notice, Remedy
from evgrade.domain.errors import EvgradeError
from evgrade.domain.references import Match, MatchStatus, WrittenReference
from evgrade.inputs import limits
from evgrade.inputs.problems import quoted
from evgrade.progress import Progress
from evgrade.services.workspace import Workspace
from evgrade.store.references import job_matches
from evgrade.store.references.job_matches import JobMatch

_MOST_NAMED = 10


@dataclass
class Matcher:
    """Matches the references that a file's reader meets, and remembers every outcome."""

    workspace: Workspace
    progress: Progress
    offline: bool
    put_off_ncbi: bool = False
    answers: Mapping[str, Match] = field(default_factory=dict)  # NCBI's earlier ones, by text
    outcomes: list[JobMatch] = field(default_factory=list)
    outage: EvgradeError | None = None
    _passed_over: int = 0

    def __call__(self, references: Sequence[WrittenReference]) -> list[WrittenReference]:
        """Match references, and return each with its match's PMID as its only identifier."""
        from evgrade.services.references.matching import match_references  # slow to import

        asked = references[: max(0, limits.REFERENCES - len(self.outcomes))]
        self._passed_over += len(references) - len(asked)
        matches = match_references(
            self.workspace,
            asked,
            offline=self.offline,
            progress=self.progress,
            put_off_ncbi=self.put_off_ncbi or self.outage is not None,
            on_outage=lambda error: setattr(self, "outage", error),
        )
        matches = list(map(self._with_earlier_answer, matches))
        for reference, match in zip(asked, matches, strict=True):
            provisional = self.offline and not (match.record or match.settled_by)
            self.outcomes.append(JobMatch(reference, match, provisional))
        pmids = [match.pmid for match in matches] + [None] * (len(references) - len(asked))
        return [
            replace(reference, pmid=pmid, doi=None)
            for reference, pmid in zip(references, pmids, strict=True)
        ]

    def keep(self, connection: Connection, job_id: int) -> None:
        """Store the outcomes so far as a job's matches."""
        if self.outcomes:
            job_matches.save(connection, job_id, self.outcomes)

    def report(self) -> None:
        """Tell the user how many references were matched, and name the doubtful ones."""
        matches = sorted((each.match for each in self.outcomes), key=lambda each: each.number)
        if self._passed_over:
            self.progress.note(
                f"Only the first {limits.REFERENCES:,} references without an identifier are "
                f"matched, so {self._passed_over:,} are unresolved. Split the file."
            )
        if not matches:
            return
        counts = Counter(each.fate for each in matches)
        listed = ", ".join(f"{count:,} {fate}" for fate, count in counts.most_common())
        self.progress.note(f"References: {listed}.")
        doubtful = [m for m in matches if m.needs_person and m.status is not MatchStatus.FAILED]
        for match in doubtful[:_MOST_NAMED]:
            perhaps = (f"Perhaps {each}." for each in match.candidates[:2] if not match.note)
            opening = f"Reference {match.number} ({quoted(match.reference)}): {match.fate}."
            self.progress.note(" ".join(filter(None, (opening, match.note, *perhaps))))
        if unmatched := sum(not each.pmid for each in doubtful):
            left_out = f"Unmatched references are left out of the grades: {unmatched:,}."
            self.progress.advise(Notice(left_out, Remedy.SETTLE_REFERENCES))

    def _with_earlier_answer(self, match: Match) -> Match:
        """Replace a failed match with NCBI's earlier answer for the same text, if there is one."""
        earlier = self.answers.get(match.reference)
        if match.status is not MatchStatus.FAILED or not earlier or earlier.settled_by:
            return match
        return replace(earlier, number=match.number)
