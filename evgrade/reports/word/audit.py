"""The Word audit: what needs action, the author's table with our grades, evidence and method."""

from collections.abc import Sequence
from pathlib import Path

from evgrade.domain.grades import GRADES
from evgrade.domain.grading.results import CitationOutcome, CitationStatus, Result
from evgrade.domain.ratings import Rating
from evgrade.domain.references import GoneRow
from evgrade.inputs.manuscripts.reading import NUMBERS
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.actions import NOTHING_TO_DO, Points, headlines
from evgrade.reports.summary import ListedResult, ReportHeader, ResultsSummary
from evgrade.reports.word.document import Cell, Text, WordDocument
from evgrade.reports.word.ratings import add_claimed_against_found, add_evidence_profile
from evgrade.reports.wording import grades, ratings
from evgrade.reports.wording.claims import STANCE_WORDS, support_words, without_repeated_quotes
from evgrade.reports.wording.findings import design_name, finding_words
from evgrade.reports.wording.flags import Flag
from evgrade.reports.wording.item_names import informative_id
from evgrade.reports.wording.rich_text import (
    QUIET,
    STRONG,
    WARNING,
    References,
    Span,
    all_cited_as,
    cited_as,
    wording_of,
)
from evgrade.reports.wording.studies import (
    citation_cause,
    correction_notes,
    is_appraised,
    is_used,
    quality_summary,
)
from evgrade.wording import clipped, counted

_TABLE = {"Row": 4.5, "Recommendation": 18, "References": 13, "Claimed": 9, "Our grade": 11.5}
_TABLE |= {"Reason": 34, "Flags": 14}
_EVIDENCE = {"Study": 18, "Design and size": 10.5, "Population": 14, "Intervention": 14}
_EVIDENCE |= {"Outcome": 15, "Effect": 9, "Quality": 16, "Level": 8}
_MOST_REFERENCES = 12  # in a row of the first table
_LONGEST_QUOTE = 300


def write_audit(
    out: Path,
    cover: ReportHeader,
    summary: ResultsSummary,
    gone: Sequence[GoneRow],
) -> None:
    """Write the audit as a Word document."""
    title = f"Evidence audit: {cover.collection}"
    document = WordDocument(title, clipped(title, 100), cover.at)
    document.paragraph(title, "Title")
    document.paragraph(Span(cover.provenance, QUIET))
    _add_first_page(document, cover, summary, Points(summary.listed), gone)

    document.new_page("Recommendations and grades")
    rated = summary.ratings
    document.paragraph(_grade_counts(summary), keep=True)
    own = {"Our grade": str(rated.terms)} if rated else {}
    widths = {own.get(heading, heading): width for heading, width in _TABLE.items()}
    document.table(widths, (_row(item) for item in summary.listed))
    meanings = rated.terms.meanings if rated else {g: grades.MEANINGS[g] for g in GRADES}
    key = ". ".join(
        f"{value.capitalize() if value.islower() else value}: {words.lower()}"
        for value, words in meanings.items()
    )
    document.paragraph(Span(f"{key}.", QUIET), "Table Text")
    add_evidence_profile(document, summary.listed)

    document.paragraph("Evidence tables", "Heading 1")
    document.paragraph(
        "Deciding studies come first. Population, intervention and outcome are phrases from the "
        "abstract. A dash means that nothing was found there.",
        keep=True,
    )
    for item in summary.listed:
        _add_evidence(document, item)

    document.paragraph("Method and accuracy", "Heading 1")
    if rated:
        document.paragraph(ratings.method(rated.terms))
        document.paragraph("The SORT grade, which is given beside it", "Heading 2")
    document.paragraph(grades.METHOD)
    document.paragraph(grades.accuracy_note(cover.card, summary.models))
    document.save(out)


def _add_first_page(
    document: WordDocument,
    cover: ReportHeader,
    summary: ResultsSummary,
    points: Points,
    gone: Sequence[GoneRow],
) -> None:
    """Add what an editor would send: the counts, how far to trust them, and what needs action."""
    for label, counts in headlines(summary):
        document.paragraph([Span(f"{label}: ", STRONG), f"{counts}."])
    rated = summary.ratings
    document.paragraph(ratings.trust_note(rated.terms) if rated else grades.trust_note(cover.card))
    if summary.reader_note:
        document.paragraph(summary.reader_note)
    if rated:
        add_claimed_against_found(document, rated)
    for warning in _incompleteness_warnings(cover, summary):
        document.paragraph(Span(warning, WARNING))
    document.paragraph("What needs action", "Heading 1")
    sections = points.actions(gone)
    for heading, advice, entries in sections:
        document.paragraph(heading, "Heading 2")
        if advice:
            document.paragraph(advice, keep=True)
        for entry in entries:
            document.paragraph(entry, "List Bullet")
    if not sections:
        document.paragraph(NOTHING_TO_DO)
    if notes := points.notes():
        document.paragraph("Notes, which need no action", "Heading 1")
        for note in notes:
            document.paragraph(note, "List Bullet")


def _grade_counts(summary: ResultsSummary) -> str:
    """Say how many rows got each grade."""
    if rated := summary.ratings:
        found = (f"{count:,} {value or 'not checked'}" for value, count in rated.found.items())
        return f"{counted(summary.total, 'row')}, by {rated.terms}: {', '.join(found)}."
    mix = ", ".join(f"{summary.outcomes[grade]:,} {grade}" for grade in GRADES)
    if ungraded := summary.total - summary.graded:
        mix += f", {ungraded:,} with no grade"
    return f"{counted(summary.total, 'row')}: {mix}."


def _incompleteness_warnings(cover: ReportHeader, summary: ResultsSummary) -> list[str]:
    """List the warnings that the audit is out of date or does not hold everything."""
    behind = summary.out_of_date
    lacks = [grades.out_of_date_notice(behind, summary.rescaled)] if behind else []
    if cover.pending:
        lacks.append(f"Grading is not finished: this audit lacks {counted(cover.pending, 'row')}.")
    if summary.total > len(summary.listed):
        lacks.append(
            f"This audit holds {len(summary.listed):,} of the rows: first those that cite "
            "retracted work, then those to review. The results give them all."
        )
    if summary.studies_cut or any(item.unlisted for item in summary.listed):
        lacks.append(
            "There are too many citations to describe or list them all here, also under "
            "“What needs action”. The evidence table, as a spreadsheet, has every one."
        )
    return lacks


def _row(item: ListedResult) -> list[Cell]:
    """Make an item's row of the table of recommendations."""
    result, rating, references = item.result, item.result.rating, item.references
    cited = item.citations[:_MOST_REFERENCES]
    return [
        [str(item.position + 1)],
        _recommendation_cell(item),
        [
            *(cited_as(entry, references) for entry in cited),
            f"and {item.cited - len(cited):,} more" if item.cited > len(cited) else None,
        ],
        [Span((rating and result.claimed_rating) or _claimed_grade(result), STRONG)],
        _rating(result, rating) if rating else _grade(result),
        _reason(result),
        [_flag(flag, references) for flag in item.flags],
    ]


def _recommendation_cell(item: ListedResult) -> Cell:
    """Show an item as its author knows it: by its wording and reference numbers."""
    result, wording = item.result, wording_of(item)
    own = dict(result.extra)
    numbers = own.pop(NUMBERS, None)
    asides = [f"{name}: {text}" for name, text in own.items() if text]
    if result.recommendation and result.question:
        asides.insert(0, result.question)
    if not numbers and wording != result.id and informative_id(result.id, wording):
        asides.append(f"Item: {result.id}")
    return [f"{wording} [{numbers}]" if numbers else wording, *(Span(one, QUIET) for one in asides)]


def _claimed_grade(result: Result) -> str:
    """Give the claimed SORT grade, named as such beside a rating."""
    return f"{'SORT ' * bool(result.rating)}{result.claimed_grade}" if result.claimed_grade else "–"


def _rating(result: Result, rating: Rating) -> Cell:
    """Make the cell with an item's rating, above its support, range and SORT grade."""
    asides = ["out of date"] if result.out_of_date else []
    if rating.range[1:]:
        asides.append(f"range: {ratings.range_text(rating.range)}")
    if result.grade:
        by = f", by {result.labelled_by}" if result.labelled_by else ""
        asides.append(f"SORT: {result.grade}{by}")
    value = Span(ratings.with_symbols(rating), WARNING if rating.is_disputed else STRONG)
    return [value, _support(result), *(Span(aside, QUIET) for aside in asides)]


def _support(result: Result) -> Span | None:
    flagged = result.support and result.support.review_cause
    return Span(words, WARNING if flagged else STRONG) if (words := support_words(result)) else None


def _grade(result: Result) -> Cell:
    """Make the cell with an item's grade, and whose or how likely it is."""
    asides = ["out of date"] if result.out_of_date else []
    if result.human_grade:
        asides.append(f"by {result.labelled_by or 'a person'}")
    elif result.confidence:
        asides.append(f"{result.confidence:.0%} likely")
    if len(result.bearable_grades) > 1:
        asides.append(f"range: {grades.range_text(result.bearable_grades)}")
    if result.rules_grade not in (None, result.grade):
        asides.append(f"rules: {result.rules_grade}")
    grade = Span(result.grade or result.status, WARNING if grades.is_disputed(result) else STRONG)
    return [grade, _support(result), *(Span(aside, QUIET) for aside in asides)]


def _reason(result: Result) -> Cell:
    """Make the cell with an item's reason, a person's before the model's."""
    reason = (result.rating or result).reason
    models = result.error or without_repeated_quotes(reason, result.support_reason)
    if result.rating or not result.human_grade:
        return [result.support_reason, models]
    view = f"The model's view ({grades.model_view(result)}): {models}"
    return [result.support_reason, grades.persons_choice(result), Span(view, QUIET)]


def _flag(flag: Flag, references: References) -> Text:
    """Write a flag with the studies that it is about."""
    name = Span(f"•\u00a0{flag.name}", WARNING if flag.tone == "bad" else None)
    more = f" and {flag.more:,} more" if flag.more else ""
    return [name, ": ", *all_cited_as(flag.studies, references), more] if flag.studies else name


def _add_evidence(document: WordDocument, item: ListedResult) -> None:
    """Add an item's heading, drivers and table of studies to the document."""
    result, references = item.result, item.references
    grade = f"grade {result.grade}" if result.grade else result.status
    grade = ratings.headline(result.rating) if result.rating else grade
    heading = ", ".join(filter(None, (f"Row {item.position + 1}", grade, support_words(result))))
    document.paragraph(f"{heading}: {clipped(wording_of(item), 200)}", "Heading 2")
    if result.drivers and not result.rating:
        document.paragraph(f"What moved the model's grade. {_drivers_text(result)}", keep=True)
    described = [entry for entry in item.citations if entry in item.studies and is_appraised(entry)]
    if described:
        rows = (_study(entry, item.studies[entry], references) for entry in described)
        own = {"Level": "SORT level"} if result.rating else {}
        document.table({own.get(name, name): width for name, width in _EVIDENCE.items()}, rows)
    for entry in item.citations:
        if entry not in described:
            document.paragraph(
                [*cited_as(entry, references), ": ", _citation_status(entry)], "Table Text"
            )
    if unlisted := item.unlisted.total():
        document.paragraph(f"And {counted(unlisted, 'more citation')}.", "Table Text")


def _drivers_text(result: Result) -> str:
    """List an item's drivers, grouped by whether they lean to A or to C."""
    by_leaning: dict[str, list[str]] = {}
    for driver in result.drivers:
        by_leaning.setdefault(grades.leaning(driver), []).append(driver.text)
    return " ".join(
        f"{way[0].upper()}{way[1:]}: {'; '.join(texts)}." for way, texts in by_leaning.items()
    )


def _citation_status(entry: CitationOutcome) -> Span:
    """Say what level a citation has, or why it was left out."""
    if entry.changed_since:
        return Span(f"{citation_cause(entry)}.", WARNING)
    if is_used(entry):
        return Span(f"SORT level {entry.level or 'unknown'}{', deciding' * entry.deciding}.")
    style = WARNING if entry.status is CitationStatus.RETRACTED else None
    return Span(f"left out: {citation_cause(entry)}.", style)


def _study(entry: CitationOutcome, record: AppraisedRecord, references: References) -> list[Cell]:
    """Make a study's row of an evidence table."""
    found, paper = record.appraisal, record.publication
    level = entry.level or found.level if is_used(entry) else None
    quotes = (found.population, found.intervention, found.main_outcome)
    population, intervention, outcome = (clipped(each or "–", _LONGEST_QUOTE) for each in quotes)
    return [
        [
            cited_as(entry, references),
            clipped(paper.title, _LONGEST_QUOTE),
            Span(f"{paper.source}. PMID\u00a0{paper.pmid}", QUIET),
            Span(citation_cause(entry), WARNING)
            if entry.warning or entry.changed_since or not is_used(entry)
            else None,
            entry.stance and Span(f"{STANCE_WORDS[entry.stance].capitalize()}.", STRONG),
            entry.quote and f"“{clipped(entry.quote, _LONGEST_QUOTE)}”",
        ],
        [
            design_name(found.design).capitalize(),
            f"n = {found.sample_size:,}" if found.sample_size else None,
            f"{found.study_count:,} included" if found.study_count else None,
        ],
        [population],
        [intervention, found.comparator and Span(f"against {found.comparator}", QUIET)],
        [outcome],
        [
            str(found.effect or "–").replace("-", "−"),  # a line may break after a hyphen
            found.direction and Span(finding_words("direction", found.direction), QUIET),
        ],
        [
            quality_summary(record) or "–",
            *(Span(each, STRONG) for each in correction_notes(record)),
        ],
        [Span(f"{level}, deciding", STRONG) if entry.still_deciding else str(level or "left out")],
    ]
