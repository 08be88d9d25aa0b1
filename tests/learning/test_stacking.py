import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import check_estimator

from evgrade.learning.stacking import FeatureStackingClassifier

SETS = [("left", slice(0, 2)), ("right", [2, 3])]


def two_labels(seed, rows=150):
    """Each label can be read from one feature set only."""
    X = np.random.default_rng(seed).normal(size=(rows, 4))
    return X, (X[:, [0, 2]] > 0).astype(int)


@pytest.mark.slow
def test_it_passes_scikit_learns_own_checks():
    check_estimator(FeatureStackingClassifier(folds=2), on_skip=None)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_row_can_have_several_labels_or_none(form):
    X, y = two_labels(0)
    unseen, truth = two_labels(1)
    predicted = FeatureStackingClassifier(SETS).fit(form(X), form(y)).predict(form(unseen))
    assert (predicted == truth).mean() > 0.93
    assert set(predicted.sum(axis=1)) == {0, 1, 2}


def test_a_clone_is_tuned_inside_a_pipeline_with_groups():
    X, y = two_labels(0)
    groups = np.arange(len(y)) // 5
    stack = FeatureStackingClassifier(SETS, first_level=LogisticRegression(), folds=2)
    pipeline = clone(Pipeline([("scale", MaxAbsScaler()), ("stack", stack)]))
    search = GridSearchCV(pipeline, {"stack__first_level__C": [1e-6, 10]}, cv=GroupKFold(2))
    search.fit(X, y, groups=groups, stack__groups=groups)
    assert search.best_params_ == {"stack__first_level__C": 10}
    assert search.best_score_ > 0.85


def test_the_second_level_never_learns_from_a_group_that_the_first_has_seen():
    groups = np.repeat(np.arange(200), 4)
    y = np.random.default_rng(0).integers(2, size=200)[groups]
    names_the_group = np.eye(200)[groups]

    def out_of_fold_auc(**given):
        fitted = FeatureStackingClassifier().fit(names_the_group, y, **given)
        return roc_auc_score(y, fitted.out_of_fold_[:, 1])

    assert out_of_fold_auc() > 0.95
    assert out_of_fold_auc(groups=groups) < 0.6


def test_a_label_that_is_rare_or_absent_gets_a_low_probability():
    X, y = two_labels(0)
    y = np.column_stack([y, np.arange(len(y)) == 0, np.zeros(len(y))])
    assert FeatureStackingClassifier(SETS).fit(X, y).predict_proba(X)[:, 2:].max() < 0.1


def test_passthrough_columns_reach_the_second_level():
    X, y = two_labels(0)
    left_only = FeatureStackingClassifier([("left", lambda X: X[:, :2])])
    assert left_only.fit(X, y).score(X, y) < 0.7
    assert left_only.set_params(passthrough=[2]).fit(X, y).score(X, y) > 0.9


def test_two_sets_cannot_share_a_name():
    with pytest.raises(ValueError, match="named 'left'"):
        FeatureStackingClassifier([SETS[0], SETS[0]]).fit(*two_labels(0))
