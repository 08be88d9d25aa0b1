"""From publications to grades without a database, as training and evaluation need."""

from collections.abc import Sequence

from evgrade.graders.base import Case, Example, Grader, Grading, Study
from evgrade.graders.features.sets import FEATURE_SETS
from evgrade.pubmed.publication import Publication
from evgrade.readers.builtin.appraise import appraise
from evgrade.scales.sort.rules import assess
from evgrade.sentences.tagging import tag_publications


def analyse(publications: Sequence[Publication], feature_sets: Sequence[str]) -> list[Study]:
    """Tag and appraise each publication, and extract the named feature sets."""
    tagged = tag_publications(publications)
    appraisals = appraise(publications, tagged)
    return [
        Study(
            appraisal,
            {name: FEATURE_SETS[name](publication, sentences) for name in feature_sets},
            publication,
            sentences,
        )
        for publication, sentences, appraisal in zip(publications, tagged, appraisals, strict=True)
    ]


def grade_examples(grader: Grader, examples: Sequence[Example]) -> Grading:
    """The grader's answers for labelled items, whose grades and rationales it never sees."""
    distinct = {id(study): study for example in examples for study in example.studies}
    encoded = dict(zip(distinct, grader.encode(list(distinct.values())), strict=True))
    return grader.predict(
        [
            Case(
                [encoded[id(study)] for study in example.studies],
                assess([study.appraisal for study in example.studies]),
                example.question,
                example.recommendation,
            )
            for example in examples
        ]
    )
