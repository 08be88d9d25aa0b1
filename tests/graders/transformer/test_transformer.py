import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import EvgradeError, InputError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.guo.training.sweep import DESIGNS, FEATURE_GROUPS
from evgrade.graders.registry import get_recipe, load_grader
from evgrade.graders.studies import grade_examples
from evgrade.graders.transformer.network import Network
from evgrade.graders.transformer.training.duration import cpu_estimate
from evgrade.graders.transformer.training.settings import PAPER
from evgrade.graders.transformer.training.tuning import split_by_length
from evgrade.progress import Progress
from tests.support.commands import write
from tests.support.invented.evidence import teachable
from tests.support.invented.examples import invented_examples
from tests.support.invented.transformers import tiny_transformer

pytestmark = pytest.mark.slow

TRAIN = invented_examples(60, FEATURE_GROUPS)[:24]
TEST = invented_examples(12, FEATURE_GROUPS, 1)


class Recorder(Progress):
    """Interrupts the fine-tuning, as a user would, after `stop_at` steps."""

    def __init__(self, stop_at=None):
        self.stop_at, self.steps, self.notes = stop_at, [], []

    def step(self, task, done, total=None):
        if task.startswith("Fine-tuning"):
            self.steps.append(done)
            if len(self.steps) == self.stop_at:
                raise KeyboardInterrupt

    def note(self, message):
        self.notes.append(message)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_transformer(tmp_path_factory.mktemp("tiny"))


def fit(model, recipe="guo2021-transformer-cpu", folder=None, progress=None, items=TRAIN, **chosen):
    settings = {"model": model, "epochs": 3, "seeds": 1, "rate": 0.02, "batch": 16} | chosen
    options = TrainingOptions(
        progress=progress or Progress(),
        work_folder=folder,
        settings={name: str(value) for name, value in settings.items()},
    )
    return get_recipe(recipe).fit(items, options)


def probabilities(grader, examples=TEST):
    return grade_examples(grader, examples).probabilities


@pytest.mark.parametrize("model_type", ["roberta", "bert"])
@pytest.mark.parametrize("tuned_layers", [1, 2])
def test_the_shortcut_gives_the_whole_models_logits_and_gradients(
    tmp_path, model_type, tuned_layers
):
    network = Network(tiny_transformer(tmp_path, model_type), tuned_layers, tokens=32)
    tuned = list(network.tuned.values())
    with torch.no_grad():
        for parameter in tuned:  # biases start at zero, which would hide a missing one
            parameter += 0.1 * torch.randn_like(parameter)
    ids = [network.token_ids(text) for text in ("patients were", "the trial of the patients " * 9)]
    short = network.logits([network.prepare(each) for each in ids])
    device = short.device
    whole = torch.cat([network.model(torch.tensor([each], device=device)).logits for each in ids])
    torch.testing.assert_close(short, whole, atol=2e-3, rtol=0)
    ours, theirs = (
        torch.autograd.grad(logits[:, 0].sum(), tuned, materialize_grads=True)
        for logits in (short, whole)
    )
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)


@pytest.mark.parametrize(
    ("model_type", "tuned_layers"), [("roberta", "all"), ("roberta", 1), ("distilbert", 1)]
)
def test_fine_tuning_learns_and_changes_only_the_tuned_layers(tmp_path, model_type, tuned_layers):
    model = tiny_transformer(tmp_path, model_type)
    grader = fit(model, tuned_layers=tuned_layers, epochs=8, batch=8, rate=0.01, tokens=8)
    of_right_grade = probabilities(grader)[range(len(TEST)), [e.grade for e in TEST]]
    assert of_right_grade.mean() > 0.55  # chance is a third; a tiny network may merge two grades
    before = Network(model, None, 32).model.base_model.state_dict()
    after = grader.member.network.model.base_model.state_dict()
    changed = " ".join(name for name in before if not before[name].equal(after[name]))
    assert "layer.2." in changed
    assert ("layer.1." in changed) == ("embeddings" in changed) == (tuned_layers == "all")


@given(st.lists(st.integers(1, 300), max_size=40), st.integers(1, 600))
def test_a_batchs_parts_hold_each_text_once_and_fit_the_budget(lengths, budget):
    batch = [([0] * length, at) for at, length in enumerate(lengths)]
    parts = list(split_by_length(batch, budget))
    assert sorted(at for part in parts for _, at in part) == list(range(len(batch)))
    for part in parts:
        assert len(part) == 1 or len(part) * max(len(ids) for ids, _ in part) <= budget


def test_an_item_gets_the_mean_of_its_publications_and_seeds(tiny):
    grader = fit(tiny, seeds=2)
    item = max(TEST, key=lambda example: len(example.studies))
    encoded = np.array(grader.encode(item.studies))
    assert encoded.shape == (3, 2, 3) and (encoded[:, 0] != encoded[:, 1]).all()
    assert probabilities(grader, [item])[0] == pytest.approx(encoded.mean(axis=(0, 1)))


@pytest.mark.parametrize("tuned_layers", [1, "all"])
def test_an_interrupted_run_resumes_to_the_same_model(tiny, tmp_path, tuned_layers):
    unbroken, resumed = Recorder(), Recorder()
    expected = probabilities(fit(tiny, progress=unbroken, tuned_layers=tuned_layers))
    two_epochs = len(unbroken.steps) * 2 // 3
    with pytest.raises(KeyboardInterrupt):
        fit(tiny, folder=tmp_path, progress=Recorder(two_epochs + 1), tuned_layers=tuned_layers)
    grader = fit(tiny, folder=tmp_path, progress=resumed, tuned_layers=tuned_layers)
    assert resumed.steps == unbroken.steps[two_epochs:]
    assert probabilities(grader) == pytest.approx(expected, abs=1e-6)


def test_training_is_reused_only_for_the_same_items_and_settings(tiny, tmp_path):
    def trains(**changes):
        recorder = Recorder()
        fit(tiny, folder=tmp_path, progress=recorder, epochs=1, **changes)
        return bool(recorder.steps)

    assert trains()
    assert not trains()
    assert trains(rate=0.01)
    assert trains(items=[replace(TRAIN[0], grade=1), *TRAIN[1:]])


@pytest.mark.parametrize("tuned_layers", [1, "all"])
def test_a_saved_grader_needs_neither_its_base_nor_the_cache(tiny, tmp_path, tuned_layers):
    base = shutil.copytree(tiny, tmp_path / "gone" / "base")
    grader = fit(base, folder=tmp_path / "gone", seeds=2, epochs=1, tuned_layers=tuned_layers)
    expected = probabilities(grader)
    grader.save(tmp_path / "saved")
    shutil.rmtree(tmp_path / "gone")
    loaded = load_grader(tmp_path / "saved")
    together = probabilities(loaded)
    assert together == pytest.approx(expected, abs=1e-6)  # rounding depends on memory alignment
    assert ([probabilities(loaded, [example])[0] for example in TEST] == together).all()
    suffixes = {path.suffix for path in tmp_path.rglob("*") if path.is_file()}
    assert suffixes == {".json", ".npz", ".safetensors"}


def test_the_ensemble_shows_the_votes_of_the_seeds_it_keeps(tiny, tmp_path, monkeypatch):
    weak = [design for design in DESIGNS if design.feature_sets == ("journal@1",)]
    monkeypatch.setattr("evgrade.graders.guo.training.recipes.DESIGNS", weak)
    fit(tiny, "guo2021-cpu", tmp_path / "work", epochs=12, inner_folds=2).save(tmp_path / "saved")
    loaded = load_grader(tmp_path / "saved")
    votes = grade_examples(loaded, TEST).votes
    assert loaded.needs_torch and loaded.needs_text
    assert loaded.members[-1] == "transformer:seed-0"

    recorder = Recorder()
    alone = fit(tiny, folder=tmp_path / "work", progress=recorder, epochs=12)
    assert not recorder.steps
    assert (votes[:, -1] == grade_examples(alone, TEST).grades).all()


def test_the_commands_train_a_transformer_and_store_each_seeds_vote(cli, tiny):
    cited, lines = teachable(6)
    cli.store(*cited)
    cli("labels", "import", write("labels.txt", lines))
    settings = ("--set", f"model={tiny}", "--set", "seeds=2", "--set", "epochs=1")
    cli("train", "guo2021-transformer-cpu", "--name", "tuned", *settings)
    graded = cli.rows("grade", "labels.txt", "--model", "tuned")
    stored = cli.rows("results", cli.rows("jobs", "list")[0]["id"])
    assert [row["votes"] for row in stored] == [row["votes"] for row in graded]
    assert {tuple(row["votes"]) for row in stored} == {("transformer:seed-0", "transformer:seed-1")}


def test_on_a_cpu_the_time_is_said_before_training_starts(tiny, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    recorder = Recorder(stop_at=1)
    with pytest.raises(KeyboardInterrupt):
        fit(tiny, "guo2021-transformer", progress=recorder)
    assert "on this CPU takes about" in recorder.notes[0]


def test_the_papers_model_is_estimated_without_downloading_it(monkeypatch):
    monkeypatch.setattr(
        "evgrade.graders.transformer.training.duration._time_layer", lambda *_: (0, 1e-3, 0)
    )
    message = cpu_estimate(PAPER, [["word " * 400]] * 2000, passes=3)
    # 2,000 texts of 256 tokens, through 24 layers, in 10 epochs of 3 seeds, 3 times.
    assert "13 days" in message and "guo2021-cpu" in message


@pytest.mark.parametrize(
    "setting", [{"epochs": 0}, {"rate": "nan"}, {"tuned_layers": "top"}, {"layers": 2}]
)
def test_a_bad_setting_is_named(tiny, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        fit(tiny, **setting)


@pytest.mark.parametrize("pattern", ["*", "model.safetensors", "tokenizer*"])
def test_a_folder_that_lacks_files_is_a_clear_error(tiny, tmp_path, pattern):
    folder = shutil.copytree(tiny, tmp_path / "model", ignore=shutil.ignore_patterns(pattern))
    with pytest.raises(EvgradeError, match=r"Cannot load the transformer|has no tokenizer"):
        fit(folder)


def test_without_torch_the_message_names_the_extra(tiny, monkeypatch):
    monkeypatch.setattr("evgrade.graders.base.find_spec", lambda name: None)
    with pytest.raises(EvgradeError, match=r"\[transformer\]"):
        fit(tiny, "guo2021")
