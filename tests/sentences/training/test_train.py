import random

import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from evgrade.sentences.abstracts import Abstract, SplitDocument
from evgrade.sentences.batch import Batch, context_sum
from evgrade.sentences.feature_sets import CONTEXTS, PAPER_SETS
from evgrade.sentences.sentence import LABELS
from evgrade.sentences.tagger import Tagger
from evgrade.sentences.tagging import tag_documents
from evgrade.sentences.training.evaluation import cross_validate, score
from evgrade.sentences.training.fitting import DesignMatrix, choose_vocabulary
from evgrade.sentences.training.network import Network
from evgrade.sentences.training.train import TaggerTrainer, category_matrix, get_recipe
from tests.sentences.corpus import documents


def plain(*sentences):
    return Abstract(sentences, ("",) * len(sentences), False)


@pytest.mark.parametrize(
    ("kind", "terms"),
    [
        ("words", ["00", "women", "improved"]),
        ("lemma-pos", ["^ 00/CD", "00/CD woman/NNS", "woman/NNS improve/VBN"]),
        ("pos", ["^ CD", "CD NNS", "NNS VBN", "CD NNS VBN"]),
        ("heading", ["main", "results"]),
        ("sentence-length", ["0", "2/5"]),
        ("position", ["1", "-1", "5/10"]),
        ("abstract-length", ["1"]),
        ("structured", ["True"]),
        (
            "cue-bigrams",
            ["NUMBER", "PEOPLE", "CHANGE", "^ NUMBER", "NUMBER PEOPLE", "PEOPLE CHANGE"],
        ),
        ("openings", ["00", "women", "improved", "^ 00"]),
    ],
)
def test_terms_stay_as_saved_taggers_know_them(kind, terms):
    lines = ("AIM", "To see whether rest helps gout.", "MAIN RESULTS", "42 women improved.")
    assert Batch([SplitDocument(None, lines).parsed[0]]).terms(kind)[1] == terms


@pytest.mark.parametrize(("first", "last"), CONTEXTS.values(), ids=CONTEXTS)
def test_a_context_sums_the_right_sentences_of_its_own_abstract(first, last):
    batch = Batch([plain(*"a" * count) for count in (9, 1, 4)])
    rows = np.arange(14)
    distance = rows - rows[:, None]
    inside = (batch.groups == batch.groups[:, None]) & (first <= distance) & (distance <= last)
    assert (context_sum(np.eye(14), batch.layout, first, last) == inside).all()


def test_a_term_is_kept_only_if_three_abstracts_have_it():
    batch = Batch([plain("gout pain", "gout", "gout"), plain("gout pain"), plain("pain")])
    assert choose_vocabulary(batch, "words") == {"pain": 0}


@pytest.mark.parametrize(
    ("names", "network"),
    [(PAPER_SETS, None), (("words+openings", "words:prior"), Network(members=2, epochs=2))],
    ids=["the paper's sets", "network"],
)
@pytest.mark.slow
def test_a_saved_tagger_predicts_as_scikit_learn_did(names, network, tmp_path):
    train = documents(10)
    batch = Batch([one.parsed[0] for one in train])
    targets = category_matrix([one.labels[at] for one in train for at in one.parsed[1]])
    design = DesignMatrix(batch, names, None)
    fitted = design.classifier(network, 2, folds=2)
    fitted.fit(design.matrix(batch), targets[:, :2], batch.groups)
    Tagger(design.export(fitted)).save(tmp_path)

    stack = Tagger.load(tmp_path).categories
    unseen = Batch([documents(1, 900000050)[0].parsed[0], plain("Gout is unknown.", "", "Zzz")])
    found = stack.second_level(stack.first_level(unseen), unseen.layout)
    assert tuple(one.name for one in stack.feature_sets) == names
    assert found == pytest.approx(fitted.predict_proba(design.matrix(unseen)), abs=0.002)


def test_headings_are_learnt_where_the_text_says_nothing():
    meaning = {"AIM": "background", "PATIENTS": "population", "RESULTS": "outcome"}

    def abstract(seed):
        order = random.Random(seed).sample(list(meaning), 3)
        lines = tuple(line for heading in order for line in (heading, "It was so."))
        labels = tuple((label,) for heading in order for label in ("other", meaning[heading]))
        return SplitDocument(seed, lines, labels=labels)

    recipe = get_recipe("lui2012", ["words", "heading"])
    tagger = TaggerTrainer([abstract(seed) for seed in range(40)], recipe, None).fit_tagger()
    [tagged] = tag_documents([abstract(99)], tagger)
    assert tuple(sentence.labels for sentence in tagged) == abstract(99).labels


@pytest.mark.slow
def test_repeated_abstracts_with_random_labels_are_not_learnt_across_folds():
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefgh", k=8)) for _ in range(150)]
    once = [SplitDocument(None, (word,), labels=((generator.choice(LABELS),),)) for word in words]
    rows = cross_validate(once * 5, get_recipe("lui2012", ["words"]), None, 3)
    assert max(row["auc"] for row in rows) < 0.6


def test_scores_agree_with_scikit_learn_and_lie_in_their_intervals():
    generator = np.random.default_rng(0)
    truth = generator.random((200, 6)) < 0.2
    scores = (truth * 0.3 + generator.random((200, 6))).round(1)  # with many ties
    found = score(truth, scores, scores > 0.8, np.arange(200) // 10)
    assert found["auc"] == round(roc_auc_score(truth.ravel(), scores.ravel()), 4)
    assert found["micro_f1"] == round(f1_score(truth, scores > 0.8, average="micro"), 4)
    assert found["outcome"] == round(f1_score(truth[:, 3], scores[:, 3] > 0.8), 4)
    assert found["auc_low"] < found["auc"] < found["auc_high"]
    assert found["f1_low"] < found["micro_f1"] < found["f1_high"]
