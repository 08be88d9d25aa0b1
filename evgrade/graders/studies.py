"""From publications to grades without a database, as training and evaluation need."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from evgrade.domain.findings.appraisal import Appraisal
from evgrade.graders.base import EncodedItems, Example, Grader, Grading, Study
from evgrade.graders.features.sets import FEATURE_SETS
from evgrade.pubmed.publication import Publication
from evgrade.readers.registry import StudyReader, get_reader
from evgrade.scales.sort.levels import with_level
from evgrade.sentences.sentence import Sentence
from evgrade.sentences.tagging import tag_publications


class StoredAnalysis(NamedTuple):
    """The parts of a publication's analysis that exist already."""

    sentences: tuple[Sentence, ...] | None = None
    appraisal: Appraisal | None = None
    feature_sets: Collection[str] = ()


def analyse(
    publications: Sequence[Publication],
    feature_sets: Sequence[str],
    reader: StudyReader | None = None,
    stored: Sequence[StoredAnalysis] = (),
) -> list[Study]:
    """Tag and appraise each publication, and extract the named feature sets.

    What is `stored` is not worked out again, and stored vectors are left out of the result.
    """
    records = list(zip(publications, stored or [StoredAnalysis()] * len(publications), strict=True))
    tagged = iter(tag_publications([one for one, has in records if has.sentences is None]))
    sentences = [next(tagged) if has.sentences is None else has.sentences for _, has in records]
    unread = [at for at, (_, has) in enumerate(records) if has.appraisal is None]
    read = (reader or get_reader()).read
    appraised = iter(read([publications[at] for at in unread], [sentences[at] for at in unread]))
    return [
        Study(
            with_level(has.appraisal or next(appraised)),
            {
                name: FEATURE_SETS[name](publication, own)
                for name in feature_sets
                if name not in has.feature_sets
            },
            publication,
            own,
        )
        for (publication, has), own in zip(records, sentences, strict=True)
    ]


def grade_examples(grader: Grader, examples: Sequence[Example]) -> Grading:
    """Grade labelled items, without showing the grader their labels."""
    distinct = {id(study): study for example in examples for study in example.studies}
    encoded = dict(zip(distinct, grader.encode(list(distinct.values())), strict=True))
    items = [example.studies for example in examples]
    return grader.predict(EncodedItems.of(items, [encoded[id(s)] for item in items for s in item]))
