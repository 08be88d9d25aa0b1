from hypothesis import given
from hypothesis import strategies as st

from evgrade.graders.base import Example
from evgrade.learning.folds import connected_groups
from evgrade.services.models.retraining import reserve, split_for_retraining
from evgrade.services.models.training_data import LabelledExample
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
        reserved = reserve(samples, settled)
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


def test_a_run_on_some_folds_describes_no_model(cli):
    cited, lines = teachable(18)
    cli.store(*cited)
    cli("labels", "import", write("house.txt", lines))
    run = ("evaluate", "sort-rules", "--repeats", 1, "--n-folds", 3)
    cli(*run)
    for _ in range(2):
        name = cli("train", "sort-rules").out.strip()
        cli(*run, "--only-folds", 1)
        assert "Measured on 18 items" in cli("models", "show", name).out
