"""The macros and the style that the report and the web app share."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader

from evgrade.domain.findings.appraisal import FINDING_NAMES
from evgrade.domain.ratings import JUDGEMENTS, NOT_CHECKED
from evgrade.pubmed.publication import pubmed_url
from evgrade.readers.appraised_record import AppraisedRecord
from evgrade.reports.forest_plot import forest_plot
from evgrade.reports.wording import claims, findings, flags, grades, ratings, studies
from evgrade.reports.wording.item_names import informative_id
from evgrade.scales.registry import SCALES

# A sentence with several labels takes the colour of the first of them here: the rarest.
_LABEL_LETTERS = {
    "population": "P",
    "intervention": "I",
    "study design": "S",
    "outcome": "O",
    "background": "B",
}


def add_shared_templates(environment: Environment) -> None:
    """Add the templates under `shared/` to Jinja, with their filters."""
    shared = PrefixLoader({"shared": PackageLoader("evgrade.reports.html", "templates/shared")})
    environment.loader = ChoiceLoader([*filter(None, [environment.loader]), shared])
    environment.globals["GRADE_MEANINGS"] = grades.MEANINGS
    environment.globals.update(
        SUPPORT_WORDS=claims.SUPPORT_WORDS,
        SUPPORT_TONES=claims.SUPPORT_TONES,
        STANCE_WORDS=claims.STANCE_WORDS,
        STANCE_TONES=claims.STANCE_TONES,
    )
    environment.globals.update(
        ratings=ratings, SCALES=SCALES, JUDGEMENTS=JUDGEMENTS, NOT_CHECKED=NOT_CHECKED
    )
    environment.tests["disputed"] = grades.is_disputed
    environment.filters.update(
        number="{:,}".format,
        percent=lambda share, places=0: f"{share:.{places}%}",
        counted=lambda count, one, many=None: (
            f"{count:,} {one if count == 1 else many or one + 's'}"
        ),
        forest_plot=forest_plot,
        moment=grades.moment,
        model_view=grades.model_view,
        persons_choice=grades.persons_choice,
        support_words=claims.support_words,
        without_repeated_quotes=claims.without_repeated_quotes,
        range_text=grades.range_text,
        leaning=grades.leaning,
        item_flags=flags.item_flags,
        pubmed_url=pubmed_url,
        informative_id=informative_id,
        study_name=studies.study_name,
        named_with_pmid=studies.named_with_pmid,
        deciding_first=studies.deciding_first,
        cause=studies.citation_cause,
        level_or_status=studies.level_or_status,
        level_limitations=studies.level_limitations,
        design=findings.design_name,
        finding_texts=findings.finding_texts,
        letters=_letters,
        shown_sentences=_shown_sentences,
    )


def _letters(labels: Collection[str]) -> str:
    return "".join([letter for label, letter in _LABEL_LETTERS.items() if label in labels])


def _shown_sentences(
    record: AppraisedRecord, found: Sequence[findings.FindingText]
) -> Iterator[tuple[int, str, str, str, str, str, str]]:
    """Prepare an abstract for its macro, in which this work would take most of a report's time.

    Each sentence gives its place, its heading if that is new, its text, its labels as letters and
    as words, and the names and words of the findings that rest on it.
    """
    resting, previous = defaultdict(list), None
    for finding in found:
        resting[finding.sentence].append(finding)
    for at, sentence in enumerate(record.sentences):
        heading, backed = record.heading_of(sentence), resting[at]
        yield (
            at,
            "" if heading == previous else heading,
            sentence.text,
            _letters(sentence.labels),
            ", ".join(sentence.labels),
            " ".join([each.name for each in backed]),
            "; ".join([each.words for each in backed]),
        )
        previous = heading


def shared_style() -> str:
    """Give the shared CSS, with a selector for each finding that highlights its source."""
    chosen = ",\n".join(
        f".study:has([data-finding={name}]:is([open], :focus-within)) [data-supports~={name}]"
        for name in FINDING_NAMES
    )
    return read_asset("shared/shared.css").replace(".chosen-source", chosen)


def read_asset(name: str) -> str:
    """Read a style sheet or script from the report's templates."""
    return (files("evgrade.reports.html") / "templates" / name).read_text(encoding="utf-8")
