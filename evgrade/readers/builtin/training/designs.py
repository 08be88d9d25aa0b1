"""The design model's samples: model-labelled records, people's classes and NLM's tags."""

from collections.abc import Collection, Iterator, Sequence

from evgrade.domain.findings.appraisal import DESIGNS
from evgrade.readers.builtin.finders.design import describe_designs, tag_terms
from evgrade.readers.builtin.finders.publication_types import OBSERVATIONAL, design_tag, find_tag
from evgrade.readers.builtin.linear_model import Terms
from evgrade.readers.builtin.text.counts import Count
from evgrade.readers.builtin.text.passages import Passage, PassageBatch, first_with_cue
from evgrade.readers.builtin.training.corpora import Corpora, LabelledRecord
from evgrade.readers.builtin.training.fitting import Sample

# By the start of StudyTypeTeller's class.
HUMAN_DESIGNS = {
    "Human-RCT": ("rct",),
    "Human-non-RCT": ("nonrandomised_trial", *OBSERVATIONAL),
    "Human-systematic-review": ("systematic_review",),
    "Human-case-report": ("case_report",),
    "Non-systematic-review": ("narrative_review",),
    "Clinical-study-protocol": ("protocol",),
    "Animal": ("animal",),
    "In-vitro": ("in_vitro",),
    "Remaining": ("other", *OBSERVATIONAL, "guideline", "opinion"),
}
# Where a class leaves a choice, a study that names its own design settles it.
_SELF_DESCRIBED = (
    ("systematic_review", "systematic"),
    ("systematic_review", "meta"),
    ("systematic_review", "searched"),
    ("case_control", "case_control"),
    ("cross_sectional", "cross_sectional"),
    ("rct", "randomised"),
    ("rct", "double_blind"),
    ("nonrandomised_trial", "nonrandomised"),
    ("nonrandomised_trial", "exploratory"),
    ("nonrandomised_trial", "open_label"),
    ("cohort", "cohort"),
    ("cohort", "retrospective"),
    ("cohort", "records"),
    ("case_control", "controls"),
    ("opinion", "opinion"),
)
# Without a tag for its design, an indexed record still shows whether it studied people or cells.
_PEOPLE_HEADINGS = (
    "infant, newborn",
    "infant",
    "child, preschool",
    "child",
    "adolescent",
    "young adult",
    "adult",
    "middle aged",
    "aged",
    "pregnancy",
)
_CELL_HEADINGS = (
    "cell line",
    "cell line, tumor",
    "cells, cultured",
    "tumor cells, cultured",
    "hela cells",
    "hek293 cells",
    "in vitro techniques",
    "transfection",
)
_TAG_WEIGHT = 0.2  # beside a person's class
_HUMAN_WEIGHT = 1.0
_TITLE_ONLY_EVERY = 3


def design_samples(corpora: Corpora) -> Iterator[Sample]:
    for record in corpora.model_labelled:
        designs, text = [record.truth["design"]], _text_terms(record.passages, record.counts)
        if tags := tag_terms(record.publication):  # recent records have none yet
            yield _sample(record, text | tags, designs, 0.5)
        yield _sample(record, text, designs, 0.5 if tags else 1)
        yield from _title_only(record, designs)
    for record in (*corpora.study_types, *corpora.indexed):
        if allowed := human_designs(record.truth) if record.truth else _tagged_designs(record):
            designs, text = _narrowed(record, allowed), _text_terms(record.passages, record.counts)
            yield _sample(record, text, designs, _HUMAN_WEIGHT if record.truth else _TAG_WEIGHT)
            yield from _title_only(record, designs)


def _text_terms(passages: Sequence[Passage], counts: Sequence[Count]) -> Terms:
    return describe_designs(PassageBatch([passages]), [counts]).terms()[0]


def _sample(
    record: LabelledRecord, terms: Terms, designs: Collection[str], weight: float
) -> Sample:
    return Sample(record.publication.pmid, [terms], [[d in designs for d in DESIGNS]], weight)


def _title_only(record: LabelledRecord, designs: Collection[str]) -> Iterator[Sample]:
    """Repeat some records without their abstracts, or any bare title would pass for a letter."""
    if len(record.passages) > 1 and record.publication.pmid % _TITLE_ONLY_EVERY == 0:
        yield _sample(record, _text_terms(record.passages[:1], []), designs, _TAG_WEIGHT)


def human_designs(name: str) -> tuple[str, ...]:
    """List the designs that one of StudyTypeTeller's classes allows."""
    return next(designs for start, designs in HUMAN_DESIGNS.items() if name.startswith(start))


def _tagged_designs(record: LabelledRecord) -> tuple[str, ...]:
    """List the designs that a record's NLM tags allow."""
    tag = design_tag(record.publication)
    if tag is None:
        return ()
    if tag.designs[0] == "other":
        if len(record.passages) == 1:
            return ()
        if find_tag(record.publication, *_PEOPLE_HEADINGS):
            return ("other", *OBSERVATIONAL, "nonrandomised_trial")
        return ("in_vitro",) if find_tag(record.publication, *_CELL_HEADINGS) else ()
    return ("protocol",) if first_with_cue(record.passages[:1], "protocol") else tag.designs


def _narrowed(record: LabelledRecord, designs: tuple[str, ...]) -> list[str]:
    """Narrow the allowed designs to the one that the authors name, if they do."""
    own = record.own
    if "guideline" in designs and first_with_cue(own[:1], "guideline"):
        return ["guideline"]
    for design, cue in _SELF_DESCRIBED:
        if design in designs and first_with_cue(own, cue):
            return [design]
    if record.truth or designs[0] == "other":
        return list(designs)
    return list(designs[:1])
