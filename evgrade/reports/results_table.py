"""Results as a person reads them in a terminal."""

from collections.abc import Iterable
from itertools import chain, islice

from evgrade.reports.flags import Result, citation_flags
from evgrade.reports.terminal import (
    BOLD,
    DIM,
    SAMPLE_ROWS,
    Screen,
    padded,
    printable,
    width_of,
    wrapped,
)

_RED, _YELLOW = "31", "33"
_GRADE_STYLES = {"A": "1;32", "B": "1;34", "C": "1;35", "failed": _RED, "ungradable": DIM}
_NARROWEST_REASON = 36


def print_results(results: Iterable[Result], screen: Screen) -> None:
    """Wrapped under a heading on a terminal; one line for each item in a pipe or a file."""
    results = iter(results)
    sample = list(islice(results, SAMPLE_ROWS))
    headings = ("id", "grade", "prob.", "cited")
    columns = zip(headings, *map(_cells, sample), strict=True)
    widths = [max(map(width_of, column)) for column in columns]
    if screen.width:  # a longer id gets a line of its own
        widths[0] = min(widths[0], screen.width // 4)
    indent = sum(widths) + 2 * len(widths)
    beside = screen.width is None or screen.width - indent >= _NARROWEST_REASON
    if not beside:
        indent = 2
    room = screen.width and screen.width - indent

    heading = "  ".join(map(padded, headings, widths)) + ("  reason" if beside else "")
    screen.line(screen.paint(heading, BOLD))
    screen.line(screen.paint("─" * (screen.width or len(heading)), DIM))
    for result in chain(sample, results):
        cells = _cells(result)
        if screen.width and width_of(cells[0]) > widths[0]:
            screen.line(screen.paint(cells[0], BOLD))
            cells[0] = ""
        styles = (BOLD, _GRADE_STYLES.get(result["grade"] or result["status"], ""), "", DIM)
        start = "  ".join(map(screen.paint, map(padded, cells, widths), styles))
        notes = [
            screen.paint(line, style)
            for text, style in _notes(result)
            for line in wrapped(printable(text), room)
        ]
        if screen.width is None:
            screen.line(f"{start}  {' | '.join(notes)}")
            continue
        screen.line(f"{start}  {notes.pop(0)}" if beside and notes else start)
        for note in notes:
            screen.line(" " * indent + note)


def _cells(result: Result) -> list[str]:
    model_grade, publications = result["model_grade"], result["publications"]
    if result["human_grade"]:
        grade = f"{result['human_grade']} (person; model {model_grade or result['status']})"
    else:
        grade = model_grade or result["status"]
    chance = f"{result['probabilities'][model_grade]:.0%}" if model_grade else ""
    used = sum(entry["status"] == "used" for entry in publications)
    cited = str(used) if used == len(publications) else f"{used} of {len(publications)}"
    return [printable(result["id"]), grade, chance, cited]


def _notes(result: Result) -> list[tuple[str, str]]:
    notes = [(result["reason"], ""), (result["error"], _RED)]
    for flag in citation_flags(result):
        notes.append((f"! {flag}", _RED if flag.startswith("retracted") else _YELLOW))
    if result["claimed_grade"] and result["grade"] not in (None, result["claimed_grade"]):
        notes.append((f"claimed: {result['claimed_grade']}", DIM))
    if result["needs_review"]:
        notes.append((f"? review: {'; '.join(result['review_causes']) or 'needed'}", _YELLOW))
    return [(text, style) for text, style in notes if text]
