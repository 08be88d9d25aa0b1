from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgrade.graders.features.counts import count_ngrams, count_terms
from evgrade.graders.features.indexing import evidence_rank
from evgrade.graders.features.sets import FEATURE_SETS
from evgrade.graders.guo.training.sweep import FEATURE_GROUPS
from evgrade.pubmed.publication import Publication, Section


def record(types=(), title="A study", abstract="We looked.", **fields):
    sections = (Section("", "", abstract),)
    return Publication(900000001, title, sections, publication_types=tuple(types), **fields)


def features(publication):
    vectors = {name: FEATURE_SETS[name](publication, ()) for name in FEATURE_GROUPS}
    return {name: (v.keys.tolist(), v.counts.tolist()) for name, v in vectors.items()}


def test_hashes_stay_as_stored_models_know_them():
    assert count_terms(["trial", "trial"]).keys.tolist() == [1956798015]
    assert count_ngrams([["a", "trial"]], 2).keys.tolist() == [857506508, 1865439604, 3803437780]


@given(st.lists(st.lists(st.sampled_from(["no", "pain", "était", "12"])), max_size=2))
def test_ngram_counts_are_those_of_the_spelt_out_ngrams(fields):
    expected = Counter(
        (field, *words[start : start + n])
        for field, words in enumerate(fields)
        for n in range(1, 5)
        for start in range(len(words) - n + 1)
    )
    keys, counts = count_ngrams(fields, 4)
    assert sorted(counts) == sorted(expected.values())
    assert (keys.dtype, counts.dtype) == (np.uint32, np.uint16)
    assert keys.tolist() == sorted(set(keys.tolist()))


def test_huge_counts_do_not_wrap_round():
    assert count_terms(["a"] * 70_000).counts.tolist() == [65_535]
    assert count_ngrams([["a"] * 70_000], 1).counts.tolist() == [65_535]


@pytest.mark.parametrize(
    ("then", "now"),
    [
        (["Review"], ["Systematic Review"]),
        (["Review"], ["Review", "Systematic Review"]),
        (["Meta-Analysis"], ["Meta-Analysis", "Systematic Review"]),
        (["Meta-Analysis", "Review"], ["Network Meta-Analysis"]),
        (["JOURNAL ARTICLE"], ["Journal Article", "Observational Study"]),
        (["Clinical Trial", "Randomized Controlled Trial"], ["Randomized Controlled Trial"]),
        (["Evaluation Studies", "Validation Studies"], ["Validation Study", "Evaluation Study"]),
        (["Guideline", "Practice Guideline"], ["Practice Guideline"]),
    ],
)
@pytest.mark.parametrize("title", ["Zinc for colds", "Zinc for colds: a systematic review"])
def test_an_article_has_the_same_features_in_2011_and_today(then, now, title):
    old = record(
        then,
        title,
        journal="Invented journal (Clinical ed.)",
        journal_id="999000001",
        mesh=("Questionnaires", "Surgical Procedures, Elective", "Biological Markers"),
    )
    new = replace(
        old,
        publication_types=tuple(now),
        journal="Invented Journal",
        mesh=("Biomarkers", "Elective Surgical Procedures", "Surveys and Questionnaires"),
    )
    assert features(old) == features(new)


@pytest.mark.parametrize(
    ("publication", "rank"),
    [
        (record(["Meta-Analysis"]), 5),
        (record(["Review"], "Zinc: a systematic literature review"), 5),
        (record(["Systematic Review"], abstract="We systematically reviewed trials."), 5),
        (record(["Randomized Controlled Trial"], abstract="A meta-analysis had found..."), 4),
        (record(["Clinical Trial, Phase II", "Comparative Study"]), 3),
        (record(["Comparative Study"]), 2),
        (record(["Observational Study"], mesh=("Case-Control Studies",)), 2),
        (record(["Review"], mesh=("Cohort Studies",)), 1),
        (record(["Case Reports"]), 1),
        (record(["Practice Guideline"]), 1),
        (record(["Letter"]), 0),
    ],
)
def test_rank_follows_the_evidence_pyramid(publication, rank):
    assert evidence_rank(publication) == rank
    assert len(features(publication)["rank@1"][0]) == rank


@pytest.mark.parametrize(
    ("abstract", "found"),
    [("Consistent results.", 1), ("We saw consistency.", 1), ("Results were inconsistent.", 0)],
)
def test_consistency_is_a_whole_word(abstract, found):
    assert len(features(record(abstract=abstract))["cons@1"][0]) == found


def test_a_bare_record_counts_as_one_publication_of_unknown_type():
    found = {name: v for name, v in features(Publication(900000001)).items() if v[0]}
    assert set(found) == {"npmid@1", "pubtype@1"}
    assert found["pubtype@1"][0] == count_terms(["unknown"]).keys.tolist()
