"""What a table's column names mean, and one row as an entry."""

import re
from collections.abc import Collection, Sequence

from evgrade.domain.advice import Remedy
from evgrade.domain.errors import InputError
from evgrade.domain.grades import GRADES
from evgrade.domain.grading.items import Citation
from evgrade.domain.ratings import RATING_COLUMNS, Domain
from evgrade.inputs import limits
from evgrade.inputs.citations import citation_to_cell, outside_source, try_citations
from evgrade.inputs.entry import Entry, Purpose
from evgrade.inputs.problems import Problems, quoted
from evgrade.inputs.ratings import CLASS_NAME, LEVEL_NAME, class_and_level

# Names as `plain_name` spells them, the preferred ones first.
_IDS = ("id", "itemid", "evidenceid", "recommendationid", "recid", "item")
_GRADES = ("grade", "claimedgrade", "sortgrade", "sorgrade", "sor", "strengthofrecommendation")
_QUESTIONS = ("question", "clinicalquestion")
_RECOMMENDATIONS = ("recommendation", "clinicalrecommendation")
_PMIDS = re.compile(r"(?:(?:medline)?pmid|pubmedid|pubmed(?:link|url)?)(?:s|list)?[0-9]{0,2}")
_DOIS = re.compile(r"dois?[0-9]{0,2}")
_OTHER_CITATIONS = (
    "citations",
    "references",
    "refs",
    "citation",
    "reference",
    "publications",
    "pmcids",
    "pmcid",
)
_RATING = "evidencerating"
_ONE_PMID = {"pmid", "pubmedid", "medlinepmid"}
TITLES = ("title", "articletitle", "documenttitle", "primarytitle", "titleprimary")
AUTHORS = ("authors", "author", "authornames", "authorsprimary", "primaryauthors")
JOURNALS = (
    "journal", "journalbook", "periodicalabbrev", "periodicalfull", "sourcetitle",
    "publicationtitle", "parenttitle", "publication", "source",
)  # fmt: skip
_BYLINES = (*AUTHORS, "year", "publicationyear", "pubyear", "extra")
# EPPI-Reviewer's and RefWorks' own. Beside them an id numbers a reference, and names no item.
_MANAGERS_COLUMNS = ("shorttitle", "parenttitle", "olditemid", "titleprimary", "periodicalfull")
_REFERENCE_NUMBERS = re.compile(r"[\[(]?[0-9]{1,3}(?:\s*[,;\s\-–—]\s*[0-9]{1,3})*[\])]?").fullmatch
_NEXT_RIS_FIELD = re.compile(
    r"\s+[A-Z][A-Z0-9] {1,2}- .*", re.DOTALL
)  # Rayyan leaves it in the DOI
NO_VALUE = ("", "-", "–", "—", "?", "na", "n/a", "none", "null", "nan")
LABEL_COLUMNS = ("collection", "decision", "by", "why", "revision", "seen", "humangrade")

# What evgrade adds to its exports. Read back, these are not the user's own columns.
RESULT_COLUMNS = (
    "id", "status", "grade", "model_grade", "human_grade", "claimed_grade",
    "probability_a", "probability_b", "probability_c", "needs_review", "review_causes", "reason",
    "pmids", "flags", "question", "recommendation", "model", "votes", "error", "appraiser",
    "rules_grade", "drivers", "studies", "labelled_by", "why", "reader", "out_of_date",
    "claimed_rating",
    "support", "support_reason",
    "grade_range",
    *RATING_COLUMNS,
)  # fmt: skip
STUDY_COLUMNS = (
    "id", "author_year", "pmid", "url", "status", "level", "deciding", "design", "sample_size",
    "population", "intervention", "outcome", "outcome_type", "effect", "direction", "quality",
    "note", "corrections", "title", "source", "year", "doi", "citation", "recommendation", "grade",
    "out_of_date", "comparator", "support", "stance", "quote",
    "rating_scale", "rating_value", "rating_range",
    "profile_outcome", "profile_studies", "profile_participants", "profile_effect",
    *(domain.value for domain in Domain), "certainty", "certainty_notes", "statement",
    "question", "claimed_grade", "claimed_rating",
)  # fmt: skip
_GENERATED_FOR_STUDIES = {name.replace("_", "") for name in STUDY_COLUMNS}
_GENERATED = {
    name.replace("_", "")
    for name in (
        *RESULT_COLUMNS,
        *LABEL_COLUMNS,
        "probabilities",
        "confidence",
        "labels",
        "withdrawn",
    )
}


def plain_name(name: str) -> str:
    """Normalise a column's name, so that `PubMed ID(s)` and `pubmed_ids` are equal."""
    return re.sub(r"[\W_]", "", name.lower())


def is_reserved(name: str) -> bool:
    """Whether a user's column of this name would be taken for one of evgrade's in an export."""
    plain = plain_name(name)
    return plain in _GENERATED or bool(_PMIDS.fullmatch(plain) or _DOIS.fullmatch(plain))


def evidence_header_score(cells: Sequence[str]) -> int:
    """Count the kinds of known column that a row names; 0 if it cannot be a header."""
    names = {plain_name(cell) for cell in cells}
    kinds = (_IDS, (*_GRADES, "decision"), _QUESTIONS, _RECOMMENDATIONS)
    score = sum(not names.isdisjoint(kind) for kind in kinds)
    # `PMID 12` is a column's name only beside other known names; alone it is a citation.
    if _citation_columns([name for name in names if score or name.isalpha()]):
        return score + 1
    if is_export_header(names) and not names.isdisjoint(_BYLINES):
        return score + 1
    return score if score > 1 or "id" in names else 0


def is_export_header(names: Collection[str]) -> bool:
    """Whether plain names are those of a table in which each row describes an article."""
    if not any(name in names for name in TITLES):
        return False
    if not any(name in names for name in _IDS):
        return True
    # Beside an id, a title alone may be the item's.
    signs = (*AUTHORS, "journal", *_MANAGERS_COLUMNS)
    return "pmids" not in names and any(name in names for name in signs)


def names_identifiers(cells: Sequence[str]) -> bool:
    """Whether a header promises PMIDs or DOIs, or is an export's."""
    names = [plain_name(cell) for cell in cells]
    return is_export_header(names) or any(
        _PMIDS.fullmatch(name) or _DOIS.fullmatch(name) for name in names
    )


def is_grade_column(name: str) -> bool:
    """Whether a column of this name holds grades or decisions."""
    return plain_name(name) in (*_GRADES, _RATING, "decision")


def citation_columns(header: Sequence[str]) -> list[int]:
    """Return the indexes of the columns that hold citations."""
    return _citation_columns([plain_name(cell) for cell in header])


def _citation_columns(names: Sequence[str]) -> list[int]:
    """As citation_columns, for names that are already normalised."""
    found = [at for at, name in enumerate(names) if _PMIDS.fullmatch(name) or _DOIS.fullmatch(name)]
    return found or [names.index(name) for name in _OTHER_CITATIONS if name in names][:1]


def _level_column(names: Sequence[str]) -> int:
    """Return the index of the column of claimed ratings, or -1."""
    if "claimedrating" in names:
        return names.index("claimedrating")
    # "Level" and "Quality" may be anything, unless a class stands beside them.
    has_class = any(map(CLASS_NAME.fullmatch, names))
    found = (at for at, name in enumerate(names) if LEVEL_NAME.fullmatch(name))
    telling = re.compile("evidence|loe|certainty").search
    return next((at for at in found if has_class or telling(names[at])), -1)


def rating_of(cell: str) -> str:
    """Read a cell as A, B or C, ignoring a footnote's mark. Anything else gives ""."""
    letter = cell.rstrip("*†‡ ").upper()
    return letter if letter in GRADES else ""


def _as_first_cited(text: str, identifier: str) -> str:
    """Write the cell for an evidence table's `citation`, unless a person put in another PMID."""
    cell = citation_to_cell(Citation(text))
    for original, typed in zip(
        try_citations(cell) or (), try_citations(identifier) or (), strict=False
    ):
        if typed.pmid and typed.pmid != original.pmid and not original.doi:
            return identifier
    return cell


class ColumnLayout:
    """Where a header puts each part of an entry."""

    def __init__(self, header: Sequence[str], purpose: Purpose, problems: Problems) -> None:
        if len(header) > limits.COLUMNS:
            raise InputError(f"the table is over the limit of {limits.COLUMNS:,} columns.")
        self._header, self._problems = header, problems
        self.names = names = [plain_name(cell) for cell in header]
        # In evgrade's own results and evidence tables, the grade and the rating are no claims.
        is_evidence_table = "deciding" in names and ("citation" in names or "authoryear" in names)
        exported = is_evidence_table or "modelgrade" in names
        generated = _GENERATED_FOR_STUDIES if is_evidence_table else _GENERATED if exported else ()
        self._as_cited = self._find(("citation",)) if is_evidence_table else -1
        self._id = self._find(_IDS)
        self._grade = self._find(("claimedgrade",) if exported else _GRADES)
        self._question = self._find(_QUESTIONS)
        self._recommendation = self._find(_RECOMMENDATIONS)
        # Beside a grade, or with other values than A, B and C, it is only the user's own column.
        self.rating = names.index(_RATING) if self._grade < 0 and _RATING in names else -1
        self._claimed_rating = self._find(("claimedrating",))
        self._level = self._claimed_rating if is_evidence_table else _level_column(names)
        self.is_export = is_export_header(names) and not purpose.labels
        has_wording = max(self._question, self._recommendation) >= 0
        is_list = not has_wording and self._grade < 0
        if self.is_export and is_list and any(name in names for name in _MANAGERS_COLUMNS):
            self._id = -1
        self._needs_ids = self._id < 0 and has_wording and purpose.makes_ids and not purpose.each
        self._cited = _citation_columns(names)
        # Beside `pmid`, `doi` names the same article, and is needed only where the PMID is missing.
        one_article = _ONE_PMID.intersection(names) and "doi" in names
        self._spare = names.index("doi") if one_article else -1
        self._cited = [at for at in self._cited if at != self._spare]
        for at in range(1, len(names)):
            if not header[at] and at - 1 in self._cited:
                self._cited.append(at)  # citations that run on into columns without a name
        self._only_cited = self._cited[0] if len(self._cited) == 1 else None
        self._dois = [at for at, name in enumerate(names) if _DOIS.fullmatch(name)]
        self._may_be_numbers = bool(self._cited) and names[self._cited[0]] in _OTHER_CITATIONS
        self.runs_on = len(names) - 1 in self._cited
        self._check(purpose, exported)

        taken = {self._id, self._grade, self._question, self._recommendation, *self._cited}
        taken.add(self._claimed_rating)
        self._extra: dict[str, int] = {}
        for at, name in enumerate(names):
            if purpose.labels and name in LABEL_COLUMNS:
                self._extra[name] = self._find((name,))
            elif at not in taken and name not in generated:
                label = header[at] or f"column {at + 1}"
                self._extra[f"{label} ({at + 1})" if label in self._extra else label] = at
        self._unnamed = [label for label, at in self._extra.items() if not header[at]]

    def entry(self, line: int, cells: list[str]) -> Entry:
        """Make the entry of one row. `cells` are stripped, and as many as the header's."""
        cells.append("")  # what a missing column's index of -1 finds
        for at in self._dois:
            cells[at] = _NEXT_RIS_FIELD.sub("", cells[at])
        if self._only_cited is not None:
            cited = cells[self._only_cited]
        else:
            cited = "; ".join(
                [cells[at] for at in self._cited if cells[at].lower() not in NO_VALUE]
            )
        if cells[self._spare] and cited.lower() in NO_VALUE:
            cited = cells[self._spare]
        if cells[self._as_cited]:
            cited = _as_first_cited(cells[self._as_cited], cited)
        extra = {label: cells[at] for label, at in self._extra.items()} if self._extra else {}
        for label in self._unnamed:
            if not extra[label]:
                del extra[label]
        if (self._id < 0 or self.is_export) and cited.lower() in NO_VALUE:
            is_listed = not (self.is_export or self._needs_ids)
            cited = outside_source(f"Reference (line {line})") if is_listed else ""
        if self._may_be_numbers and _REFERENCE_NUMBERS(cited):
            self._warn_of_numbers(line, cited)
        return Entry(
            line,
            cells[self._id] if self._id >= 0 else None,
            cited,
            cells[self._grade],
            cells[self._question],
            cells[self._recommendation],
            extra,
            rating_of(cells[self.rating]) if self.rating >= 0 else "",
            None,
            self._rating_in(cells[self._level]) if cells[self._level] else "",
            None,
            self._needs_ids,
        )

    def _rating_in(self, cell: str) -> str:
        """Read a cell of levels. Only a `claimed_rating` column may hold one of no known scale."""
        is_free = self._level == self._claimed_rating and cell.lower() not in NO_VALUE
        level = class_and_level(cell)[1] or class_and_level(cell.upper())[1]
        return level or (cell[: limits.ID_CHARACTERS] if is_free else "")

    def _warn_of_numbers(self, line: int, cited: str) -> None:
        """Report a cell that seems to hold reference numbers instead of PMIDs."""
        advice = (
            f"the values {quoted(cited)} look like reference numbers{{}}. Put the PMIDs or DOIs in "
            "the cell, or give the manuscript itself, with its reference list."
        )
        if try_citations(cited):
            kind = "cells that look like reference numbers"
            self._problems.warn(kind, line, advice.format(", but are read as PMIDs"))
        else:
            self._problems.error(line, advice.format(""))

    def _find(self, synonyms: Sequence[str]) -> int:
        """Return the index of the first of these names in the header, or -1."""
        for name in synonyms:
            if self.names.count(name) > 1:
                raise InputError(f"two columns are named {name!r}. Rename or remove one.")
            if name in self.names:
                return self.names.index(name)
        return -1

    def _check(self, purpose: Purpose, exported: bool) -> None:
        """Refuse a header that lacks a column which the purpose needs."""

        def missing(what: str, advice: str = "", remedy: Remedy | None = None) -> InputError:
            """Make the error for a missing column."""
            found = ", ".join(cell[:40] for cell in self._header[:20] if cell)
            return InputError(f"there is no {what} column (found: {found}).{advice}", remedy=remedy)

        if purpose.labels:
            if self._id < 0:
                raise missing("'id'")
            if exported and "decision" not in self.names:
                raise missing(
                    "'decision'",
                    " This is a file of results, and a model's grade is never a label:"
                    " add a 'decision' column that holds your own grades.",
                )
            if max(self._grade, self.rating) < 0 and "decision" not in self.names:
                raise missing("'grade' or 'decision'")
        elif not self._cited and not self.is_export:
            raise missing("'pmids'", " Give that name to the column of PMIDs, links or DOIs.")
        elif self._id < 0 and not (purpose.each or self._needs_ids):
            about_items = max(self._grade, self._question, self._recommendation) >= 0
            if about_items or ("pmids" in self.names and len(self.names) > len(self._cited)):
                raise missing(
                    "'id'",
                    " Add one to say which rows make an item.",
                    Remedy.GRADE_EACH,
                )
