import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evgrade.graders
from evgrade.graders.base import Example
from evgrade.graders.registry import get_recipe, load_grader
from evgrade.graders.studies import analyse, grade_examples
from evgrade.pubmed.publication import Publication
from tests.support.invented.records import invented

FOLDER = Path(evgrade.graders.__file__).parent / "packaged" / "starter"
STARTER = load_grader(FOLDER)
A, B, C = range(3)


def probabilities(publications):
    studies = tuple(analyse(publications, STARTER.feature_sets))
    return grade_examples(STARTER, [Example("item", studies, B, "group")]).probabilities[0]


def records(*kinds):
    return [invented(900_000_001 + at, kind) for at, kind in enumerate(kinds)]


@pytest.mark.parametrize(
    "age",
    [lambda record: record, lambda record: replace(record.without_tags(), year=2031)],
    ids=["indexed", "new"],
)
@pytest.mark.parametrize(
    ("kinds", "grade"),
    [
        (("systematic_review", "rct", "rct"), A),
        (("cohort",), B),
        (("case_report",), C),
        (("narrative_review", "case_report"), C),
    ],
)
def test_plain_cases_get_the_grade_that_sort_gives(kinds, grade, age):
    assert probabilities([age(record) for record in records(*kinds)]).argmax() == grade


@pytest.mark.parametrize("kind", ["rct", "cohort", "case_report", "narrative_review"])
def test_a_title_alone_is_not_strong_evidence(kind):
    found = probabilities([replace(record, sections=()) for record in records(kind)])
    assert found.argmax() != A
    assert found.max() < 0.75


def test_a_record_with_no_text_at_all_is_graded_with_doubt():
    found = probabilities([Publication(900_000_001)])
    assert found.argmax() != A
    assert found.max() < 0.75


def test_piling_up_case_reports_does_not_strengthen_them():
    few, many = (probabilities(records(*["case_report"] * n)) for n in (10, 500))
    assert many.argmax() == C
    assert np.allclose(few, many, atol=0.1)


def test_the_card_describes_the_current_recipe():
    card = json.loads((FOLDER / "card.json").read_text(encoding="utf-8"))
    recipe = get_recipe(card["recipe"])
    assert (card["recipe_version"], STARTER.feature_sets) == (recipe.version, recipe.feature_sets)
    assert card["metrics"]["accuracy_low"] > card["metrics"]["always_b"]
