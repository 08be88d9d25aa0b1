import json

import pytest

from evgrade.readers.builtin.claims.checker import Checker
from evgrade.readers.builtin.claims.study_text import study_text
from evgrade.readers.builtin.claims.thesaurus import PACKAGED
from evgrade.readers.builtin.claims.training import edits
from evgrade.readers.builtin.claims.training.corpus import Citation, Corpus, Published, Written
from evgrade.readers.builtin.claims.training.reading import own_claims
from tests.support.invented.trials import trial


@pytest.mark.parametrize(
    ("claim", "opposite"),
    [
        ("Ice reduces pain.", "Ice does not reduce pain."),
        ("Ice does not reduce pain.", "Ice reduces pain."),
        ("Ice is better than heat for sprains.", "Heat is better than ice for sprains."),
    ],
)
def test_a_claim_is_reversed(claim, opposite):
    assert opposite in edits.reversals(claim)


def test_each_own_claim_has_an_opposite_and_no_markup_is_left():
    claims = list(own_claims())
    assert len({each.pmid for each in claims}) == len(claims) > 600
    assert all(e.true != e.reversed and not set("[|]<>") & set(e.true + e.reversed) for e in claims)


def small_corpus():
    drugs = dict(enumerate(("colchicine", "naproxen", "aspirin", "ibuprofen", "codeine")))
    studies = {fold: study_text(trial(fold, drug, "gout")) for fold, drug in drugs.items()}
    written = [
        Written(
            *(fold, fold, f"Give {drug} for gout.", f"Avoid {drug} in gout."),
            *(f"Give {drug} for acne.", "population", {"intervention": drug}, ()),
        )
        for fold, drug in drugs.items()
    ]
    published = [
        Published(each.true, each.fold, "supported", (Citation(each.pmid, "direct", "supports"),))
        for each in written
    ]
    neighbours = {fold: [other for other in drugs if other != fold] for fold in drugs}
    folds = {fold: fold for fold in drugs}
    return Corpus(studies, neighbours, folds, written, published, [], {0: "benefit", 1: "benefit"})


def test_held_out_folds_leave_no_claim_abstract_or_neighbour_behind():
    kept = small_corpus().without({1, 2})
    assert set(kept.studies) == {each.pmid for each in kept.written} == {0, 3, 4}
    assert {each.fold for each in kept.published} == {0, 3, 4}
    assert kept.neighbours[0] == [3, 4]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_rebuilt_checker_runs_in_four_bits_as_it_did_in_torch(tmp_path, monkeypatch):
    torch = pytest.importorskip("torch")
    pytest.importorskip("onnx")
    from tokenizers import Tokenizer
    from transformers import DebertaV2Config, DebertaV2ForSequenceClassification

    from evgrade.readers.builtin.claims.encoding import Encoder
    from evgrade.readers.builtin.claims.training import __main__ as command
    from evgrade.readers.builtin.claims.training import base_model, export, fitting

    tokenizer = Tokenizer.from_file(str(PACKAGED / "tokenizer.json"))
    config = DebertaV2Config(
        vocab_size=tokenizer.get_vocab_size(), hidden_size=128, intermediate_size=128,
        pooler_hidden_size=128, num_hidden_layers=1, num_attention_heads=2, num_labels=3,
        relative_attention=True, position_buckets=32, share_att_key=True, type_vocab_size=0,
        pos_att_type=["p2c", "c2p"], norm_rel_ebd="layer_norm", position_biased_input=False,
        initializer_range=0.1,
    )  # fmt: skip
    torch.manual_seed(0)
    DebertaV2ForSequenceClassification(config).save_pretrained(tmp_path / "base")
    monkeypatch.setattr(base_model.Tokenizer, "from_pretrained", lambda name: tokenizer)
    monkeypatch.setattr(export, "_LARGE", 10_000)
    trained = []
    monkeypatch.setattr(command, "fit", lambda *a: trained.append(fitting.fit(*a)) or trained[0])
    corpus, settings = small_corpus(), fitting.Settings(1, directions_per_epoch=1, workers=0)
    command.rebuild(corpus, str(tmp_path / "base"), settings, tmp_path)

    claim, study = "Give colchicine for gout.", corpus.studies[0]
    encoded = Encoder(tmp_path / "tokenizer.json").encode(claim, study)
    logits, _ = trained[0](torch.tensor([encoded.tokens]), torch.tensor([encoded.marks]))
    scores = Checker(tmp_path).score(claim, study)
    assert scores[:4] == pytest.approx(logits[0].softmax(0).tolist(), abs=0.02)
    assert 0 < json.loads((tmp_path / "model.json").read_text())["cut_off"] < 1
