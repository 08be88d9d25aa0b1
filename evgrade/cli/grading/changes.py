"""evgrade changes"""

from evgrade.cli.common import Format, JobId, Out, output_format, workspace
from evgrade.cli.console import say


def changes(job: JobId, format: Format = None, out: Out = None) -> None:
    """List each item whose grade a job changed: before, after and the cause.

    On another scale than SORT, it lists the ratings. For a dry run, it lists what would change.
    """
    from evgrade.domain.grading.changes import no_value
    from evgrade.reports.changes import changes_sentence, write_changes
    from evgrade.services.grading.changes import stream_changes, summarise_changes
    from evgrade.services.jobs import jobs

    chosen = output_format(format, out)
    with workspace() as opened:
        with opened.transaction() as connection:
            found = jobs.get(connection, job)
            summary = summarise_changes(connection, found)
        if summary.changed or out or chosen != "table":
            write_changes(stream_changes(opened, found), chosen, out)
    say(changes_sentence(found, summary))
    none = no_value(found.scale)
    moves = [
        f"{before or none} to {after or none}: {count:,}"
        for before in summary.values
        for after in summary.values
        if before != after and (count := summary.moves[before, after])
    ]
    if moves:
        say(f"From {'; '.join(moves)}.")
