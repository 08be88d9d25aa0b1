import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.domain.errors import InputError
from evgrade.graders.base import TrainingOptions
from evgrade.graders.evaluation import without_tags
from evgrade.graders.features.counts import count_terms, term_key
from evgrade.graders.features.sets import split_stems, stems
from evgrade.graders.registry import get_recipe, load_grader
from evgrade.graders.stack.training.fitting import fit_vocabulary
from evgrade.graders.stack.training.recipes import ADAPT_FEATURE_SETS, adapt
from evgrade.graders.studies import grade_examples
from evgrade.pubmed.publication import Publication, Section
from tests.support.invented.examples import invented_examples

STACK = get_recipe("stack")
OPTIONS = TrainingOptions()


def examples(n, seed):
    return invented_examples(n, ADAPT_FEATURE_SETS, seed)


def accuracy(grader, items):
    return np.mean(grade_examples(grader, items).grades == [item.grade for item in items])


def regraded(items, grades):
    return [replace(item, grade=grades[item.grade]) for item in items]


@pytest.fixture(scope="module")
def stack():
    return STACK.fit(examples(30, 1), OPTIONS)


@pytest.fixture(scope="module", params=["stack", "sort-rules", "adapted"])
def grader(request, stack):
    if request.param == "adapted":
        return adapt(stack, examples(30, 3), OPTIONS)
    return get_recipe(request.param).fit(examples(30, 1), OPTIONS)


def test_thirty_items_teach_the_stack_with_or_without_tags(stack):
    assert accuracy(stack, examples(30, 2)) > 0.9
    assert accuracy(stack, without_tags(examples(30, 2))) > 0.9


def test_the_grade_is_the_most_probable_and_every_member_votes(grader):
    grading = grade_examples(grader, examples(30, 2))
    assert np.array_equal(grading.grades, grading.probabilities.argmax(axis=1))
    assert np.allclose(grading.probabilities.sum(axis=1), 1)
    assert grading.votes.shape == (30, len(grader.members))
    assert len(grade_examples(grader, []).grades) == 0


@given(st.lists(st.integers(0, 29), min_size=1, max_size=5))
def test_neither_the_batch_nor_the_order_of_citations_matters(grader, chosen):
    items = examples(30, 2)
    some = [replace(items[at], studies=items[at].studies[::-1]) for at in chosen]
    whole = grade_examples(grader, items).probabilities
    assert np.array_equal(grade_examples(grader, some).probabilities, whole[chosen])


def test_a_saved_grader_gives_the_same_answers(grader, tmp_path):
    grader.save(tmp_path)
    loaded = load_grader(tmp_path)
    assert (loaded.members, loaded.feature_sets) == (grader.members, grader.feature_sets)
    before, after = (grade_examples(each, examples(30, 2)) for each in (grader, loaded))
    assert all(map(np.array_equal, before[:3], after[:3]))


def test_loading_imports_no_training_library(stack, tmp_path):
    adapt(stack, examples(30, 3), OPTIONS).save(tmp_path)
    program = (
        "import sys, pathlib; from evgrade.graders.registry import load_grader;"
        "load_grader(pathlib.Path(sys.argv[1]));"
        "print({'sklearn', 'scipy', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path]).strip() == b"set()"


def test_a_second_report_of_a_trial_adds_nothing(stack):
    item = examples(30, 2)[1]
    first = item.studies[0]
    first = replace(first, appraisal=first.appraisal.changed(registry_ids=("NCT99999999",)))
    again = replace(
        examples(30, 2)[0].studies[0], appraisal=first.appraisal.changed(pmid=999_999_999)
    )
    items = [replace(item, studies=studies) for studies in ((first,), (again, first))]
    alone, repeated = grade_examples(stack, items).probabilities
    assert np.array_equal(alone, repeated)


def test_the_rules_keep_their_grade_when_the_labels_disagree():
    items = examples(30, 1)
    rules = get_recipe("sort-rules")
    trusted = grade_examples(rules.fit(items, OPTIONS), items)
    doubted = grade_examples(rules.fit(regraded(items, (1, 0, 1)), OPTIONS), items)
    assert np.array_equal(trusted.grades, doubted.grades)
    assert np.array_equal(doubted.grades, doubted.probabilities.argmax(axis=1))
    assert doubted.probabilities.max() < 0.5 < trusted.probabilities.max(axis=1).mean()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda items: items[:9], "at least 15"),
        (lambda items: [replace(item, group="one") for item in items], "given 30 items in 1 group"),
        (lambda items: regraded(items, (0, 1, 1)), "No labelled item has grade C"),
    ],
)
def test_labels_that_cannot_train_a_stack_are_refused(spoil, cause):
    with pytest.raises(InputError, match=cause):
        STACK.fit(spoil(examples(30, 1)), OPTIONS)


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="no setting 'epochs'"):
        STACK.fit(examples(30, 1), TrainingOptions(settings={"epochs": "3"}))


def test_adapting_learns_a_users_stricter_standard_and_keeps_the_rest(stack):
    stricter = (1, 1, 2)
    unseen = regraded(examples(30, 2), stricter)
    some, many = (adapt(stack, regraded(examples(n, 3), stricter), OPTIONS) for n in (30, 60))
    chances_of_a = [
        grade_examples(grader, unseen).probabilities[:, 0].mean() for grader in (stack, some, many)
    ]
    assert chances_of_a[0] > chances_of_a[1] > chances_of_a[2]
    assert accuracy(stack, unseen) < 0.9 <= accuracy(some, unseen)
    assert accuracy(many, unseen) == 1


def test_adapting_keeps_what_the_base_knew_of_a_grade_that_the_user_has_not_met(stack):
    no_c = [item for item in examples(30, 3) if item.grade != 2]
    assert accuracy(adapt(stack, no_c, OPTIONS), examples(30, 2)) > 0.9


def test_the_vocabulary_has_no_term_of_one_topic_or_of_under_three_records():
    vectors = [count_terms(terms) for terms in ("axy", "axy", "ax", "a", "ay", "az", "az")]
    vocabulary = fit_vocabulary(vectors, groups=[0, 0, 0, 1, 2, 3, 4], share=0.4)
    assert set(vocabulary.keys) == {term_key("a"), term_key("y")}


def test_stems_join_spellings_and_numbers_of_one_magnitude():
    assert split_stems("Randomised 240 men") == split_stems("randomized 815 men.")
    assert split_stems("Randomised 240 men") != split_stems("Randomised 24 men")


def test_a_word_counts_differently_at_the_close_of_an_abstract():
    def terms(text):
        return set(stems(Publication(900_000_001, sections=(Section("", "", text),)), ()).keys)

    filler = " word" * 70
    assert terms(f"word doubt{filler}") < terms(f"{filler} doubt word")
