"""A candidate replaces the active model only if held-out labels show that it is better."""

import pytest

from evgrade.domain.errors import EvgradeError
from evgrade.services.models import registry, retraining
from evgrade.services.models.retraining import retrain
from evgrade.services.models.training import TrainingPlan, train
from evgrade.store.models import registry as stored
from tests.support.commands import write
from tests.support.invented.evidence import FIRST, teachable


@pytest.fixture
def label(cli):
    def store_labels(count, **options):
        cited, lines = teachable(count, **options)
        cli.store(*cited)
        cli("labels", "import", write("house.txt", lines))

    return store_labels


def call(workspace, function, *arguments):
    with workspace.transaction() as connection:
        return function(connection, *arguments)


def test_new_labels_promote_a_candidate_once_and_rollbacks_walk_back(label, workspace):
    assert retrain(workspace) is None
    label(90)
    assert retrain(workspace).promoted
    assert retrain(workspace) is None
    assert not retrain(workspace, force=True).promoted
    provenance = call(workspace, registry.active).provenance
    assert provenance.trained_on + provenance.metrics.items == 90
    call(workspace, registry.promote, "sort-rules")
    assert [call(workspace, registry.roll_back).name for _ in "12"] == ["retrained@1", "starter"]
    with pytest.raises(EvgradeError):
        call(workspace, registry.roll_back)


def test_a_candidate_trained_on_shuffled_labels_is_refused(label, workspace):
    label(150, shuffled=True)
    assert retrain(workspace).reason.startswith("Not shown to be better")
    assert call(workspace, registry.active).name == "starter"


def test_labels_that_the_active_model_saw_are_no_evidence(label, workspace):
    label(90)
    call(workspace, registry.promote, train(workspace, "sort-rules", None, TrainingPlan()).name)
    assert retrain(workspace).reason.startswith("Too little evidence: 0 ")


def test_labels_that_repeat_the_starters_grades_draw_a_caution(cli, workspace):
    cited, _ = teachable(120)
    cli.store(*cited)
    results = cli.rows("grade", *(record.pmid for record in cited), "--each")
    copied = "".join(f"x{at} {r['grade']} {FIRST + at}\n" for at, r in enumerate(results))
    cli("labels", "import", write("copied.txt", copied))
    assert "Caution: starter gets 100%" in retrain(workspace).reason
    assert "may flatter" in call(workspace, registry.find, "retrained").provenance.metrics.protocol


def test_a_crash_leaves_the_active_model_as_it_was(label, workspace, monkeypatch):
    label(90)

    def crash(*_):
        raise RuntimeError("after the promotion, before the commit")

    with monkeypatch.context() as patch:
        patch.setattr(stored, "prune", crash)
        with pytest.raises(RuntimeError):
            retrain(workspace)
    assert call(workspace, registry.active).name == "starter"
    assert retrain(workspace).promoted


def test_old_candidates_are_pruned_unless_a_job_used_them(cli, label, workspace, monkeypatch):
    monkeypatch.setattr(retraining, "KEPT_CANDIDATES", 1)
    label(60, shuffled=True)
    retrain(workspace)
    cli("grade", FIRST, "--model", "retrained")
    for _ in range(3):
        retrain(workspace, force=True)
    kept = "SELECT model FROM reporting.model_metrics WHERE origin = 'retrained' ORDER BY 1"
    assert cli.sql(kept) == [("retrained@1",), ("retrained@4",)]
    assert cli.sql("SELECT count(*) FROM reporting.retraining_decisions") == [(4,)]
