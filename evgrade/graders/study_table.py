"""What grading needs of each study, worked out once however many items cite it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np

from evgrade.domain.findings.appraisal import LLM_READER, WHOLE_RECORD, Appraisal
from evgrade.graders.base import EncodedItems, Grader, Study
from evgrade.groups import Array, Columns, Groups, objects
from evgrade.scales.sort.descriptions import StudyDescription, describe_study
from evgrade.scales.sort.levels import study_level
from evgrade.scales.sort.reason import description_columns
from evgrade.scales.sort.rules import Bodies, Facts, Verdicts, fact_matrix, pack_facts

OTHER_READER = "reader"  # in a finding's place, for all that the built-in reader read otherwise


class StudyVariant(msgspec.Struct, gc=False):
    """A study with one unsure finding read the other way."""

    appraisal: Appraisal
    facts: bytes
    encoded: Any
    finding: str


class PreparedStudy(msgspec.Struct, gc=False):
    """All that grading needs of one study."""

    appraisal: Appraisal
    facts: bytes
    encoded: Any
    description: StudyDescription
    variants: tuple[StudyVariant, ...]
    builtin: StudyVariant | None  # only if a language model read the study otherwise


class StudyTable(Columns):
    """Prepared studies as columns, so that items need only their rows. Variants have rows too."""

    appraisals: Array
    facts: Array  # (rows, facts)
    encoded: Array
    findings: Array  # the one that a variant reads otherwise
    # These mean nothing in a variant's row.
    descriptions: Array
    name_hashes: Array
    first_variants: Array
    variant_counts: Array
    builtin_rows: Array  # the study as the built-in reader read it, which may be its own row

    def add(self, studies: Sequence[PreparedStudy]) -> Array:
        """Add studies with their variants, and give the studies' rows."""
        variants = Groups.of(study.variants for study in studies)
        disputed = np.array([study.builtin is not None for study in studies], bool)
        others = [
            *chain.from_iterable(study.variants for study in studies),
            *(study.builtin for study in studies if study.builtin),
        ]
        everything: list[PreparedStudy | StudyVariant] = [*studies, *others]
        rows, after = self.size + np.arange(len(studies)), self.size + len(studies)
        builtin_rows = np.where(
            disputed, after + variants.offsets[-1] + disputed.cumsum() - 1, rows
        )
        descriptions, name_hashes = description_columns([each.description for each in studies])

        def padded(column: Array) -> Array:
            return np.append(column, np.zeros(len(others), column.dtype))

        self.append(
            appraisals=objects([each.appraisal for each in everything]),
            facts=fact_matrix(each.facts for each in everything).T,
            encoded=objects([each.encoded for each in everything]),
            findings=objects([None] * len(studies) + [each.finding for each in others]),
            descriptions=padded(descriptions),
            name_hashes=padded(name_hashes),
            first_variants=padded(after + variants.starts),
            variant_counts=padded(variants.sizes),
            builtin_rows=padded(builtin_rows),
        )
        return rows

    def levels(self, rows: Array) -> Array:
        return Facts(*self.facts.T).level[rows]

    def variants_of(self, rows: Array) -> tuple[Groups, Array]:
        """Give the rows of these studies' variants, in a group for each study."""
        each = Groups(self.variant_counts[rows])
        return each, each.counting_from(self.first_variants[rows])

    def items(self, rows: Array, each: Groups, *, explained: bool) -> EncodedItems:
        """Apply the rules to the items into which `each` groups these rows."""
        appraisals, facts = self.appraisals[rows].tolist(), self.facts[rows].T
        verdicts = Verdicts(Bodies(appraisals, facts, np.arange(len(rows)), each))
        return EncodedItems(self.encoded[rows].tolist(), verdicts, explained)


def prepare_studies(
    grader: Grader, studies: Sequence[Study], names: Mapping[int, str]
) -> list[PreparedStudy]:
    """Encode and describe studies for a `StudyTable`. `names` has "Smith 2004" by PMID."""
    others = [
        [*_level_changing_variants(s.appraisal), *_builtin_reading(s.appraisal)]
        if grader.reads_findings
        else []
        for s in studies
    ]
    varied = [
        Study(appraisal, study.vectors, study.publication, study.sentences, study.untagged)
        for study, found in zip(studies, others, strict=True)
        for _, appraisal in found
    ]
    encoded = grader.encode([*studies, *varied])
    of_variants = iter(encoded[len(studies) :])
    prepared = []
    for study, own, found in zip(studies, encoded, others, strict=False):
        appraisal = study.appraisal
        variants = {n: StudyVariant(it, pack_facts(it), next(of_variants), n) for n, it in found}
        builtin = variants.pop(OTHER_READER, None)
        description = describe_study(appraisal, names.get(appraisal.pmid))
        facts = pack_facts(appraisal)
        prepared.append(
            PreparedStudy(appraisal, facts, own, description, (*variants.values(),), builtin)
        )
    return prepared


def _level_changing_variants(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Yield each unsure finding whose other reading would change the study's level, with the study
    as so read.
    """
    if not study.level or study.by_person("level"):
        return
    # The direction has no bearing on the level.
    readings = {name: {name: value} for name, value in study.unsure.items() if name != "direction"}
    for name, values in readings.items():
        other = study.corrected(values)
        if (level := study_level(other)) not in (None, study.level):
            yield name, other.changed(level=level)


def _builtin_reading(study: Appraisal) -> Iterator[tuple[str, Appraisal]]:
    """Yield the study as the built-in reader read it, if a language model read it otherwise."""
    disputed = {
        name: value
        for name, value in study.unsure.items()
        if study.sources.get(name, WHOLE_RECORD).reader == LLM_READER
    }
    if disputed and not study.by_person("level"):
        other = study.corrected(disputed)
        yield OTHER_READER, other.changed(level=study_level(other))
