"""Grading evidence, now or on the queue, and getting the results."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from more_itertools import chunked, consume

from evgrade.cli.common import (
    Format,
    InCollection,
    JobId,
    Offline,
    Out,
    Records,
    output_format,
    text_option,
    workspace,
)
from evgrade.cli.console import progress_display, say
from evgrade.cli.jobs import finish, get_job
from evgrade.cli.models.registry import warn_of_newer_starter
from evgrade.domain.claims import Support
from evgrade.domain.errors import EvgradeError, InputError
from evgrade.domain.grading.results import (
    NO_ABSTRACT,
    NOT_LOOKED_UP,
    ChangeCause,
    CitationStatus,
    Result,
)
from evgrade.domain.jobs import Job
from evgrade.progress import Progress
from evgrade.wording import counted

if TYPE_CHECKING:
    from evgrade.services.grading.runner import Runner
    from evgrade.services.grading.submission import SubmissionInput
    from evgrade.services.workspace import Workspace

Evidence = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="FILE|PMID...",
        help="An evidence file, a manuscript (Word, PDF, JATS or text) or a reference list; "
        "- for standard input; or PMIDs and DOIs.",
    ),
]
Each = Annotated[bool, typer.Option("--each", help="Make each reference an item of its own.")]
NoClaimCheck = Annotated[
    bool,
    typer.Option("--no-claim-check", help="Do not check whether the studies support the wording."),
]
Scale = Annotated[
    str | None,
    text_option(
        "--scale",
        metavar="SCALE",
        help="Rate on sort, esc, acc-aha, oxford or grade. The collection remembers it. By default "
        "the file's own.",
    ),
]
Reader = Annotated[
    Literal["builtin", "llm"],
    typer.Option(
        help="Who reads the studies. llm sends the abstracts and recommendations to the language "
        "model at EVGRADE_READER_URL."
    ),
]
Collection = Annotated[
    str | None,
    text_option("--collection", help="Where to keep the items. By default the file's name."),
]
ModelName = Annotated[
    str | None, text_option("--model", help="Try this model. Current grades are left as they are.")
]


def grade(
    evidence: Evidence = None,
    records: Records = None,
    offline: Offline = False,
    each: Each = False,
    collection: Collection = None,
    model: ModelName = None,
    scale: Scale = None,
    reader: Reader = "builtin",
    no_claim_check: NoClaimCheck = False,
    format: Format = None,
    out: Out = None,
) -> None:
    """Grade evidence now, and store and print the grades."""
    from evgrade.services.grading import submission
    from evgrade.services.grading.foreground import run_in_foreground
    from evgrade.services.grading.runner import Runner

    format = output_format(format, out)
    asked = submission.Submission(
        _given(evidence, out),
        records or (),
        offline,
        each,
        collection,
        model,
        reader,
        check_claims=not no_claim_check,
        scale=scale,
    )
    with workspace() as opened:
        with progress_display() as progress:
            runner = Runner(opened, progress)
            job_id = submission.submit(
                opened, asked, foreground=True, progress=progress, runner=runner
            )
            # A reader at the end of a pipe may stop early, which must not stop the job.
            if out and (out.is_file() or not out.exists()):
                summary = _run_into_file(runner, job_id, format, out, progress)
            else:
                summary = None
                run_in_foreground(opened, job_id, progress, runner=runner)
        _print_results(opened, get_job(opened, job_id), format, out, summary)


def submit(
    evidence: Evidence = None,
    records: Records = None,
    offline: Offline = False,
    each: Each = False,
    collection: Collection = None,
    model: ModelName = None,
    scale: Scale = None,
    reader: Reader = "builtin",
    no_claim_check: NoClaimCheck = False,
) -> None:
    """Queue evidence for the workers, and print the job's id."""
    from evgrade.services.grading import submission
    from evgrade.services.jobs.jobs import notify_workers

    asked = submission.Submission(
        _given(evidence),
        records or (),
        offline,
        each,
        collection,
        model,
        reader,
        check_claims=not no_claim_check,
        scale=scale,
    )
    with workspace() as opened, progress_display() as progress:
        print(submission.submit(opened, asked, foreground=False, progress=progress), flush=True)
        notify_workers(opened, progress)


def results(
    job: JobId,
    format: Format = None,
    out: Out = None,
) -> None:
    """Print a job's results in input order."""
    format = output_format(format, out)
    with workspace() as opened:
        _print_results(opened, get_job(opened, job), format, out)


def regrade(
    collection: InCollection = None,
    changed: Annotated[
        bool, typer.Option("--changed", help="Only items whose stored records have changed.")
    ] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Leave the work to the workers.")] = False,
    offline: Offline = False,
    no_claim_check: NoClaimCheck = False,
) -> None:
    """Grade stored items again with the active model, and print the id of each job."""
    from evgrade.services.grading.foreground import run_in_foreground
    from evgrade.services.grading.regrading import create_regrading_jobs
    from evgrade.services.jobs.jobs import notify_workers

    with workspace() as opened:
        job_ids = create_regrading_jobs(
            opened,
            collection,
            only_changed=changed,
            offline=offline,
            foreground=not queue,
            check_claims=not no_claim_check,
        )
        for job_id in job_ids:
            print(job_id, flush=True)
        if not job_ids:
            say("There is nothing to regrade.")
        warn_of_newer_starter(opened)
        with progress_display() as progress:
            if queue:
                return notify_workers(opened, progress)
            ended = [run_in_foreground(opened, job_id, progress) for job_id in job_ids]
        finish(opened, *ended)


def _given(arguments: list[str] | None, out: Path | None = None) -> "SubmissionInput":
    from evgrade.services.grading.submission import file_or_citations

    if not arguments and sys.stdin.isatty():
        raise InputError("Give an evidence file, or at least one PMID or DOI.")
    if not arguments or arguments == ["-"]:
        return sys.stdin.buffer
    given = file_or_citations(arguments)
    if isinstance(given, Path) and out is not None and out.exists() and out.samefile(given):
        raise InputError(f"The results would overwrite {out}. Give -o another name.")
    return given


def _print_results(
    opened: "Workspace",
    job: Job,
    format: str,
    out: Path | None,
    written: "_ResultSummary | None" = None,
) -> None:
    """Write a job's results, unless they are `written`, and then their summary."""
    from evgrade.services.grading.results import stream_results

    summary = written or _write(stream_results(opened, job), format, out)
    sys.stdout.flush()
    say("\n".join(["", *summary.lines()] if out is None else summary.lines()))
    finish(opened, job)


def _run_into_file(
    runner: "Runner", job_id: int, format: str, out: Path, progress: Progress
) -> "_ResultSummary":
    """Run a job and write its results as they come. A file that fails does not stop the job."""
    from evgrade.runtime.child_processes import interrupt_on_termination
    from evgrade.services.grading.foreground import run_and_stream

    interrupt_on_termination()  # so that no half-written file is left
    with closing(run_and_stream(runner, job_id, progress)) as results:
        try:
            return _write(results, format, out)
        except EvgradeError:
            consume(results)
            raise


def _write(results: Iterable[Result], format: str, out: Path | None) -> "_ResultSummary":
    from evgrade.reports.results.writing import write_results

    summary = _ResultSummary()
    write_results(summary.watch(results), format, out)
    return summary


_COUNTED_AT_ONCE = 50
_ALWAYS_SHOWN = (CitationStatus.USED, CitationStatus.NOT_FOUND, CitationStatus.RETRACTED)


class _ResultSummary:
    """Counts citations, warnings and items to review while results are being printed."""

    def __init__(self) -> None:
        self._citations = Counter(dict.fromkeys(_ALWAYS_SHOWN, 0))
        self._warnings: Counter[str] = Counter()
        self._support: Counter[Support | None] = Counter()
        self._to_review = self._out_of_date = self._rescaled = self._retracted_since = 0

    def watch(self, results: Iterable[Result]) -> Iterator[Result]:
        """Yield the results, counting them as they pass."""
        for batch in chunked(results, _COUNTED_AT_ONCE):
            self._support.update([result.support for result in batch])
            self._to_review += sum([bool(result.review_causes) for result in batch])
            behind = [result for result in batch if result.out_of_date]
            self._out_of_date += len(behind)
            self._rescaled += sum(result.scale_changed for result in behind)
            outcomes = list(chain.from_iterable([result.citations for result in batch]))
            self._citations.update(map(attrgetter("status"), outcomes))
            changes = list(map(attrgetter("changed_since"), outcomes))
            self._retracted_since += changes.count(ChangeCause.RETRACTED)
            warned = filter(attrgetter("warning"), outcomes)
            self._warnings.update(chain.from_iterable(each.warnings for each in warned))
            yield from batch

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

            yield f"Warning: {out_of_date_notice(self._out_of_date, self._rescaled)}"
        if checked := [each for each in Support if self._support[each]]:
            found = (f"{self._support[each]:,} {each.replace('_', ' ')}" for each in checked)
            yield f"Claims: {', '.join(found)}."
        if self._to_review:
            yield f"{counted(self._to_review, 'item')} to check: see `evgrade review`."
        fates = (f"{n:,} {status.replace('_', ' ')}" for status, n in self._citations.items())
        since = self._retracted_since
        later = f" when graded; {since:,} retracted since" if since else ""
        yield f"{counted(self._citations.total(), 'citation')}: {', '.join(fates)}{later}."
