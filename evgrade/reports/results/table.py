"""Results as a person reads them in a terminal."""

from collections.abc import Iterable
from itertools import chain, islice

from evgrade.domain.claims import Support
from evgrade.domain.grading.results import CitationStatus, Result
from evgrade.reports.tables.terminal import (
    BOLD,
    DIM,
    SAMPLE_ROWS,
    Screen,
    padded,
    printable,
    width_of,
    wrapped,
)
from evgrade.reports.wording import ratings
from evgrade.reports.wording.claims import support_words, without_repeated_quotes
from evgrade.reports.wording.flags import citation_flags
from evgrade.reports.wording.grades import persons_choice, range_text
from evgrade.reports.wording.studies import study_levels

_RED, _YELLOW = "31", "33"
_GRADE_STYLES = {"A": "1;32", "B": "1;34", "C": "1;35", "failed": _RED, "ungradable": DIM}
_SUPPORT_STYLES: dict[Support | None, str] = {
    Support.CONTRADICTED: _RED,
    Support.NOT_SHOWN: _YELLOW,
}
_HEADINGS = ("id", "grade", "cited")
_WIDTH_OFF_A_TERMINAL = 100
_NARROWEST_REASON = 36
_MOST_STUDIES = 3
_SHORT_LINK = "https://pubmed.gov/{}".format


def print_results(results: Iterable[Result], screen: Screen) -> None:
    """Print results as a table, each reason beside its grade or, if that is too narrow, below."""
    results = iter(results)
    sample = list(islice(results, SAMPLE_ROWS))
    total = screen.width or _WIDTH_OFF_A_TERMINAL
    columns = zip(_HEADINGS, *map(_cells, sample), strict=True)
    widths = [max(map(width_of, column)) for column in columns]
    ids = (width_of(printable(result.id)) for result in sample)
    widths[0] = max([2, *(width for width in ids if width <= total // 4)])  # others get a line
    indent = sum(widths) + 2 * len(widths)
    beside = total - indent >= _NARROWEST_REASON
    if not beside:
        indent = 2

    heading = "  ".join(map(padded, _HEADINGS, widths)) + ("  reason" if beside else "")
    screen.line(screen.paint(heading, BOLD))
    screen.line(screen.paint("─" * total, DIM))
    for result in chain(sample, results):
        cells = _cells(result)
        if width_of(cells[0]) > widths[0]:
            screen.line(screen.paint(cells[0], BOLD))
            cells[0] = ""
        styles = (
            BOLD,
            BOLD if result.rating else _GRADE_STYLES.get(result.grade or result.status, ""),
            DIM,
        )
        start = "  ".join(map(screen.paint, map(padded, cells, widths), styles))
        lines = [
            screen.paint((" " * len(mark) if at else mark) + line, style)
            for mark, text, style in _notes(result)
            for at, line in enumerate(wrapped(printable(text), total - indent - len(mark)))
        ]
        first = f"{start}  {lines.pop(0)}" if beside and lines else start.rstrip()
        screen.line(f"\n{' ' * indent}".join([first, *lines]))


def _cells(result: Result) -> list[str]:
    """Give a result's id, grade and number of citations used."""
    by_person = result.human_grade
    grade = f"{by_person} (person)" if by_person else _model_verdict(result)
    if rating := result.rating:
        grade = f"{rating.terms.title} {ratings.value_text(rating)}"
    publications = result.citations
    used = [entry.status for entry in publications].count(CitationStatus.USED)
    cited = str(used) if used == len(publications) else f"{used} of {len(publications)}"
    return [printable(result.id), grade, cited]


def _model_verdict(result: Result) -> str:
    """Give the model's grade with its probability, or the status if it has none."""
    grade = result.model_grade
    return f"{grade} ({result.confidence:.0%})" if grade else result.status


def _notes(result: Result) -> list[tuple[str, str, str]]:
    """List the lines to print about an item, each as its mark, text and style."""
    reason = without_repeated_quotes((result.rating or result).reason, result.support_reason)
    notes = [("", reason, ""), ("! ", result.error, _RED)]
    if result.human_grade:
        notes[0] = ("- ", f"model: {_model_verdict(result)}. {reason}", DIM)
        notes.insert(0, ("", persons_choice(result), ""))
    if rating := result.rating:
        on_sort = [f"SORT grade: {result.grade}"] if result.grade else []
        notes = [("", reason, ""), ("! ", result.error, _RED)]
        notes.append(("- ", "; ".join([*ratings.asides(rating), *on_sort]), DIM))
    if words := support_words(result):
        line = f"{words}: {result.support_reason}" if result.support_reason else words
        style = _SUPPORT_STYLES.get(result.support)
        notes.insert(0, ("! " if style else "", line, style or ""))
    if not rating and result.rules_grade not in (None, result.grade):
        notes.append(("- ", f"rules: {result.rules_grade}", DIM))
    if not rating and len(result.bearable_grades) > 1:
        notes.append(("- ", f"range: {range_text(result.bearable_grades)}", DIM))
    notes += (
        ("- ", study, DIM)
        for study in study_levels(result, _MOST_STUDIES, _SHORT_LINK)
        if not rating
    )
    if result.claimed_grade and result.grade not in (None, result.claimed_grade):
        notes.append(("- ", f"claimed: {result.claimed_grade}", DIM))
    for flag in citation_flags(result):
        notes.append(("! ", flag, _RED if flag.startswith("retracted") else _YELLOW))
    if result.needs_review:
        notes.append(("? ", f"review: {'; '.join(result.review_causes)}", _YELLOW))
    return [(mark, text, style) for mark, text, style in notes if text]
