"""Fitting the finders' models, and what they may learn from."""

import gzip
import json

import pytest

from evgrade.learning.calibration import softmax
from evgrade.readers.builtin.finders.phrases import score_phrases
from evgrade.readers.builtin.linear_model import PACKAGED, LinearModel, packaged_models
from evgrade.readers.builtin.phrase_network import PhraseNetwork
from evgrade.readers.builtin.training.corpora import Corpora, as_records
from evgrade.readers.builtin.training.fitting import FitSettings, Sample, fit
from evgrade.readers.builtin.training.samples import FINDER_RECIPES
from tests.readers.builtin.abstracts import record

SETTINGS = FitSettings(cost=10, fact_value=1)


def test_a_model_learns_from_partial_labels_and_keeps_no_rare_term(tmp_path):
    kinds = [("up", "100"), ("flat", "010"), ("down", "001"), ("moved", "101")] * 8
    samples = [
        Sample(number, [{word, f"only in {number}"}], [[flag == "1" for flag in flags]])
        for number, (word, flags) in enumerate(kinds)
    ]
    fit(samples, SETTINGS).save(tmp_path)
    model = LinearModel.load(tmp_path)
    assert set(model.vocabulary.terms) == {"up", "flat", "down", "moved"}
    assert softmax(model.margins([{"down"}]))[0, 2] > 0.9
    assert softmax(model.margins([{"moved"}]))[0, 1] < 0.2


def test_a_model_learns_to_rank_options():
    options = [{"#screened"}, {"#enrolled"}, {"#none"}]
    model = fit([Sample(n, options, [[False], [True], [False]]) for n in range(5)], SETTINGS)
    assert model.rank([[{"#enrolled", "#unknown"}, {"#screened"}]])[0][0] > 0.9


def test_no_packaged_term_could_give_away_one_record():
    assert set(packaged_models()) == set(FINDER_RECIPES)
    assert min(course.settings.fewest_records for course in FINDER_RECIPES.values()) >= 3


def test_the_packaged_models_stay_under_20_megabytes():
    package = PACKAGED.parents[2]
    sizes = {path: path.stat().st_size for path in package.rglob("arrays.npz")}
    assert {"readers", "sentences", "graders"} <= {p.relative_to(package).parts[0] for p in sizes}
    assert sum(sizes.values()) < 20e6


@pytest.fixture
def corpora(tmp_path):
    """Invented records with the PMIDs 900000001 to 900000008 in each of the PubMed files."""
    records = "".join(
        f"PMID- {pmid}\nTI  - Zorvane for gout.\nPT  - Randomized Controlled Trial\n\n"
        for pmid in range(900000001, 900000009)
    )
    files = {"pubmed/mixed.xml.gz": records, "pubmed/clinical.nbib.gz": records}
    files["appraisal/study_type.jsonl.gz"] = ""
    files["appraisal/model_labelled.jsonl.gz"] = json.dumps({"pmid": 900000001})
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(text.encode()))
    return Corpora(tmp_path)


def test_records_whose_pmid_divides_by_four_teach_no_finder(corpora):
    assert [each.publication.pmid % 100 for each in corpora.indexed] == [2, 3, 5, 6, 7]


def test_the_phrase_network_learns_in_torch_what_it_then_gives_in_numpy(tmp_path):
    phrases = pytest.importorskip("evgrade.readers.builtin.training.phrases")
    drugs = ("veltrazine", "orbanol", "kelmadine", "dexorine")
    truths = [
        {"population": "adults with gout", "intervention": drug, "comparator": None}
        | {"main_outcome": "joint pain"}
        for drug in drugs * 4
    ]
    text = "We gave {intervention} to adults with gout, and measured joint pain weekly."
    records = as_records([record("A study", methods=text.format(**t)) for t in truths], truths)
    settings = phrases.PhraseSettings(epochs=30)
    phrases.fit_phrases(records, [], phrases.term_vectors(records), settings).save(tmp_path)
    found = next(score_phrases([records[1].own], PhraseNetwork.load(tmp_path))).findings
    assert {name: each and each.value for name, each in found.items()} == truths[1]
