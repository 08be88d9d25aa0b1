"""Two earlier systems, rebuilt in outline from their descriptions; the settings are ours."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import SVC, LinearSVC

from benchmarks.accuracy.trial_grader import Fit, TrialGrader
from evgrade.domain.grades import GRADES
from evgrade.graders.base import EncodedItems, Example, Grader, Study, TrainingOptions
from evgrade.graders.features.indexing import mesh_headings, publication_types
from evgrade.graders.features.sets import split_stems
from evgrade.learning.calibration import Array
from evgrade.pubmed.publication import Publication

_B = GRADES.index("B")
_ONE_HOT = np.eye(len(GRADES))  # neither system gives probabilities
_FIELDS: dict[str, Callable[[Publication], Any]] = {
    "abstract": lambda publication: split_stems(publication.abstract),
    "title": lambda publication: split_stems(publication.title),
    "types": publication_types,
    "mesh": mesh_headings,
}


def _vectoriser(field: str) -> TfidfVectorizer:
    def terms(studies: Sequence[Study]) -> list[str]:
        return [term for s in studies if s.publication for term in _FIELDS[field](s.publication)]

    return TfidfVectorizer(analyzer=terms, min_df=3, sublinear_tf=True)


def _cascade(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    """An item is B until one of a sequence of SVMs, each on one field, says A or C."""
    items, grades = [each.studies for each in examples], [each.grade for each in examples]
    stages = []
    for field in ("abstract", "title", "types"):
        vectoriser = _vectoriser(field)
        stages.append((vectoriser, SVC().fit(vectoriser.fit_transform(items), grades)))

    def probabilities(cases: EncodedItems) -> Array:
        given = np.full(len(cases), _B)
        for vectoriser, svm in stages:
            said = svm.predict(vectoriser.transform(cases.by_item()))
            given = np.where(given == _B, said, given)
        return _ONE_HOT[given]

    return TrialGrader(probabilities)


def _field_stack(examples: Sequence[Example], options: TrainingOptions) -> Grader:
    """An SVM over the out-of-fold outputs of one SVM for each field."""
    items, grades = [each.studies for each in examples], [each.grade for each in examples]
    folds = list(GroupKFold(5).split(items, groups=[each.group for each in examples]))
    members, held_out = [], []
    for field in _FIELDS:
        vectoriser, svm = _vectoriser(field), LinearSVC(C=0.3, random_state=options.seed)
        rows = vectoriser.fit_transform(items)
        held_out.append(cross_val_predict(svm, rows, grades, cv=folds, method="decision_function"))
        members.append((vectoriser, svm.fit(rows, grades)))
    second_level = SVC(kernel="linear").fit(np.hstack(held_out), grades)

    def probabilities(cases: EncodedItems) -> Array:
        items = cases.by_item()
        outputs = [svm.decision_function(each.transform(items)) for each, svm in members]
        return _ONE_HOT[second_level.predict(np.hstack(outputs))]

    return TrialGrader(probabilities)


RIVALS: dict[str, Fit] = {
    "Mollá and Sarker's cascade": _cascade,
    "Gyawali's stack": _field_stack,
}
