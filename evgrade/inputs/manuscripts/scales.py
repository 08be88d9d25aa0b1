"""Telling a manuscript's scale, and what the letters under a bare "Grade" are."""

import re
from collections.abc import Sequence

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.ratings import ACC_AHA, ESC, GRADE, SORT
from evgrade.inputs.manuscripts.bibliography import Bibliography
from evgrade.inputs.manuscripts.document import Document
from evgrade.inputs.manuscripts.recommendations import RecommendationTable
from evgrade.inputs.problems import Problems
from evgrade.inputs.scales import (
    USPSTF,
    ToldScale,
    scales_described,
    scales_named,
    tell_scale,
    title_of,
)

_SORT_HEADER = re.compile(r"evidence rating", re.IGNORECASE)
_PAIR = re.compile("[12][A-D]")
_LETTER_COLUMN = "Grade of recommendation"  # where a letter that is not audited is kept


def settle_scale(
    tables: Sequence[RecommendationTable],
    document: Document,
    bibliography: Bibliography,
    chosen: str | None,
    problems: Problems,
) -> ToldScale:
    """Tell the scale, and move bare grades that are not SORT's to where they belong.

    With no scale `chosen`, it asks rather than audit a letter on the wrong one.
    """
    described = scales_described(_running_text(document, bibliography))
    for table in tables:
        if any(row.grade for row in table.rows) and not _is_sorts(table):
            _settle_bare_grades(table, chosen, described, problems)
    rows = [row for table in tables for row in table.rows]
    levels = [row.level for row in rows if row.level]
    if (grades := sum(bool(row.grade) for row in rows)) >= len(levels):
        return ToldScale(SORT, "its grades") if grades else ToldScale()
    rated = [table for table in tables if any(row.level for row in table.rows)]
    told = tell_scale(
        levels,
        {row.strength for row in rows if row.strength},
        {header for table in rated for header in table.text.headers},
        set().union(*map(_named_by, rated)),
        described,
    )
    pair = next(filter(_PAIR.fullmatch, told.unclear), None)
    if pair and not chosen and described - {SORT}:
        raise InputError(
            f"Which scale does {problems.name} use? {pair} may be GRADE's strength and certainty, "
            "or a level of Oxford's.",
            remedy=Remedy.CHOOSE_SCALE,
        )
    return told


def _settle_bare_grades(
    table: RecommendationTable, chosen: str | None, described: set[str], problems: Problems
) -> None:
    """Leave a table's letters as SORT's grades, or make them levels, or only keep them."""
    named = _named_by(table)
    scale = chosen or (next(iter(named)) if named in ({USPSTF}, {ESC}, {ACC_AHA}) else None)
    if not scale and (others := named or (set() if SORT in described else described)):
        titles = sorted(map(title_of, others))
        raise InputError(
            f"Which scale does {problems.name} use? Its grades A, B and C would be audited as "
            f"SORT's, but it names {' and '.join(titles)} grading. On Oxford's scale or GRADE's, "
            "such letters are shown and not audited.",
            remedy=Remedy.CHOOSE_SCALE,
        )
    if scale in (None, SORT):
        return
    are_levels = USPSTF not in named and (
        scale in (ESC, ACC_AHA) or (scale == GRADE and "vidence" in "".join(table.text.headers))
    )
    for row in table.rows:
        if row.grade and are_levels and not row.level:
            row.level = row.grade
        elif row.grade:
            row.extra[_LETTER_COLUMN] = row.grade
        row.grade = row.odd_rating = ""
    if not are_levels:
        whose = "are the USPSTF's, which " if USPSTF in named else ""
        message = f"its letter grades {whose}judge benefit. They are shown, and not audited."
        problems.warn("tables whose grades are not audited", None, message)


def _named_by(table: RecommendationTable) -> set[str]:
    """Find the scales that a table names. In its caption, a name may be that of a mere source."""
    text = table.text
    in_headers = scales_named(" ".join(each for each in text.headers if each != "GRADE"))
    return in_headers | scales_named(text.caption) | scales_described(text.legend)


def _is_sorts(table: RecommendationTable) -> bool:
    """Whether a table itself shows that its letters are SORT's."""
    text = table.text
    own_words = " ".join((*text.headers, text.caption, text.legend))
    return table.is_prose or SORT in scales_named(own_words) or bool(_SORT_HEADER.search(own_words))


def _running_text(document: Document, bibliography: Bibliography) -> str:
    """Join a document's lines, but for its references, whose titles name many scales."""
    listed = {at for each in bibliography.lists for at in range(each.start, each.end)}
    return " ".join(line.text for at, line in enumerate(document.lines) if at not in listed)
