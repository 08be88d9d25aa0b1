"""Rebuild the packaged models: `python -m evgrade.appraisal.training DATA_FOLDER`."""

import argparse
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from evgrade.appraisal import corpora
from evgrade.appraisal.corpora import Record
from evgrade.appraisal.design import REMAINING, design_terms
from evgrade.appraisal.direction import direction_terms, main_finding
from evgrade.appraisal.fitting import Sample, Settings, fit
from evgrade.appraisal.linear import PACKAGED, LinearModel
from evgrade.appraisal.reading import first_with, passage
from evgrade.appraisal.size import size_candidates
from evgrade.appraisal.study import DESIGNS, DIRECTIONS
from evgrade.appraisal.tags import OBSERVATIONAL, design_tag

DESIGN = Settings(classes=len(DESIGNS), penalty=0.1, fact_value=0.15)
SIZE = Settings(classes=2, penalty=0.5, fact_value=0.7)
DIRECTION = Settings(classes=len(DIRECTIONS), penalty=0.3, fact_value=0.4)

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
HUMAN_DIRECTIONS = {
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
    ("case_control", "case_control"),
    ("cross_sectional", "cross_sectional"),
    ("rct", "randomised"),
    ("nonrandomised_trial", "nonrandomised"),
    ("cohort", "cohort"),
    ("case_control", "controls"),
)
_TAG_WEIGHT = 0.5
_TITLE_ONLY_EVERY = 4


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
            samples.append(samples[-1]._replace(terms=design_terms(passages[:1]), weight=0.5))
    return samples


def fit_design(samples: Sequence[Sample]) -> LinearModel:
    """Rare designs are weighted up, half way to equal shares."""
    counts = Counter(sample.classes[0] for sample in samples)
    typical = len(samples) / len(counts)
    balanced = [
        sample._replace(weight=sample.weight * (typical / counts[sample.classes[0]]) ** 0.5)
        for sample in samples
    ]
    return fit(balanced, DESIGN)


def _tagged_designs(record: Record) -> tuple[str, ...]:
    tag = design_tag(record.publication)
    if tag is None:
        return ()
    if tag.designs[0] == "other":
        return ("other", *(design for design in REMAINING if design != "other"), "in_vitro")
    return ("protocol",) if first_with(record.passages[:1], "protocol") else tag.designs


def _narrowed(record: Record, designs: tuple[str, ...]) -> tuple[str, ...]:
    own = [each for each in record.passages if each.own]
    if "guideline" in designs and first_with(own[:1], "guideline"):
        return ("guideline", designs[0]) if designs[0] == "other" else ("guideline",)
    for design, cue in _SELF_DESCRIBED:
        if design in designs and first_with(own, cue):
            return (design,)
    if designs[0] == "other" and "#own:counts people" not in design_terms(record.passages):
        return tuple(design for design in designs if design not in OBSERVATIONAL)
    return designs


def size_samples(trials: Sequence[Record]) -> Iterator[Sample]:
    for publication, passages, (totals, arms) in trials:
        candidates = size_candidates(passages)
        # Several totals are mostly the enrolled and then the analysed: learn the former.
        right = max(totals & {each.value for each in candidates}, default=sum(arms))
        if any(each.value == right for each in candidates):
            for each in candidates:
                if each.value == right or each.value not in totals:
                    yield Sample(str(publication.pmid), each.terms, [int(each.value == right)])


def direction_samples(data: Path) -> dict[str, list[tuple[str, Sample]]]:
    """By corpus, each sample with the group that it must share a fold with."""
    sentences = {
        "agreement": [
            (claim["id"].split("_")[0], study["pmid"], study["text"], study["direction"])
            for claim in corpora.rows(data, "agreement")
            for study in claim["studies"]
            if study["direction"] != "n/a"
        ],
        "findings": [
            (row["pmcid"], row["pmcid"], row["text"], row["label"])
            for row in corpora.rows(data, "findings")
        ],
    }
    read = {
        name: [(g, record, passage(text, "results", {}), label) for g, record, text, label in found]
        for name, found in sentences.items()
    }
    read["trial_result"] = [
        (
            str(index),
            f"trial {index}",
            main_finding([p for p in passages if p.own]) or passages[-1],
            label,
        )
        for index, (_, passages, label) in enumerate(
            corpora.labelled_abstracts(data, "trial_result")
        )
    ]
    return {
        name: [
            (
                group,
                Sample(
                    record,
                    direction_terms(each),
                    [DIRECTIONS.index(d) for d in HUMAN_DIRECTIONS[name][label]],
                ),
            )
            for group, record, each, label in found
        ]
        for name, found in read.items()
    }


def graded_pmids(data: Path) -> set[int]:
    """The SORT corpus measures the design model and the graders, so it must not teach them."""
    return {each.pmid for each in corpora.publications(data / "sort" / "pubmed.xml.gz")}


def rebuild(data: Path) -> None:
    records = corpora.labelled_abstracts(data, "study_type") + corpora.indexed_records(data)
    fit_design(design_samples(records, graded_pmids(data))).save(PACKAGED / "design")
    trials = [each for each in corpora.sized_trials(data) if not corpora.is_held_out(each)]
    fit(list(size_samples(trials)), SIZE).save(PACKAGED / "size")
    samples = [sample for found in direction_samples(data).values() for _, sample in found]
    fit(samples, DIRECTION).save(PACKAGED / "direction")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds appraisal/, pubmed/, sort/")
    rebuild(parser.parse_args().data)
