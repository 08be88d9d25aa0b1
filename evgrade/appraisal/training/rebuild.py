"""Rebuild the packaged models: `python -m evgrade.appraisal.training.rebuild DATA_FOLDER`."""

import argparse
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from evgrade.appraisal.finders.design import KINDS, REMAINING, design_terms
from evgrade.appraisal.finders.direction import direction_terms, main_finding
from evgrade.appraisal.finders.size import counts_people, size_candidates
from evgrade.appraisal.finders.tags import OBSERVATIONAL, design_tag, tagged
from evgrade.appraisal.linear import PACKAGED, LinearModel
from evgrade.appraisal.text.passages import Passage, first_with, passage
from evgrade.appraisal.training import corpora
from evgrade.appraisal.training.corpora import Record
from evgrade.appraisal.training.fitting import Sample, Settings, fit
from evgrade.domain.findings import DESIGNS

DESIGN = Settings(len(KINDS), 1.0, fact_value=0.04, sharpness=3, balance=0.8, fewest_records=5)
REMAINING_DESIGN = DESIGN._replace(classes=len(REMAINING), cost=1.0)
SIZE = Settings(classes=2, cost=0.2, fact_value=0.5, sharpness=1.5)
DIRECTION = Settings(classes=2, cost=0.3, fact_value=0.3, sharpness=1.5)

# By the start of StudyTypeTeller's label.
HUMAN_DESIGNS = {
    "Human-RCT": ("rct",),
    "Human-non-RCT": ("nonrandomised_trial", "cohort", "case_control"),
    "Human-systematic-review": ("systematic_review",),
    "Human-case-report": ("case_report",),
    "Non-systematic-review": ("narrative_review",),
    "Clinical-study-protocol": ("protocol",),
    "Animal": ("animal",),
    "In-vitro": ("in_vitro",),
    "Remaining": ("other", *OBSERVATIONAL, "guideline", "opinion"),
}
HUMAN_DIRECTIONS: dict[str, dict[str, tuple[str, ...]]] = {
    "agreement": {
        "positive": ("benefit",),
        "no effect": ("no_difference",),
        "negative": ("harm",),
    },
    "findings": {
        "significantly increased": ("benefit", "harm"),
        "significantly decreased": ("benefit", "harm"),
        "no significant difference": ("no_difference",),
    },
    "trial_result": {"positive": ("benefit",), "negative": ("no_difference", "harm")},
}
# Where a label leaves a choice, a study that names its own design settles it.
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
_TAG_WEIGHT = 0.2  # beside a human label
_TITLE_ONLY_EVERY = 4


class Claim(NamedTuple):
    """A sentence whose direction people labelled."""

    corpus: str
    group: str
    record: str
    sentence: Passage
    label: str

    @property
    def directions(self) -> tuple[str, ...]:
        return HUMAN_DIRECTIONS[self.corpus][self.label]


def human_designs(label: str) -> tuple[str, ...]:
    return next(designs for start, designs in HUMAN_DESIGNS.items() if label.startswith(start))


def design_samples(records: Sequence[Record], never: Collection[int]) -> list[Sample]:
    samples = []
    for record in records:
        publication, passages, label = record
        designs = human_designs(label) if label else _tagged_designs(record)
        if not designs or publication.pmid in never:
            continue
        classes = [DESIGNS.index(design) for design in _narrowed(record, designs)]
        weight = 1.0 if label else _TAG_WEIGHT
        samples.append(Sample(str(publication.pmid), design_terms(passages), classes, weight))
        # Else the model would learn that whatever lacks an abstract is a letter.
        if len(passages) > 1 and publication.pmid % _TITLE_ONLY_EVERY == 0:
            samples.append(
                samples[-1]._replace(terms=design_terms(passages[:1]), weight=_TAG_WEIGHT)
            )
    return samples


def fit_design(samples: Sequence[Sample]) -> LinearModel:
    kinds, remaining = [], []
    for sample in samples:
        designs = [DESIGNS[index] for index in sample.classes]
        kind = {KINDS.index("remaining" if each in REMAINING else each) for each in designs}
        kinds.append(sample._replace(classes=sorted(kind)))
        if within := [REMAINING.index(each) for each in designs if each in REMAINING]:
            remaining.append(sample._replace(classes=within, weight=1.0))
    first = fit(kinds, DESIGN)
    return first.followed_by(fit(remaining, REMAINING_DESIGN, first.vocabulary))


def _tagged_designs(record: Record) -> tuple[str, ...]:
    tag = design_tag(record.publication)
    if tag is None:
        return ()
    if tag.designs[0] == "other":
        if len(record.passages) == 1:
            return ()
        if tagged(record.publication, *_PEOPLE_HEADINGS):
            return ("other", *OBSERVATIONAL, "nonrandomised_trial")
        return ("in_vitro",) if tagged(record.publication, *_CELL_HEADINGS) else ()
    return ("protocol",) if first_with(record.passages[:1], "protocol") else tag.designs


def _narrowed(record: Record, designs: tuple[str, ...]) -> tuple[str, ...]:
    own = [each for each in record.passages if each.own]
    if "guideline" in designs and first_with(own[:1], "guideline"):
        return ("guideline",)
    for design, cue in _SELF_DESCRIBED:
        if design in designs and first_with(own, cue):
            return (design,)
    if designs[0] != "other":
        return designs[:1]
    if not any(map(counts_people, own)):
        return ("other",)
    return (
        ("cohort",) if first_with(own, "prospective", "follow_up") else ("cross_sectional", "other")
    )


def size_samples(trials: Sequence[Record]) -> Iterator[Sample]:
    for publication, passages, (totals, arms) in trials:
        candidates = size_candidates(passages)
        # Several totals are mostly the enrolled and then the analysed: learn the former.
        right = max(totals & {each.value for each in candidates}, default=sum(arms))
        if any(each.value == right for each in candidates):
            for each in candidates:
                if each.value == right or each.value not in totals:
                    yield Sample(str(publication.pmid), each.terms, [int(each.value == right)])


def direction_claims(data: Path) -> Iterator[Claim]:
    for row in corpora.rows(data, "agreement"):
        review = row["id"].split("_")[0]
        for study in row["studies"]:
            if study["direction"] != "n/a":
                sentence = passage(study["text"], "conclusion", {})
                yield Claim("agreement", review, study["pmid"], sentence, study["direction"])
    for row in corpora.rows(data, "findings"):
        record = f"PMC{row['pmcid']}"
        yield Claim("findings", record, record, passage(row["text"], "results", {}), row["label"])
    for publication, passages, label in corpora.labelled_abstracts(data, "trial_result"):
        sentence = main_finding([each for each in passages if each.own]) or passages[-1]
        yield Claim("trial_result", publication.title, publication.title, sentence, label)


def fit_direction(claims: Iterable[Claim]) -> LinearModel:
    """Whether there was a difference, which every label tells, and then whether it was good."""
    differences, benefits = [], []
    for each in claims:
        terms = direction_terms(each.sentence)
        differs = "no_difference" not in each.directions
        differences.append(Sample(each.record, terms, [int(differs)]))
        if differs and len(each.directions) == 1:
            benefits.append(Sample(each.record, terms, [int("benefit" in each.directions)]))
    first = fit(differences, DIRECTION)
    return first.followed_by(fit(benefits, DIRECTION, first.vocabulary))


def graded_pmids(data: Path) -> set[int]:
    """The SORT corpus measures the design model and the graders, so it must not teach them."""
    return {each.pmid for each in corpora.publications(data / "sort" / "pubmed.xml.gz")}


def rebuild(data: Path) -> None:
    records = corpora.labelled_abstracts(data, "study_type") + corpora.indexed_records(data)
    fit_design(design_samples(records, graded_pmids(data))).save(PACKAGED / "design")
    trials = [each for each in corpora.sized_trials(data) if not corpora.is_held_out(each)]
    fit(list(size_samples(trials)), SIZE).save(PACKAGED / "size")
    fit_direction(direction_claims(data)).save(PACKAGED / "direction")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    rebuild(parser.parse_args().data)
