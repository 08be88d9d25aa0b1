import psycopg
from hypothesis import given
from hypothesis import strategies as st

from evgrade.graders.base import Example
from evgrade.learning.folds import connected_groups
from evgrade.services.models.evaluation import EvaluationProtocol, evaluate
from evgrade.services.models.retraining import assign_holdout, split_for_retraining
from evgrade.services.models.training import TrainingPlan, train
from evgrade.services.models.training_data import LabelledExample
from tests.released import stored
from tests.support.commands import write
from tests.support.invented.evidence import teachable

CITED = st.lists(st.frozensets(st.sampled_from("abcdefghijklmnop"), min_size=1, max_size=2))


@given(CITED, st.lists(st.sets(st.integers(0, 12)), min_size=2, max_size=5))
def test_a_reserved_item_is_never_learnt_whatever_is_labelled_or_withdrawn(cited, nights):
    settled = {}
    for labelled in nights:
        items = {item: keys for item, keys in enumerate(cited) if item in labelled}
        samples = [
            LabelledExample(Example(str(item), (), 0, str(group)), item, item, items[item])
            for item, group in zip(items, connected_groups(list(items.values())), strict=True)
        ]
        reserved = assign_holdout(samples, settled)
        assert all(settled.setdefault(item, side) == side for item, side in reserved.items())
        training_set, held_out = split_for_retraining(samples, reserved, set())
        assert not any(settled[sample.item_id] for sample in training_set)
        assert not any(one.keys & other.keys for one in training_set for other in held_out)


def test_an_upgrade_keeps_what_was_reserved(released):
    ((training_set, reserved, trained_on),) = released.sql(
        """SELECT count(*) FILTER (WHERE NOT reserved), count(*) FILTER (WHERE reserved),
        (SELECT trained_on FROM models WHERE origin = 'retrained') FROM reservations"""
    )
    assert training_set == trained_on
    assert reserved >= 15


def test_a_run_on_some_folds_describes_no_model(cli, workspace):
    cited, lines = teachable(18)
    cli.store(*cited)
    cli("labels", "import", write("house.txt", lines))
    for only_folds in (None, 1):
        protocol = EvaluationProtocol(n_folds=3, repeats=1, only_folds=only_folds)
        evaluate(workspace, ["sort-rules"], protocol, TrainingPlan())
    assert train(workspace, "sort-rules", None, TrainingPlan()).provenance.metrics.items == 18


def test_an_upgrade_unties_an_old_run_on_some_folds_from_its_model(cli, new_database, monkeypatch):
    stored.restore(url := new_database("template0"))
    with psycopg.connect(url) as connection:
        connection.execute("""INSERT INTO evaluations (fingerprints, result) SELECT fingerprints,
            result || '{"protocol": "1 of the 3 folds only"}' FROM evaluations""")
    monkeypatch.setenv("EVGRADE_DATABASE_URL", url)
    cli("db", "upgrade")
    assert cli.sql("SELECT fingerprints <> '{}' FROM evaluations ORDER BY id") == [
        (True,),
        (False,),
    ]
