from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import SVC

from evgrade.graders.base import TrainingOptions
from evgrade.graders.guo.svm_bank import winning_grades
from evgrade.graders.guo.training.sweep import (
    CLASS_WEIGHTS,
    DESIGNS,
    FEATURE_GROUPS,
    GRID,
    Split,
    Sweep,
)
from tests.support.invented.examples import invented_examples

SPLIT = Split(np.arange(40), np.arange(40, 60))


@pytest.fixture(scope="module")
def examples():
    """Half of the grades are random, so that C and the class weights matter."""
    rng = np.random.default_rng(0)
    return [
        replace(example, grade=int(rng.integers(3))) if rng.random() < 0.5 else example
        for example in invented_examples(60, FEATURE_GROUPS)
    ]


@pytest.fixture(scope="module")
def sweep(examples):
    return Sweep(examples, FEATURE_GROUPS)


def plain_svc(design, cost, kernel):
    weights = CLASS_WEIGHTS if design.weighted else None
    return SVC(C=cost, kernel=kernel, class_weight=weights, decision_function_shape="ovo")


def test_the_sweep_is_the_papers():
    assert len({design.name for design in DESIGNS}) == 254
    assert len(set(GRID)) == 10


@pytest.mark.parametrize("design", DESIGNS[::17], ids=lambda design: design.name)
def test_predictions_match_plain_scikit_learn(sweep, design):
    rows = sparse.hstack([sweep.rows[name] for name in design.feature_sets]).toarray()
    for point, decisions in zip(GRID, sweep.try_grid(design, SPLIT), strict=True):
        svc = plain_svc(design, *point).fit(rows[SPLIT.train], sweep.grades[SPLIT.train])
        expected = svc.decision_function(rows[SPLIT.held_out])
        assert decisions == pytest.approx(expected, abs=0.01)  # libsvm stops within a tolerance
        clear = np.abs(expected).min(axis=1) > 0.01
        assert (winning_grades(decisions) == svc.predict(rows[SPLIT.held_out]))[clear].all()


def test_refitted_svms_grade_new_items_as_scikit_learn_does(sweep):
    tuned = sweep.tune(DESIGNS[-2:], [SPLIT], TrainingOptions())
    tuned = [tuned[0]._replace(kernel="linear"), tuned[1]._replace(kernel="rbf")]
    bank = sweep.refit(tuned)
    new = [[bank.encode(s) for s in e.studies] for e in invented_examples(12, FEATURE_GROUPS, 1)]
    new_rows = sparse.hstack(
        [bank.spaces[n].matrix([[s[n] for s in item] for item in new]) for n in FEATURE_GROUPS]
    ).toarray()
    rows = sparse.hstack(list(sweep.rows.values())).toarray()
    for index, (design, cost, kernel, _) in enumerate(tuned):
        svc = plain_svc(design, cost, kernel).fit(rows, sweep.grades)
        expected = svc.decision_function(new_rows)
        assert bank.decisions(new)[:, index] == pytest.approx(expected, abs=0.01)


def test_tuning_takes_the_grid_point_that_is_best_on_held_out_items(sweep):
    truth = sweep.grades[SPLIT.held_out]
    right = (winning_grades(sweep.try_grid(DESIGNS[-1], SPLIT)) == truth).sum(axis=1)
    [tuned] = sweep.tune(DESIGNS[-1:], [SPLIT], TrainingOptions())
    assert right.min() < right.max() == right[GRID.index((tuned.cost, tuned.kernel))]


def test_ngrams_are_weighted_as_scikit_learn_weights_them(sweep, examples):
    space = sweep.spaces["ngrams@1"]
    items = [[space.terms(study.vectors["ngrams@1"]) for study in e.studies] for e in examples]
    expected = TfidfTransformer().fit_transform(space.totals(items))
    assert abs(sweep.rows["ngrams@1"] - expected).max() < 1e-12


def test_a_term_of_one_record_is_not_kept_however_many_items_cite_it(examples):
    item = replace(examples[0], studies=examples[0].studies[:1])
    assert len(Sweep([item] * 5, ["ngrams@1"]).spaces["ngrams@1"].keys) == 0


def test_a_sweep_is_reused_only_for_the_same_grades(examples, tmp_path, monkeypatch):
    def decisions(items):
        options = TrainingOptions(work_folder=tmp_path)
        return Sweep(items, FEATURE_GROUPS).tune(DESIGNS[:1], [SPLIT], options)[0].decisions

    first = decisions(examples)
    assert (decisions([replace(e, grade=2 - e.grade) for e in examples]) != first).any()
    monkeypatch.delattr(Sweep, "try_grid")
    assert (decisions(examples) == first).all()
