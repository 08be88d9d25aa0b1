import numpy as np
import pytest

from evgrade.matching.words.terms import stems, terms, words
from evgrade.matching.words.training import learn
from evgrade.matching.words.vocabulary import PACKAGED, Vocabulary, packaged_vocabulary
from tests.support.invented.trials import trial


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("infections", "Infected"),
        ("haemorrhage", "hemorrhage"),
        ("Ménière", "meniere"),
        ("immunisation", "immunizations"),
        ("the warts", "wart"),
    ],
)
def test_forms_of_a_word_share_a_stem(one, other):
    assert stems(one) == stems(other) != []


def test_a_drug_brings_its_class_and_a_lookalike_does_not():
    assert terms("lisinopril") == stems("lisinopril ACE")
    assert terms("cholesterol in April") == stems("cholesterol in April")


def test_the_packaged_vocabulary_is_small_and_knows_what_is_rare():
    assert sum(path.stat().st_size for path in PACKAGED.iterdir()) < 1_500_000
    rarities = [packaged_vocabulary().rarity(term) for term in stems("patients asthma velmarin")]
    assert rarities == sorted(set(rarities))


def test_only_what_three_records_share_is_learnt(tmp_path):
    records = [trial(900000001 + n, "velmarin", "purple toe disease (PTD)") for n in range(3)]
    records += [trial(900000011 + n, "tospiride", "green ear (GE)") for n in range(2)]
    learnt = learn(records)
    learnt.save(tmp_path)
    loaded = Vocabulary.load(tmp_path)
    assert "velmari" in loaded.rows
    assert "tospiri" not in loaded.rows
    assert loaded.long_forms == {"ptd": "purpl toe diseas"}
    assert np.allclose(loaded.vectors, learnt.vectors, atol=0.01)


def test_a_word_starts_with_a_letter_and_loses_its_accents():
    text = "Ménière's 20mg β-blockers, 5 HbA1c/a B12"
    assert words(text) == ["meniere", "mg", "blockers", "hba1c", "b12"]
    assert terms(text) == terms(" ".join(words(text)))
